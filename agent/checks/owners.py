"""Whom a figure is said of: a campaign or an ad, and a platform or an account."""

from collections.abc import Sequence

from agent.checks import mentions
from agent.checks.claims import Claim
from agent.checks.mentions import Test
from agent.checks.names import Name
from agent.checks.tokens import Token, any_has, at

_POSSESSIVE = {"(", "'", "s", "at", "a", "of", ":"}


def owners_of(claim: Claim, tokens: Sequence[Token], index: int) -> list[Name]:
    """All whom the token at `index` may be said of. Empty if the text does not say."""
    names = []
    for is_kind in (
        (_is_channel,) if _turns_to_channel(tokens, index) else (_is_campaign, _is_channel)
    ):
        found = [t for t in _owners(claim, tokens, index, is_kind) if isinstance(t, Name)]
        names += found if any(name.sure for name in found) else []
    return names


def _turns_to_channel(tokens: Sequence[Token], index: int) -> bool:
    """As in "A returned 4.8x, while Google returned 3.1x"."""
    since_figure = list(mentions.walk(tokens, index, -1, "figure"))
    names = [token for token in since_figure if token.has("name")]
    return len(since_figure) < index and bool(names) and all(map(_is_channel, names))


def _owners(claim: Claim, tokens: Sequence[Token], index: int, is_kind: Test) -> list[Token]:
    earlier = list(filter(is_kind, tokens[:index]))
    if (place := mentions.following(tokens, index, is_kind)) is not None:
        return mentions.listed(tokens, place, is_kind) + (
            [] if _is_sure(tokens[place]) else earlier
        )
    if earlier:
        nearest = _nearest(tokens, index, is_kind) or earlier + _inherited(claim, is_kind)
        return nearest + _named_next(tokens, index, is_kind)
    later = [place for place in range(index, len(tokens)) if is_kind(tokens[place])]
    if not later or mentions.is_object(tokens, later[0]):
        return _inherited(claim, is_kind)
    subjects = [tokens[place] for place in later if not mentions.is_object(tokens, place)]
    return subjects + _inherited(claim, is_kind)


def _named_next(tokens: Sequence[Token], index: int, is_kind: Test) -> list[Token]:
    """B in "against $9k at B" or "$9k over at B", unless a figure of its own follows."""
    after = list(mentions.clause(tokens, index, 1))
    ends_at_figure = at(tokens, index + len(after) + 1).has("figure")
    is_tied = any_has(after[:1], "to") or (any_has(after, "of") and not ends_at_figure)
    if any_has(after, "compared") or not is_tied:
        return []
    return list(filter(is_kind, after))


def _nearest(tokens: Sequence[Token], index: int, is_kind: Test) -> list[Token]:
    """Those named last before the figure, unless it may go back to the sentence's subject."""
    places = mentions.preceding(tokens, index, is_kind)
    named, gap = [tokens[place] for place in places], tokens[places[-1] + 1 : index]
    if not all(map(_is_sure, named)):
        return []
    if in_turn := mentions.paired(tokens, places, index):
        return in_turn
    is_adjacent = all(token.word in _POSSESSIVE or token.has("metric", "bound") for token in gap)
    is_adjacent |= [token.word for token in gap[:2]] in ([",", "which"], [",", "whose"])
    if is_adjacent and (len(places) == 1 or len(mentions.run_of_figures(tokens, index)) == 1):
        return mentions.listed(tokens, places[-1], is_kind)
    if mentions.is_object(tokens, places[0]):
        return []
    if any(token.word == ";" for token in gap):
        return named + list(filter(is_kind, tokens[index:]))
    return named


def _inherited(claim: Claim, is_kind: Test) -> list[Token]:
    """Whom a cell's headers name, or whom "It spent..." and "Spend: ..." carry on about."""
    if named := [token for header in claim.headers for token in header if is_kind(token)]:
        return named
    if not all(map(_carries_on, claim.headers or [claim.tokens])):
        return []
    for earlier in filter(None, claim.context):
        places = [place for place, token in enumerate(earlier) if is_kind(token)]
        named += [earlier[place] for place in places]
        if places and not mentions.is_object(earlier, places[0]):
            return named
        if not _carries_on(earlier):
            return []
    is_about_it = any_has(claim.tokens[:1], "pronoun") and not named
    return list(filter(is_kind, claim.question)) if is_about_it else []


def _carries_on(tokens: Sequence[Token]) -> bool:
    """Whether a sentence gets to its point without a new subject."""
    has_pronoun = any_has(list(mentions.walk(tokens, -1, 1, "name")), "pronoun")
    for token in tokens:
        if token.has("other", "total", "rank"):
            return False
        if token.has("pronoun", "back", "metric", "figure", "yield", "change"):
            return True
        if token.is_content and not (has_pronoun or token.has("average", "period", "bound")):
            return False
    return any_has(tokens, "date", "period")


def _is_sure(token: Token) -> bool:
    return isinstance(token, Name) and token.sure


def _is_channel(token: Token) -> bool:
    return isinstance(token, Name) and all(
        key in ("platform", "account") for key, _ in token.labels
    )


def _is_campaign(token: Token) -> bool:
    return isinstance(token, Name) and not _is_channel(token)
