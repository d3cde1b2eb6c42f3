"""Which period a figure is said to be of."""

from collections.abc import Sequence
from itertools import chain, takewhile

from agent.checks import mentions
from agent.checks.claims import Claim
from agent.checks.measures import metrics_of
from agent.checks.numbers import Number
from agent.checks.tokens import Token, any_has, at

_UNSAID = Token("", 0, 0, {"period": "unsaid"})
"""The period that was asked for, and not the one that it is compared with."""

_LATER = Token("", 0, 0, {"period": "later"})
"""The same where rows do not say which was asked for, but the text has named a period."""

_OPEN_ENDED = {"since", "until", "before", "after"}


def periods_of(claim: Claim, tokens: Sequence[Token], index: int, role: str) -> list[Token]:
    """All that it may be of. Empty if there is no telling."""
    if (place := mentions.following(tokens, index, _is_period)) is not None:
        return mentions.listed(tokens, place, _is_period)
    places = mentions.preceding(tokens, index, _is_period)
    if in_turn := mentions.paired(tokens, places, index):
        return in_turn
    if role not in ("", "per") or at(tokens, index - 2).word in ("up", "down"):
        return []
    if places and _governs(tokens, places[-1], index):
        return [tokens[place] for place in places]
    if _may_be_a_comparison(claim, tokens, index):
        return []
    if headed := _of_headers(claim, tokens):
        return headed
    words = [*tokens, *chain(*claim.headers)]
    # What follows "4.8x, up 5% on the week" does not make 4.8x the earlier figure.
    own = takewhile(lambda token: not token.has("direction", "figure"), tokens[index + 1 :])
    if _may_name_a_period([*tokens[:index], *own, *chain(*claim.headers)]):
        return []
    named = list(chain(*map(_main_periods, [words, *claim.context, claim.question])))
    return [_LATER, *named] if any_has(named, "date") else [_UNSAID, *named]


def _main_periods(tokens: Sequence[Token]) -> list[Token]:
    return [t for n, t in enumerate(tokens) if _is_period(t) and not _is_compared_with(tokens, n)]


def _is_compared_with(tokens: Sequence[Token], place: int) -> bool:
    """As May is in "against $9k in May" and "up from May", but not in "from May 1 to May 31"."""
    opens_range = at(tokens, place - 1).has("from") and not at(tokens, place - 2).has("direction")
    is_up_on = at(tokens, place - 2).word in ("up", "down") and at(tokens, place - 1).word == "on"
    return is_up_on or (mentions.is_object(tokens, place) and not opens_range)


def _governs(tokens: Sequence[Token], place: int, index: int) -> bool:
    """Whether a period is that of a later figure, unlike "launched in May, it spent $9k"."""
    gap, opening = tokens[place + 1 : index], list(mentions.clause(tokens, place, -1))
    if _is_compared_with(tokens, place) or any(token.word in _OPEN_ENDED for token in opening):
        return False
    is_taken = any(
        tokens[other].has("figure") and mentions.following(tokens, other, _is_period) == place
        for other in range(max(0, place - 7), place)
    )
    is_aside = any(t.word in mentions.BREAKS for t in gap) and any(t.is_unknown for t in opening)
    is_second = any_has(gap, "figure") and (
        at(tokens, index - 1).word in ("(", "was") or any(map(_is_period, tokens[index:]))
    )
    return not (is_taken or is_aside or is_second)


def _may_be_a_comparison(claim: Claim, tokens: Sequence[Token], index: int) -> bool:
    """Whether another figure may be of the same metric, as in "4.8x (was 5.1x)"."""
    figure = tokens[index]
    others = [
        place
        for place, token in enumerate(tokens)
        if isinstance(token, Number) and isinstance(figure, Number)
        if place != index and token.unit == figure.unit
    ]
    own = metrics_of(claim, tokens, index) if others else frozenset()
    theirs = (metrics_of(claim, tokens, place) for place in others)
    return any(not own or not metrics or own & metrics for metrics in theirs)


def _of_headers(claim: Claim, tokens: Sequence[Token]) -> list[Token]:
    """Those of a cell's headers, or of the lead-in to a bullet."""
    if any(map(_is_period, tokens)):
        return []
    if claim.headers:
        return list(filter(_is_period, chain(*claim.headers)))
    lead_in = claim.context[0] if claim.context else []
    places = [place for place, token in enumerate(lead_in) if _is_period(token)]
    opens_list = at(lead_in, len(lead_in) - 1).word == ":" or len(lead_in) == 1
    is_plain = not any(token.is_unknown for token in tokens) and not _may_name_a_period(tokens)
    if not (opens_list and is_plain) or any(_is_compared_with(lead_in, n) for n in places):
        return []
    return [lead_in[place] for place in places]


def _may_name_a_period(words: Sequence[Token]) -> bool:
    """In a way that is not read: "in week 22", "before", or in an unknown language."""
    unknown = sum(token.is_unknown for token in words)
    known = sum(bool(token.tags) and token.word[:1].isalpha() for token in words)
    return unknown > known or any(
        token.has("unit", "weekdays")
        or token.word in _OPEN_ENDED
        or (isinstance(token, Number) and (token.is_year or token.is_duration))
        for token in words
    )


def _is_period(token: Token) -> bool:
    return token.has("date", "period")
