"""Figures that need no source: advice, counts of what was cited, and the calendar."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

from agent.checks.cells import period_of
from agent.checks.claims import Claim
from agent.checks.dates import Day, When, day_of
from agent.checks.figures import Figure
from agent.checks.numbers import Number
from agent.checks.prose import has_dates
from agent.checks.tokens import Token, any_has, at
from agent.sources import Row, Source

_QUOTE_MARKS = {'"', "“", "«", "„"}
_SPANS = (1, 2, 7, 14, 28, 30, 60, 90)
_DAYS = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "year": (365, 366)}


def is_advice(claim: Claim, index: int) -> bool:
    """Whether the figure is in "try 10% more", and not in the reason given or in drafted copy."""
    tokens = claim.tokens[:index]
    after = claim.tokens[index + 1 : index + 3]
    if claim.quoted or any(token.word in _QUOTE_MARKS for token in tokens[-60:]):
        return False
    if any(token.word in ("off", "discount", "warranty", "guarantee") for token in after):
        return any_has(tokens[-6:], "advice") and not any(t.word == ":" for t in tokens[-6:])
    for place in range(index - 1, max(-1, index - 40), -1):
        token = tokens[place]
        opens = place == 0 or tokens[place - 1].word in (":", ",", ";", "then", "and", "so")
        if token.has("advice") or (opens and _is_imperative(claim.tokens, place)):
            return True
        if token.has("reason") and not any_has(tokens[max(0, place - 6) : place], "supposed", "advice"):
            return False
        if token.word in ("its", "—", ";") or (token.word == ":" and not any_has(tokens[:place], "advice")):
            return False
    return False


def _is_imperative(tokens: Sequence[Token], place: int) -> bool:
    """ "Increase the budget" is; "Increase of 12%" and "Increase: 12%" are not."""
    return tokens[place].has("imperative") and at(tokens, place + 1).word not in ("of", "in", ":", "-")


def counts_own_words(tokens: Sequence[Token], index: int) -> bool:
    """Like "3 options" or "42 characters"."""
    figure = tokens[index]
    return isinstance(figure, Number) and not figure.unit and any_has(tokens[index + 1 : index + 3], "drafted")


def counts_rows(tokens: Sequence[Token], index: int, sources: Sequence[Source]) -> bool:
    """Whether it counts the sources' rows or, as in "2 of the campaigns", some of them."""
    figure, after = tokens[index], tokens[index + 1 : index + 5]
    if not isinstance(figure, Number) or figure.unit or not figure.word.isdecimal():
        return False
    rows = [row for source in sources for row in source.rows if not row.get("total")]
    counts = {len(sources), len(rows), *(len(source.rows) for source in sources)}
    for key in ("campaign", "platform", "ad"):
        counts.add(len({row[key] for row in rows if row.get(key)}))
    counts.update(Counter(status for _, status in {(r.get("campaign"), r.get("status")) for r in rows}).values())
    named = any_has(after, "rows") and not after[0].has("metric")
    if not named:
        return bool(rows) and figure.value in counts and not any_has(tokens[max(0, index - 3) : index + 2], "metric")
    claims_all = any_has(tokens[max(0, index - 2) : index], "total")
    return figure.value in counts or (figure.value <= max(counts) and not claims_all)


def is_of_period(figure: Figure, rows: Sequence[Row]) -> bool:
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


def is_of_today(figure: Figure, today: date) -> bool:
    if isinstance(figure, When):
        return has_dates(figure, {day_of(today), day_of(today - timedelta(1))})
    return isinstance(figure, Number) and figure.is_year and figure.value == today.year


def names_recent_period(tokens: Sequence[Token], index: int, today: date | None) -> bool:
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
