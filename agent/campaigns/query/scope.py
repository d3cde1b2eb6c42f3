"""Which rows a query is about: its filters and period, settled against what the data holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from agent.campaigns.exports.vocabulary import plain, vocabulary
from agent.campaigns.query import measures, periods
from agent.campaigns.query.catalog import (
    Batch,
    Catalog,
    ad_catalog_of,
    catalog_of,
    days_covered,
    describe,
    feeds,
    span,
)
from agent.campaigns.query.names import words
from agent.campaigns.query.periods import DAY, Period
from agent.campaigns.query.request import BadQuery, NoRows, Query
from agent.campaigns.table import ImportReport
from agent.wording import listed

if TYPE_CHECKING:
    from agent.campaigns import Campaigns

OTHERS = "All others"
LAG_DAYS = 7
"""A comparison or a projection waits for an account whose data is at most this far behind."""


@dataclass(frozen=True)
class Scope:
    campaigns: Campaigns
    query: Query
    today: date
    catalog: Catalog
    ids: frozenset[str | None] | None
    """The campaigns that pass the filters, if any filter is about campaigns."""
    candidates: list[Batch]
    """What passes the filters, whatever its dates."""
    asked: Period | None
    period: Period | None
    """The part of `asked` that is reported on. None for all dates, and rows that have none."""
    judged_on: Period | None
    """Where `only` and `min_spend` look. A baseline keeps it, so both sides have one set."""

    @property
    def table(self) -> str:
        return "ad_facts" if self.query.by_ad else "facts"

    @cached_property
    def batches(self) -> list[Batch]:
        return [batch for batch in self.candidates if self._takes(batch)]

    @cached_property
    def unsplittable(self) -> list[Batch]:
        """Left out, since using them would mean prorating or guessing their dates."""
        return [b for b in self.candidates if not self._takes(b) and self._touches(b)]

    @cached_property
    def available(self) -> list[str]:
        return measures.possible({batch.columns for batch in self.batches})

    @cached_property
    def reports(self) -> list[ImportReport]:
        files = dict.fromkeys(batch.file for batch in self.batches)
        return [self.catalog.reports[file] for file in files if file in self.catalog.reports]

    @cached_property
    def shown_period(self) -> Period | None:
        return self.period or span(self.batches)

    @cached_property
    def partial_days(self) -> list[date]:
        """A file's unfinished day no longer counts once a newer export has replaced it."""
        flagged = {report.file: report.partial_day for report in self.reports}
        days = {
            day
            for batch in self.batches
            if (within := batch.period and batch.period & (self.period or batch.period))
            for day in (self.today, flagged.get(batch.file))
            if day and within.start <= day <= within.end
        }
        return sorted(days)

    @cached_property
    def mixes_results(self) -> bool:
        """Whether `conversions` counts unlike things here, like chats and likes."""
        types = {kind for batch in self.batches for kind in batch.result_types}
        return (
            len({"" if "purchase" in (kind or "purchase").lower() else kind for kind in types}) > 1
        )

    @cached_property
    def name_groups(self) -> dict[str, list[str]]:
        """The ids in each group of `split`. The longest term wins: "non-brand" over "brand"."""
        terms = sorted(self.query.split, key=len)
        group_of = {key: term for term in terms for key in self.catalog.names.matching(term)}
        if not group_of:
            raise _no_match(self.catalog, terms[0])
        groups: dict[str, list[str]] = {term: [] for term in (*self.query.split, OTHERS)}
        for key in self.named:
            groups[group_of.get(key, OTHERS)].append(key)
        return groups

    @cached_property
    def named(self) -> list[str]:
        """The ids of the campaigns in scope."""
        present = frozenset().union(*(batch.ids for batch in self.batches))
        return sorted(key for key in present & (self.ids or present) if key)

    @property
    def sole_campaign(self) -> str | None:
        """The id of the one campaign that the filters come down to, if they do."""
        return next(iter(self.ids)) if self.ids and len(self.ids) == 1 else None

    @cached_property
    def spenders(self) -> dict[str, list[Batch]]:
        """The accounts that spend. Unlike sends of email, their rows are due every day."""
        return feeds(batch for batch in self.candidates if "spend" in batch.columns)

    def days_lacking(self, batches: Iterable[Batch]) -> int:
        """How many of the period's days these batches do not reach over."""
        taken = filter(self._takes, batches)
        return self.period.days - days_covered(taken, self.period) if self.period else 0

    def names(self, ids: Iterable[str]) -> list[str]:
        return [str(self.catalog.campaigns[key]["campaign"]) for key in ids]

    def during(self, period: Period) -> Scope:
        return replace(self, asked=period, period=period)

    def asking(self, query: Query) -> Scope:
        """The same rows, grouped or measured another way."""
        return replace(self, query=query)

    def nothing(self, why: str) -> NoRows:
        return NoRows(why, f"The matching data: {'; '.join(describe(self.candidates)[:8])}.")

    def _touches(self, batch: Batch) -> bool:
        return not (self.period and batch.period) or bool(self.period & batch.period)

    def _takes(self, batch: Batch) -> bool:
        step = self.query.step
        if batch.period is None:
            return not (self.period or step)
        if batch.daily:
            return self._touches(batch)
        if step and not periods.containing(batch.period.start, step).holds(batch.period):
            return False
        return not self.period or self.period.holds(batch.period)


def settle(campaigns: Campaigns, query: Query, today: date) -> Scope:
    """Raises NoRows, with what the data does hold, if nothing is in scope."""
    asked = periods.resolve(query.period, today)
    catalog = _catalog(campaigns, query)
    ids = _campaign_ids(catalog, query)
    candidates = _candidates(catalog, query, ids)
    scope = Scope(campaigns, query, today, catalog, ids, candidates, asked, asked, asked)
    if not scope.batches:
        raise scope.nothing(_why_empty(scope))
    period = _reported(scope)
    return replace(scope, period=period, judged_on=period)


def _reported(scope: Scope) -> Period | None:
    """What was asked for, less the days before the data, after it, and not yet over."""
    asked, covered = scope.asked, span(scope.candidates)
    period = asked and covered and asked & covered
    if not asked or not period:
        return None
    unfinished = [scope.today] if asked.start < scope.today < asked.end else []
    if scope.query.compare or scope.query.budget:
        unfinished += [day for day in scope.partial_days if day >= min(period.end, scope.today)]
        unfinished += _lagging(scope, period)
    if not unfinished or min(unfinished) <= period.start:
        return period
    finished = Period(period.start, min(period.end, min(unfinished) - DAY))
    # A row for the whole month so far cannot give up its last day.
    return finished if len(scope.during(finished).batches) == len(scope.batches) else period


def _lagging(scope: Scope, period: Period) -> list[date]:
    """The first day that each account lacks, if its export is only a little behind the others."""
    ends = [known.end for known in map(span, scope.spenders.values()) if known]
    most = min(LAG_DAYS, period.days // 2)
    return [end + DAY for end in ends if 0 < (period.end - end).days <= most]


def _why_empty(scope: Scope) -> str:
    if scope.unsplittable:
        return (
            "There are no daily rows for this: the figures are totals for a longer or unstated "
            "period, which are never prorated. Ask without period and time grouping, or tell the "
            "asker to export again by day (Google Ads: Segment > Time > Day; Meta: Breakdown > "
            "Time > Day)."
        )
    return f"There is no data for {scope.asked}, which is not the same as zero."


def _catalog(campaigns: Campaigns, query: Query) -> Catalog:
    catalog = catalog_of(campaigns)
    if not catalog.batches:
        raise NoRows("No campaign data is loaded. The asker can attach an export to a message.")
    return replace(catalog, batches=ad_catalog_of(campaigns).batches) if query.by_ad else catalog


def _campaign_ids(catalog: Catalog, query: Query) -> frozenset[str | None] | None:
    if not (query.picks_campaigns or query.exclude):
        return None
    kept = _matching(catalog, query.campaigns) if query.campaigns else set(catalog.campaigns)
    kept -= _matching(catalog, query.exclude)
    if query.status:
        kept = _labelled(catalog, kept, "status", query.status, query.status.__eq__)
    if query.only == "limited_by_budget":
        kept = _labelled(catalog, kept, "status_detail", "limited by budget", _is_limited)
    return frozenset(kept if query.picks_campaigns else {*kept, None})


def _is_limited(detail: str) -> bool:
    return any(phrase in plain(detail) for phrase in vocabulary().limited_by_budget)


def _labelled(
    catalog: Catalog, ids: set[str], label: str, wanted: str, says_so: Callable[[str], bool]
) -> set[str]:
    values = {key: str(catalog.campaigns[key][label] or "") for key in ids}
    kept = {key for key, value in values.items() if says_so(value)}
    if not kept:
        seen = listed(sorted(filter(None, values.values())), 10)
        said = f"The data says: {seen}." if seen else "The data has no column that would say so."
        raise NoRows(f"No matching campaign is marked {wanted}. {said}")
    return kept


def _matching(catalog: Catalog, terms: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for term in terms:
        if not (ids := catalog.names.matching(term)):
            raise _no_match(catalog, term)
        found.update(ids)
    return found


def _no_match(catalog: Catalog, term: str) -> BadQuery:
    closest = "; ".join(catalog.names.closest(term))
    hint = f"The closest: {closest}." if closest else "The data names none: try `ads`."
    return BadQuery(f"No campaign matches “{term}”. {hint}")


def _candidates(catalog: Catalog, query: Query, ids: frozenset[str | None] | None) -> list[Batch]:
    batches = [b for b in catalog.batches if not query.files or b.file in query.files]
    levels = {"ad", "ad_group"} & set(query.group_by)
    batches = [batch for batch in batches if levels <= batch.columns]
    if query.by_ad and not batches:
        level = "ad" if "ad" in levels else "ad group"
        other = " Try group_by ad_group." if catalog.batches and level == "ad" else ""
        raise NoRows(f"No export goes down to each {level}: this needs one by {level}.{other}")
    if query.platforms:
        chosen = {batch for term in query.platforms for batch in _on_platform(batches, term)}
        batches = [batch for batch in batches if batch in chosen]
    batches = [batch for batch in batches if ids is None or not ids.isdisjoint(batch.ids)]
    if not batches:
        raise NoRows("No campaign passes all of these filters. Try with fewer.")
    return _bearing_on(query, batches)


def _bearing_on(query: Query, batches: list[Batch]) -> list[Batch]:
    """A question about spend is not about the email or site data that is loaded beside it."""
    asked = query.metrics or (("spend",) if query.budget or query.explain else ())
    columns = {part for metric in asked for part in measures.parts(metric)}
    files = {batch.file for batch in batches if batch.columns & columns}
    return [batch for batch in batches if batch.file in files] or batches


_ALSO_CALLED = {"facebook": "meta", "instagram": "meta", "bing": "microsoft", "adwords": "google"}


def _on_platform(batches: list[Batch], term: str) -> list[Batch]:
    wanted = {_ALSO_CALLED.get(word, word) for word in words(term)} - {"ads"}
    found = [
        batch
        for batch in batches
        if wanted <= {_ALSO_CALLED.get(w, w) for w in words(f"{batch.feed} {batch.currency or ''}")}
    ]
    if not found:
        known = listed((batch.feed for batch in batches), 20)
        raise NoRows(f"There is no such data from “{term}”. There is from: {known}.")
    return found
