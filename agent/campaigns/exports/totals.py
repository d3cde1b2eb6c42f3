"""Tells total rows from data."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from agent.campaigns.exports.column import Column, Mask, Numbers
from agent.campaigns.exports.layout import NAMES
from agent.campaigns.exports.markers import Scope, beside_total, is_subtotal, scope_of
from agent.campaigns.exports.periods import Periods
from agent.campaigns.exports.tables import Table
from agent.campaigns.exports.vocabulary import is_nameless

Found = Iterator[tuple[Scope, Mask]]
MOST_UNMARKED = 20


class Totals:
    """A name like "Total" is not enough: the row's other cells, or the sums, must bear it out."""

    def __init__(self, table: Table, measures: Mapping[str, Numbers], periods: Periods) -> None:
        self._table, self._undated = table, periods.missing
        self._dates = [table.columns[field] for field in periods.fields]
        self._names = [table.columns[name] for name in NAMES if name in table.columns]
        held = (cells for name, cells in measures.items() if name != "reach" and np.nansum(cells))
        self._amounts = [np.nan_to_num(cells) for cells in held] or [np.zeros(len(table.lines))]
        self.rows: Mask = np.zeros(len(table.lines), dtype=bool)
        self.groups: list[tuple[Scope, Mask]] = []
        self._has_id = self.rows.copy()
        if ids := table.columns.get("id"):
            self._has_id = ids.where(lambda id: re.search(r"\d", id) and not scope_of(id))
        # Each search sees what those before it have found.
        searches = self._labelled, self._named, self._unmarked, self._subtotals, self._last
        for search in (*searches, self._beyond_the_total):
            for scope, found in search():
                if (rows := found & ~self.rows).any():
                    self.groups.append((scope, rows))
                    self.rows |= rows

    def _labelled(self) -> Found:
        yield from self._marked(self._table.markers, ~self._has_id)
        for column in self._dates:
            yield from self._marked(column, self._undated)

    def _named(self) -> Found:
        for column in self._names:
            marked = list(self._marked(column, ~self._has_id | (column is not self._names[0])))
            sure = (int(rows.argmax()) for scope, rows in marked if scope in ("account", "rows"))
            first_total = min(sure, default=len(self.rows))
            for scope, rows in marked:
                bare = scope == "unsaid" and not self._dates and self._alone_at_edge(rows)
                unlike_data = rows.argmax() >= first_total or self._undated[rows].all()
                if bare or unlike_data or self._add_up(rows, levels=2):
                    yield scope, rows

    def _unmarked(self) -> Found:
        """Meta's total has no label at all, and other languages have labels that we do not know."""
        rows = self._blank(self._names) & ~self._has_id & ~self.rows
        rows &= self._amounts[0] != 0
        if not self._names:
            rows &= self._undated
        lead, others = self._amounts[0], ~rows & ~self.rows
        for row in np.flatnonzero(rows)[:MOST_UNMARKED]:
            one = np.arange(len(rows)) == row
            largest = others.sum() > 1 and lead[row] > lead[others].max()
            if self._add_up(one, others) or (largest and self._alone_at_edge(rows)):
                yield "unsaid", one
                yield "part", rows
        if self._add_up(rows, levels=2):
            yield "unsaid", rows

    def _subtotals(self) -> Found:
        """Pivot tables write "Brand Total", "All" or nothing where a row adds up those below."""
        groups = [
            self._table.columns[f] for f in ("platform", "account") if f in self._table.columns
        ]
        worded, blank = np.zeros_like(self.rows), self._undated.copy()
        for column in (*self._names, *self._dates, *groups):
            worded |= column.where(partial(is_subtotal, names=set(column.values)))
        for column in self._names[1:]:
            blank |= column.where(is_nameless)
        levels = len(self._names) + len(groups) or 1
        for rows, most in ((worded, levels + 1), (blank, levels), (worded | blank, levels)):
            if (~rows & ~self.rows).sum() > 1 and self._add_up(rows & ~self.rows, levels=most):
                yield "part", rows

    def _last(self) -> Found:
        """A row like "Total for January" has no other labels, and sums the rest in every amount."""
        labels = (self._table.columns.get(name) for name in ("id", "status", "platform"))
        for column in self._names[:1]:
            rows = column.where(beside_total) & self._blank([*filter(None, labels), *self._dates])
            rows &= np.arange(len(rows)) == len(rows) - 1
            enough = len(self._amounts) * (~self.rows & ~rows).sum() > 2
            if enough and all(self._add_up(rows, by=cells) for cells in self._amounts):
                yield "unsaid", rows

    def _beyond_the_total(self) -> Found:
        """Rows like "Average" and "Paid total", if the file adds up only without them."""
        for column in self._names[:1] if self.groups else ():
            rows = column.where(lambda name: beside_total(name) or scope_of(name)) & ~self.rows
            for _, total in self.groups[:MOST_UNMARKED] if rows.any() else ():
                if self._add_up(total, ~self.rows & ~rows) and not self._add_up(total, ~self.rows):
                    yield "part", rows

    def _marked(self, column: Column, among: Mask) -> Found:
        for code, value in enumerate(column.values):
            if scope := scope_of(value):
                rows = (column.codes == code) & among
                # A report by week has a total for each week, and one without a date for them all.
                halves = rows & self._undated, rows & ~self._undated
                yield from ((scope, half) for half in halves if half.any())

    def _blank(self, columns: list[Column]) -> Mask:
        blank = np.ones_like(self.rows)
        for column in columns:
            blank &= column.where(is_nameless)
        return blank

    def _add_up(
        self, rows: Mask, others: Mask | None = None, by: Numbers | None = None, levels: int = 1
    ) -> bool:
        """Whether these rows sum to the others, once for each level of subtotal."""
        others = ~rows & ~self.rows if others is None else others
        cells = self._amounts[0] if by is None else by
        rest, these = cells[others].sum(), cells[rows].sum()
        times = round(these / rest) if rest else 0
        rounding = 0.005 * (others.sum() + 1) + 1e-5 * abs(rest)
        possible = 1 <= times <= min(rows.sum(), levels)
        return bool(possible and abs(these - times * rest) <= times * rounding)

    def _alone_at_edge(self, rows: Mask) -> bool:
        data = np.flatnonzero(~self.rows | rows)
        return bool(rows.sum() == 1 and (rows[data[0]] or rows[data[-1]]))
