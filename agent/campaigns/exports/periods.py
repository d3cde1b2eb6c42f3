"""The days that each row covers, from its cells, the title lines or the file's name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import PurePosixPath

import numpy as np

from agent.campaigns.exports.column import Column, Integers, Mask
from agent.campaigns.exports.dates import (
    ORDERS,
    Order,
    Span,
    is_only_dates,
    month_in,
    month_of,
    period_in_name,
    span_of,
    spans_in,
    year_in,
)
from agent.campaigns.exports.export import ALWAYS
from agent.campaigns.exports.layout import NAMES
from agent.campaigns.exports.markers import scope_of
from agent.campaigns.exports.personal import masked
from agent.campaigns.exports.table import Table
from agent.campaigns.exports.vocabulary import Conventions, is_blank, plain, vocabulary
from agent.files import UnreadableFile

DATE_FIELDS = ("day", "first_day", "last_day", "week", "week_ending", "month", "opening_day")
MONTH_FIRST_PLATFORMS = ("LinkedIn", "Microsoft Ads")
REPORTS_START_AND_END = (None, "Amazon Ads")
"""On the others, such columns are the dates that a campaign is booked for."""
SIX_DAYS = timedelta(6)
STRETCH: dict[str, Callable[[date], Span]] = {
    "day": lambda day: Span(day, day),
    "week": lambda day: Span(day, day + SIX_DAYS),
    "week_ending": lambda day: Span(day - SIX_DAYS, day),
    "month": month_of,
}
GA4_NUMBERS: dict[str, Callable[[date, int], int]] = {
    "nthday": lambda _, passed: passed,
    # Weeks start on Sunday, and 1 January is always in the first.
    "week": lambda day, _: int(f"{day:%U}") + 1 - int(f"{date(day.year, 1, 1):%U}"),
    "month": lambda day, _: day.month,
}


@dataclass(frozen=True)
class Periods:
    first: Integers
    last: Integers
    """Day numbers. Zero where a row's date is blank or unreadable."""
    fields: tuple[str, ...] = ()
    caveat: str | None = None
    exported: date | None = None

    @property
    def missing(self) -> Mask:
        missing: Mask = (self.first == 0) | (self.last < self.first)
        return missing


def read_periods(table: Table, file_name: str, conventions: Conventions) -> Periods:
    made = [line for line in table.titles if any(w in plain(line) for w in vocabulary().exported)]
    titles = [line for line in table.titles if line not in made and "Last Completed" not in line]
    order = _order(table, titles, conventions)
    stated = _stated_period([*titles, table.sheet.name], order)
    periods = _from_cells(table, stated, order) or _booked(table, conventions)
    periods = periods or _from_name(table, file_name)
    days = [span.first for line in made if (span := _either_way(line)) and span.first == span.last]
    return replace(periods, exported=max(days, default=None))


def _from_cells(table: Table, stated: Span | None, order: Order) -> Periods | None:
    columns = table.columns
    bounds = _between(table, "first_day", "last_day", order) or (stated and _whole(table, stated))
    for field in (field for field in STRETCH if field in columns):
        numbered = stated and table.platform == "GA4" and _numbered(table, field, stated)
        if periods := numbered or _each(table, field, _unit(table, field), order):
            return _clipped(periods, bounds) if bounds else periods
    if bounds and bounds.fields:
        return bounds
    for field in ("opening_day", "first_day"):
        if field in columns:
            return _opened(table, field, stated, order)
    return bounds


def _booked(table: Table, conventions: Conventions) -> Periods | None:
    """Start and end dates are the rows' periods only if every campaign has both, beyond doubt."""
    reported = table.platform in REPORTS_START_AND_END and "level" not in table.columns
    if not reported or not {"start", "end"} <= table.columns.keys():
        return None
    cells = [*table.columns["start"].values, *table.columns["end"].values]
    orders = _possible(cells)
    if any(map(_is_ambiguous, cells)) and len(orders) > 1:
        orders = [conventions.dates] if conventions.dates else []
    booked = _between(table, "start", "end", orders[0]) if orders else None
    names = table.columns.get("campaign", table.columns["start"])
    is_data = names.where(lambda name: not is_blank(name) and not scope_of(name))
    return booked if booked and not (booked.missing & is_data).any() else None


def _each(table: Table, field: str, unit: str, order: Order) -> Periods | None:
    column = table.columns[field]
    spans = [span_of(value, order) for value in column.values]
    if unit == "month":
        spans = [span or month_in(value) for span, value in zip(spans, column.values, strict=True)]
    if unit in ("day", "month") and not any(spans):
        spans = list(map(year_in, column.values))
    spans = [STRETCH[unit](s.first) if s and s.first == s.last else s for s in spans]
    if not any(spans):
        return None
    caveat = _spacing(column, spans) if unit == "day" and "spend" in table.columns else None
    return _of_spans(column, spans, field, caveat)


def _numbered(table: Table, field: str, stated: Span) -> Periods | None:
    """GA4 gives only the number of a week, a month or a day, which the report's period places."""
    column = table.columns[field]
    if not (number_of := GA4_NUMBERS.get(plain(column.header))):
        return None
    days = defaultdict(list)
    for passed in range((stated.last - stated.first).days + 1):
        day = stated.first + timedelta(passed)
        days[number_of(day, passed)].append(day)
    # In a report of over a year, one number stands for two periods.
    known = {n: Span(d[0], d[-1]) for n, d in days.items() if (d[-1] - d[0]).days < len(d)}
    numbers = [int(v) if re.fullmatch(r"\d{1,4}", v.strip()) else None for v in column.values]
    if not (stated_numbers := set(numbers) - {None}) or not stated_numbers <= known.keys():
        return None
    return _of_spans(column, [None if n is None else known[n] for n in numbers], field)


def _of_spans(
    column: Column, spans: Iterable[Span | None], field: str, caveat: str | None = None
) -> Periods:
    days = np.array([[day.toordinal() for day in s] if s else [0, 0] for s in spans], np.int32)
    return Periods(days[column.codes, 0], days[column.codes, 1], (field,), caveat)


def _unit(table: Table, field: str) -> str:
    """Microsoft has one date column, and says above the header what a row covers."""
    titles = set(map(plain, table.titles))
    stated = (unit for unit in ("week", "month") if f"reportaggregation{unit}ly" in titles)
    return next(stated, field)


def _spacing(column: Column, spans: Iterable[Span | None]) -> str | None:
    days = sorted({span.first for span in spans if span and span.first == span.last})
    weekly = all((day - days[0]).days % 7 == 0 for day in days)
    if len(days) < 4 or not (weekly or all(day.day == 1 for day in days)):
        return None
    unit = "week" if weekly else "month"
    return (
        f"The dates in “{column.header}” are a {unit} apart, and each is read as one day. "
        f"If a row covers a {unit}, name that column “{unit.title()}”."
    )


def _between(table: Table, start: str, end: str, order: Order) -> Periods | None:
    if start not in table.columns or end not in table.columns:
        return None
    first, last = (_each(table, field, "day", order) for field in (start, end))
    return Periods(first.first, last.last, (start, end)) if first and last else None


def _opened(table: Table, field: str, stated: Span | None, order: Order) -> Periods | None:
    """Rows that give only their first day: one for each name, or one for each day or month."""
    names = [table.columns[name].codes for name in ("id", *NAMES) if name in table.columns]
    daily = _each(table, field, "day", order)
    if not daily:
        return None
    days = {date.fromordinal(int(day)) for day in np.unique(daily.first) if day}
    once_each = bool(names) and np.unique(names, axis=1).shape[1] == len(table.lines)
    if stated and (once_each or days == {stated.first}):
        return _whole(table, stated)
    if len(days) > 1 and all(day.day == 1 for day in sorted(days)[1:]) and stated:
        monthly = _each(table, field, "month", order)
        return monthly and _clipped(monthly, _whole(table, stated))
    return daily if len(days) > 1 or stated else None


def _whole(table: Table, span: Span) -> Periods:
    first, last = (np.full(len(table.lines), day.toordinal(), np.int32) for day in span)
    return Periods(first, last)


def _clipped(periods: Periods, bounds: Periods) -> Periods:
    """A report's first and last weeks hold only the days that the report covers."""
    first, last = np.maximum(periods.first, bounds.first), np.minimum(periods.last, bounds.last)
    cut = (first <= last) & ~periods.missing
    return replace(
        periods, first=np.where(cut, first, periods.first), last=np.where(cut, last, periods.last)
    )


def _stated_period(titles: Iterable[str], order: Order) -> Span | None:
    ends: dict[str, date] = {}
    for title in titles:
        spans = spans_in(title, order)
        if len(spans) == 1 and (bound := _bound(title)):
            ends[bound] = spans[0].first
        elif len(spans) in (2, 4) and spans[0].first <= spans[1].last:
            # A second pair is the period that a report compares with.
            return Span(spans[0].first, spans[1].last)
        elif len(spans) == 1 and (spans[0].first < spans[0].last or is_only_dates(title)):
            # One day among other words is as likely to be the day on which the file was made.
            return spans[0]
    in_order = len(ends) == 2 and ends["first"] <= ends["last"]
    return Span(ends["first"], ends["last"]) if in_order else None


def _bound(title: str) -> str | None:
    """Which end of the period a line like "Start date: 20260101" gives."""
    label, colon, _ = title.partition(":")
    found = (vocabulary().bounds.get(plain(word)) for word in label.split())
    return next(filter(None, found), None) if colon else None


def _from_name(table: Table, file_name: str) -> Periods:
    if not (span := period_in_name(PurePosixPath(file_name).stem)):
        return replace(_whole(table, ALWAYS), caveat=_unread_dates(table))
    caveat = f"Its period, {span.first} to {span.last}, is taken from the file's name."
    return replace(_whole(table, span), caveat=caveat)


def _either_way(text: str) -> Span | None:
    readings = {
        span for order in ORDERS if spans_in(text, order) and (span := span_of(text, order))
    }
    return readings.pop() if len(readings) == 1 else None


def _order(table: Table, titles: list[str], conventions: Conventions) -> Order:
    """Whether 01/02/2026 is in February. The file decides if it can, and then the team."""
    columns = [table.columns[field] for field in DATE_FIELDS if field in table.columns]
    places = {cell: f"“{column.header}”" for column in columns for cell in column.values}
    places = places or dict.fromkeys(titles, "the title")
    texts = [text for text in places if re.search(r"(?<!\d)\d\d?[-/]\d\d?[-/]", text)]
    if not (possible := _possible(texts)):
        raise UnreadableFile(
            f"In {places[texts[0]]}, some dates are day first and others month first. "
            "Write dates like 2026-01-31."
        )
    if len(possible) == 1:
        return possible[0]
    if not (example := next(filter(_is_ambiguous, texts), None)):
        return next(iter(_possible(titles)), ORDERS[0])
    if order := _hinted(table, titles, texts) or conventions.dates:
        return order
    raise UnreadableFile(
        f"In {places[example]}, {example} could be day first or month first. Write dates like "
        "2026-01-31, or put `dates: day-first` or `dates: month-first` in columns.yaml."
    )


def _possible(texts: Iterable[str]) -> list[Order]:
    readings = [{order: span_of(text, order) for order in ORDERS} for text in set(texts)]
    readable = [reading for reading in readings if any(reading.values())]
    return [order for order in ORDERS if all(reading[order] for reading in readable)]


def _hinted(table: Table, titles: list[str], texts: list[str]) -> Order | None:
    def fits_title(order: Order) -> bool:
        stated = _stated_period(titles, order)
        spans = filter(None, (span_of(text, order) for text in texts))
        return bool(
            stated and all(stated.first <= s.last and s.first <= stated.last for s in spans)
        )

    others = (cell for cell in (*table.titles, *table.sample) if "/" in cell)
    for orders in (_possible(others), list(filter(fits_title, ORDERS)), _day_after_day(texts)):
        if len(orders) == 1:
            return orders[0]
    return "month-first" if table.platform in MONTH_FIRST_PLATFORMS and titles else None


def _day_after_day(texts: list[str]) -> list[Order]:
    """Nobody reports on the 5th of each month, but 01/02 and 01/03 may well open two months."""
    days = {o: sorted({s.first for text in texts if (s := span_of(text, o))}) for o in ORDERS}
    if any(all(day.day == 1 for day in own) for own in days.values()):
        return []
    return [o for o, own in days.items() if len(own) > 3 and (own[-1] - own[0]).days < len(own)]


def _is_ambiguous(text: str) -> bool:
    return len({span_of(text, order) for order in ORDERS} - {None}) > 1


def _unread_dates(table: Table) -> str | None:
    for column in (table.columns[field] for field in DATE_FIELDS if field in table.columns):
        example = next((value for value in column.values if not is_blank(value)), None)
        if example and not span_of(example, ORDERS[0]) and not span_of(example, ORDERS[1]):
            return (
                f"In “{column.header}”, “{masked(example)[:40]}” is not a date with a year, so "
                "the rows have no dates. Write dates like 2026-01-31."
            )
    return None
