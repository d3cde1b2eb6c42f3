"""Whether a source's text bears out a figure, judged by its value and the words around it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from agent.checks.dates import Clock, Day, When, same_day
from agent.checks.figures import Figure, read
from agent.checks.numbers import Number, Reading
from agent.checks.schedules import sure_weekdays_of, weekdays_of
from agent.checks.tokens import Token, at, stem
from agent.sources import Source

_BREAK = re.compile(r"[.!?]\s|\n(?![a-z])")
_HEADING = re.compile(r"^(?:#.{1,200}|.{1,80}[:?])$", re.MULTILINE)
_ROW_LABEL = re.compile(r"\|([^|\n]{1,80})\|")
_WINDOW = 12
_ALIKE = ({"%", "points"}, {"degree", "celsius"}, {"degree", "fahrenheit"})
_KINDS = {"money": "amount", "%": "percentage"}
_ORDINALS = ("st", "nd", "rd", "th")


class Prose:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = read(text)
        self.numbers = [(n, t) for n, t in enumerate(self.tokens) if isinstance(t, Number)]
        self.counted = {_noun(self.tokens, place) for place, _ in self.numbers}
        self._has_amounts = any(number.currencies for _, number in self.numbers)
        dates = (token for token in self.tokens if isinstance(token, When))
        self.days = {day for when in dates for ends in when.readings for day in ends}
        self._breaks = [0, *(match.end() for match in _BREAK.finditer(text)), len(text)]
        self._headings = list(_HEADING.finditer(text))
        # An answer's figures ask about the same places again and again.
        self._sentence = cache(self._read_sentence)
        self._label_words = cache(lambda place: _stems(read(self._row_label(place))))

    def bears_out(self, tokens: Sequence[Token], index: int, figure: Figure) -> bool:
        if isinstance(figure, When):
            return has_dates(figure, self.days)
        if isinstance(figure, Clock):
            return self._has_time(figure, sure_weekdays_of(tokens, index))
        if not (places := self._places(tokens, index, figure)):
            return self._implies(figure)
        return not self._is_said_of_another(tokens, index, figure, places)

    def topic(self, tokens: Sequence[Token], index: int) -> str:
        """The label of the table row, or else the heading, under which the text has the figure."""
        figure, words = tokens[index], _stems(tokens[max(0, index - _WINDOW) : index + _WINDOW])
        if not isinstance(figure, Number) or not (places := self._places(tokens, index, figure)):
            return ""
        place = max(places, key=lambda n: len(words & self._sentence(n, wide=True)))
        return self._row_label(place) or self._heading(place).strip("#*_: ")

    def repeats(self, tokens: Sequence[Token], index: int, figure: Figure) -> bool:
        """Like `bears_out`, for a question, whose words around a number tell little."""
        if isinstance(figure, Number):
            return any(_agrees(figure, known) for _, known in self.numbers) or self._implies(figure)
        return self.bears_out(tokens, index, figure)

    def mention(self, figure: Number) -> str | None:
        """How the text uses the same value, for a figure that it does not bear out."""
        for place, known in self.numbers:
            if figure.matches(known.value) and not known.spelled:
                counts = bool(_noun(self.tokens, place)) and not known.unit
                return self.text[known.start : self.tokens[place + counts].end]
        return None

    def _places(self, tokens: Sequence[Token], index: int, figure: Number) -> list[int]:
        noun = _noun(tokens, index)
        return [
            place
            for place, known in self.numbers
            if _agrees(figure, known) and self._same_thing(place, known, figure, noun)
        ]

    def _same_thing(self, place: int, known: Number, figure: Number, noun: str) -> bool:
        if figure.unit and known.unit:
            return True
        its_noun = _noun(self.tokens, place)
        if figure.unit:
            # A bare number may have any unit, unless it counts something else. Outside a table,
            # a text that writes currencies writes one for each amount.
            is_open = not (figure.unit == "money" and self._has_amounts) or self._row_label(place)
            return bool(is_open and not its_noun) or self._is_near(stem(figure.unit), place)
        if not noun or figure.is_year or self._is_near(noun, place):
            return True
        if known.unit:
            return known.unit == "year"
        may_be_chance = its_noun or figure.value < 100
        return not (may_be_chance and noun in self.counted)

    def _is_said_of_another(
        self, tokens: Sequence[Token], index: int, figure: Number, places: list[int]
    ) -> bool:
        """Whether the words around the figure are those around another of its unit in the text."""
        stated = [
            token.value
            for token in tokens[max(0, index - 40) : index + 40]
            if isinstance(token, Number)
        ]
        words = _stems(tokens[max(0, index - _WINDOW) : index + _WINDOW])
        own = max(len(words & self._sentence(place, wide=True)) for place in places)
        if not figure.unit or own > 1:
            return False
        return any(
            len(words & self._sentence(place, wide=False)) >= own + 2
            or (not own and set() < self._label_words(place) <= words)
            for place, known in self.numbers
            if known.unit == figure.unit and known.value not in stated
        )

    def _read_sentence(self, place: int, *, wide: bool) -> set[str]:
        """The words of a number's sentence or, if `wide`, of its heading too."""
        number = self.tokens[place]
        first = bisect_right(self._breaks, number.start)
        start, end = self._breaks[first - 1], self._breaks[first]
        reach = _WINDOW * (4 if wide else 1)
        around = self.tokens[max(0, place - reach) : place + reach]
        words = _stems([token for token in around if start <= token.start < end])
        return words | _stems(read(self._heading(place))) if wide else words

    def _heading(self, place: int) -> str:
        count = bisect_right(self._headings, self.tokens[place].start, key=re.Match.start)
        return self._headings[count - 1][0] if count else ""

    def _row_label(self, place: int) -> str:
        start = self.tokens[place].start
        label = _ROW_LABEL.match(self.text, self.text.rfind("\n", 0, start) + 1, start)
        return label[1].strip("*_ ") if label else ""

    def _is_near(self, word: str, place: int) -> bool:
        """Whether the word stands by the number, and is not what another number counts."""
        for n in range(max(0, place - _WINDOW), min(len(self.tokens), place + _WINDOW)):
            counted_by_other = n - 1 != place and isinstance(at(self.tokens, n - 1), Number)
            if stem(self.tokens[n].word) == word and not counted_by_other:
                return True
        return False

    def _implies(self, figure: Number) -> bool:
        """ "A year" is 1 year, "twice" is 2, and a date has its year."""
        if figure.is_year:
            return any(day[0] == figure.value for day in self.days)
        return any(
            _agrees(figure, implied) and (implied.unit or figure.unit in ("", "x"))
            for implied in self._implied
        )

    @cached_property
    def _implied(self) -> list[Number]:
        found = []
        for token, following in pairwise(self.tokens):
            value, unit = int(token.tags.get("implied", 0)), following.tags.get("unit", "")
            if value and (unit or not token.has("filler")):
                found.append(Number("", 0, 0, readings=(Reading(value, 1, 1),), unit=unit))
        return found

    def _has_time(self, figure: Clock, days: frozenset[int]) -> bool:
        found = [
            weekdays_of(self.tokens, place)
            for place, token in enumerate(self.tokens)
            if figure.minutes & _minutes(token)
        ]
        return bool(found) and (not all(found) or days <= frozenset().union(*found))


@lru_cache(maxsize=64)
def prose(text: str) -> Prose:
    return Prose(text)


def prose_of(source: Source) -> Prose:
    """Digits in a campaign's name are no figures, so its title is left out."""
    title = "" if source.kind == "cmp" else source.title
    return prose("\n;\n".join([title, source.date or "", source.text, *source.notes]))


def subject_in(source: Source, tokens: Sequence[Token], index: int) -> str:
    """Like "Returns, Return window (duration)". It stays the same if the value changes."""
    figure = tokens[index]
    kind = "date"
    if isinstance(figure, Number):
        kind = "duration" if figure.is_duration else _KINDS.get(figure.unit, "number")
    where = dict.fromkeys([source.title or source.id, prose_of(source).topic(tokens, index)])
    return f"{', '.join(filter(None, where))} ({'time' if isinstance(figure, Clock) else kind})"


def has_dates(when: When, known: set[Day]) -> bool:
    return any(
        all(any(same_day(day, other) for other in known) for day in ends) for ends in when.readings
    )


def _agrees(figure: Number, known: Number) -> bool:
    if figure.is_duration and known.is_duration and figure.unit != known.unit:
        return figure.same_duration(known)
    units = {figure.unit, known.unit} - {""}
    if len(units) > 1 and units not in _ALIKE:
        return False
    if {figure.bound, known.bound} == {"over", "under"}:
        return False
    if figure.currencies and known.currencies and not figure.currencies & known.currencies:
        return False
    return any(figure.matches(reading.value) for reading in known.readings)


def _noun(tokens: Sequence[Token], index: int) -> str:
    """What a number counts."""
    following = at(tokens, index + 1)
    is_noun = following.is_content and following.word not in _ORDINALS
    return stem(following.word) if is_noun and following.start - tokens[index].end < 4 else ""


def _stems(tokens: Sequence[Token]) -> set[str]:
    return {
        stem(token.word)
        for token in tokens
        if token.is_content and not token.has("figure", "bound")
    }


def _minutes(token: Token) -> frozenset[int]:
    if isinstance(token, Clock):
        return token.minutes
    return frozenset([int(token.tags["time"])] if "time" in token.tags else [])
