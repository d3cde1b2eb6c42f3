"""What a text says that a figure is of: which campaign, metric and period, and which way it moved.

Where the words leave doubt, more is allowed, or nothing is required. A doubt is never an alarm.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from agent.checks.claims import Claim
from agent.checks.names import Label, Name
from agent.checks.numbers import Number
from agent.checks.tokens import Token, any_has, at
from agent.metrics import METRICS

REACH = 40
"""How many tokens on either side of a figure can bear on it."""

_BREAKS = {",", ";", ":", "—", "–", "(", ")", "."}
_UNITS = {"money": {"money"}, "x": {"ratio"}, "": {"money", "count", "ratio", "rate"}}
_Test = Callable[[Token], bool]


@dataclass(frozen=True)
class Attachment:
    labels: frozenset[Label]
    """Whom it may be of. Empty if the text does not say."""
    total: bool
    """Whether it may be of several rows together."""
    only_total: bool
    metrics: frozenset[str]
    periods: tuple[Token, ...]
    direction: int
    role: str
    """`from` or `to`, for an end of a move; `versus`; or `per`, for "$4.80 for every dollar"."""


def attach(claim: Claim, index: int) -> Attachment:
    first = max(0, index - REACH)
    tokens, index = claim.tokens[first : index + REACH], index - first
    role = _role(tokens, index)
    near = _surroundings(tokens, index)
    headers = [token for header in claim.headers for token in header]
    names = [] if any_has(near, "other") and not claim.headers else names_of(claim, tokens, index)
    total = any_has([*near, *headers], "total", "average")
    unnamed = not any(any_has(part, "name", "pronoun") for part in (tokens, headers))
    unnamed &= bool(claim.headers) or not any(any_has(part, "name") for part in claim.context)
    return Attachment(
        labels=frozenset(label for name in names for label in name.labels),
        total=total or len(names) != 1 or len(names[0].labels) > 1,
        only_total=unnamed and any(token.word in ("total", "combined") for token in near + headers),
        metrics=_metrics(claim, tokens, index),
        periods=tuple(_periods(claim, tokens, index, role)),
        direction=_direction(tokens, index),
        role=role,
    )


def names_of(claim: Claim, tokens: Sequence[Token], index: int) -> list[Name]:
    """Whom the token at `index` is said of."""
    found: list[Token] = []
    for is_kind in (_is_campaign, _is_channel):
        found += _owners(claim, tokens, index, is_kind)
    names = [token for token in found if isinstance(token, Name)]
    return names if any(name.sure for name in names) else []


def _is_channel(token: Token) -> bool:
    return isinstance(token, Name) and all(key in ("platform", "account") for key, _ in token.labels)


def _is_campaign(token: Token) -> bool:
    return isinstance(token, Name) and not _is_channel(token)


def _owners(claim: Claim, tokens: Sequence[Token], index: int, is_kind: _Test) -> list[Token]:
    if (place := _following(tokens, index, is_kind)) is not None:
        preceding = tokens[:index] if not _is_sure(tokens[place]) or _role(tokens, index) == "" and tokens[place - 1].word == "from" else []
        return [*_listed(tokens, place, is_kind), *filter(is_kind, preceding)]
    places = _preceding(tokens, index, is_kind)
    if not places:
        later = [token for token in tokens[index:] if is_kind(token)]
        if later and _is_object(tokens, tokens.index(later[0])):
            return _inherited(claim, is_kind)
        return later + _inherited(claim, is_kind) if is_kind is _is_campaign or not later else []
    if paired := _paired(tokens, places, index):
        return paired
    nearest = places[-1]
    gap = tokens[nearest + 1 : index]
    adjacent = all(t.word in ("(", "'", "s", "at", "with", "a", "of", ":") or t.has("metric", "bound") for t in gap)
    if adjacent and _is_sure(tokens[nearest]) and not any(t.word == "with" for t in gap):
        return _listed(tokens, nearest, is_kind)
    if _is_object(tokens, places[0]) or not all(_is_sure(tokens[place]) for place in places) or any_has(gap, "pronoun") and _is_object(tokens, nearest):
        return [*filter(is_kind, tokens[:index]), *_inherited(claim, is_kind)]
    if any(token.word == ";" for token in gap):
        return [tokens[place] for place in places] + list(filter(is_kind, tokens[index:]))
    return [tokens[place] for place in places]


def _is_sure(token: Token) -> bool:
    return isinstance(token, Name) and token.sure


def _is_object(tokens: Sequence[Token], place: int) -> bool:
    """Whether a name or period is only what the sentence's subject is compared with."""
    for token in reversed(tokens[max(0, place - 4) : place]):
        if token.has("compared", "versus") or token.word in ("from", "twice", "double", "half"):
            return True
        if not token.has("filler", "of", "figure", "metric"):
            break
    return False


def _following(tokens: Sequence[Token], index: int, is_kind: _Test) -> int | None:
    """Where the owner stands in "4.8x for A", "$9k of spend in May" or "4.8x (A)"."""
    linked = False
    for place in range(index + 1, min(index + 8, len(tokens))):
        token = tokens[place]
        if is_kind(token):
            bracketed = tokens[place - 1].word == "(" and at(tokens, place + 1).word == ")"
            is_owner = linked or bracketed or (token.has("period") and not any_has(tokens[index:place], "versus") and tokens[place - 1].word != "(")
            opens_next = at(tokens, place + 1).word == "'" or (tokens[place - 1].word == "from" and at(tokens, place + 1).has("figure"))
            return place if is_owner and not opens_next else None
        if not (token.has("for", "filler", "metric", "name", "unit") or token.word in ("(", "of")):
            return None
        if token.word in ("while", "but", "than", "after", "before", "when"):
            return None
        linked |= token.has("for")
    return None


def _preceding(tokens: Sequence[Token], index: int, is_kind: _Test) -> list[int]:
    """The places of the nearest owner, and of those before it that have no figure of their own."""
    places: list[int] = []
    for place in range(index - 1, -1, -1):
        if is_kind(tokens[place]):
            places.insert(0, place)
        elif places and (tokens[place].has("figure") or tokens[place].word == ";"):
            break
    return places


def _listed(tokens: Sequence[Token], place: int, is_kind: _Test) -> list[Token]:
    """All of "A, B and C", given the place of one."""
    found = [tokens[place]]
    for step in (-1, 1):
        other = place + step
        while is_kind(token := at(tokens, other)) or token.has("and") or (step < 0 and token.word == ","):
            found += [token] if is_kind(token) else []
            other += step
    return found


def _paired(tokens: Sequence[Token], places: list[int], index: int) -> list[Token]:
    """The one whose turn it is in "A and B had 4.8x and 3.1x"."""
    between = [t for t in tokens[places[0] : places[-1]] if not t.has("name", "metric", "date")]
    is_list = all(t.has("and", "versus", "filler") or t.word == "," for t in between)
    if len(places) < 2 or not (is_list or any_has(tokens, "respectively")):
        return []
    figures = [n for n in range(places[-1], len(tokens)) if isinstance(tokens[n], Number)]
    links = [t for t in tokens[figures[0] : figures[-1]] if not t.has("figure")] if figures else []
    in_a_row = all(t.has("and", "versus") or t.word == "," for t in links)
    if index in figures and len(figures) == len(places) and in_a_row:
        return [tokens[places[figures.index(index)]]]
    return []


def _inherited(claim: Claim, is_kind: _Test) -> list[Token]:
    """Whom a cell's headers name, or whom "It spent..." and "Spend: ..." carry on about."""
    if claim.headers:
        return [token for header in claim.headers for token in header if is_kind(token)]
    if not _carries_on(claim.tokens):
        return []
    for earlier in claim.context:
        if named := list(filter(is_kind, earlier)):
            subject = _inherited(Claim(earlier, context=claim.context[claim.context.index(earlier) + 1 :]), is_kind)
            return named + (subject if _is_object(earlier, earlier.index(named[0])) else [])
        if earlier and not _carries_on(earlier):
            break
    return []


def _carries_on(tokens: Sequence[Token]) -> bool:
    for token in tokens:
        if token.has("other", "total", "rank"):
            return False
        if token.has("pronoun", "metric", "figure", "yield"):
            return True
        if token.is_content and not token.has("average", "period", "bound"):
            return False
    return False


def _surroundings(tokens: Sequence[Token], index: int) -> list[Token]:
    """The words around a figure, as far as the nearest name or other figure."""
    return [*_walk(tokens, index, -1, "figure", "name"), *_clause(_walk(tokens, index, 1, "figure", "name"))]


def _walk(tokens: Sequence[Token], index: int, step: int, *stops: str) -> Iterator[Token]:
    for token in tokens[index + 1 :] if step > 0 else reversed(tokens[:index]):
        if token.has(*stops):
            return
        yield token


def _clause(tokens: Iterator[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.word in _BREAKS or token.has("and", "versus"):
            return
        yield token


def _metrics(claim: Claim, tokens: Sequence[Token], index: int) -> frozenset[str]:
    found = _metric_words(tokens, index)
    if found is None:
        found = [token for header in claim.headers for token in header if token.has("metric")]
        if not claim.headers and _is_bare_entry(tokens, index) and claim.context:
            found = [token for token in claim.context[0] if token.has("metric")]
            found = [token for token in found if len(found) == 1 and _fits(token, tokens, index)]
    return frozenset(name for t in found for name in t.tags.get("metric", "revenue").split())


def _is_bare_entry(tokens: Sequence[Token], index: int) -> bool:
    """Like the bullet "Trail Runners: $9k", whose lead-in names the metric."""
    return not any(token.is_content or token.has("figure") for token in tokens[:index])


def _metric_words(tokens: Sequence[Token], index: int) -> list[Token] | None:
    """The words that name a figure's metric, or None if its own sentence has none for it."""
    if (place := _metric_after(tokens, index)) is not None:
        return [tokens[place]]
    if at(tokens, index + 1).has("per") or at(tokens, index + 2).has("unit") or at(tokens, index + 1).word in ("back", "left"):
        return []
    strangers = 0
    for place in range(index - 1, -1, -1):
        token = tokens[place]
        if isinstance(token, Number) and not token.is_duration and not token.is_year:
            if _continues(tokens, place, index):
                return _paired_metrics(tokens, place, index) or _metric_words(tokens, place)
            return _paired_metrics(tokens, place, index) or []
        if token.has("yield") and getattr(tokens[index], "unit", "") == "money" and not strangers:
            return [token] if not any_has(tokens[index + 1 : index + 3], "of") else []
        if token.has("metric"):
            is_taken = any(_metric_after(tokens, n) == place for n in range(max(0, place - 3), place))
            if is_taken and _continues(tokens, place, index):
                return [token] if _fits(token, tokens, index) else []
            if is_taken or not _fits(token, tokens, index):
                return []
            listed = _listed(tokens, place, lambda other: other.has("metric"))
            return _paired_metrics(tokens, index, index) or listed
        strangers += token.is_content and not token.tags
        if strangers > 2 or token.word == ";" or (token.has("and") and not any_has(tokens[place - 1 : place], "name")):
            return []
    return None


def _paired_metrics(tokens: Sequence[Token], place: int, index: int) -> list[Token]:
    """The one whose turn it is in "spend and revenue were $9k and $40k"."""
    places = _preceding(tokens, place, lambda token: token.has("metric"))
    return _paired(tokens, places, index) if places else []


def _metric_after(tokens: Sequence[Token], index: int) -> int | None:
    """Where the metric stands in "1,200 clicks", "$9k in revenue" or "a 12% rise in spend"."""
    for place in range(index + 1, min(index + 5, len(tokens))) if tokens[index].has("figure") else ():
        token, following = tokens[place], at(tokens, place + 1)
        if token.has("metric"):
            opens_next = following.word in (":", "=") or (following.has("figure") and following.start > token.end and any_has(tokens[max(0, index - 2) : index], "metric"))
            is_share = place > index + 1 and getattr(tokens[index], "unit", "") == "%"
            return place if not opens_next and (is_share or _fits(token, tokens, index)) else None
        if not (token.has("direction", "total", "average") or token.word in ("in", "of", "de", "d", "'", "en", "em", "an", "more", "less", "attributed", "ad", "link")):
            return None
    return None


def _continues(tokens: Sequence[Token], place: int, index: int) -> bool:
    """Whether the figure at `index` is of the same metric as what stands at `place`."""
    gap = tokens[place + 1 : index]
    if any((token.is_content and not token.tags) or token.has("yield", "metric") for token in gap):
        return False
    if any_has(gap, "versus", "direction") or any(token.word in ("to", "→", "- >", "auf") for token in gap):
        return True
    same_unit = getattr(tokens[place], "unit", None) == getattr(tokens[index], "unit", "")
    return same_unit and (any_has(gap, "name") or _following(tokens, index, _is_campaign) is not None)


def _fits(word: Token, tokens: Sequence[Token], index: int) -> bool:
    """Whether the figure can be of that metric. Any metric's change is a percentage."""
    figure = tokens[index]
    if not isinstance(figure, Number):
        return False
    units = {METRICS[name].unit for name in word.tags["metric"].split()}
    if figure.unit in ("%", "points"):
        return bool(units & {"rate", "ratio"}) or bool(_direction(tokens, index))
    return bool(units & _UNITS.get(figure.unit, set()))


def _periods(claim: Claim, tokens: Sequence[Token], index: int, role: str) -> list[Token]:
    def is_period(token: Token) -> bool:
        return token.has("date", "period")

    if (place := _following(tokens, index, is_period)) is not None:
        return _listed(tokens, place, is_period)
    places = _preceding(tokens, index, is_period)
    if not places:
        headers = [token for header in claim.headers for token in header if is_period(token)]
        return [] if role else headers
    if paired := _paired(tokens, places, index):
        return paired
    if role in ("from", "versus", "to") or any(_is_object(tokens, place) for place in places):
        return []
    is_taken = any(tokens[n].has("figure") and _following(tokens, n, is_period) == places[-1] for n in range(max(0, places[-1] - 7), places[-1]))
    later = any(map(is_period, tokens[index:]))  and any_has(tokens[places[-1] : index], "figure")
    return [] if is_taken or later or at(tokens, index - 1).word in ("(", "was") and any_has(tokens[places[-1] : index], "figure") else [tokens[place] for place in places]


def _role(tokens: Sequence[Token], index: int) -> str:
    if at(tokens, index + 1).has("per") or at(tokens, index + 2).has("per"):
        return "per"
    before = [token for token in tokens[max(0, index - 3) : index] if not token.has("bound")]
    last = at(before, len(before) - 1)
    moved = any_has(tokens[:index], "direction")
    if last.has("from") and (moved and (last.word != "de" or any_has(tokens[index + 1 : index + 2], "to"))):
        return "from"
    if last.has("to") and moved and (last.word != "a" or any_has(before, "figure", "direction")):
        return "to"
    return "versus" if any_has(before, "versus", "compared") or last.word == "from" else ""


def _direction(tokens: Sequence[Token], index: int) -> int:
    """1 for "up 12%", "+12%", "a 12% rise" or "rose to 4.8x"; -1 for their opposites."""
    if sign := getattr(tokens[index], "sign", 0):
        return int(sign)
    following = at(tokens, index + 1)
    word = following if following.has("direction") and following.word not in ("up", "down") else None
    for token in () if word else reversed(tokens[max(0, index - 5) : index]):
        if token.has("direction"):
            word = token
        if word or token.has("figure", "and", "versus") or token.word in _BREAKS:
            break
    return {"up": 1, "down": -1}[word.tags["direction"]] if word else 0
