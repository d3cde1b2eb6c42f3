"""Gives a column of text its type. What could be read in two ways stays text, and says why."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from math import nan

import numpy as np
from numpy.typing import NDArray

from agent.campaigns.exports.column import Column
from agent.campaigns.exports.dates import ORDERS, Order, is_only_dates, span_of
from agent.campaigns.exports.numbers import Amount, amount_in
from agent.campaigns.exports.vocabulary import Conventions, is_blank
from agent.campaigns.tables.about import ColumnType

SAMPLE = 200
MOSTLY = 0.9
"""The share of its values that must be numbers, for a column to be one of numbers."""

_IDENTIFIER = re.compile(r"(?i:\b|_)(?i:id|sku|code|ean|upc|gtin)$|[a-z]Id$")
_DIGITS_AS_TEXT = re.compile(r"0\d+|\d{16,}")
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]?")
_TIME = re.compile(r"[ T,]+(\d\d?:\d\d.*)")
_BOUND = re.compile(r"([<>]) ?(\d+) ?%")
_BOUND_STEP = {"<": -0.01, ">": 0.01}
"""Google Ads' API gives its "< 10%" as 9.99%, and its "> 90%" as 90.01%."""
_SIMPLE = {
    mark: re.compile(rf"(?:(?:-?(?:\d+|\d{{1,3}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d+)?%?)?\n)*+")
    for mark, group in (".,", ",.")
}
_TO_PYTHON = {".": str.maketrans("", "", ",%"), ",": str.maketrans(",", ".", ".%")}


@dataclass(frozen=True)
class Typed:
    header: str
    type: ColumnType
    cells: NDArray[np.float64] | NDArray[np.object_]
    """Numbers and days' ordinals, with NaN for a blank; or text, which is then empty."""
    caveat: str = ""


def as_text(column: Column, caveat: str = "") -> Typed:
    values = np.array([value.strip().replace("\xa0", " ") for value in column.values], dtype=object)
    return Typed(column.header, "text", values[column.codes], caveat)


def decimal_mark(columns: Iterable[Column]) -> str | None:
    """The one that the columns' unambiguous numbers show."""
    marks = {
        mark
        for column in columns
        if _is_numbers(column)
        for amount in filter(None, map(_amount, _sample(column)))
        if len(amount.by_mark) == 1
        for mark in amount.by_mark
    }
    return marks.pop() if len(marks) == 1 else None


def typed(column: Column, file_mark: str | None, conventions: Conventions) -> list[Typed]:
    """One column, or two for a date that has a time of day."""
    if _is_numbers(column):
        return [_numbers(column, decimal_mark([column]) or file_mark or conventions.decimal)]
    sample = _sample(column)
    if sample and all(_day(value, ORDERS[0]) or _day(value, ORDERS[1]) for value in sample):
        return _dates(column, conventions.dates)
    return [as_text(column)]


def _sample(column: Column) -> list[str]:
    spread = column.values[:: max(1, len(column.values) // SAMPLE)]
    return [value.strip() for value in spread if not is_blank(value)]


def _amount(text: str) -> Amount | None:
    if bound := _BOUND.fullmatch(text.strip()):
        return Amount(dict.fromkeys(".,", int(bound[2]) + _BOUND_STEP[bound[1]]))
    return amount_in(text.strip().removesuffix("%"))


def _is_numbers(column: Column) -> bool:
    sample = [value for value in _sample(column) if not _FORMULA_ERROR.fullmatch(value)]
    if _IDENTIFIER.search(column.header) or any(map(_DIGITS_AS_TEXT.fullmatch, sample)):
        return False
    return bool(sample) and sum(bool(_amount(value)) for value in sample) >= MOSTLY * len(sample)


def _numbers(column: Column, mark: str | None) -> Typed:
    lines, caveat = "\n".join([*column.values, ""]), ""
    is_simple = mark and lines.count("\n") == len(column.values) and _SIMPLE[mark].fullmatch(lines)
    if mark and is_simple:  # A million different values are too many to read one by one.
        bare = lines.translate(_TO_PYTHON[mark]).split("\n")[:-1]
        values = np.array([each or "nan" for each in bare], dtype=np.float64)
    else:
        amounts = list(map(_amount, column.values))
        if not mark and (doubt := _in_doubt(column.values, amounts)):
            why = f"{doubt} could be thousands or a decimal. Set `decimal:` in columns.yaml."
            return as_text(column, f"“{column.header}” is kept as text: {why}")
        values = np.array([a.by_mark.get(mark or ".", _other(a)) if a else nan for a in amounts])
        lost = np.isnan(values) & ~np.array(list(map(is_blank, column.values)), dtype=bool)
        if count := int(lost[column.codes].sum()):
            caveat = f"In “{column.header}”, cells that are no numbers count as blank: {count:,}."
    if "%" in lines:
        small = np.flatnonzero((values != 0) & (np.abs(values) <= 1)).tolist()
        if bare_cell := next((column.values[n] for n in small if "%" not in column.values[n]), ""):
            why = f"{bare_cell.strip()} has no % sign, as its other cells do. Write them alike."
            return as_text(column, f"“{column.header}” is kept as text: {why}")
        return Typed(column.header, "fraction", (values / 100).round(12)[column.codes], caveat)
    return Typed(column.header, "number", values[column.codes], caveat)


def _other(amount: Amount) -> float:
    return next(iter(amount.by_mark.values()))


def _in_doubt(texts: Sequence[str], amounts: Sequence[Amount | None]) -> str | None:
    """Nobody writes three decimals after a comma, but many do after a point."""
    pairs = zip(texts, amounts, strict=True)
    return next((t for t, a in pairs if a and len({*a.by_mark.values()}) > 1 and "." in t), None)


def _day(text: str, order: Order) -> int | None:
    return _day_alone(_TIME.sub("", text), order)


def _day_alone(text: str, order: Order) -> int | None:
    span = span_of(text, order) if is_only_dates(text) else None
    return span.first.toordinal() if span and span.first == span.last else None


def _dates(column: Column, preferred: Order | None) -> list[Typed]:
    texts, day_of = [_TIME.sub("", value.strip()) for value in column.values], cache(_day_alone)
    filled = [text for text in set(texts) if not is_blank(text)]
    orders = [order for order in ORDERS if all(day_of(text, order) for text in filled)]
    if not orders:
        return [as_text(column)]
    order = preferred if preferred in orders else orders[0]
    if order != preferred and any(day_of(t, order) != day_of(t, orders[-1]) for t in filled):
        why = "its day and month could be either way round. Set `dates:` in columns.yaml."
        return [as_text(column, f"“{column.header}” is kept as text: {why}")]
    days = np.array([day_of(text, order) or nan for text in texts], dtype=np.float64)
    times = column.map(lambda value: found[1] if (found := _TIME.search(value)) else "")
    has_times = any(time.strip("0: ") for time in times.values)
    clock = [as_text(Column(f"{column.header} time", times.values, times.codes))] * has_times
    return [Typed(column.header, "date", days[column.codes]), *clock]
