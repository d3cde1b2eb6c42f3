"""Periods: from a name to dates, and from dates to the period compared with. Weeks start Monday."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from agent.campaigns.query.request import BadQuery
from agent.wording import spell_period

DAY = timedelta(days=1)
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
HELP = (
    "Use today, yesterday, this_ or last_ week, month, quarter or year, last_N_days, all, "
    "a month (2025-03), a day (2025-03-14) or a range (2025-03-01..2025-03-14)."
)

_UNIT = "(week|month|quarter|year)"
_NAMED = re.compile(
    rf"\b(?:today|yesterday|(?:this|last|previous) {_UNIT}|{_UNIT} to date|[wmqy]td"
    r"|(?:last|past) \d{1,3} (?:day|week|month)s?)\b"
)
_TO_DATE = {"wtd": "week", "mtd": "month", "qtd": "quarter", "ytd": "year"}


@dataclass(frozen=True, order=True)
class Period:
    """Both days are included."""

    start: date
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    def __str__(self) -> str:
        return spell_period(self.start, self.end)

    def __and__(self, other: "Period") -> "Period | None":
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Period(start, end) if start <= end else None

    def holds(self, other: "Period") -> bool:
        return self.start <= other.start and other.end <= self.end

    def moved_to(self, start: date) -> "Period":
        return Period(start, start + (self.end - self.start))

    def dates(self) -> dict[str, str]:
        return {"start": self.start.isoformat(), "end": self.end.isoformat()}


def hull(periods: list[Period]) -> Period | None:
    if not periods:
        return None
    return Period(min(p.start for p in periods), max(p.end for p in periods))


def days_to(end: date, count: int) -> Period:
    return Period(end - (count - 1) * DAY, end)


def containing(day: date, unit: str) -> Period:
    """The calendar day, week, month, quarter or year that holds a day."""
    if unit == "day":
        return Period(day, day)
    if unit == "week":
        return days_to(day + (6 - day.weekday()) * DAY, 7)
    months = MONTHS_IN[unit]
    start = date(day.year, day.month - (day.month - 1) % months, 1)
    return Period(start, _add_months(start, months) - DAY)


def resolve(text: str | None, today: date) -> Period | None:
    """The dates that a name or a range stands for, or None for all of them.

    "This month" is the whole month, days to come included: pacing needs its end.
    """
    words = (text or "all").lower().replace("_", " ").split()
    if words in (["all"], ["all", "time"], []):
        return None
    try:
        period = _named(words, today) or _written(" ".join(words))
    except (ValueError, OverflowError):
        raise BadQuery(f"“{text}” is not a period. {HELP}") from None
    if not date(1900, 1, 1) <= period.start <= period.end < date(3000, 1, 1):
        raise BadQuery(f"“{text}” is not a period: give its first day, then its last.")
    return period


def named_in(question: str) -> str | None:
    """The first period that a question plainly names in English."""
    found = _NAMED.search(question.lower().replace("-", " "))
    return found[0] if found else None


def baseline(period: Period, whole: Period, compare: str) -> Period:
    """As many earlier days as `period` has. It is the part of `whole` that has data so far."""
    match compare.lower().replace("_", " ").split():
        case ["previous", "year"] | ["last", "year"] if whole.days <= 14:
            # Over so few days, the weekday matters more than the date.
            start = period.start - timedelta(weeks=52)
        case ["last" | "previous", "week"]:
            start = period.start - timedelta(weeks=1)
        case ["last" | "previous", unit] if unit in MONTHS_IN:
            start = _add_months(period.start, -MONTHS_IN[unit])
        case ["previous", *_]:
            start = period.start - (whole.start - _previous_start(whole))
        case _:
            return _starting(compare, period, whole)
    return period.moved_to(min(start, period.start - period.days * DAY))


def _starting(text: str, period: Period, whole: Period) -> Period:
    try:
        return period.moved_to(_written(text).start + (period.start - whole.start))
    except (ValueError, OverflowError):
        raise BadQuery(
            "compare must be previous, last_year, or the first day to compare with (2025-03-14)."
        ) from None


def _previous_start(whole: Period) -> date:
    for unit in MONTHS_IN:
        if whole == containing(whole.start, unit):
            return containing(whole.start - DAY, unit).start
    # Less than a week is compared with the same weekdays.
    return whole.start - max(whole.days, 7) * DAY


def _named(words: list[str], today: date) -> Period | None:
    units = ("week", *MONTHS_IN)
    match words:
        case ["today"]:
            return Period(today, today)
        case ["yesterday"]:
            return days_to(today - DAY, 1)
        case [short] if short in _TO_DATE:
            return containing(today, _TO_DATE[short])
        case ["this", unit] | [unit, "to", "date"] if unit in units:
            return containing(today, unit)
        case ["last" | "previous", unit] if unit in units:
            return containing(containing(today, unit).start - DAY, unit)
        case ["last" | "past", count, "day" | "days"]:
            return days_to(today - DAY, int(count))
        case ["last" | "past", count, "week" | "weeks"]:
            return days_to(today - DAY, 7 * int(count))
        case ["last" | "past", count, "month" | "months"]:
            return Period(_add_months(today, -int(count)), today - DAY)
    return None


def _written(text: str) -> Period:
    ends = [_calendar(part.strip()) for part in re.split(r"\.\.+|/| to ", text, maxsplit=1)]
    return Period(ends[0].start, ends[-1].end)


def _calendar(text: str) -> Period:
    if re.fullmatch(r"\d{4}", text):
        return containing(date(int(text), 1, 1), "year")
    if quarter := re.fullmatch(r"(\d{4})[- ]?q([1-4])", text):
        return containing(date(int(quarter[1]), 3 * int(quarter[2]), 1), "quarter")
    if re.fullmatch(r"\d{4}-\d\d", text):
        return containing(date.fromisoformat(f"{text}-01"), "month")
    return containing(date.fromisoformat(text), "day")


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
