"""The ways in which adding up campaign data goes wrong."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.campaigns.query import Query, run_query
from tests.query.data import TODAY, column, daily, load, nothing, query, said, total, whole

SUMMARY = """\
Campaign name,Reach,Impressions,Result type,Results,Amount spent (EUR),Reporting starts,Reporting ends
,900,3000,mixed,,300,2025-03-01,2025-03-31
Chats,700,1000,Messaging conversations started,20,100,2025-03-01,2025-03-31
Likes,500,2000,Facebook likes,400,200,2025-03-01,2025-03-31
"""  # noqa: E501


async def test_a_ratio_is_a_ratio_of_sums():
    data = load(whole("Big", spend=1000, revenue=1000) + whole("Tiny", spend=10, revenue=200))
    source = await query(data, metrics=["roas", "acos"])
    assert total(source)["roas"] == pytest.approx(1200 / 1010)
    assert total(source)["acos"] == pytest.approx(1010 / 1200)
    assert source.notes[0] == "1–31 Mar 2025 · USD · export1.csv · data to 31 Mar 2025"


async def test_a_ratio_leaves_out_rows_that_lack_a_part_and_says_so():
    data = load(whole("Shop", spend=100, revenue=400), whole("Leads", spend=900, platform="X"))
    source = await query(data, metrics=["roas"])
    assert (total(source)["roas"], total(source)["spend"]) == (4, 1000)
    assert "ROAS leaves out spend with no revenue figure, in export2.csv" in said(source)


async def test_revenue_on_no_spend_has_no_roas_but_stays_in_the_total():
    data = load(whole("Late", spend=0, revenue=50) + whole("Live", spend=100, revenue=150))
    source = await query(data, group_by=["campaign"])
    assert column(source, "roas") == {"Live": 1.5, "Late": None}
    assert total(source)["roas"] == 2


async def test_currencies_are_totalled_and_ranked_apart():
    yen = [row for n in range(3) for row in whole(f"Yen {n}", spend=9000 + n, currency="JPY")]
    source = await query(load(yen + whole("Dollar", spend=5)), sort="spend", limit=1)
    assert column(source, "spend") == {"Yen 2": 9002, "Dollar": 5}
    totals = {row["currency"]: row["spend"] for row in source.rows if row.get("total")}
    assert totals == {"JPY": 27003, "USD": 5}
    assert source.chart is None


async def test_money_in_no_stated_currency_is_not_added_across_platforms():
    data = load(
        whole("A", spend=1, currency=None), whole("B", spend=2, currency=None, platform="X")
    )
    source = await query(data)
    assert {row["platform"]: row["spend"] for row in source.rows} == {"Meta": 1, "X": 2}
    assert "currency not stated" in said(source)


async def test_the_sites_own_revenue_is_not_added_to_what_platforms_claim():
    data = load(
        whole("A", spend=10, revenue=50),
        whole("B", spend=10, revenue=30, platform="Google Ads"),
        whole(
            None, ad_group="Paid", revenue=60, sessions=500, platform="GA4", kind="site analytics"
        ),
    )
    source = await query(data, metrics=["revenue"])
    assert {row.get("platform"): row["revenue"] for row in source.rows} == {None: 80, "GA4": 60}
    assert "two may claim the same order" in said(source)
    assert "export3" not in said(await query(data, metrics=["spend"]))


async def test_reach_is_the_files_own_total_or_unknown():
    data = load(meta=SUMMARY)
    source = await query(data, metrics=["reach", "frequency"], group_by=["campaign"])
    assert column(source, "reach") == {"Likes": 500, "Chats": 700}
    assert total(source)["reach"] == 900
    assert total(source)["frequency"] == pytest.approx(3000 / 900)
    assert total(await query(data, metrics=["reach"], campaigns=["Chats"]))["reach"] == 700
    days = load(daily("A", reach=10, impressions=20))
    assert total(await query(days, metrics=["reach"]))["reach"] is None


async def test_results_of_different_types_are_not_added():
    source = await query(load(meta=SUMMARY), metrics=["cpa"], group_by=["result_type"])
    assert sorted(column(source, "cpa", by="result_type").values()) == [0.5, 5]
    assert (total(source)["cpa"], total(source)["conversions"]) == (None, None)
    assert total(source)["spend"] == 300


async def test_a_period_total_is_never_prorated():
    data = load(whole("Quarter", "2025-01-01", spend=900))
    assert "export again by day" in await nothing(data, period="2025-03-04")
    assert "export again by day" in await nothing(data, group_by=["week"])
    assert total(await query(data, period="last_quarter"))["spend"] == 900


async def test_what_cannot_be_split_by_date_is_named():
    data = load(daily("Days", spend=1), whole("Quarter", "2025-01-01", spend=900, platform="X"))
    source = await query(data, period="last_week")
    assert total(source)["spend"] == 7
    assert "Left out: totals in export2.csv" in said(source)


async def test_a_stale_platform_is_named():
    data = load(daily("A", spend=3), daily("B", last="2025-03-10", spend=1, platform="TikTok"))
    source = await query(data, metrics=["spend"], group_by=["platform"], period="last_month")
    shares = column(source, "spend_share", by="platform")
    assert shares == pytest.approx({"Meta": 93 / 103, "TikTok": 10 / 103}, abs=1e-6)
    assert "TikTok data ends on 10 Mar 2025" in said(source)


async def test_a_missing_month_between_two_exports_is_named():
    data = load(daily("A", "2025-01-01", "2025-01-31", spend=1), daily("A", spend=1))
    assert "lacks 28 of the days" in said(await query(data, period="last_quarter"))


async def test_a_day_that_is_not_over_is_left_out_or_labelled():
    data = load(daily("A", "2025-03-31", "2025-04-01", spend=5))
    assert total(await query(data, period="this_week"))["end"] == "2025-03-31"
    assert "1 Apr 2025 is a partial day" in said(await query(data, period="today"))


async def test_only_recent_sales_are_provisional():
    data = load(daily("A", spend=5, revenue=90))
    assert "provisional" in said(await query(data, period="last_week"))
    assert "provisional" not in said(await query(data, period="2025-03-03..2025-03-09"))
    assert "provisional" not in said(await query(data, period="last_week", metrics=["spend"]))


async def test_a_small_sample_that_leads_a_ranking_is_flagged():
    data = load(
        whole("Lucky", spend=20, revenue=400, conversions=2)
        + whole("Proven", spend=900, revenue=9000, conversions=90)
        + whole("Poor", spend=5000, revenue=100, conversions=1)
    )
    source = await query(data, sort="roas")
    assert column(source, "sample") == {"Lucky": "small", "Proven": None, "Poor": None}
    assert "“Lucky” is a small sample, on USD 20.00 of spend" in said(source)


async def test_email_variants_come_with_their_margin_of_error():
    cells = {"platform": "Klaviyo", "currency": None, "recipients": 400}
    data = load(
        whole("News", ad="A", opens=200, **cells) + whole("News", ad="B", opens=180, **cells)
    )
    source = await query(data, metrics=["open_rate"], group_by=["ad"])
    assert column(source, "open_rate", by="ad") == {"A": 0.5, "B": 0.45}
    assert column(source, "open_rate_margin", by="ad")["A"] == pytest.approx(0.0488, abs=1e-4)


async def test_email_rates_are_by_deliveries_where_a_file_states_them():
    cells = {"platform": "Klaviyo", "currency": None, "recipients": 500, "opens": 200, "clicks": 40}
    data = load(
        whole("New", delivered=400, **cells), whole("Old", "2025-02-01", "2025-02-28", **cells)
    )
    new = await query(data, metrics=["open_rate", "click_rate"], period="2025-03")
    assert (total(new)["open_rate"], total(new)["click_rate"]) == (0.5, 0.1)
    assert "by recipients" not in said(new)
    old = await query(data, metrics=["open_rate"], period="2025-02")
    assert total(old)["open_rate"] == 0.4
    assert "by recipients where export2.csv states no deliveries" in said(old)


async def test_the_small_print_gives_a_files_own_dates():
    data = load(
        daily("Old", "2024-05-01", "2024-05-04", spend=1),
        daily("New", spend=2),
        whole("Timeless", None, None, spend=7, account="Outlet"),
    )
    assert (await query(data, period="2024-05")).notes[0].endswith("data to 4 May 2024")
    assert "data to" not in (await query(data, campaigns=["Timeless"])).notes[0]


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(st.sampled_from("ABC"), st.integers(1, 31), st.integers(0, 10**6)), min_size=1
    ),
    st.sampled_from(["campaign", "day", "week", "month", "status", "platform"]),
)
def test_groups_add_up_to_the_total_however_they_are_cut(cells, grouping):
    days = [(name, f"2025-03-{day:02}", cents / 100) for name, day, cents in cells]
    data = load([row for name, day, spend in days for row in daily(name, day, day, spend=spend)])
    [source] = run_query(data, Query(group_by=(grouping,), limit=2), TODAY).sources
    parts = [row["spend"] for row in (*source.rows, *source.rest) if not row.get("total")]
    assert sum(parts) == pytest.approx(sum(spend for *_, spend in days))
    assert total(source)["spend"] == pytest.approx(sum(parts))
    assert source.complete == (not source.rest)


async def test_over_all_dates_a_row_has_the_dates_of_its_own_platform():
    data = load(daily("A", spend=1), daily("B", "2024-05-01", "2024-05-04", spend=1, platform="X"))
    source = await query(data, group_by=["campaign"])
    assert column(source, "end") == {"A": "2025-03-31", "B": "2024-05-04"}
    assert (total(source)["start"], total(source)["end"]) == ("2024-05-01", "2025-03-31")
