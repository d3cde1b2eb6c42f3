"""Which metric a figure is given as, and which way it is said to have moved."""

from collections.abc import Sequence
from itertools import chain

from agent.checks import mentions
from agent.checks.cells import RATIOS
from agent.checks.claims import Claim
from agent.checks.numbers import Number
from agent.checks.tokens import EDGE, Token, any_has, at
from agent.metrics import METRICS

_UNITS = {"money": {"money"}, "x": {"ratio"}, "": {"money", "count", "ratio", "rate"}}
_PARTS = Token("", 0, 0, {"metric": "conversion_rate ctr click_rate open_rate acos"})
"""Beside a share of the total, "4% of clicks" may be one of these."""

_UNIT_COSTS = {"conversions": "cpa", "clicks": "cpc"}
_BEFORE_METRIC = {"in", "of", "de", "di", "d", "'", "en", "em", "an", "aan"}
_AMOUNT = {"up": 1, "most": 1, "down": -1, "least": -1}
_GOOD = {"better": 1, "best": 1, "worse": -1, "worst": -1}
_BETTER_WAY = {"spend": 0, "budget": 0} | dict.fromkeys(
    ("cpa", "cpc", "cpm", "acos", "unsubscribes"), -1
)
_MAX_UNKNOWN_WORDS = 2


def metrics_of(claim: Claim, tokens: Sequence[Token], index: int) -> frozenset[str]:
    """Empty if the text does not say."""
    words = _own_words(tokens, index)
    if words is None:
        words = _inherited_words(claim, tokens, index)
    # A verb of yield, like "brought in", has no metric of its own.
    names = {name for word in words for name in word.tags.get("metric", "revenue").split()}
    if claim.headers and any_has(list(chain(*claim.headers)), "per"):  # "Revenue / spend"
        names |= {key for key, (*parts, _) in RATIOS.items() if names.issuperset(parts)}
    return frozenset(names)


def direction_of(tokens: Sequence[Token], index: int) -> Token:
    """What says the way in "up 12%", "+12%", "a 12% rise" or "rose to 4.8x". Blank if nothing."""
    figure, after = tokens[index], at(tokens, index + 1)
    if isinstance(figure, Number) and figure.sign:
        return Token("", 0, 0, {"direction": "up" if figure.sign > 0 else "down"})
    if after.has("comparative", "direction") and after.word not in ("up", "down"):
        return after
    before = list(mentions.clause(tokens, index, -1))[:5]
    return next((word for word in before if word.has("direction")), EDGE)


def way_of(word: Token, metric: str) -> int:
    """1 if "rose", "better" or "highest" means more of that metric, -1 if less, else 0."""
    sense = word.tags.get("direction") or word.tags.get("comparative") or word.tags.get("rank", "")
    if sense in _GOOD:
        return _GOOD[sense] * _BETTER_WAY.get(metric, 1)
    return _AMOUNT.get(sense, 0)


def _inherited_words(claim: Claim, tokens: Sequence[Token], index: int) -> list[Token]:
    """Those of a cell's headers, or of what leads to "Trail Runners: $9k" or "That is up 4%"."""
    if claim.headers:
        return [token for header in claim.headers for token in header if _is_metric(token)]
    is_bare = not any(
        (t.is_content and not t.has("period")) or t.has("figure") for t in tokens[:index]
    )
    refers_back = tokens[0].has("back") and any_has(tokens[:index], "direction")
    lead_in = claim.context[0] if (is_bare or refers_back) and claim.context else []
    words = list(filter(_is_metric, lead_in))
    return words if len(words) == 1 and _fits(words[0], tokens, index) else []


def _own_words(tokens: Sequence[Token], index: int) -> list[Token] | None:
    """None if the figure's own sentence says nothing either way."""
    if (place := _place_after(tokens, index)) is not None:
        is_part = (
            _unit(tokens[index]) == "%"
            and tokens[index + 1].has("of")
            and not direction_of(tokens, index).tags
        )
        return [tokens[place], _PARTS] if is_part else [tokens[place]]
    if implied := _implied(tokens, index):
        return [Token("", 0, 0, {"metric": implied})]
    if at(tokens, index + 1).has("per", "leftover", "each") or at(tokens, index + 2).has("unit"):
        return []
    listed = mentions.preceding(tokens, mentions.run_of_figures(tokens, index)[0], _is_metric)
    if in_turn := mentions.paired(tokens, listed, index):
        return in_turn
    unknown = 0
    for place in reversed(range(index)):
        token = tokens[place]
        if isinstance(token, Number) and not (token.is_duration or token.is_year):
            return _own_words(tokens, place) if _continues(tokens, place, index) else []
        if token.has("yield") and _unit(tokens[index]) == "money" and not unknown:
            is_of_unknown = at(tokens, index + 1).has("of") and at(tokens, index + 2).is_content
            return [] if is_of_unknown else [token]
        if _is_metric(token):
            return _word_before(tokens, place, index)
        unknown += token.is_unknown
        is_joint = token.word == ";" or token.has("and")
        is_parallel = at(tokens, place - 1).word == "," and any_has(tokens[place:index], "name")
        starts_clause = is_joint and not at(tokens, place - 1 - is_parallel).has("name", "figure")
        if unknown > _MAX_UNKNOWN_WORDS or starts_clause:
            return []
    return None


def _implied(tokens: Sequence[Token], index: int) -> str:
    """An amount's metric in "4.8x on $9k", "$40k back" or "90 clicks at $2 each"."""
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    if _unit(tokens[index]) != "money":
        return ""
    if after.has("each") and not at(tokens, index + 2).has("unit"):
        return _UNIT_COSTS.get(at(tokens, index - 2).tags.get("metric", ""), "")
    if before.word == "on" and _unit(at(tokens, index - 2)) == "x" and not after.is_content:
        return "spend"
    return "revenue" if after.word == "back" else ""


def _word_before(tokens: Sequence[Token], place: int, index: int) -> list[Token]:
    """The metric at `place`, unless it is another figure's, as in "1,200 clicks for $300"."""
    is_taken = any(
        _place_after(tokens, other) == place for other in range(max(0, place - 3), place)
    )
    is_free = not is_taken or _continues(tokens, place, index)
    if not (is_free and _fits(tokens[place], tokens, index)):
        return []
    # "Each conversion" says which "cost" is meant.
    meanings = set(tokens[place].tags["metric"].split())
    earlier = mentions.walk(tokens, place, -1, "figure", "and")
    exact = [token for token in earlier if token.tags.get("metric") in meanings - {"spend"}]
    return exact[:1] or mentions.listed(tokens, place, _is_metric)


def _place_after(tokens: Sequence[Token], index: int) -> int | None:
    """Where the metric stands in "1,200 clicks", "$9k in revenue" or "a 12% rise in spend"."""
    if not isinstance(tokens[index], Number):
        return None
    for place in range(index + 1, min(index + 6, len(tokens))):
        token = tokens[place]
        if _is_metric(token):
            is_share = place > index + 1 and _unit(tokens[index]) == "%"
            fits = is_share or _fits(token, tokens, index)
            return place if fits and not _labels_next(tokens, index, place) else None
        if not (token.word in _BEFORE_METRIC or _qualifies(tokens, place)):
            break
    return None


def _qualifies(tokens: Sequence[Token], place: int) -> bool:
    """As the words do in "12% more clicks" and "$9k in platform-claimed revenue"."""
    token, before = tokens[place], tokens[place - 1]
    is_hyphenated = token.word == "-" and token.start == before.end and before.is_unknown
    is_adjective = token.is_unknown and (before.word in ("in", "of", "-") or _unit(before) == "")
    is_known = token.has("direction", "comparative", "total", "average")
    return is_hyphenated or is_adjective or is_known


def _labels_next(tokens: Sequence[Token], index: int, place: int) -> bool:
    """As "revenue" does in "spend $9k revenue $40k"."""
    after = at(tokens, place + 1)
    is_labelled = any_has(tokens[max(0, index - 2) : index], "metric")
    return is_labelled and (after.word in (":", "=") or after.has("figure"))


def _continues(tokens: Sequence[Token], place: int, index: int) -> bool:
    """Whether the figure at `index` is of the same metric as what stands at `place`."""
    gap = tokens[place + 1 : index]
    if _is_level_reached(tokens, place, index):
        return True
    if any(token.is_unknown or token.has("yield") for token in gap):
        # A new verb may bring a new amount, but a count with no noun is of the last one.
        has_no_noun = _unit(tokens[index]) == "" and not at(tokens, index + 1).is_unknown
        return has_no_noun and _is_metric(tokens[place]) and any_has(gap, "name")
    if any_has(gap, "versus", "direction") or any(t.has("to") and t.word != "a" for t in gap):
        return True
    if _unit(tokens[place]) == "%" and any_has(gap, "from") and direction_of(tokens, place).tags:
        return True
    names = mentions.preceding(tokens, place, lambda token: token.has("name"))
    has_own_owner = (
        any_has(gap, "name", "everything")
        or bool(mentions.paired(tokens, names, index))
        or mentions.following(tokens, index, lambda token: token.has("name", "date")) is not None
    )
    return has_own_owner and _unit(tokens[place]) in (_unit(tokens[index]), None)


def _is_level_reached(tokens: Sequence[Token], place: int, index: int) -> bool:
    """As in "up 12% at $9k" or "a 12% rise in spend took it to $9k"."""
    move = tokens[max(0, place - 3) : index]
    return (
        tokens[index - 1].word in ("at", "to")
        and any_has(move, "direction")
        and any(_unit(token) == "%" for token in move)
        and not any_has(tokens[place + 1 : index], "and", "but", "yield")
        and not any(token.is_content for token in mentions.clause(tokens, index, 1))
    )


def _fits(word: Token, tokens: Sequence[Token], index: int) -> bool:
    """Whether the figure can be of that metric. Any metric's change is a percentage."""
    units = {METRICS[name].unit for name in word.tags["metric"].split()}
    unit = _unit(tokens[index])
    if unit == "x" and tokens[index].word.replace(",", "").isdecimal() and "count" in units:
        return not direction_of(tokens, index).tags  # "It was clicked 8,210 times."
    if unit in ("%", "points"):
        return bool(units & {"rate", "ratio"} or direction_of(tokens, index).tags)
    return unit is not None and bool(units & _UNITS.get(unit, set()))


def _unit(token: Token) -> str | None:
    return token.unit if isinstance(token, Number) else None


def _is_metric(token: Token) -> bool:
    return "metric" in token.tags
