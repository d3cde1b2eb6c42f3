"""The figures that a row of campaign data can hold, and how each is written."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["money", "count", "rate", "ratio"]
"""A rate is a fraction that is shown as a percentage; a ratio is shown as 4.8x."""


@dataclass(frozen=True)
class Metric:
    label: str
    unit: Unit


METRICS = {
    "spend": Metric("Spend", "money"),
    "revenue": Metric("Revenue", "money"),
    "impressions": Metric("Impressions", "count"),
    "clicks": Metric("Clicks", "count"),
    "conversions": Metric("Conversions", "count"),
    "roas": Metric("ROAS", "ratio"),
    "cpa": Metric("CPA", "money"),
    "cpc": Metric("CPC", "money"),
    "cpm": Metric("CPM", "money"),
    "ctr": Metric("CTR", "rate"),
    "conversion_rate": Metric("Conversion rate", "rate"),
    "acos": Metric("ACoS", "rate"),
    "reach": Metric("Reach", "count"),
    "recipients": Metric("Recipients", "count"),
    "opens": Metric("Opens", "count"),
    "open_rate": Metric("Open rate", "rate"),
    "click_rate": Metric("Click rate", "rate"),
    "unsubscribes": Metric("Unsubscribes", "count"),
    "sessions": Metric("Sessions", "count"),
    "engagement_rate": Metric("Engagement rate", "rate"),
    "budget": Metric("Budget", "money"),
    "budget_left": Metric("Budget left", "money"),
    "daily_budget_left": Metric("Budget left a day", "money"),
    "projected_spend": Metric("Projected spend", "money"),
    "days_elapsed": Metric("Days elapsed", "count"),
    "days_left": Metric("Days left", "count"),
}


def metric_of(key: str) -> Metric | None:
    """What a row's key measures, or None if it names something, like `campaign` or `start`.

    `spend_change` is the relative change from the period compared with, `spend_delta` the
    absolute one, and `spend_share` the row's part of the total.
    """
    name, _, suffix = key.rpartition("_")
    if key in METRICS or name not in METRICS:
        return METRICS.get(key)
    base = METRICS[name]
    return {
        "change": Metric(f"{base.label} change", "rate"),
        "delta": Metric(f"{base.label} difference", base.unit),
        "share": Metric(f"Share of {base.label.lower()}", "rate"),
    }.get(suffix)


def show(key: str, value: object, currency: object = None) -> str:
    """A cell as a person reads it."""
    metric = metric_of(key)
    if value is None:
        return "n/a" if metric else ""
    if metric is None or not isinstance(value, int | float):
        return str(value)
    sign = "+" if key.endswith(("_change", "_delta")) else ""
    match metric.unit:
        case "money":
            return f"{currency or ''} {value:{sign},.2f}".strip()
        case "rate":
            return f"{value:{sign},.2%}"
        case "ratio":
            return f"{value:{sign},.2f}x"
        case "count":
            return f"{value:{sign},.2f}".removesuffix(".00")
