"""The weekdays that a time of day is given for, as in "9 am to 5 pm, Monday to Friday"."""

from collections.abc import Sequence
from itertools import groupby

from agent.checks.dates import Clock
from agent.checks.tokens import Token, any_has, at

_REACH = 60


def weekdays_of(tokens: Sequence[Token], index: int) -> frozenset[int]:
    """All that it may be given for. Empty if the text does not say."""
    return _days(tokens, _paired(tokens, index))


def sure_weekdays_of(tokens: Sequence[Token], index: int) -> frozenset[int]:
    """In "daily until 8 pm, but closed on Monday", Monday is not among them."""
    near = range(max(0, index - _REACH), min(len(tokens), index + _REACH))
    paired = _paired(tokens, index)
    if not paired or any(tokens[place].word == "most" for place in near):
        return frozenset()
    own = min(paired, key=lambda place: abs(place - index))
    runs = groupby(near, key=lambda n: tokens[n].has("weekdays", "range", "and"))
    phrases = [[n for n in run if tokens[n].has("weekdays")] for _, run in runs]
    days = next(_days(tokens, phrase) for phrase in phrases if own in phrase)
    return days.difference(*(each for p in phrases if (each := _days(tokens, p)) < days))


def _paired(tokens: Sequence[Token], index: int) -> list[int]:
    """Runs of days and of times alternate, in either order."""
    places = _schedule(tokens, index)
    runs = [list(run) for _, run in groupby(places, key=lambda n: tokens[n].has("weekdays"))]
    own = next(n for n, run in enumerate(runs) if index in run)
    paired = own - 1 if tokens[places[0]].has("weekdays") else own + 1
    return runs[paired] if paired < len(runs) else []


def _schedule(tokens: Sequence[Token], index: int) -> list[int]:
    """The places of the days and times that follow each other closely around `index`."""
    places = [index]
    for step in (-1, 1):
        place, words = index + step, 0
        while 0 <= place < len(tokens) and abs(place - index) < _REACH * 2 and words < 5:
            token = tokens[place]
            if token.word in (".", "}"):
                break
            if token.has("weekdays", "time") or isinstance(token, Clock):
                places.append(place)
                words = 0
            words += token.is_content
            place += step
    return sorted(places)


def _days(tokens: Sequence[Token], places: list[int]) -> frozenset[int]:
    days: set[int] = set()
    for place in places:
        named = [int(day) for day in tokens[place].tags["weekdays"]]
        days.update(named)
        opener = at(tokens, place - 2)
        if opener.has("weekdays") and any_has(tokens[place - 1 : place], "range"):
            first = int(opener.tags["weekdays"][0])
            days.update((first + n) % 7 for n in range((named[0] - first) % 7))
    return frozenset(days)
