"""Fills in the figures that the sample's eval cases expect.

They are plain sums over the simulated rows, and share nothing with the import or query code that
the cases test.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from agent.sample.ads import Day


@dataclass
class Totals:
    spend: float = 0
    revenue: float = 0
    impressions: int = 0
    clicks: int = 0
    conversions: float = 0

    def add(self, day: Day) -> None:
        self.spend += day.spend
        self.revenue += day.revenue
        self.impressions += day.impressions
        self.clicks += day.clicks
        self.conversions += day.conversions

    @property
    def roas(self) -> float:
        return self.revenue / self.spend

    @property
    def cpa(self) -> float:
        return self.spend / self.conversions

    @property
    def ctr(self) -> float:
        return self.clicks / self.impressions


def eval_cases(days: Sequence[Day], today: date) -> str:
    def between(oldest: int, newest: int) -> dict[int | str, Totals]:
        return _totals(days, today - timedelta(oldest), today - timedelta(newest))

    template = Path(__file__).with_name("evals.template.yaml").read_text(encoding="utf-8")
    return template.format(
        last_30=between(30, 1),
        last_14=between(14, 1),
        previous_14=between(28, 15),
        last_month=between(today.day + (today - timedelta(today.day)).day - 1, today.day),
        yesterday=between(1, 1),
    )


def _totals(days: Sequence[Day], first: date, last: date) -> dict[int | str, Totals]:
    """By campaign id, by platform, and for `all`."""
    totals: dict[int | str, Totals] = defaultdict(Totals)
    for day in days:
        if first <= day.date <= last:
            for group in (day.campaign.id, day.campaign.platform, "all"):
                totals[group].add(day)
    return totals
