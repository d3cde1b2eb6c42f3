"""The figures in the evidence's rows, indexed by value."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from agent.checks.names import LABELS
from agent.checks.numbers import Number
from agent.metrics import metric_of, show
from agent.sources import Row, Source

RATIOS = {
    "roas": ("revenue", "spend", 1),
    "cpa": ("spend", "conversions", 1),
    "cpc": ("spend", "clicks", 1),
    "cpm": ("spend", "impressions", 1000),
    "ctr": ("clicks", "impressions", 1),
    "conversion_rate": ("conversions", "clicks", 1),
    "acos": ("spend", "revenue", 1),
}
"""A row that has both parts of one of these has the ratio too."""

_LARGEST = 1e100
MOVES = ("_change", "_delta")


@dataclass(slots=True)
class Cell:
    source: Source
    row: Row
    key: str
    value: float

    @property
    def metric(self) -> str:
        """What `spend_change` or `spend_share` is of."""
        return _base(self.key)

    @property
    def unit(self) -> str | None:
        metric = metric_of(self.key)
        return metric.unit if metric else None

    @property
    def is_derived(self) -> bool:
        return self.key not in self.row

    @property
    def subject(self) -> str:
        metric = metric_of(self.key)
        label = metric.label if metric else self.key.replace("_", " ").capitalize()
        name = name_of(self.row)
        whose = f" of {name}" if name else " in total" if self.row.get("total") else ""
        if self.row.get("baseline"):
            return f"{label}{whose}, period before"
        is_series = any(
            row.get("start") != self.row.get("start")
            and not row.get("baseline")
            and is_twin(row, self.row)
            for row in self.source.rows
        )
        return f"{label}{whose}, {self.row.get('start')}" if is_series else f"{label}{whose}"

    @property
    def shown(self) -> str:
        return show(self.key, self.value, self.row.get("currency"))

    def is_under(self, source_id: str) -> bool:
        return source_id in (self.source.id, self.row.get("id"))


class Cells:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.all = [
            Cell(source, row, key, value)
            for source in sources
            for row in source.rows
            for key, value in figures_of(row).items()
        ]
        sizes = [abs(cell.value) for cell in self.all]
        self._order = sorted(range(len(sizes)), key=sizes.__getitem__)
        self._sizes = [sizes[index] for index in self._order]

    def near(self, number: Number) -> list[Cell]:
        """Those that the number could be a rounding of, whatever they measure."""
        found = list(self._between(number, 1))
        if number.unit in ("%", "points"):
            found = [cell for cell in found if cell.unit is None]
            return found + [
                c for c in self._between(number, 100) if c.unit in ("rate", "ratio", None)
            ]
        if not number.unit:  # Its percent sign may be in the column's heading.
            found += [cell for cell in self._between(number, 100) if cell.unit == "rate"]
        return found

    def _between(self, number: Number, per: int) -> Iterator[Cell]:
        for low, high in number.spans():
            first, last = bisect_left(self._sizes, low / per), bisect_right(self._sizes, high / per)
            yield from (self.all[index] for index in sorted(self._order[first:last]))


def figures_of(row: Row) -> dict[str, float]:
    figures = {
        key: value
        for key, value in row.items()
        if isinstance(value, int | float) and abs(value) < _LARGEST
        if not isinstance(value, bool) and key != "id"
    }
    for key, (over, under, scale) in RATIOS.items():
        if key not in row and over in figures and figures.get(under):
            figures[key] = figures[over] / figures[under] * scale
    return figures


def name_of(row: Row) -> str:
    names = [str(row[key]) for key in LABELS[:3] if row.get(key)]
    return " / ".join(names or [str(row[key]) for key in LABELS[3:] if row.get(key)])


def is_twin(row: Row, other: Row) -> bool:
    """Whether two rows are of the same thing, though maybe in different periods."""
    return all(row.get(key) == other.get(key) for key in (*LABELS, "total", "currency"))


def period_of(row: Row) -> tuple[date, date] | None:
    try:
        return date.fromisoformat(str(row["start"])), date.fromisoformat(str(row["end"]))
    except (KeyError, ValueError):
        return None


@lru_cache(maxsize=1_000)
def _base(key: str) -> str:
    name, _, suffix = key.rpartition("_")
    return name if suffix in ("change", "delta", "share") and name else key
