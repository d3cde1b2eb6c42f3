"""Comparisons, their causes, pacing, and spend that stops."""

from datetime import date

import pytest

from agent.tools.campaigns import query_campaigns
from agent.tools.tool import ToolError
from tests.query.data import call, column, daily, load, nothing, query, said, total, whole

BEFORE, NOW = ("2025-03-17", "2025-03-23"), ("2025-03-24", "2025-03-30")
WEEKS = {"period": "last_week", "compare": "previous"}


async def test_changes_are_computed_for_campaigns_that_start_and_stop_too():
    data = load(
        daily("Both", *BEFORE, spend=10)
        + daily("Both", *NOW, spend=15)
        + daily("Gone", *BEFORE, spend=4)
        + daily("New", *NOW, spend=20)
    )
    source = await query(data, sort="spend_delta", **WEEKS)
    assert list(column(source, "spend_delta").items()) == [
        ("New", 140),
        ("Both", 35),
        ("Gone", -28),
    ]
    assert column(source, "spend_change") == {"New": None, "Both": 0.5, "Gone": -1}
    assert (total(source)["spend_change"], total(source, baseline=True)["spend"]) == (1.5, 98)
    assert "24–30 Mar 2025 against 17–23 Mar 2025" in said(source)


async def test_days_are_compared_with_their_own_weekday():
    data = load(daily("A", *BEFORE, spend=10) + daily("A", *NOW, spend=12))
    now, before = (await query(data, group_by=["day"], **WEEKS)).rows[:2]
    assert (now["start"], before["start"], now["spend_delta"]) == ("2025-03-24", "2025-03-17", 2)


async def test_a_month_so_far_is_compared_over_the_days_that_every_platform_has():
    data = load(
        daily("A", "2025-02-01", "2025-03-14", spend=1),
        daily("B", "2025-02-01", "2025-03-12", spend=1, platform="X"),
    )
    source = await query(data, today=date(2025, 3, 15), period="this_month", compare="previous")
    assert (total(source)["end"], total(source, baseline=True)["end"]) == (
        "2025-03-12",
        "2025-02-12",
    )
    assert total(source)["spend_change"] == 0


async def test_days_that_an_export_lacks_do_not_pass_for_a_change():
    data = load(daily("A", spend=1), daily("B", "2025-03-22", spend=9, platform="TikTok"))
    source = await query(data, **WEEKS)
    assert "spend_change" not in total(source)
    assert "the data of TikTok covers the two periods unequally" in said(source)


async def test_an_absent_last_year_is_said():
    source = await query(load(daily("A", spend=1)), period="last_week", compare="last_year")
    assert len(source.rows) == 1
    assert "Nothing to compare with in 25–31 Mar 2024" in said(source)


async def test_monthly_totals_are_compared_whole():
    data = load(whole("A", "2025-02-01", "2025-02-28", spend=100), whole("A", spend=150))
    source = await query(data, period="last_month", compare="previous")
    assert total(source)["spend_change"] == 0.5
    assert "differ in length" in said(source)


@pytest.mark.parametrize("asked", [{"compare": "previous"}, {"explain": "cpa"}])
async def test_a_whole_month_is_compared_with_a_whole_month(asked):
    data = load(daily("A", "2024-10-01", "2024-12-31", spend=10, conversions=2))
    source = await query(data, period="2024-12", **asked)
    before = total(source, baseline=True)
    assert (before["start"], before["end"], before["spend"]) == ("2024-11-01", "2024-11-30", 300)
    assert total(source)["spend_delta"] == 10
    assert "differ in length: 31 days against 30" in said(source)


async def test_the_months_of_two_quarters_are_set_side_by_side():
    data = load(daily("A", "2024-07-01", "2024-12-31", spend=1))
    source = await query(data, period="2024-Q4", compare="previous", group_by=["month"])
    earlier = [(row["end"], row["spend"]) for row in source.rows[:-2] if row.get("baseline")]
    assert earlier == [("2024-07-31", 31), ("2024-08-31", 31), ("2024-09-30", 30)]


async def test_a_threshold_picks_the_same_campaigns_on_both_sides():
    data = load(daily("A", *BEFORE, spend=5, revenue=9) + daily("A", *NOW, spend=5, revenue=0))
    source = await query(data, only="no_sales", **WEEKS)
    assert total(source, baseline=True)["revenue"] == 63


@pytest.mark.parametrize("metric", ["cpa", "roas"])
async def test_a_worse_total_is_put_down_to_mix_when_every_campaign_improved(metric):
    def week(name, days, spend, conversions):
        funnel = {"impressions": spend * 90 + 500, "clicks": spend + 40, "conversions": conversions}
        return daily(name, *days, spend=spend, revenue=conversions * 30, **funnel)

    data = load(
        week("Cheap", BEFORE, 100, 10)
        + week("Cheap", NOW, 100, 11)
        + week("Dear", BEFORE, 50, 1)
        + week("Dear", NOW, 400, 10)
    )
    overall, parts = (await call(query_campaigns, data, period="last_week", explain=metric)).sources
    row = total(overall)
    delta, mix, rates = (row[f"{metric}_{part}"] for part in ("delta", "from_mix", "from_rates"))
    drivers = ("cpm", "ctr", "conversion_rate", "order_value")
    effects = column(parts, f"{metric}_effect")
    assert delta * mix > 0 > delta * rates
    assert mix + rates == pytest.approx(delta, abs=1e-4)
    assert sum(row.get(f"{metric}_from_{d}", 0) for d in drivers) == pytest.approx(delta, abs=1e-4)
    assert sum(effects.values()) == pytest.approx(delta, abs=1e-4)
    assert next(iter(effects)) == "Dear"


async def test_a_change_is_put_down_to_the_one_driver_that_moved():
    data = load(
        daily("A", *BEFORE, spend=100, impressions=10_000, clicks=200, conversions=10)
        + daily("A", *NOW, spend=100, impressions=10_000, clicks=100, conversions=5)
    )
    row = total(await query(data, period="last_week", explain="cpa"))
    assert (row["cpa_from_cpm"], row["cpa_from_ctr"], row["cpa_from_conversion_rate"]) == (0, 10, 0)


async def test_pacing_counts_only_finished_days():
    source = await query(load(daily("A", spend=100)), today=date(2025, 3, 11), budget=5200)
    expected = {"spend": 1000, "days_elapsed": 10, "days_left": 21, "projected_spend": 3100}
    expected |= {"budget_left": 4200, "daily_budget_left": 200, "projected_under_budget": 2100}
    assert expected.items() <= total(source).items()
    assert "no forecast" in said(source)


async def test_spend_is_not_projected_from_a_stale_export():
    data = load(daily("A", spend=100), daily("B", last="2025-03-04", spend=100, platform="X"))
    source = await query(data, today=date(2025, 3, 21), budget=5000)
    assert "projected_spend" not in total(source)
    assert "X data ends on 4 Mar 2025" in said(source)


async def test_a_budget_is_in_one_currency():
    data = load(daily("A", spend=1) + daily("B", spend=2, currency="EUR"))
    with pytest.raises(ToolError, match="one currency"):
        await query(data, period="last_month", budget=100)
    source = await query(data, period="last_month", budget=100, platforms=["EUR"])
    assert total(source)["budget_left"] == 38


async def test_zero_rows_are_told_from_missing_rows_and_from_a_stale_file():
    data = load(
        daily("Steady", spend=5)
        + daily("Late starter", "2025-03-20", spend=5)
        + daily("Vanished", last="2025-03-28", spend=5)
        + daily("Dip", last="2025-03-06", spend=5)
        + daily("Dip", "2025-03-07", "2025-03-08", spend=0)
        + daily("Dip", "2025-03-09", spend=5),
        daily("Stale", last="2025-03-20", spend=5, platform="X"),
    )
    source = await query(data, only="stopped_spending")
    keys = ("campaign", "start", "end", "gap", "since", "spend")
    assert [tuple(row[key] for key in keys) for row in source.rows] == [
        ("Vanished", "2025-03-29", "2025-03-31", "no rows", "not resumed", None),
        ("Dip", "2025-03-07", "2025-03-08", "rows say zero", "resumed", 0),
    ]
    assert "X data ends on 20 Mar 2025" in said(source)


async def test_stops_need_daily_rows():
    assert "by day" in await nothing(load(whole("A", spend=5)), only="stopped_spending")
