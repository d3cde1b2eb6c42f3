"""Adds up the rows in a scope, by group and in total."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, cast

from agent.campaigns.query import measures
from agent.campaigns.query.catalog import span
from agent.campaigns.query.periods import Period, containing
from agent.campaigns.query.scope import OTHERS, Scope
from agent.campaigns.query.sql import Statement
from agent.campaigns.table import RESULT_KIND
from agent.metrics import RATIOS
from agent.sources import Row

MOST_GROUPS = 20_000

Key = tuple[Any, ...]
"""What tells a group from the others. It starts with its pool, which is all of a total's key."""
Records = tuple[list[str], list[dict[str, Any]]]
"""The names of the keys that rows were grouped by, and the totals and groups found."""

_POOL = {
    "currency": "currency",
    # Money in no stated currency is not added across platforms, nor is a site's own count of
    # its orders added to what the ad platforms claim of them.
    "apart": "CASE WHEN currency IS NULL OR (sessions IS NOT NULL AND spend IS NULL) "
    "THEN coalesce(platform, file) END",
}


@dataclass(frozen=True)
class Sums:
    metrics: list[str]
    groups: dict[Key, Row]
    totals: dict[Key, Row]
    """One for each pool: a set of rows whose amounts can be added."""
    capped: bool = False

    def total_of(self, key: Key) -> Row:
        return self.totals[pool(key)]


def pool(key: Key) -> Key:
    return key[: len(_POOL)]


def number(row: Row, name: str) -> float:
    """A figure for arithmetic in which an unknown one adds nothing."""
    return cast(float, row.get(name) or 0)


def add_up(scope: Scope, metrics: list[str], lag: timedelta = timedelta()) -> Sums:
    """`lag` is how far a baseline lies back, so that its days get the keys of their matches."""
    keys, found = _latest_records(scope, metrics) or _records(scope, scope, metrics, lag)
    namer = _Namer(scope, keys, lag)
    groups: dict[Key, Row] = {}
    totals: dict[Key, Row] = {}
    for record in found:
        total = record["total"]
        key = tuple(record[name] for name in (_POOL if total else (*_POOL, *keys)))
        row = namer.total(record) if total else namer.group(record)
        (totals if total else groups)[key] = row | {name: record[name] for name in metrics}
    if len(totals) == 1:
        next(iter(totals.values())).update(_stated_reach(scope, metrics))
    return Sums(metrics, groups, totals, capped=len(found) >= MOST_GROUPS)


def _records(scope: Scope, within: Scope, metrics: list[str], lag: timedelta) -> Records:
    statement = Statement(within)
    keys = _keys(scope, statement, lag)
    return list(keys), statement.run(_text(scope, statement, keys, metrics))


def _latest_records(scope: Scope, metrics: list[str]) -> Records | None:
    """A trend of many campaigns is cut to its latest groups, so the others need not be formed."""
    query, period = scope.query, scope.shown_period
    plain_trend = "campaign" in query.group_by and not (query.sort or query.compare)
    if not (plain_trend and query.step and period and all(b.daily for b in scope.batches)):
        return None
    days = (MOST_GROUPS // (len(scope.named) or 1) + 1) * containing(period.end, query.step).days
    if 2 * days > period.days:
        return None
    start = containing(period.end - timedelta(days), query.step).start
    keys, latest = _records(scope, scope.during(Period(start, period.end)), metrics, timedelta())
    if len(latest) < MOST_GROUPS:
        return None
    whole = scope.asking(replace(query, group_by=(), split=()))
    _, totals = _records(whole, scope, metrics, timedelta())
    return keys, totals + [record for record in latest if not record["total"]]


def _keys(scope: Scope, statement: Statement, lag: timedelta) -> dict[str, str]:
    query = scope.query
    keys = {}
    if {"ad", "ad_group"} & set(query.group_by):
        keys["id"] = "id"
    if "campaign" in query.group_by:
        keys["id"] = "id"
        if any(None in batch.ids for batch in scope.batches):
            keys["unnamed"] = "CASE WHEN id IS NULL THEN coalesce(platform, file) END"
    for label in ("platform", "account", "ad_group", "ad", "result_type"):
        if label in query.group_by:
            keys[label] = label
    if "status" in query.group_by:
        keys["status"] = _classed(statement, _by_status(scope), None)
    if query.split:
        keys["name_group"] = _classed(statement, scope.name_groups, OTHERS)
    if query.step:
        keys["bucket"] = f"date_trunc('{query.step}', first_day + {lag.days})::DATE"
    return keys


def _by_status(scope: Scope) -> dict[str, list[str]]:
    """A campaign's status is its latest, whatever an older export said."""
    ids: dict[str, list[str]] = {}
    for key in scope.named:
        ids.setdefault(str(scope.catalog.campaigns[key]["status"] or "unknown"), []).append(key)
    return ids or {"unknown": []}


def _classed(statement: Statement, classes: dict[str, list[str]], other: str | None) -> str:
    cases = " ".join(
        f"WHEN {statement.among('id', ids)} THEN {statement.value(name)}"
        for name, ids in classes.items()
    )
    return f"CASE {cases} ELSE {statement.value(other)} END"


def _text(scope: Scope, statement: Statement, keys: dict[str, str], metrics: list[str]) -> str:
    """The rows are scanned once, into groups; the totals are then sums of the groups."""
    amounts: dict[str, str] = {}
    figures = [f"{_figure(scope, name, amounts)} AS {name}" for name in metrics]
    inner = [f"{sql} AS k_{name}" for name, sql in (_POOL | keys).items()]
    inner += [f"sum({sql}) AS {alias}" for sql, alias in amounts.items()]
    outer = [f"k_{name} AS {name}" for name in _POOL | keys]
    for name, (combine, sql) in _facts(scope).items():
        inner.append(f"{combine}({sql}) AS f_{name}")
        outer.append(f"{combine}(f_{name}) AS {name}")
    pools, groups = (", ".join(f"k_{name}" for name in names) for names in (_POOL, _POOL | keys))
    total = f"grouping(k_{next(iter(keys))}) = 1" if keys else "true"
    return f"""SELECT {total} AS total, {", ".join(outer + figures)}
        FROM (SELECT {", ".join(inner)} {statement.rows()} GROUP BY ALL)
        GROUP BY GROUPING SETS (({pools}){f", ({groups})" if keys else ""})
        ORDER BY total DESC, {_order(scope, metrics)}{groups} LIMIT {MOST_GROUPS}"""


def _facts(scope: Scope) -> dict[str, tuple[str, str]]:
    """What else must be known of a group, where the scope leaves it open."""
    facts = {}
    if not all(batch.daily for batch in scope.batches):
        facts["first"] = ("min", "first_day")
        facts["last"] = ("max", "last_day")
        facts["daily"] = ("bool_or", "first_day = last_day")
    if scope.mixes_results:
        facts["least_result"] = ("min", RESULT_KIND)
        facts["greatest_result"] = ("max", RESULT_KIND)
    return facts


def _figure(scope: Scope, metric: str, amounts: dict[str, str]) -> str:
    def summed(sql: str) -> str:
        return f"sum({amounts.setdefault(sql, f'a{len(amounts)}')})"

    def beside(column: str, other: str) -> str:
        lacking = any(column in b.columns and other in b.patchy for b in scope.batches)
        return summed(f"CASE WHEN {other} IS NOT NULL THEN {column} END" if lacking else column)

    if ratio := RATIOS.get(metric):
        top, bottom = beside(ratio.top, ratio.bottom), beside(ratio.bottom, ratio.top)
        sql = f"{ratio.scale} * {top} / nullif({bottom}, 0)"
    else:
        sql = summed(metric)
    if "reach" in measures.parts(metric):
        sql = f"CASE WHEN {summed('(reach > 0 OR impressions > 0)::INT')} <= 1 THEN {sql} END"
    if "conversions" in measures.parts(metric) and scope.mixes_results:
        alike = "min(f_least_result) IS NOT DISTINCT FROM max(f_greatest_result)"
        sql = f"CASE WHEN {alike} THEN {sql} END"
    return f"round({sql}, {measures.decimals(metric)})"


def ranked_by(scope: Scope, metrics: list[str]) -> str | None:
    """The metric that orders the groups. A trend is in order of time unless it is sorted."""
    chosen = measures.sorted_metric(scope.query)
    if chosen in metrics:
        return chosen
    if scope.query.step:
        return None
    return "spend" if "spend" in metrics else next(iter(metrics), None)


def _order(scope: Scope, metrics: list[str]) -> str:
    metric = ranked_by(scope, metrics)
    terms = [f"{metric} {'ASC' if scope.query.ascending else 'DESC'} NULLS LAST"] if metric else []
    terms += ["k_bucket DESC"] if scope.query.step else []
    terms += ["spend DESC NULLS LAST"] if "spend" in metrics else []
    return "".join(f"{term}, " for term in terms)


def _stated_reach(scope: Scope, metrics: list[str]) -> Row:
    """People overlap between rows, so only a file's own total can say how many there were."""
    query, files = scope.query, {batch.file for batch in scope.batches}
    if len(scope.reports) != 1 or scope.ids or query.ads or query.only or query.min_spend:
        return {}
    report, whole = scope.reports[0], [b for b in scope.catalog.batches if b.file in files]
    within = all(not scope.period or (b.period and scope.period.holds(b.period)) for b in whole)
    reach = report.stated_totals.get("reach")
    if not reach or not within or whole != scope.batches or report.matches_total is False:
        return {}
    impressions = report.stated_totals.get("impressions")
    stated = {"reach": reach, "frequency": impressions and round(impressions / reach, 6)}
    return {name: value for name, value in stated.items() if name in metrics}


class _Namer:
    """Turns a record's keys into the labels and dates of a row."""

    def __init__(self, scope: Scope, keys: list[str], lag: timedelta) -> None:
        self._scope = scope
        self._lag = lag
        self._labels = [key for key in keys if key not in ("id", "unnamed", "bucket", "name_group")]
        self._dates: dict[Key, dict[str, str]] = {}
        shown = ["id", "campaign", "status"]
        shown += ["platform"] if len({batch.platform for batch in scope.batches}) > 1 else []
        shown += ["status_detail"] if scope.query.only == "limited_by_budget" else []
        self._of_campaign = shown
        # Figures of one campaign are evidence under its id, however they are grouped.
        self._implied = self._campaign(None if "id" in keys else scope.sole_campaign)

    def total(self, record: dict[str, Any]) -> Row:
        row: Row = {"total": True, **self._implied, **self._pool(record)}
        return row | self._period(record, row.get("platform"))

    def group(self, record: dict[str, Any]) -> Row:
        row = self._campaign(record.get("id")) or dict(self._implied)
        if record.get("unnamed"):
            row["platform"] = record["unnamed"]
        if "name_group" in record:
            row["group" if "id" in row else "campaign"] = record["name_group"]
        if record.get("least_result") and record["least_result"] == record["greatest_result"]:
            row["result_type"] = record["least_result"]
        for label in self._labels:
            row[label] = record[label]
        row |= self._pool(record)
        return row | self._period(record, row.get("platform"))

    def _campaign(self, key: str | None) -> Row:
        known = self._scope.catalog.campaigns.get(key or "")
        return {label: known[label] for label in self._of_campaign} if known else {}

    def _pool(self, record: dict[str, Any]) -> Row:
        apart = {"platform": record["apart"]} if record["apart"] else {}
        return {**apart, "currency": record["currency"]}

    def _period(self, record: dict[str, Any], platform: object) -> dict[str, str]:
        if not record.get("daily", True):
            return Period(record["first"], record["last"]).dates() if record["first"] else {}
        key = (record.get("bucket"), record["currency"], platform)
        if key not in self._dates:
            self._dates[key] = self._days(*key).dates()
        return self._dates[key]

    def _days(self, bucket: date | None, currency: object, platform: object) -> Period:
        """Days without a row belong to a group too, as far as its account's data reaches."""
        scope = self._scope
        own = (
            b for b in scope.batches if b.currency == currency and platform in (None, b.platform)
        )
        period = scope.period or span(own) or scope.shown_period
        assert period, "Daily rows have dates."
        if bucket is None:
            return period
        whole = containing(bucket, scope.query.step or "day")
        whole = whole.moved_to(whole.start - self._lag)
        return whole & period or whole
