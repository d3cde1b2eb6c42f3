"""Figures that need no source: advice, counts of what was cited, and the calendar."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import chain, takewhile

from agent.checks.cells import period_of
from agent.checks.claims import Claim
from agent.checks.dates import Day, When, day_of
from agent.checks.numbers import Number
from agent.checks.prose import has_dates, prose_of
from agent.checks.tokens import Token, any_has, at, stem
from agent.sources import Row, Source

_QUOTE_MARKS = {'"', "“", "«", "„"}
_REACH = 40
_SPANS = (1, 2, 7, 14, 28, 30, 60, 90)
_DAYS = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "year": (365, 366)}


def is_advice(claim: Claim, index: int, *, cites_prose: bool) -> bool:
    """Whether the figure is in "try 10% more", and not in the reason given or in drafted copy."""
    tokens, first = claim.tokens, max(0, index - _REACH)
    if claim.quoted or any(token.word in _QUOTE_MARKS for token in tokens[first:index]):
        return False
    # An instruction that cites a document, like "give them 60 days", reports that document.
    cues = [
        place
        for place in range(first, index)
        if tokens[place].has("advice") or (_is_imperative(tokens, place) and not cites_prose)
    ]
    if not cues:
        return not claim.cites and _is_supposed(tokens, index)
    said = tokens[cues[-1] + 1 : index]
    if any_has(tokens[index + 1 : index + 3], "offer") and any(t.word == ":" for t in said):
        return False
    said = list(takewhile(lambda token: not token.has("condition"), said))
    gives_reason = any_has(said, "reason") or any(t.word in ("—", ";", ":") for t in said[1:])
    return not gives_reason


def _is_supposed(tokens: Sequence[Token], index: int) -> bool:
    """As in "10% more would be a safe test". An amount would be a forecast, and need a source."""
    figure = tokens[index]
    is_round = isinstance(figure, Number) and figure.readings[0].step >= 1
    is_modest = isinstance(figure, Number) and (figure.unit == "%" or figure.is_duration)
    is_reported = any_has(tokens[:index], "reason", "direction")
    return is_round and is_modest and any_has(tokens, "hypothetical") and not is_reported


def is_break_even(tokens: Sequence[Token], index: int) -> bool:
    """A ROAS of 1 is a matter of definition."""
    figure = tokens[index]
    if not isinstance(figure, Number) or figure.value != 1 or figure.unit not in ("", "x"):
        return False
    is_limit = figure.bound in ("over", "under") and not any_has(tokens, "name")
    return is_limit or any(token.word in ("break - even", "breakeven") for token in tokens)


def _is_imperative(tokens: Sequence[Token], place: int) -> bool:
    """ "Increase the budget" is; "Increase of 12%" and "Increase: 12%" are not."""
    opens = at(tokens, place - 1).word in ("", ":", ",", ";", "then", "and", "so")
    after = at(tokens, place + 1).word
    is_noun = after in ("of", ":", "-") or (after == "in" and tokens[place].has("direction"))
    return opens and tokens[place].has("imperative") and not is_noun


def counts_own_words(tokens: Sequence[Token], index: int) -> bool:
    """Like "3 options" or "42 characters"."""
    figure = tokens[index]
    is_count = isinstance(figure, Number) and not figure.unit
    return is_count and any_has(tokens[index + 1 : index + 3], "drafted")


def is_small_count_in_copy(claim: Claim, index: int, sources: Sequence[Source]) -> bool:
    """Like "built for 4 seasons", unless it is an offer or a source counts the same thing."""
    tokens, figure = claim.tokens, claim.tokens[index]
    is_small = isinstance(figure, Number) and not figure.unit and figure.value <= 12
    asked = [token for token in claim.question if token.word != "write"]  # It may be a report.
    return (
        is_small
        and figure.word.isdecimal()
        and at(tokens, index + 1).is_unknown
        and any_has([*tokens[:index], *chain(*claim.context), *asked], "draft")
        and not any_has(tokens, "offer")
        and not any(stem(tokens[index + 1].word) in prose_of(s).counted for s in sources)
    )


def counts_rows(tokens: Sequence[Token], index: int, sources: Sequence[Source]) -> bool:
    """Whether it counts the sources' rows or, as in "2 of the campaigns", some of them."""
    figure, after = tokens[index], tokens[index + 1 : index + 5]
    if not isinstance(figure, Number) or figure.unit or not figure.word.isdecimal():
        return False
    rows = [row for source in sources for row in source.rows if not row.get("total")]
    counts = {len(sources), len(rows), *(len(source.rows) for source in sources)}
    for key in ("campaign", "platform", "ad"):
        counts.add(len({row[key] for row in rows if row.get(key)}))
    statuses = {row.get("campaign"): row.get("status") for row in rows}
    counts.update(Counter(statuses.values()).values())
    if not any_has(after, "rows") or after[0].has("metric"):
        is_measure = any_has(tokens[max(0, index - 3) : index + 2], "metric")
        return bool(rows) and figure.value in counts and not is_measure
    claims_all = any_has(tokens[max(0, index - 2) : index], "total")
    return figure.value in counts or (figure.value <= max(counts) and not claims_all)


def is_of_calendar(
    tokens: Sequence[Token],
    index: int,
    sources: Sequence[Source],
    today: date | None,
    *,
    is_cited: bool,
) -> bool:
    """Whether it only says when: today, the sources' period, or one counted back from today."""
    figure, rows = tokens[index], [row for source in sources for row in source.rows]
    if _is_of_period(figure, rows) or (today is not None and _is_of_today(figure, today)):
        return True
    is_date = isinstance(figure, When) or (isinstance(figure, Number) and figure.is_year)
    if is_date and any_has(tokens[:index], "absent"):
        return True
    sources_would_say = is_cited and (not rows or any(map(period_of, rows)))
    return not sources_would_say and _names_recent_period(tokens, index, today)


def _is_of_period(figure: Token, rows: Sequence[Row]) -> bool:
    """Whether it is an end, a month, a year or the length of the rows' periods."""
    periods = {period for row in rows if (period := period_of(row))}
    if not periods:
        return False
    periods.add((min(start for start, _ in periods), max(end for _, end in periods)))
    if isinstance(figure, When):
        is_month = not figure.readings[0][0][2]
        days = {day_of(day) for period in periods for day in period}
        return has_dates(figure, days) or (is_month and any(figure.overlaps(*p) for p in periods))
    if not isinstance(figure, Number):
        return False
    if figure.is_year:
        return any(start.year <= figure.value <= end.year for start, end in periods)
    least, most = _DAYS.get(figure.unit, (0, 0))
    lengths = [(end - start).days + 1 for start, end in periods]
    return any(least * figure.value <= length <= most * figure.value for length in lengths)


def _is_of_today(figure: Token, today: date) -> bool:
    if isinstance(figure, When):
        return has_dates(figure, {day_of(today), day_of(today - timedelta(1))})
    return isinstance(figure, Number) and figure.is_year and figure.value == today.year


def _names_recent_period(tokens: Sequence[Token], index: int, today: date | None) -> bool:
    """Whether it is "the last 30 days", or the dates of such a period or of last week."""
    figure = tokens[index]
    if isinstance(figure, When):
        return today is not None and has_dates(figure, _landmarks(today))
    return isinstance(figure, Number) and figure.is_duration and at(tokens, index - 1).has("recent")


def _landmarks(today: date) -> set[Day]:
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    starts = [monday, monday - timedelta(7), first, (first - timedelta(1)).replace(day=1)]
    days = [today, *starts, *(start - timedelta(1) for start in starts)]
    return {day_of(day) for day in [*days, *(today - timedelta(span) for span in _SPANS)]}
