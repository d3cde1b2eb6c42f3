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
from agent.checks.tokens import Token, any_has, at, metrics_in

_REACH = 40
"""How many tokens on either side of a figure can bear on it."""

_ARROWS = ("→", "- >")
_QUALIFIERS = (
    "per", "unit", "average", "leftover", "hypothetical", "condition", "advice", "direction",
    "comparative", "compared", "change", "moved", "to", "yield", "other",
)  # fmt: skip


@dataclass(frozen=True)
class Attachment:
    labels: frozenset[Label]
    """Whom it may be of. Empty if the text does not say."""
    may_be_total: bool
    must_be_total: bool
    metrics: frozenset[str]
    mentioned: frozenset[str]
    """Every metric that its sentence or its headers name."""
    is_plain: bool
    """Whether no word could make its metric a projection, a daily rate or a part of a change."""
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
    after = takewhile(lambda token: not token.has("name"), mentions.clause(tokens, index, 1))
    near, role = [*mentions.walk(tokens, index, -1, "figure", "name"), *after], _role(tokens, index)
    is_of_others = not claim.headers and _is_of_others(tokens, near)
    labels = labels_in([] if is_of_others else owners_of(claim, tokens, index))
    is_of_several = len(labels) != len({key for key, _ in labels})
    return Attachment(
        labels=labels,
        may_be_total=is_of_several or _may_be_total(claim, tokens, index, near),
        must_be_total=not is_of_others and _must_be_total(claim, tokens, index),
        metrics=metrics_of(claim, tokens, index),
        mentioned=metrics_in(chain(tokens, *claim.headers)),
        is_plain=_is_plain(claim, [*tokens[:index], *mentions.clause(tokens, index, 1)]),
        periods=tuple(periods_of(claim, tokens, index, role)),
        direction=direction_of(tokens, index),
        role=role,
    )


def _is_plain(claim: Claim, words: list[Token]) -> bool:
    lead_ins = [each for each in claim.context if at(each, len(each) - 1).word != "."]
    return not any(
        token.is_unknown
        or token.word in ("will", "can", "by", "projected", "projection")
        or token.has(*_QUALIFIERS)
        for token in chain(words, *claim.headers, *lead_ins)
    )


def _is_of_others(tokens: Sequence[Token], near: Sequence[Token]) -> bool:
    """As in "the rest returned 1.2x", or "A did well, but the worst returned 1.2x"."""
    turns = (at(tokens, n + 2) for n, token in enumerate(tokens) if token.has("and", "but"))
    return any_has(near, "other") or any(t.has("rank") and t in near for t in turns)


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
    # After a sentence on a campaign, "total spend" may be its own, but "the account" is not.
    earlier = [] if any_has(tokens[:index], "everything") else [*claim.context, claim.question]
    if any(any_has(part, "name", "pronoun") for part in (tokens, *(claim.headers or earlier))):
        return False
    since_figure = list(mentions.walk(tokens, index, -1, "figure"))
    if len(since_figure) < index and any(token.is_unknown for token in since_figure):
        return False  # The sentence may have turned to something else.
    is_spread = any_has(tokens, "rank", "spread")
    carries_on = not claim.headers and not any(token.is_unknown for token in tokens)
    lead = claim.context[:1] if carries_on else claim.headers[1:]
    return not is_spread and any_has([*tokens, *chain(*lead)], "whole", "everything")


def _role(tokens: Sequence[Token], index: int) -> str:
    units = (unit for word, unit in pairwise(tokens) if word.has("per"))  # "Every $1 returned..."
    is_per_dollar = any(unit.has("currency") or unit.word == "1" for unit in units)
    if is_per_dollar or any_has(tokens[index + 1 : index + 3], "per"):
        return "per"
    before = [token for token in tokens[max(0, index - 3) : index] if not token.has("bound")]
    last, after = at(before, len(before) - 1), at(tokens, index + 1)
    if last.word in _ARROWS and any_has(before, "figure"):
        return "to"
    # "De" and "a" have too many other uses to mark a move unless both stand there.
    is_from = last.has("from") and (last.word != "de" or after.has("to"))
    is_from &= not (after.has("of") and at(tokens, index + 2).has("metric"))
    is_to = last.has("to") and (last.word != "a" or any_has(before, "figure", "direction"))
    verb_phrase = takewhile(lambda token: not token.is_unknown, mentions.walk(tokens, index, -1))
    if (is_from or is_to) and any_has(list(verb_phrase), "direction", "moved"):
        return "from" if is_from else "to"
    return "versus" if any_has(before, "versus", "compared") or last.word == "from" else ""
