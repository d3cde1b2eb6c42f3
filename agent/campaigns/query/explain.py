"""Why CPA or ROAS moved. Each of the three splits adds up to the whole change."""

from dataclasses import replace
from math import isclose, log, prod

from agent.campaigns.query.compare import Comparison
from agent.campaigns.query.measures import RATIOS
from agent.campaigns.query.sums import Key, Sums, number, pool
from agent.sources import Row

DRIVERS = {
    "cpa": {"cpm": 1, "ctr": -1, "conversion_rate": -1},
    "roas": {"cpm": -1, "ctr": 1, "conversion_rate": 1, "order_value": 1},
}
"""The metric is a constant times each driver raised to this power."""
GUIDE = (
    "Each `_from_` figure is a part of the metric's difference. CPM, CTR, conversion rate (and "
    "order value) add up to it. So do mix (spend moving between campaigns) and rates (campaigns "
    "doing better or worse). So does each campaign's `_effect`."
)


def metrics_behind(metric: str) -> list[str]:
    return [metric, "spend", _outcome(metric), "cpc", *DRIVERS[metric]]


def explain(metric: str, comparison: Comparison) -> Sums:
    """The current period's sums with the splits added, and the largest effects first."""
    now, before = comparison.now, comparison.before
    effects: dict[Key, float] = {}
    for key, total in now.totals.items():
        earlier = before.totals.get(key, {})
        if not (number(total, metric) and number(earlier, metric)):
            continue
        total |= _rounded(_by_driver(metric, total, earlier))
        pairs = {
            group: (row, before.groups.get(group, {}))
            for group, row in now.groups.items()
            if pool(group) == key and _has_outcome(metric, row, before.groups.get(group, {}))
        }
        own = _by_group(metric, pairs, number(earlier, metric))
        if isclose(sum(own.values()), number(total, f"{metric}_delta"), rel_tol=1e-3, abs_tol=1e-3):
            effects |= own
            total |= _rounded(_mix_and_rates(metric, list(pairs.values()), total, earlier))
    for key, effect in effects.items():
        now.groups[key][f"{metric}_effect"] = round(effect, 6)
    order = sorted(now.groups, key=lambda key: -abs(effects.get(key, 0)))
    return replace(now, groups={key: now.groups[key] for key in order})


def _by_driver(metric: str, now: Row, before: Row) -> dict[str, float]:
    """The logarithmic mean split, which does not depend on the order of the drivers."""
    if not all(
        number(row, name) > 0 for row in (now, before) for name in (metric, *DRIVERS[metric])
    ):
        return {}
    factors = {
        name: (number(now, name) / number(before, name)) ** power
        for name, power in DRIVERS[metric].items()
    }
    new, old = number(now, metric), number(before, metric)
    # They fail to multiply out when some rows lack clicks or impressions.
    if not isclose(prod(factors.values()), new / old, rel_tol=1e-3):
        return {}
    weight = (new - old) / log(new / old) if new != old else new
    return {f"{metric}_from_{name}": weight * log(factor) for name, factor in factors.items()}


def _by_group(metric: str, pairs: dict[Key, tuple[Row, Row]], old: float) -> dict[Key, float]:
    """How much further each group pulls the total from its old value than it did before."""
    top, bottom = RATIOS[metric].top, RATIOS[metric].bottom
    new_size, old_size = (sum(number(p[side], bottom) for p in pairs.values()) for side in (0, 1))
    if not (new_size and old_size):
        return {}
    return {
        key: (number(now, top) - old * number(now, bottom)) / new_size
        - (number(before, top) - old * number(before, bottom)) / old_size
        for key, (now, before) in pairs.items()
    }


def _mix_and_rates(
    metric: str, pairs: list[tuple[Row, Row]], total: Row, earlier: Row
) -> dict[str, float]:
    """Mix is what the new spend would have done at each campaign's old return."""
    outcome = _outcome(metric)
    spend = sum(number(now, "spend") for now, _ in pairs)
    expected = sum(
        number(now, "spend") * number(before, outcome) / number(before, "spend")
        if number(before, "spend")
        else number(now, outcome)
        for now, before in pairs
    )
    if not (spend and expected):
        return {}
    between = spend / expected if metric == "cpa" else expected / spend
    return {
        f"{metric}_from_mix": between - number(earlier, metric),
        f"{metric}_from_rates": number(total, metric) - between,
    }


def _outcome(metric: str) -> str:
    return "conversions" if metric == "cpa" else "revenue"


def _has_outcome(metric: str, *rows: Row) -> bool:
    return any(None not in (row.get(_outcome(metric)), row.get("spend")) for row in rows)


def _rounded(parts: dict[str, float]) -> Row:
    return {name: round(value, 6) for name, value in parts.items()}
