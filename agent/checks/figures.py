"""Finding the figures in a text: amounts, rates, counts, durations, dates and times."""

from collections.abc import Sequence
from dataclasses import replace

from agent.checks.dates import Clock, When, read_clock, read_date
from agent.checks.numbers import Number, currencies_of, read_number
from agent.checks.tokens import Token, at, split, tag

Figure = Number | When | Clock

_SIGNS = {"+": 1, "-": -1, "−": -1, "–": -1}


def read(text: str) -> list[Token]:
    return with_figures(text, tag(split(text)))


def numbers_in(text: str) -> list[Number]:
    return [token for token in read(text) if isinstance(token, Number)]


def with_figures(text: str, tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with each figure and its currency, sign and unit made into one."""
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token, after = tokens[index], index + 1
        if token.word[-1:].isdecimal() or "month" in token.tags or "number" in token.tags:
            token, after = _figure_at(text, tokens, index) or (token, after)
        if isinstance(token, Number):
            _take_prefixes(text, token, result)
            _share_unit(token, result)
        result.append(token)
        index = after
    return result


def take_heading(cell: Sequence[Token], heading: Sequence[Token]) -> None:
    """Under "Spend (€k)", a bare 12.4 is €12,400."""
    for number in cell:
        if isinstance(number, Number) and not number.unit and " " not in number.word:
            for token in heading:
                if token.has("scale"):
                    size = float(token.tags["scale"])
                    number.readings += tuple(reading.times(size) for reading in number.readings)
                elif token.has("currency") and len(cell) == 1:
                    number.unit = "money"
                    number.currencies = frozenset(token.tags["currency"].split())


def is_claimed(tokens: Sequence[Token], index: int) -> bool:
    """Whether the token states a figure, unlike "step 2", "GA4", "3rd" or "one of them"."""
    token, before, after = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    if not isinstance(token, Number):
        return isinstance(token, Clock) or (isinstance(token, When) and token.is_figure)
    if token.unit == "money":
        return not (token.value == 1 and before.has("per"))
    if token.spelled:
        is_idiom = token.value == 1 and token.unit in ("day", "minute", "second")  # "One day..."
        is_measured = token.unit not in ("", "x") and not is_idiom
        return is_measured or token.value > 12 or (after.has("metric") and token.value > 2)
    if token.unit:
        return True
    joined = before.word == "-" and before.end == token.start
    earlier = at(tokens, index - 2)
    return not (
        _is_glued(before, token)
        or _is_glued(token, after)
        or (joined and _is_glued(earlier, before))
        or (token.word.isdecimal() and _is_label(tokens, index))
        or (before.has("per") and token.value in (1, 5, 7, 10, 100, 1000))
        or (token.word == "24" and after.word == "/")
        or (before.word == "of" and earlier.word == "out" and token.value in (5, 10, 100))
    )


def _is_label(tokens: Sequence[Token], index: int) -> bool:
    """Also the later numbers of "steps 1, 2 and 3", and the "(2)" of a list within a sentence."""
    if at(tokens, index + 1).has("metric") and not at(tokens, index - 1).has("rank"):
        return False
    is_closed = len(tokens[index].word) == 1 and at(tokens, index + 1).word == ")"
    if is_closed and at(tokens, index - 1).word in ("(", "", ",", ";", ":"):
        return True
    for token in reversed(tokens[max(0, index - 8) : index]):
        if not (token.word.isdecimal() or token.word == "," or token.has("and")):
            is_small = len(tokens[index].word) < 3 or token.word in ("#", "id")
            return token.has("label") and is_small
    return False


def _is_glued(left: Token, right: Token) -> bool:
    """Scripts that put no spaces between words do not glue a number to them."""
    word = right.word if isinstance(left, Number) else left.word
    return left.end == right.start and word.isascii() and word.isalpha()


def _figure_at(text: str, tokens: Sequence[Token], index: int) -> tuple[Token, int] | None:
    before, start = at(tokens, index - 1), tokens[index].start
    if before.end == start - 1 and text[start - 1] == "_":
        return None  # Part of an identifier, like cmp_104.
    is_amount = before.has("currency") and before.end == start
    moment = None if is_amount else read_date(text, tokens, index) or read_clock(tokens, index)
    return moment or read_number(text, tokens, index)


def _take_prefixes(text: str, number: Number, before: list[Token]) -> None:
    """Move what opens "about -$5" from the end of `before` into the number."""
    _take_sign(number, before)
    while before and number.unit in ("", "money") and (named := currencies_of(text, before[-1])):
        number.currencies = (named & number.currencies) or number.currencies or named
        number.unit, number.start = "money", before.pop().start
    _take_sign(number, before)
    last = at(before, len(before) - 1)
    number.bound = last.tags.get("bound", number.bound)


def _take_sign(number: Number, before: list[Token]) -> None:
    mark, earlier = at(before, len(before) - 1), at(before, len(before) - 2)
    is_dash = earlier.end == mark.start and (earlier.has("figure") or earlier.word.isalnum())
    if mark.word in _SIGNS and mark.end == number.start and not is_dash:
        number.sign, number.start = _SIGNS[mark.word], before.pop().start


def _share_unit(number: Number, before: list[Token]) -> None:
    """Both ends of "3–5 days", "$10 to 20" and "1–2 million" have what only one of them shows."""
    link, first = at(before, len(before) - 1), at(before, len(before) - 2)
    between = at(before, len(before) - 3).word in ("between", "entre", "zwischen")
    is_range = link.has("range") or link.word == "or" or (between and link.has("and"))
    if not is_range or not isinstance(first, Number):
        return
    if first.is_year:
        if len(number.word) == 2 and not number.unit:
            full = first.value // 100 * 100 + number.value
            number.readings += (replace(number.readings[0], value=full),)
        return
    if (scale := number.word.partition(" ")[2]).isalpha() and " " not in first.word:
        size = float(tag(split(scale))[0].tags["scale"])
        first.readings += tuple(reading.times(size) for reading in first.readings)
    if number.unit and not first.unit:
        first.unit, first.currencies = number.unit, number.currencies
    elif first.unit == "money" and not number.unit and link.end == number.start:
        number.unit, number.currencies = first.unit, first.currencies
