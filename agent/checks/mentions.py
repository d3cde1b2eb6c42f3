"""Which mention in a sentence a figure goes with, be it a name, a metric or a date."""

from collections.abc import Callable, Iterator, Sequence

from agent.checks.numbers import Number
from agent.checks.tokens import Token, any_has, at

Test = Callable[[Token], bool]

BREAKS = frozenset(",;:—–().")
_LINKS = {"(", "of", "at", "behind", "into"}
_CONJUNCTIONS = {"while", "but", "than", "after", "before", "when"}


def following(tokens: Sequence[Token], index: int, is_kind: Test) -> int | None:
    """Where the mention stands in "4.8x for A", "$9k of spend in May" or "4.8x (A)"."""
    for place in range(index + 1, min(index + 8, len(tokens))):
        token = tokens[place]
        if is_kind(token):
            return place if _is_tied(tokens, index, place) else None
        is_link = (
            token.has("for", "filler", "metric", "name", "unit", "total") or token.word in _LINKS
        )
        if not is_link or token.word in _CONJUNCTIONS:
            break
    return None


def preceding(tokens: Sequence[Token], index: int, is_kind: Test) -> list[int]:
    """The places of the nearest mention, and of those before it with no figure of their own."""
    places: list[int] = []
    for place in reversed(range(index)):
        if is_kind(tokens[place]):
            places.insert(0, place)
        elif places and (tokens[place].has("figure") or tokens[place].word == ";"):
            break
    return places


def listed(tokens: Sequence[Token], place: int, is_kind: Test) -> list[Token]:
    """All of "A, B and C", given the place of the first or the last."""
    found = [tokens[place]]
    for step in (-1, 1):
        for token in walk(tokens, place, step):
            if is_kind(token):
                found.append(token)
            elif not (token.has("and") or (step < 0 and token.word == ",")):
                break
    return found


def paired(tokens: Sequence[Token], places: Sequence[int], index: int) -> list[Token]:
    """The mention whose turn it is in "A and B had 4.8x and 3.1x", if the sentence is like that."""
    figures = run_of_figures(tokens, index)
    if len(places) < 2 or len(figures) != len(places):
        return []
    between = tokens[places[0] : places[-1]]
    is_list = all(t.has("name", "metric", "date", "filler") or _joins(t) for t in between)
    is_ordered = is_list or any_has(tokens, "respectively")
    return [tokens[places[figures.index(index)]]] if is_ordered else []


def run_of_figures(tokens: Sequence[Token], index: int) -> list[int]:
    """The places of all of "4.8x, 3.1x and 2x", given that of one."""
    places = [index]
    for step in (-1, 1):
        for distance, token in enumerate(walk(tokens, index, step), 1):
            if isinstance(token, Number):
                places.append(index + distance * step)
            elif not _joins(token):
                break
    return sorted(places)


def is_object(tokens: Sequence[Token], place: int) -> bool:
    """Whether a mention is only what the sentence's subject is compared with."""
    for token in reversed(tokens[max(0, place - 4) : place]):
        if token.has("compared", "versus") or token.word in ("from", "twice", "double", "half"):
            return True
        if not token.has("filler", "of", "figure", "metric"):
            break
    return False


def walk(tokens: Sequence[Token], index: int, step: int, *stops: str) -> Iterator[Token]:
    """Outwards from `index`, up to a token with one of the tags."""
    for token in tokens[index + 1 :] if step > 0 else reversed(tokens[:index]):
        if token.has(*stops):
            return
        yield token


def clause(tokens: Sequence[Token], index: int, step: int) -> Iterator[Token]:
    """Outwards from `index`, up to a pause or another figure."""
    for token in walk(tokens, index, step, "figure", "and", "versus"):
        if token.word in BREAKS:
            return
        yield token


def _joins(token: Token) -> bool:
    return token.has("and", "versus") or token.word == ","


def _is_tied(tokens: Sequence[Token], index: int, place: int) -> bool:
    before, after = tokens[place - 1], at(tokens, place + 1)
    if after.word == "'":
        return False  # It has a figure of its own: "rose to 4.8x from A's 3.1x".
    if before.word == "(":
        return after.word == ")"
    return any_has(tokens[index:place], "for") or tokens[place].has("period")
