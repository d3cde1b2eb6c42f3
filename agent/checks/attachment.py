"""What a text says that a figure is of: which campaign, metric and period, and which way it moved.

Where the words leave doubt, more is allowed, or nothing is required. A doubt is never an alarm.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, takewhile

from agent.checks import mentions
from agent.checks.claims import Claim
from agent.checks.measures import direction_of, metrics_of, way_of
from agent.checks.names import Label, labels_in
from agent.checks.owners import owners_of
from agent.checks.periods import periods_of
from agent.checks.tokens import Token, any_has, at

_REACH = 40
"""How many tokens on either side of a figure can bear on it."""

_ARROWS = ("→", "- >")


@dataclass(frozen=True)
class Attachment:
    labels: frozenset[Label]
    """Whom it may be of. Empty if the text does not say."""
    may_be_total: bool
    must_be_total: bool
    metrics: frozenset[str]
    periods: tuple[Token, ...]
    direction: Token
    """The word or the sign that says which way it moved, if any does."""
    role: str
    """`from` or `to`, for an end of a move; `versus`; or `per`, for "$4.80 for every dollar"."""

    def way(self, metric: str) -> int:
        return way_of(self.direction, metric)

    @property
    def firmness(self) -> int:
        """How much the text says of it."""
        return bool(self.labels) + bool(self.metrics) + any(p.end for p in self.periods)


def attach(claim: Claim, index: int) -> Attachment:
    first = max(0, index - _REACH)
    tokens, index = claim.tokens[first : index + _REACH], index - first
    near, role = _surroundings(tokens, index), _role(tokens, index)
    is_of_others = not claim.headers and (any_has(near, "other") or _is_of_an_end(tokens, near))
    labels = labels_in([] if is_of_others else owners_of(claim, tokens, index))
    is_of_several = len(labels) != len({key for key, _ in labels})
    return Attachment(
        labels=labels,
        may_be_total=is_of_several or _may_be_total(claim, tokens, index, near),
        must_be_total=not is_of_others and _must_be_total(claim, tokens, index),
        metrics=metrics_of(claim, tokens, index),
        periods=tuple(periods_of(claim, tokens, index, role)),
        direction=direction_of(tokens, index),
        role=role,
    )


def _surroundings(tokens: Sequence[Token], index: int) -> list[Token]:
    """The words around a figure, as far as the nearest name or other figure."""
    after = takewhile(lambda token: not token.has("name"), mentions.clause(tokens, index, 1))
    return [*mentions.walk(tokens, index, -1, "figure", "name"), *after]


def _is_of_an_end(tokens: Sequence[Token], near: Sequence[Token]) -> bool:
    """As in "A did well, but the worst returned 1.2x", unlike "A is the worst, at 1.2x"."""
    return any(
        token.has("rank")
        and token in near
        and not at(tokens, place + 1).has("metric")
        and (at(tokens, place - 2).has("and", "but") or at(tokens, place - 2).word == ",")
        for place, token in enumerate(tokens)
    )


def _may_be_total(claim: Claim, tokens: Sequence[Token], index: int, near: list[Token]) -> bool:
    """Whether it is called a total or an average, or is the whole in "$9k of our $20k"."""
    before = tokens[max(0, index - 4) : index]
    is_whole = any_has(before, "figure") and any(token.word == "of" for token in before)
    if is_whole or any_has([*near, *chain(*claim.headers)], "total", "average"):
        return True
    own = [*tokens[:index], *mentions.clause(tokens, index, 1)]
    if claim.headers or any_has(own, "name") or at(tokens, index + 2).has("name"):
        return False
    # Nothing ties it to a name but an earlier sentence, a later clause or the question.
    is_carried_on = any_has(list(chain(*claim.context)), "name") and not any_has(tokens, "name")
    return not is_carried_on or any_has(own, "total", "average", "ours")


def _must_be_total(claim: Claim, tokens: Sequence[Token], index: int) -> bool:
    """Whether it is called a total, and neither the words nor a citation point at a campaign."""
    ids = [id for citation in claim.cites or claim.nearby for id in citation.ids]
    if not ids or any(id.startswith("cmp_") for id in ids):
        return False
    if any_has(tokens[:1], "everything", "whole") and at(tokens, 1).has("metric"):
        # The names in "Total CPA rose 8%, because of A" come too late to be whose it is.
        tokens = tokens[: index + 1 + len(list(mentions.clause(tokens, index, 1)))]
    # After a sentence on a campaign, "total spend" may be its own, but "the account" is not.
    earlier = [] if any_has(tokens[:index], "everything") else [*claim.context, claim.question]
    if any(any_has(part, "name", "pronoun") for part in (tokens, *(claim.headers or earlier))):
        return False
    since_figure = list(mentions.walk(tokens, index, -1, "figure"))
    if len(since_figure) < index and any(t.is_unknown or t.has("rows") for t in since_figure):
        return False  # The sentence may have turned to something else.
    is_spread = any_has(tokens, "rank", "spread")
    carries_on = not claim.headers and not any(token.is_unknown for token in tokens)
    lead = claim.context[:1] if carries_on else claim.headers[1:]
    return not is_spread and any_has([*tokens, *chain(*lead)], "whole", "everything")


def _is_per_dollar(tokens: Sequence[Token]) -> bool:
    """As in "every $1 returned $4.80"."""
    return any(
        word.has("per") and (unit.has("currency") or (unit.has("figure") and unit.word == "1"))
        for word, unit in pairwise(tokens)
    )


def _role(tokens: Sequence[Token], index: int) -> str:
    if any_has(tokens[index + 1 : index + 3], "per") or _is_per_dollar(tokens):
        return "per"
    before = [token for token in tokens[max(0, index - 3) : index] if not token.has("bound")]
    last, after = at(before, len(before) - 1), at(tokens, index + 1)
    if last.word in _ARROWS and any_has(before, "figure"):
        return "to"
    if after.word in _ARROWS and at(tokens, index + 2).has("figure"):
        return "from"
    # "De" and "a" have too many other uses to mark a move unless both stand there.
    is_from = last.has("from") and (last.word != "de" or after.has("to"))
    is_from &= not (after.has("of") and at(tokens, index + 2).has("metric"))
    is_to = last.has("to") and (last.word != "a" or any_has(before, "figure", "direction"))
    verb_phrase = takewhile(lambda token: not token.is_unknown, mentions.walk(tokens, index, -1))
    if (is_from or is_to) and any_has(list(verb_phrase), "direction", "moved"):
        return "from" if is_from else "to"
    return "versus" if any_has(before, "versus", "compared") or last.word == "from" else ""
