"""One table of a sheet, as columns of text, and what its header says of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from agent.campaigns.exports.column import Column, Integers
from agent.campaigns.exports.sheets import Sheet
from agent.campaigns.exports.vocabulary import plain


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    titles: list[str]
    platform: str | None
    platform_is_titled: bool
    """Only a title or the sheet's name gives the platform, so the table is a team's own."""
    columns: dict[str, Column]
    every_column: list[Column]
    places: dict[str, int]
    """Where each field's column is in `every_column`."""
    personal: set[int]
    """The places of the columns with people's details, none of which is a field's."""
    markers: Column
    """The cell, in whichever column, that calls a row without a name a total."""
    segment: str | None
    """What `ad_group` holds if the rows are split by something else, like channel or country."""
    lines: Integers
    twins: dict[str, Column]
    """For an amount, another column under a like header that holds other figures."""
    sample: list[str]
    """Cells of unused columns, which still show how numbers and dates are written."""
    notes: int
    cut_line: int | None
    """The row in the middle of which the file stops. It is not among the table's."""

    @property
    def lists_orders(self) -> bool:
        """Whether it is Shopify's orders export, where an order's first row has its total."""
        orders = self.columns.get("order")
        return orders is not None and self.platform == "Shopify" and plain(orders.header) == "name"

    @property
    def is_commented(self) -> bool:
        """Whether its titles start with #, as GA4's do."""
        return any(title.startswith("#") for title in self.titles)

    def with_columns(self, changed: Mapping[str, Column]) -> Self:
        every = list(self.every_column)
        for field in changed.keys() & self.places:
            every[self.places[field]] = changed[field]
        return replace(self, columns={**self.columns, **changed}, every_column=every)
