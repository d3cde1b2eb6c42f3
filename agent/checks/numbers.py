"""Reading a number with its unit, and comparing it by value at the precision that it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from babel.numbers import list_currencies

from agent.checks.tokens import Token, at

_GROUPED = r"[1-9]\d?\d?(?:GROUP\d\d)*(?:GROUP\d{3})+"
_FORMATS = [
    re.compile(rf"(?P<whole>\d*|{_GROUPED.replace('GROUP', group)})(?:{point}(?P<part>\d+))?")
    for group, point in ((r"[,'\s]", r"\."), (r"[.'\s]", ","))
]
_MAX_DIGITS = 40
_HOURS = {"second": 1 / 3600, "minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720}
_MONTHS = {"month": 1, "year": 12}
_DAYS = {"day": 1, "year": 365}
_SLACK = 1e-9


@dataclass(frozen=True, slots=True)
class Reading:
    value: float
    step: float
    """The worth of its last written digit."""
    round_step: float
    """The worth of its last digit that is not a trailing zero."""

    def times(self, factor: float) -> "Reading":
        return Reading(self.value * factor, self.step * factor, self.round_step * factor)

    def span(self, bound: str) -> tuple[float, float]:
        """The values that a person might write this way."""
        value, step = self.value, self.step
        if bound:
            step = max(step, min(self.round_step, value / 4))
        elif value >= 1000 and value >= 10 * self.round_step:
            step = self.round_step
        below = {"over": self.step / 2, "under": step}.get(bound, step / 2)
        above = {"under": self.step / 2, "over": step}.get(bound, step / 2)
        return (value - below) * (1 - _SLACK), (value + above) * (1 + _SLACK)


@dataclass(slots=True)
class Number(Token):
    readings: tuple[Reading, ...] = ()
    """Without its sign. 1.234 can be read in two ways."""
    unit: str = ""
    """`money`, or one of the vocabulary's units."""
    currencies: frozenset[str] = frozenset()
    sign: int = 0
    bound: str = ""
    spelled: bool = False

    @property
    def value(self) -> float:
        return self.readings[0].value

    @property
    def is_year(self) -> bool:
        return not self.unit and bool(re.fullmatch(r"(1[5-9]|20)\d\d", self.word))

    @property
    def is_duration(self) -> bool:
        return self.unit in _HOURS or self.unit in _MONTHS

    @property
    def significant_digits(self) -> int:
        return len(str(round(self.value / self.readings[0].round_step)))

    @property
    def is_precise(self) -> bool:
        """Whether it looks measured, like 0.52 or 480, and not chosen, like 25 or 500."""
        return self.significant_digits > 1 and (self.readings[0].step < 1 or self.value > 99)

    def spans(self) -> list[tuple[float, float]]:
        if self.is_year:
            return [(self.value, self.value)]
        return [reading.span(self.bound) for reading in self.readings]

    def matches(self, value: float) -> bool:
        return any(low <= abs(value) <= high for low, high in self.spans())

    def same_duration(self, other: "Number") -> bool:
        """Two weeks are 14 days."""
        return any(
            abs(self.value * sizes[self.unit] - other.value * sizes[other.unit]) < _SLACK
            for sizes in (_HOURS, _MONTHS, _DAYS)
            if self.unit in sizes and other.unit in sizes
        )


def read_number(text: str, tokens: Sequence[Token], index: int) -> tuple[Number, int] | None:
    """The number whose digits or words start at `index`, and the index after its unit."""
    token = tokens[index]
    spelled = token.has("number")
    readings, after = _spelled(tokens, index) if spelled else (_digits(token.word), index + 1)
    if not readings:
        return None
    number = Number(token.word, token.start, tokens[after - 1].end, {"figure": ""}, readings)
    number.spelled = spelled
    after = _take_scale(text, number, tokens, after)
    return number, _take_unit(text, number, tokens, after)


def currencies_of(text: str, token: Token) -> frozenset[str]:
    if "currency" in token.tags:
        return frozenset(token.tags["currency"].split())
    written = text[token.start : token.end]
    is_code = len(written) == 3 and written.isupper() and not token.tags and written in _codes()
    return frozenset([written] if is_code else [])


@cache
def _codes() -> set[str]:
    return list_currencies()


def _digits(word: str) -> tuple[Reading, ...]:
    readings = []
    for pattern in _FORMATS if len(word) <= _MAX_DIGITS else ():
        if match := pattern.fullmatch(word):
            whole, part = re.sub(r"\D", "", match["whole"]), match["part"] or ""
            step = 10.0 ** -len(part)
            zeros = 0 if part else len(whole) - len(whole.rstrip("0") or "0")
            readings.append(Reading(float(f"{whole}.{part}0"), step, step * 10**zeros))
    return tuple(dict.fromkeys(readings))


def _spelled(tokens: Sequence[Token], index: int) -> tuple[tuple[Reading, ...], int]:
    value, after = int(tokens[index].tags["number"]), index + 1
    if at(tokens, after).word == "hundred":
        value, after = value * 100, after + 1
    for size in (100, 10):
        place = after + (at(tokens, after).word == ("and" if size == 100 else "-"))
        smaller = int(at(tokens, place).tags.get("number", 0))
        if value > 10 and value % size == 0 and 0 < smaller < size:
            value, after = value + smaller, place + 1
    return _digits(str(value)), after


def _take_scale(text: str, number: Number, tokens: Sequence[Token], index: int) -> int:
    token = at(tokens, index)
    if not token.has("scale"):
        return index
    is_small_letter = text[token.start : token.end] in ("m", "b", "mm")
    if is_small_letter and (token.start > number.end or token.has("unit")):
        return index  # Metres or millimetres.
    scale = float(token.tags["scale"])
    number.readings = tuple(reading.times(scale) for reading in number.readings)
    number.word, number.end = f"{number.word} {token.word}", token.end
    if scale < 1:
        number.unit = "money"
    return index + 1


def _take_unit(text: str, number: Number, tokens: Sequence[Token], index: int) -> int:
    if at(tokens, index).word == "+" and tokens[index].start == number.end:
        number.bound, number.end, index = "over", tokens[index].end, index + 1
    place = index + _links_to_unit(number, at(tokens, index), at(tokens, index + 1))
    token, following = at(tokens, place), at(tokens, place + 1)
    if token.word == ":" and following.word == "1" and following.start == number.end + 1:
        number.unit, number.end = "x", following.end
        return place + 2
    # The mark in "2026 $40" or "2026 USD 40" is the next number's.
    gap = token.word.isalpha() and token.start > number.end
    opens_next = following.word[:1].isdecimal() and following.start <= token.end + gap
    if token.has("unit") and not (token.tags["unit"] == "x" and opens_next):
        number.unit = token.tags["unit"]
    elif (currencies := currencies_of(text, token)) and not opens_next:
        number.unit, number.currencies = "money", currencies
    else:
        return index
    number.end = token.end
    return place + 1


def _links_to_unit(number: Number, link: Token, unit: Token) -> bool:
    """As in "60-day" or "2 millones de euros"."""
    if link.word in ("-", "‑"):
        return link.start == number.end
    return link.word in ("de", "of") and " " in number.word and unit.has("currency")
