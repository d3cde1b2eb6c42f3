"""Reading dates and times of day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from agent.checks.tokens import Token, at

_NUMERIC_DATE = re.compile(r"(\d+)([-/.])(\d\d?)\2(\d+)")
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d?)(?::\d\d)?)?")
_ORDINALS = {"st", "nd", "rd", "th", "er", "o", "º"}
_ALSO_WORDS = {"may", "march", "mar", "august"}

Day = tuple[int, int, int]
"""Year, month and day, with 0 for what is not written."""


@dataclass(slots=True)
class When(Token):
    """A date, or a range of them."""

    readings: tuple[tuple[Day, Day], ...] = ()
    """Its first and last day. 3/4/2026 can be read in two ways."""

    @property
    def is_figure(self) -> bool:
        """A month's name alone only says which period is meant."""
        year, _, day = self.readings[0][0]
        return bool(year or day)

    def overlaps(self, start: date, end: date) -> bool:
        for first, last in self.readings:
            for year in range(start.year - 1, end.year + 1):
                wraps = last[1] < first[1]
                low = (first[0] or (last[0] or year + wraps) - wraps, *first[1:])
                high = (last[0] or low[0] + wraps, last[1], last[2] or 31)
                if low <= day_of(end) and day_of(start) <= high:
                    return True
        return False


@dataclass(slots=True)
class Clock(Token):
    minutes: frozenset[int] = frozenset()
    """After midnight. 5:30 can be read in two ways."""


def day_of(day: date) -> Day:
    return day.year, day.month, day.day


def same_day(written: Day, known: Day) -> bool:
    """Whether `known` bears out all that is `written`. It may leave its year unsaid."""
    same_year = written[0] == known[0] or not (written[0] and known[0])
    return same_year and written[1] == known[1] and written[2] in (0, known[2])


def read_date(text: str, tokens: Sequence[Token], index: int) -> tuple[When, int] | None:
    """The date that starts at `index`, and the index after it."""
    days, after = _one_date(text, tokens, index)
    if not days:
        return None
    first = days[0]
    readings = [(day, day) for day in days]
    after += not first[1] and at(tokens, after).word == "."  # German writes "1.–30. Juni".
    link = at(tokens, after)
    if link.has("range") or (link.has("and") and first[2]):
        ends, past = _one_date(text, tokens, after + 1)
        if ends and ends[0][1] and (first[2] or link.word in "-–"):
            readings = [(_completed(a, b), b) for a in days for b in ends]
            after = past
        elif ends and first[1] and first[2]:
            year, after = _year(tokens, past)
            readings = [((year, *first[1:]), (year, first[1], ends[0][2]))]
    if not readings[0][0][1]:
        return None
    start, end = tokens[index].start, tokens[after - 1].end
    return When("", start, end, {"date": ""}, tuple(readings)), after


def read_clock(tokens: Sequence[Token], index: int) -> tuple[Clock, int] | None:
    token, following = tokens[index], at(tokens, index + 1)
    half = following.tags.get("clock")
    opens_range = (following.has("range") or following.word == "or") and at(tokens, index + 3).has(
        "clock"
    )
    if not (half or opens_range or ":" in token.word) or token.word.endswith(":1"):
        return None
    if not (match := _CLOCK.fullmatch(token.word)) or int(match[1]) > 24:
        return None
    hour, minute = int(match[1]), int(match[2] or 0)
    if not 0 < hour <= 12:
        hours = [hour % 24]
    else:
        hours = [hour % 12 + shift for shift in ([int(half)] if half else [0, 12])]
    end = following.end if half else token.end
    minutes = frozenset(hour * 60 + minute for hour in hours)
    return Clock("", token.start, end, {"figure": ""}, minutes), index + 1 + bool(half)


def _completed(first: Day, last: Day) -> Day:
    """The start of "1–29 February 2020", with what only its end says."""
    month = first[1] or last[1]
    return first[0] or (last[0] and last[0] - (month > last[1])), month, first[2]


def _one_date(text: str, tokens: Sequence[Token], index: int) -> tuple[list[Day], int]:
    """A day's number alone comes back with no month: it may be one end of a range."""
    if match := _NUMERIC_DATE.fullmatch(at(tokens, index).word):
        return _numeric(int(match[1][:5]), int(match[3]), int(match[4][:5])), index + 1
    day, after = _day(tokens, index)
    named = after + bool(day and at(tokens, after).word in ("de", "of", "."))
    if not (month := _month(text, at(tokens, named))):
        return [(0, 0, day)] if day else [], after
    after = named + 1
    if at(tokens, after).word == "." and len(tokens[named].word) < 5:
        after += at(tokens, after + 1).word.isdecimal()
    if not day:
        day, after = _day(tokens, after)
    year, after = _year(tokens, after)
    return [(year, month, day)], after


def _numeric(first: int, second: int, third: int) -> list[Day]:
    year = third if third > 99 else 2000 + third
    days = (
        [(first, second, third)] if first > 99 else [(year, first, second), (year, second, first)]
    )
    return [day for day in days if 0 < day[1] <= 12 and 0 < day[2] <= 31]


def _month(text: str, token: Token) -> int:
    if "month" not in token.tags or (token.word in _ALSO_WORDS and text[token.start].islower()):
        return 0
    return int(token.tags["month"])


def _day(tokens: Sequence[Token], index: int) -> tuple[int, int]:
    token, following = at(tokens, index), at(tokens, index + 1)
    if not (token.word.isdecimal() and len(token.word) < 3 and 0 < int(token.word) < 32):
        return 0, index
    if following.has("unit", "currency", "scale", "clock") or _is_counted(following):
        return 0, index
    ordinal = following.word in _ORDINALS and following.start == token.end
    return int(token.word), index + 1 + ordinal


def _year(tokens: Sequence[Token], index: int) -> tuple[int, int]:
    place = index + (at(tokens, index).word in (",", "de", "of"))
    word = at(tokens, place).word
    if re.fullmatch(r"(1[5-9]|20)\d\d", word) and not _is_counted(at(tokens, place + 1)):
        return int(word), place + 1
    return 0, index


def _is_counted(token: Token) -> bool:
    return token.tags.get("metric") in ("clicks", "conversions", "impressions")
