"""Whether a cell bears out a number, as the text attaches it."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from agent.checks.attachment import Attachment
from agent.checks.cells import MOVES, Cell, figures_of, period_of
from agent.checks.dates import When
from agent.checks.names import LABELS, Label
from agent.checks.numbers import Number
from agent.checks.tokens import Token, metrics_named, metrics_with_words
from agent.sources import Row

_UNITS = {
    "money": ("money",),
    "x": ("ratio",),
    "%": ("rate", "ratio"),
    "points": ("rate",),
    "": ("money", "count", "ratio", "rate"),
}
_DRIVERS = {"cpm", "ctr", "conversion_rate"}
_WAYS = {1: "up", -1: "down"}


def objection(cell: Cell, number: Number, said: Attachment) -> str | None:
    """Why the cell is not what the text means by this number, or None if it may be."""
    if not (fits_unit(cell, number, said) and fits_subject(cell, said)):
        is_dated = fits_period(cell, said) or str(cell.row.get("start")) in cell.subject
        dates = None if is_dated else period_of(cell.row)
        period = f" for {dates[0]} to {dates[1]}" if dates else ""
        return f"{cell.shown} is {cell.subject}{period}."
    currency = cell.row.get("currency")
    if number.currencies and currency and str(currency).upper() not in number.currencies:
        return f"{cell.subject} is in {currency}."
    if (moved := contrary_move(cell, said)) is not None:
        return f"{cell.subject} went {_WAYS[moved]}, not {_WAYS[-moved]}."
    return None


def fits_unit(cell: Cell, number: Number, said: Attachment) -> bool:
    if cell.is_derived and not (said.metrics or number.unit == "x" or number.is_precise):
        return False
    if number.is_duration or cell.unit is None:
        return number.unit in cell.key or (cell.unit is None and not number.is_duration)
    if cell.unit == "ratio" and number.unit in ("%", "money"):
        is_unnamed_percent = number.unit == "%" and not (said.metrics or said.way("roas"))
        return said.role == "per" or "roas" in said.metrics or is_unnamed_percent
    if cell.unit == "count" and number.unit == "x":  # "It was clicked 8,210 times."
        return number.word.replace(",", "").isdecimal() and "roas" not in said.metrics
    if cell.unit == "rate" and not number.unit:
        return bool(said.metrics) or number.matches(cell.value)
    return cell.unit in _UNITS.get(number.unit, ())


def fits_subject(cell: Cell, said: Attachment) -> bool:
    return fits_metric(cell, said) and fits_owner(cell, said) and fits_period(cell, said)


def fits_metric(cell: Cell, said: Attachment) -> bool:
    _, _, driver = cell.key.partition("_from_")
    if driver in _DRIVERS and driver not in said.mentioned and said.mentioned & _DRIVERS:
        return False
    if not said.metrics or cell.metric in said.metrics:
        return True
    if cell.key == "roas":
        return said.role == "per" and said.metrics <= {"revenue", "spend"}
    # A key like `projected_spend` may go by a word in its name, if other words qualify that one.
    named = metrics_named(cell.metric) - {cell.metric}
    if not named:
        return cell.unit is not None and cell.metric not in metrics_with_words()
    is_qualified = not said.is_plain or driver in said.mentioned
    return bool(named & said.metrics) and (is_qualified or said.metrics.isdisjoint(cell.row))


def fits_owner(cell: Cell, said: Attachment) -> bool:
    row = cell.row
    if said.must_be_total and not row.get("total"):
        return not row.get("campaign") or not _has_rivals(cell, "campaign")
    named = {key for key, _ in said.labels}
    if row.get("total"):
        return said.may_be_total or not any(_has_rivals(cell, key) for key in named)
    for keys in (("campaign", "ad_group", "ad"), ("platform", "account")):
        held = [key for key in keys if key in named and row.get(key)]
        if held and not any((key, str(row[key])) in said.labels for key in keys if row.get(key)):
            return False
    return True


def is_owned(cell: Cell, labels: Collection[Label]) -> bool:
    """Whether the row is one of those named. A platform's name stands for none of its campaigns."""
    keys = LABELS[:3] if cell.row.get("campaign") else LABELS
    return any((key, cell.row.get(key)) in labels for key in keys)


def fits_period(cell: Cell, said: Attachment) -> bool:
    if cell.key.endswith(MOVES):
        return True
    if said.periods:
        return any(_is_in(cell, period) for period in said.periods)
    if said.role in ("from", "to") and said.metrics:
        is_earlier, is_later = bool(_twins(cell, 1)), bool(_twins(cell, -1))
        return (is_earlier or not is_later) if said.role == "from" else (is_later or not is_earlier)
    return True


def is_of_its_time(cell: Cell, sentence: Sequence[Token]) -> bool:
    """Whether the cell is of any period that a whole sentence may be about."""
    periods = [token for token in sentence if token.has("date", "period")]
    return any(_is_in(cell, each) for each in periods) if periods else not cell.row.get("baseline")


def contrary_move(cell: Cell, said: Attachment) -> int | None:
    """Which way the cell's metric went, if the text says the opposite."""
    moved = 0
    if cell.key.endswith(MOVES):
        moved = _sign(cell.value)
    elif said.role in ("from", "to"):
        moved = movement(cell, 1 if said.role == "from" else -1)
    return moved if moved and said.way(cell.metric) == -moved else None


def movement(cell: Cell, side: int) -> int:
    """Which way the metric went after the cell's period (1) or up to it (-1); 0 if unclear."""
    change = cell.row.get(f"{cell.key}_change")
    if side < 0 and isinstance(change, int | float):
        return _sign(change)
    values = [figures_of(row).get(cell.key) for row in _twins(cell, side)]
    ways = {_sign(value - cell.value) * side for value in values if value is not None}
    return ways.pop() if len(ways) == 1 else 0


def meets_bound(cell: Cell, number: Number) -> bool:
    """Whether it is true that the cell is "above 3x" or "under $20"."""
    limit = number.value / (100 if number.unit == "%" else 1)
    return {"over": cell.value > limit, "under": cell.value < limit}.get(number.bound, False)


def _is_in(cell: Cell, period: Token) -> bool:
    if isinstance(period, When):
        dates = period_of(cell.row)
        return dates is None or period.overlaps(*dates)
    match period.tags["period"]:
        case "baseline":
            return bool(_twins(cell, 1)) or not _twins(cell, -1)
        case "unsaid":
            return not cell.row.get("baseline")
        case "later":
            return not cell.row.get("baseline") and not (len(cell.series) == 2 and _twins(cell, 1))
        case "current":
            return not _twins(cell, 1)
    return True


def _twins(cell: Cell, side: int) -> Sequence[Row]:
    """The same thing's rows for later periods (1) or earlier ones (-1)."""
    own = _position(cell.row)
    return [row for row in cell.series if (_position(row) > own) - (_position(row) < own) == side]


def _position(row: Row) -> tuple[bool, str]:
    return not row.get("baseline"), str(row.get("start"))


def _has_rivals(cell: Cell, key: str) -> bool:
    names = (row[key] for row in cell.source.rows if row.get(key))
    return any(one != other for one, other in pairwise(names))


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)
