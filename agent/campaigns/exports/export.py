"""One table of a file, once it is read."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from agent.campaigns.exports.column import Column, Integers, Mask, Numbers
from agent.campaigns.exports.dates import Span, differ_in_month
from agent.campaigns.table import SUMMABLE, ImportReport, TableKind

ALWAYS = Span(date.min, date.max)
"""The period of a row with no dates, which may overlap any other."""


class Series(NamedTuple):
    """All that a row says in words. A file has few of these, and many rows of each."""

    platform: str | None = None
    account: str | None = None
    account_id: str | None = None
    id: str | None = None
    campaign: str | None = None
    ad_group: str | None = None
    ad: str | None = None
    status: str | None = None
    status_detail: str | None = None
    result_type: str | None = None
    currency: str | None = None


class About(BaseModel, frozen=True):
    report: ImportReport
    series: list[Series]
    sheet: str = ""
    segment: str | None = None
    breakdown: dict[str, frozenset[str]] = {}
    """The values in each column that splits a campaign's figures, like its country."""
    exported: date | None = None
    synced: bool = False
    filtered: bool = False
    """The file says that it holds only part of the account."""
    by_keyword: bool = False
    """Such a report leaves out what the platform cannot put down to a keyword."""
    variants: bool = False
    """The parts of A/B tests, whose wholes are in the same file."""


@dataclass(frozen=True, eq=False)
class Cells:
    columns: list[Column]
    """Every column, as the file has it."""
    fields: dict[str, int]
    """The place in `columns` of each that is mapped."""
    kept: Mask
    """Which of their rows are the export's: no totals, notes or repeats."""


@dataclass(frozen=True, eq=False)
class Export:
    about: About
    series: Integers
    """Each row's place in `about.series`."""
    first: Integers
    last: Integers
    """Day numbers, as `date.toordinal` gives them."""
    measures: dict[str, Numbers]
    orders: NDArray[np.int64] | None = None
    """Of a list of orders: each row's key, which is the same in any file that has the order."""
    cells: Cells | None = None
    """All of the table's columns, until they have been stored as a table of their own."""

    @property
    def file(self) -> str:
        return self.about.report.file

    @property
    def kind(self) -> TableKind:
        return self.about.report.kind

    @cached_property
    def span(self) -> tuple[int, int]:
        return int(self.first.min()), int(self.last.max())

    @cached_property
    def longest_row(self) -> int:
        return int((self.last - self.first).max()) + 1

    @property
    def _place(self) -> str:
        return f"{self.file} {self.about.sheet}"

    @property
    def dated(self) -> bool:
        return self.about.report.last_day is not None

    @property
    def as_of(self) -> date:
        """How new it is. The file's own time says only when it was last copied."""
        return self.about.exported or self.about.report.last_day or date.min

    @property
    def is_part(self) -> bool:
        """Whether it may leave out some of what its campaigns spent."""
        return bool(self.about.breakdown or self.about.by_keyword or self.about.filtered)

    @cached_property
    def levels(self) -> frozenset[str]:
        """Which of campaign, ad group and ad its rows name."""
        levels = ("campaign", "ad_group", "ad")
        return frozenset(n for n in levels if any(getattr(s, n) for s in self.about.series))

    @cached_property
    def summable(self) -> list[str]:
        held = (name for name in SUMMABLE if name in self.measures)
        return [name for name in held if not np.isnan(self.measures[name]).all()]

    def shared_measure(self, other: "Export") -> str | None:
        """The amount by which the two are compared: one that late results leave alone, if any."""
        names = ("spend", "recipients", "delivered", "sessions", "impressions", *self.summable)
        return next((n for n in names if n in self.summable and n in other.summable), None)

    def meets(self, other: "Export") -> bool:
        """Whether the two are to be compared by their days."""
        if self.orders is not None and other.orders is not None:
            return False
        if not (self.dated or other.dated) and differ_in_month(self._place, other._place):
            return False
        return self.span[0] <= other.span[1] and other.span[0] <= self.span[1]


def described(export: Export) -> Export:
    """The export, with what its rows show added to its report."""
    about = export.about
    found: dict[str, object] = {"rows": len(export.series), "exported": about.exported}
    if len(platforms := {series.platform for series in about.series}) == 1:
        found["platform"] = platforms.pop()
    if (dated := export.last < ALWAYS.last.toordinal()).any():
        first = date.fromordinal(int(export.first[dated].min()))
        last = date.fromordinal(int(export.last[dated].max()))
        found |= {"first_day": first, "last_day": last}
        if about.exported and first <= about.exported <= last:
            found["partial_day"] = about.exported
    report = about.report.model_copy(update=found)
    return replace(export, about=about.model_copy(update={"report": report}))
