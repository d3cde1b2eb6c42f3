"""The figures in the evidence's rows, indexed by value."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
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


@dataclass(slots=True, eq=False)
class Cell:
    source: Source
    row: Row
    key: str
    value: float
    series: list[Row]
    """The same thing's rows for every period, its own among them."""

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
        start = self.row.get("start")
        is_one_of_several = any(
            row.get("start") != start and not row.get("baseline") and row in self.source.rows
            for row in self.series
        )
        return f"{label}{whose}, {start}" if is_one_of_several else f"{label}{whose}"

    @property
    def shown(self) -> str:
        return show(self.key, self.value, self.row.get("currency"))

    def is_under(self, ids: Collection[str]) -> bool:
        return self.source.id in ids or self.row.get("id") in ids

    def is_comparable(self, other: "Cell") -> bool:
        """Whether the two are one metric in one period, of like things."""
        shared = ["start", "end", "baseline", *(["currency"] if self.unit == "money" else [])]
        return (
            self.key == other.key
            and all(self.row.get(key) == other.row.get(key) for key in shared)
            and all(bool(self.row.get(key)) == bool(other.row.get(key)) for key in LABELS[:3])
        )


class Cells:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.all = [
            Cell(source, row, key, value, series)
            for source, row, series in _rows_in_series(sources)
            for key, value in figures_of(row).items()
        ]
        self._by_key: dict[str, list[Cell]] = defaultdict(list)
        for cell in self.all:
            self._by_key[cell.key].append(cell)
        sizes = [abs(cell.value) for cell in self.all]
        self._order = sorted(range(len(sizes)), key=sizes.__getitem__)
        self._sizes = [sizes[index] for index in self._order]

    def of(self, keys: Iterable[str], ids: Collection[str]) -> list[Cell]:
        cells = (cell for key in dict.fromkeys(keys) for cell in self._by_key.get(key, ()))
        return [cell for cell in cells if cell.is_under(ids)]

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


def _rows_in_series(sources: Iterable[Source]) -> Iterator[tuple[Source, Row, list[Row]]]:
    """A campaign's lone row in one source continues its lone rows in others."""
    lone: dict[object, list[Row]] = defaultdict(list)
    for source in sources:
        things = [tuple(map(row.get, (*LABELS, "total", "currency"))) for row in source.rows]
        own = defaultdict(list)
        for thing, row in zip(things, source.rows, strict=True):
            own[thing].append(row)
        for thing, row in zip(things, source.rows, strict=True):
            series = own[thing]
            if len(series) == 1 and row.get("campaign") and _extends(lone[thing], row):
                series = lone[thing]
                series.append(row)
            yield source, row, series


def _extends(series: list[Row], row: Row) -> bool:
    """Whether its period overlaps none of theirs."""
    start, end = str(row.get("start")), str(row.get("end"))
    return all(end < str(other.get("start")) or str(other.get("end")) < start for other in series)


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


def period_of(row: Row) -> tuple[date, date] | None:
    try:
        return date.fromisoformat(str(row["start"])), date.fromisoformat(str(row["end"]))
    except (KeyError, ValueError):
        return None


@lru_cache(maxsize=1_000)
def _base(key: str) -> str:
    name, _, suffix = key.rpartition("_")
    return name if suffix in ("change", "delta", "share") and name else key
