"""The sample's advertising, laid out as each platform's own daily report."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from agent.sample.ads import Day

META_HEADER = (
    "Reporting starts",
    "Reporting ends",
    "Campaign name",
    "Campaign ID",
    "Campaign delivery",
    "Amount spent (USD)",
    "Impressions",
    "Link clicks",
    "Purchases",
    "Purchases conversion value",
)
GOOGLE_HEADER = (
    "Day",
    "Campaign status",
    "Campaign",
    "Campaign ID",
    "Currency code",
    "Cost",
    "Impr.",
    "Clicks",
    "Conversions",
    "Conv. value",
)


def meta_export(days: Sequence[Day]) -> str:
    running = _running(days)
    rows = (
        (
            day.date,
            day.date,
            day.campaign.name,
            day.campaign.id,
            "active" if day.campaign.id in running else "completed",
            day.spend,
            day.impressions,
            day.clicks,
            int(day.conversions),
            day.revenue,
        )
        for day in days
        if day.campaign.platform == "Meta"
    )
    return _csv([META_HEADER, *rows])


def google_export(days: Sequence[Day]) -> str:
    running = _running(days)
    period = " - ".join(f"{end:%B} {end.day}, {end.year}" for end in (days[0].date, days[-1].date))
    rows = (
        (
            day.date,
            "Enabled" if day.campaign.id in running else "Paused",
            day.campaign.name,
            day.campaign.id,
            "USD",
            f"{day.spend:.2f}",
            f"{day.impressions:,}",
            f"{day.clicks:,}",
            f"{day.conversions:.2f}",
            f"{day.revenue:,.2f}",
        )
        for day in days
        if day.campaign.platform == "Google Ads"
    )
    return _csv([["Campaign report"], [period], GOOGLE_HEADER, *rows])


def _running(days: Sequence[Day]) -> set[int]:
    return {day.campaign.id for day in days if day.date == days[-1].date}


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
