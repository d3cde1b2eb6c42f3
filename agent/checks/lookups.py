"""The checks' way of reading figures, for the eval and for the guard on web queries."""

from agent.checks.calculations import Calculations
from agent.checks.cells import Cells
from agent.checks.citations import strip_citations
from agent.checks.dates import Clock, When
from agent.checks.figures import numbers_in, with_figures
from agent.checks.numbers import Number
from agent.checks.prose import has_dates
from agent.checks.tokens import Token, split, tag
from agent.sources import Evidence


def states(text: str, fact: str) -> bool:
    """Whether the text holds the fact as whole words, with figures compared by value."""
    tokens, wanted = _terms(strip_citations(text)), _terms(fact)
    return bool(wanted) and any(
        all(map(_holds, tokens[start : start + len(wanted)], wanted))
        for start in range(len(tokens) - len(wanted) + 1)
    )


def campaign_figures_in(text: str, evidence: Evidence) -> list[str]:
    """The figures in a text that are in the evidence's rows, or were calculated from them."""
    cells = Cells(evidence)
    calculations = Calculations(evidence, cells, "").by_id.values() if cells.all else ()
    return [
        text[number.start : number.end]
        for number in numbers_in(text)
        if not _is_commonplace(number)
        and (cells.near(number) or any(each.gives(number) for each in calculations))
    ]


def _is_commonplace(number: Number) -> bool:
    """A year, a duration, or a count as in "top 10"."""
    is_small_count = not number.unit and number.readings[0].step >= 1 and number.value <= 100
    return number.is_year or number.is_duration or is_small_count


def _terms(text: str) -> list[Token]:
    """Figures and single words."""
    terms = []
    for token in with_figures(text, tag(split(text))):
        is_figure = isinstance(token, Number | Clock) or (
            isinstance(token, When) and token.is_figure
        )
        words = [word for word in split(text, token.start, token.end) if word.word[-1].isalnum()]
        terms += [token] if is_figure else words
    return terms


def _holds(token: Token, wanted: Token) -> bool:
    if isinstance(token, Number) and isinstance(wanted, Number):
        return _same_number(token, wanted)
    if isinstance(token, When) and isinstance(wanted, When):
        return has_dates(wanted, {day for ends in token.readings for day in ends})
    if isinstance(token, When) and isinstance(wanted, Number):
        return any(day[0] == wanted.value for day in token.readings[0])
    if isinstance(token, Clock) and isinstance(wanted, Clock):
        return bool(token.minutes & wanted.minutes)
    return bool(wanted.word) and token.word == wanted.word


def _same_number(number: Number, wanted: Number) -> bool:
    if number.is_duration and wanted.is_duration:
        return number.same_duration(wanted)
    if (
        wanted.unit
        and number.unit != wanted.unit
        and (number.unit or wanted.unit not in ("x", "money"))
    ):
        return False
    if number.currencies and wanted.currencies and not number.currencies & wanted.currencies:
        return False
    # The text may round the fact, but "5x" is too coarse to state 4.8x.
    is_fine = number.readings[0].step <= wanted.value / 20
    return any(wanted.matches(r.value) for r in number.readings) or (
        is_fine and number.matches(wanted.value)
    )
