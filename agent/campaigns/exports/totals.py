"""Tells total rows from data."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from agent.campaigns.exports.column import Column, Mask, Numbers
from agent.campaigns.exports.layout import NAMES
from agent.campaigns.exports.periods import Periods
from agent.campaigns.exports.tables import Table
from agent.campaigns.exports.vocabulary import is_blank, plain, vocabulary

_COUNTED = re.compile(
    r"(total|insgesamt|총)\D{0,6}\d[\d.,]* ?(개 )?(result|résultat|ergebnis|결과|campai|record|row)\w*",
    re.IGNORECASE,
)


def _scope(cell: str) -> str | None:
    """What a marker totals: "account", "rows", or "other" as in "Total: Search". "" if bare."""
    words = vocabulary().totals
    word, _, rest = cell.partition(":")
    if _COUNTED.fullmatch(cell.strip()):
        return "rows"
    if plain(re.sub(r"\(.{0,40}\)", "", word)) not in words["words"]:
        return None
    if plain(rest) in words["account"]:
        return "account"
    return (
        "rows" if any(part in plain(rest) for part in words["rows"]) else rest.strip() and "other"
    )


def _names_a_subtotal(cell: str, names: set[str]) -> bool:
    words = vocabulary().totals
    first, _, after = cell.partition(" ")
    before, _, last = cell.rpartition(" ")
    return (
        (after in names and plain(first) in words["words"])
        or (before in names and plain(last) in words["words"])
        or (not after and plain(cell) in words["all"])
    )


class Totals:
    """A name like "Total" is not enough: the row's other cells, or the sums, must bear it out."""

    def __init__(self, table: Table, measures: Mapping[str, Numbers], periods: Periods) -> None:
        self._table, self._measures, self._undated = table, measures, periods.missing
        self._dated = bool(periods.fields)
        self._names = [table.columns[name] for name in NAMES if name in table.columns]
        lead = next((v for v in measures.values() if np.nansum(v)), next(iter(measures.values())))
        self._lead = np.nan_to_num(lead)
        self._nameless = np.ones(len(table.lines), dtype=bool)
        for column in self._names:
            self._nameless &= column.where(is_blank)
        self._has_id = np.zeros(len(table.lines), dtype=bool)
        if "id" in table.columns:
            self._has_id = table.columns["id"].where(
                lambda id: re.search(r"\d", id) and not _scope(id)
            )
        self.rows = table.overhang.copy()
        self.groups: list[tuple[str, Mask]] = [("rows", table.overhang)]
        for scope, rows in self._find():
            if (rows := rows & ~self.rows).any():
                self.groups.append((scope, rows))
                self.rows |= rows

    def _find(self) -> Iterator[tuple[str, Mask]]:
        dates = [c for name, c in self._table.columns.items() if name in ("day", "week", "month")]
        for column in (*self._table.leading, *dates):
            if not any(column is name for name in self._names):
                yield from self._marked(column, self._nameless | self._undated)
        for column in self._names:
            yield from self._named_as_totals(column)
        yield from self._unmarked()
        yield from self._subtotals()

    def _marked(self, column: Column, among: Mask) -> Iterator[tuple[str, Mask]]:
        for code, value in enumerate(column.values):
            if (scope := _scope(value)) is not None:
                rows = (column.codes == code) & among
                # A report by week has a total for each week, and one without a date for them all.
                yield scope, rows & self._undated
                yield scope, rows & ~self._undated

    def _named_as_totals(self, column: Column) -> Iterator[tuple[str, Mask]]:
        marked = list(self._marked(column, ~self._has_id | (column is not self._names[0])))
        known = [rows for scope, rows in marked if scope in ("account", "rows") and rows.any()]
        start = min((int(rows.argmax()) for rows in known), default=len(self.rows))
        for scope, rows in marked:
            if not rows.any():
                continue
            at_edge = rows.sum() == 1 and self._at_edge(rows) and not self._dated
            stray = rows.argmax() >= start or self._undated[rows].all() or (at_edge and not scope)
            if stray or self._adds_up(rows):
                yield scope, rows

    def _unmarked(self) -> Iterator[tuple[str, Mask]]:
        rows = self._nameless & ~self._has_id & ~self.rows
        yield "", rows & self._undated & (self._lead != 0)
        rows &= ~self.rows
        if self._names and rows.any():
            others = self._lead[~rows & ~self.rows]
            largest = rows.sum() == 1 and len(others) > 1 and self._lead[rows][0] > others.max()
            if self._adds_up(rows) or (largest and self._at_edge(rows)):
                yield "", rows

    def _subtotals(self) -> Iterator[tuple[str, Mask]]:
        """Pivot tables write "Brand Total", "All" or nothing where a row adds up those below."""
        worded = np.zeros_like(self.rows)
        blank = self._undated.copy()
        names = {name for column in self._names for name in column.values}
        for column in (*self._names, *self._table.leading):
            worded |= column.where(lambda cell: _names_a_subtotal(cell, names))
        for column in self._names[1:]:
            blank |= column.where(is_blank)
        for rows in (worded & ~self.rows, blank & ~self.rows):
            if rows.any() and self._adds_up(rows, least_rows=2):
                yield "other", rows

    def _adds_up(self, rows: Mask, least_rows: int = 1) -> bool:
        """Whether these rows sum to the others, once for each level of subtotal."""
        others = ~rows & ~self.rows
        rest, these = self._lead[others].sum(), self._lead[rows].sum()
        times = round(these / rest) if rest else 0
        close = abs(these - times * rest) <= times * (0.005 * (others.sum() + 1) + 1e-5 * abs(rest))
        return bool(1 <= times <= min(rows.sum(), 4) and close and others.sum() >= least_rows)

    def _at_edge(self, rows: Mask) -> bool:
        data = np.flatnonzero(~self.rows | rows)
        return bool(rows[data[0]] or rows[data[-1]])
