"""Sets a period beside an earlier one of as many days."""

from dataclasses import dataclass, replace
from typing import Any

from agent.campaigns.query import measures, periods
from agent.campaigns.query.periods import Period
from agent.campaigns.query.request import BadQuery
from agent.campaigns.query.scope import Scope
from agent.campaigns.query.sums import Key, Sums, add_up
from agent.sources import Row


@dataclass(frozen=True)
class Comparison:
    earlier: Scope
    now: Sums
    """With the changes, if the comparison is fair."""
    before: Sums
    fair: bool
    """Whether the data covers as many days on both sides."""
    notes: list[str]


def compare(scope: Scope, metrics: list[str], changing: list[str]) -> Comparison:
    """Totals get the change in every metric, and groups in those of `changing`."""
    if not (scope.period and scope.asked):
        raise BadQuery("A comparison needs a period, like last_week.")
    period = _baseline(scope, scope.period, scope.asked)
    earlier = scope.during(period)
    now = add_up(scope, metrics)
    before = Sums(metrics, {}, {})
    if earlier.batches:
        before = add_up(earlier, metrics, lag=scope.period.start - period.start)
    if not before.totals:
        return Comparison(earlier, now, before, False, [f"Nothing to compare with in {period}."])
    for row in (*before.groups.values(), *before.totals.values()):
        row["baseline"] = True
    if uneven := _uneven(scope, earlier):
        why = f"No change is given: the data of {uneven} covers the two periods unequally."
        return Comparison(earlier, now, before, False, [why])
    notes = ["The two months differ in length."] if period.days != scope.period.days else []
    return Comparison(earlier, _with_changes(scope, now, before, changing), before, True, notes)


def _baseline(scope: Scope, period: Period, asked: Period) -> Period:
    earlier = periods.baseline(period, asked, scope.query.compare or "previous")
    by_month = period == periods.containing(period.start, "month")
    if by_month and not any(batch.daily for batch in scope.candidates):
        # A month's total cannot be cut to equal days.
        return periods.containing(earlier.start + 14 * periods.DAY, "month")
    return earlier


def _uneven(scope: Scope, earlier: Scope) -> str | None:
    """Days that an export lacks on one side would pass for a rise or a fall."""
    for name, batches in (scope.spenders or {"these files": scope.candidates}).items():
        taken = set(scope.batches + earlier.batches).intersection(batches)
        if taken and scope.days_lacking(batches) != earlier.days_lacking(batches):
            return name
    return None


def _with_changes(scope: Scope, now: Sums, before: Sums, metrics: list[str]) -> Sums:
    groups = dict(now.groups)
    whole = not (now.capped or before.capped)
    if whole and scope.period and not scope.query.step:
        # A campaign that ran only in the earlier period is part of what changed.
        blank: Row = {**scope.period.dates(), **dict.fromkeys(now.metrics)}
        for key, row in before.groups.items():
            if key not in groups:
                groups[key] = {name: row[name] for name in row if name != "baseline"} | blank
    for metric in now.metrics:
        # A group with no rows on one side added nothing to that side's sums.
        absent = 0 if whole and measures.is_sum(metric) else None
        _add_changes(now.totals, now.totals, before.totals, metric, None)
        if metric in metrics:
            _add_changes(groups, now.groups, before.groups, metric, absent)
    return replace(now, groups=_sorted(scope, groups))


def _add_changes(
    rows: dict[Key, Row], now: dict[Key, Any], before: dict[Key, Any], metric: str, absent: Any
) -> None:
    change, delta, digits = f"{metric}_change", f"{metric}_delta", measures.decimals(metric)
    for key, row in rows.items():
        new = now[key][metric] if key in now else absent
        old = before[key][metric] if key in before else absent
        known = new is not None and old is not None
        row[change] = round((new - old) / abs(old), 6) if known and old else None
        row[delta] = round(new - old, digits) if known else None


def _sorted(scope: Scope, groups: dict[Key, Row]) -> dict[Key, Row]:
    sort = scope.query.sort or ""
    if not sort.endswith(("_change", "_delta")):
        return groups
    sign = 1 if scope.query.ascending else -1

    def rank(key: Key) -> float:
        value = groups[key].get(sort)
        return sign * value if isinstance(value, int | float) else float("inf")

    return {key: groups[key] for key in sorted(groups, key=rank)}
