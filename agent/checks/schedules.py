"""The weekdays that a time of day is given for, as in "9 am to 5 pm, Monday to Friday"."""

from collections.abc import Sequence
from itertools import groupby

from agent.checks.dates import Clock
from agent.checks.tokens import Token, any_has, at

_REACH = 60
_EXCEPTIONS = {"except", "excluding", "most", "closed", "excepto", "exceto", "sauf", "ausser"}


def weekdays_of(tokens: Sequence[Token], index: int) -> frozenset[int]:
    """Empty if the text does not say. Runs of days and of times alternate, in either order."""
    places = _schedule(tokens, index)
    runs = [list(run) for _, run in groupby(places, key=lambda n: tokens[n].has("weekdays"))]
    own = next(n for n, run in enumerate(runs) if index in run)
    paired = own - 1 if tokens[places[0]].has("weekdays") else own + 1
    around = tokens[places[0] : places[-1] + 4]
    if len(runs) % 2 or any(token.word in _EXCEPTIONS for token in around):
        return frozenset()
    # In "daily until 8 pm, and until 9 pm on Friday", Friday is not among the first.
    days = _days(tokens, runs[paired])
    later = range(max(places[-1], index) + 1, min(len(tokens), index + _REACH))
    others = [run for run in runs[paired + 1 :] if tokens[run[0]].has("weekdays")]
    others += [[place] for place in later if tokens[place].has("weekdays") and len(days) > 4]
    return days.difference(*(each for run in others if (each := _days(tokens, run)) < days))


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
