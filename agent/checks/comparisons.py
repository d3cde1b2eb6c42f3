"""Claims that hold no figure but that rows can refute: "spend fell", "A beat B on ROAS"."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from agent.checks import mentions
from agent.checks.cells import Cell, Cells
from agent.checks.claims import Claim
from agent.checks.measures import way_of
from agent.checks.names import Label, labels_in
from agent.checks.owners import owners_of
from agent.checks.report import Problem
from agent.checks.rows import is_of_its_time, is_owned, movement
from agent.checks.together import Stated
from agent.checks.tokens import Token, any_has, at, metrics_in

_UNSURE = ("qualified", "supposed", "advice", "imperative", "hypothetical")
_PAUSES = {",", ";", ":", "and", "but", "while"}
_PADDING = ("filler", "name", "for", "moved")


def wrong_comparisons(
    answer: str, claim: Claim, figures: Sequence[Stated], cells: Cells, ids: Sequence[str]
) -> Iterator[Problem]:
    """`figures` are those of the claim's sentence or table row, and `ids` what it cites."""
    tokens = claim.tokens
    for index, token in enumerate(tokens):
        if not token.has("direction", "comparative") or any_has(tokens[:index], *_UNSURE):
            continue
        if not token.has("comparative"):
            why = _wrong_move(claim, index, figures, cells, ids)
        else:
            why = _wrong_rival(claim, index, cells, ids) or _wrong_order(token, claim, figures)
        if why:
            yield problem_at(answer, token, why)


def problem_at(answer: str, token: Token, why: str) -> Problem:
    text = answer[token.start : token.end]
    return Problem(kind="figure", text=text, start=token.start, end=token.end, why=why)


def _wrong_move(
    claim: Claim, index: int, figures: Sequence[Stated], cells: Cells, ids: Sequence[str]
) -> str | None:
    """For "ROAS fell", "a fall in ROAS" or a lone "▼". "Fell 5%" is checked as a figure."""
    tokens, word = claim.tokens, claim.tokens[index]
    end = index + 1 + len(list(mentions.clause(tokens, index, 1)))
    if (end < index + 4 and at(tokens, end).has("figure")) or at(tokens, index - 1).has("figure"):
        return None
    if keys := _moved_metrics(tokens, index):
        owners = labels_in(owners_of(claim, tokens, index))
        own = [cell for cell in cells.of(keys, ids) if not owners or is_owned(cell, owners)]
    elif _stands_alone(claim, index):
        own = _just_given(word, claim, figures)
    else:
        return None
    moves = {movement(cell, -1) * way_of(word, cell.metric) for cell in own} - {0}
    return f"{own[0].subject} went the other way." if moves == {-1} else None


def _stands_alone(claim: Claim, index: int) -> bool:
    """In a table cell or in brackets. "Increase" there is advice."""
    tokens = claim.tokens
    marks = at(tokens, index - 1).word + at(tokens, index + 1).word
    return marks == ("" if claim.headers else "()") and not tokens[index].has("imperative")


def _moved_metrics(tokens: Sequence[Token], index: int) -> list[str]:
    if at(tokens, index + 1).has("of") and at(tokens, index + 2).has("metric"):
        is_noun = at(tokens, index - 1).word in ("a", "an", "the", "un", "une", "una", "uma")
        # As a sentence's subject, "a rise in spend" may be only supposed.
        return tokens[index + 2].tags["metric"].split() if is_noun and index > 1 else []
    before = [t for t in tokens[max(0, index - 5) : index] if not t.has(*_PADDING)]
    return at(before, len(before) - 1).tags.get("metric", "").split()


def _just_given(word: Token, claim: Claim, figures: Sequence[Stated]) -> list[Cell]:
    """The cells that a lone arrow stands after, unless its column is of another metric."""
    earlier = [each.cells for each in figures if each.figure.end <= word.start]
    headed = metrics_in(chain(*claim.headers[:1]))
    keys = {cell.key for cells in earlier for cell in cells}
    if not earlier or (claim.headers and not headed and len(keys) > 1):
        return []
    return [cell for cell in earlier[-1] if not headed or cell.key in headed]


def _wrong_rival(claim: Claim, index: int, cells: Cells, ids: Sequence[str]) -> str | None:
    """For "A has a higher ROAS than B", "A beat B on ROAS" and "A spent more than in May"."""
    tokens, word = claim.tokens, claim.tokens[index]
    ahead = list(takewhile(lambda token: token.word not in _PAUSES, tokens[index + 1 :]))
    rival = next(
        (
            token
            for place, token in enumerate(ahead, index + 1)
            if token.has("name", "date", "period") and mentions.is_object(tokens, place)
        ),
        None,
    )
    words = [*mentions.clause(tokens, index, -1), word, *ahead]
    metrics = {token.tags["metric"].split()[0] for token in words if token.has("metric")}
    if not rival or len(metrics) != 1 or any_has(words, "direction", "change", "moved", "per"):
        return None
    ours = labels_in(owners_of(claim, tokens, index)) - labels_in([rival])
    pairs = list(_pairs(cells.of(metrics, ids), ours, rival, tokens))
    if pairs and all((a.value - b.value) * way_of(word, a.key) < 0 for a, b in pairs):
        return _both(*pairs[0])
    return None


def _pairs(
    cells: Sequence[Cell], ours: frozenset[Label], rival: Token, sentence: Sequence[Token]
) -> Iterator[tuple[Cell, Cell]]:
    """Each of our cells, with the cell of the rival campaign or period that it is set against."""
    theirs = labels_in([rival])
    for own in (cell for cell in cells if is_owned(cell, ours)):
        if theirs and is_of_its_time(own, sentence):
            yield from ((own, c) for c in cells if is_owned(c, theirs) and c.is_comparable(own))
        elif not theirs and not is_of_its_time(own, [rival]):
            twins = (cell for cell in cells if cell.series is own.series)
            yield from ((own, cell) for cell in twins if is_of_its_time(cell, [rival]))


def _wrong_order(word: Token, claim: Claim, figures: Sequence[Stated]) -> str | None:
    """For "167 orders, fewer than the 139 of May", where the two figures are of one metric."""
    left = [each for each in figures if each.figure.end <= word.start]
    right = [each for each in figures if each.figure.start >= word.end]
    if claim.headers or not (left and right and left[-1].cells and right[0].cells):
        return None
    before, after = left[-1], right[0]
    between = claim.tokens[before.index + 1 : after.index]
    is_plain = not any(token.is_unknown or token.has("metric") for token in between[1:])
    first, second = before.cells[0], after.cells[0]
    if not (is_plain and any_has(between, "compared")) or first.key != second.key:
        return None
    is_wrong = (first.value - second.value) * way_of(word, first.key) < 0
    return _both(first, second) if is_wrong and first.key == first.metric else None


def _both(first: Cell, second: Cell) -> str:
    return f"{first.subject} is {first.shown}, and {second.subject} is {second.shown}."
