"""Which of a source's rows and columns bear on what was said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.checks.report import Traced
from agent.sources import Chart, Row
from bot.presentation.passages import stems
from bot.presentation.rows import figure_keys, heading, name, period

USUAL_COLUMNS = 3
MOST_COLUMNS = 8
_USUAL = ("spend", "revenue", "roas", "conversions", "cpa")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Selection:
    rows: Sequence[Row]
    about: str
    traced: Sequence[Traced] = ()
    chart: Chart | None = None

    @property
    def is_asked_about(self) -> bool:
        """Whether `about` names any of the columns or campaigns."""
        columns = ["campaign", *figure_keys(self.rows[:1])] if self.rows else []
        return bool(self.named or stems(" ".join(map(heading, columns))) & stems(self.about))

    def evidence(self, limit: int) -> list[Row]:
        """Only the rows that hold a traced figure or are named; failing those, one row."""
        places = dict.fromkeys([*(place for place, _ in self._cells), *self.named])
        return self._at(list(places)[:limit]) or self.sample(1)

    def sample(self, limit: int) -> list[Row]:
        """Those, then the totals, then the first rows: or the latest, of a trend."""
        everything = range(len(self.rows))
        totals = [place for place in everything if self.rows[place].get("total")]
        rest = reversed(everything) if self.chart and self.chart.kind == "line" else everything
        places = dict.fromkeys([*(place for place, _ in self._cells), *totals, *self.named, *rest])
        return self._at(list(places)[:limit])

    def columns(self, rows: Sequence[Row]) -> list[str]:
        """All that are drawn, traced or named, and a few of the usual if those are few."""
        present = figure_keys(rows)
        drawn = [self.chart.metric, f"{self.chart.metric}_change"] if self.chart else []
        named = [key for key in present if _words(heading(key)) <= self._words]
        wanted = dict.fromkeys([*drawn, *(key for _, key in self._cells), *named])
        count = min(max(len(wanted.keys() & present), USUAL_COLUMNS), MOST_COLUMNS)
        ranked = [key for key in dict.fromkeys([*wanted, *_USUAL, *present]) if key in present]
        return [key for key in present if key in ranked[:count]]

    def _at(self, places: Sequence[int]) -> list[Row]:
        return [self.rows[place] for place in sorted(places)]

    @cached_property
    def _words(self) -> set[str]:
        return _words(self.about)

    @cached_property
    def named(self) -> list[int]:
        """The places of the rows whose campaign or ad `about` names, unless that is all of them."""
        names = (_words(row.get("ad") or row.get("campaign") or "") for row in self.rows)
        named = [place for place, own in enumerate(names) if own and own <= self._words]
        return named if len(named) < len(self.rows) else []

    @cached_property
    def _cells(self) -> list[tuple[int, str]]:
        """The place and the key of the cell that each traced figure came from."""
        distinct = {(figure.text, figure.subject): figure for figure in self.traced}
        return list(filter(None, map(self._cell_of, distinct.values())))

    def _cell_of(self, figure: Traced) -> tuple[int, str] | None:
        # Digits alone match whatever the scale or the locale: 12.4k, 2.1%, 1.234,56.
        digits = re.sub(r"\D", "", figure.text).strip("0")
        said = _words(figure.subject) or self._words
        alike = [
            (place, key)
            for place, row in enumerate(self.rows if digits else ())
            for key, value in row.items()
            if isinstance(value, int | float)
            and not isinstance(value, bool)
            and f"{abs(value):.{len(digits) - 1}e}".replace(".", "").startswith(digits)
        ]

        def closeness(cell: tuple[int, str]) -> int:
            row = self.rows[cell[0]]
            return len(said & _words(f"{name(row)} {period(row)} {heading(cell[1])}"))

        return max(alike, key=closeness, default=None)


def _words(text: object) -> set[str]:
    return set(_WORD.findall(str(text).lower()))
