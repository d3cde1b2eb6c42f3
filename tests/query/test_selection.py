"""Filters, groups and limits, and what the model is told when they find nothing."""

import asyncio
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import limits
from agent.campaigns.query import coverage
from agent.campaigns.query.request import Grouping, MetricName, Only, Status
from agent.sources import Chart, Evidence
from agent.tools.campaigns import get_campaign, list_campaigns, query_campaigns
from agent.tools.tool import Found, ToolError
from tests.query.data import (
    as_the_model_sees,
    call,
    column,
    daily,
    load,
    nothing,
    query,
    said,
    total,
    whole,
)


@pytest.fixture(scope="module")
def data():
    google = {"platform": "Google Ads"}
    return load(
        daily("Men's Boots || Été", id=1, spend=10, revenue=50, conversions=1)
        + daily("Women's Boots", id=2, spend=20, revenue=0, conversions=0)
        + daily("O'Neil; DROP TABLE facts --", id=3, spend=1, revenue=2, status="paused"),
        daily("Brand Search", id=4, spend=4, revenue=80, conversions=2, **google)
        + daily("Branded Video", id=5, spend=2, revenue=0, conversions=1, **google)
        + daily("NON_BRAND Search", id=6, spend=8, status_detail="Limited by budget", **google),
    )


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ({"campaigns": ["boots"]}, {1, 2}),
        ({"campaigns": "men's"}, {1}),
        ({"campaigns": ["ete boots"]}, {1}),
        ({"campaigns": ["brand"]}, {4, 5}),
        ({"campaigns": ["nonbrand", "CMP_2"]}, {2, 6}),
        ({"campaigns": ["O'Neil; DROP"]}, {3}),
        ({"campaigns": ["search"], "exclude": ["cmp_4"]}, {6}),
        ({"platforms": ["facebook"], "status": "active"}, {1, 2}),
        ({"platforms": ["google"], "min_spend": 100}, {4, 6}),
        ({"only": "no_sales"}, {2}),
        ({"only": "limited_by_budget"}, {6}),
    ],
)
async def test_a_filter_keeps_the_campaigns_that_were_meant(data, arguments, ids):
    source = await query(data, group_by=["campaign"], **arguments)
    spend = column(source, "spend", by="id")
    assert set(spend) == {f"cmp_{n}" for n in ids}
    assert total(source)["spend"] == sum(spend.values())


async def test_an_exclusion_is_named(data):
    source = await query(data, metrics=["roas"], platforms=["Meta"], exclude=["cmp_1"])
    assert total(source)["roas"] == pytest.approx(2 / 21, abs=1e-6)
    assert "Without “Men's Boots || Été”" in said(source)


async def test_name_groups_show_which_names_went_in_each(data):
    source = await query(data, metrics=["spend"], split=["brand", "non-brand", "absent"])
    assert column(source, "spend") == {"All others": 961, "non-brand": 248, "brand": 186}
    assert "brand: “Brand Search”, “Branded Video”." in source.notes
    assert "non-brand: “NON_BRAND Search”." in source.notes


async def test_a_trend_is_in_order_with_its_weeks_cut_to_the_period(data):
    source = await query(data, metrics=["spend"], group_by=["week"], campaigns=["cmp_1"])
    weeks = column(source, "end", by="start")
    assert list(weeks.items())[:2] == [("2025-03-01", "2025-03-02"), ("2025-03-03", "2025-03-09")]
    assert source.chart == Chart(kind="line", by="start", metric="spend")


async def test_a_long_result_fits_the_model_and_keeps_the_rest_for_the_csv():
    names = [f"Campaign {n} {'x' * 150}" for n in range(150)]
    big = load([row for name in names for row in daily(name, "2025-03-17", spend=1, revenue=2)])
    arguments = {"period": "last_week", "compare": "previous", "limit": 9999}
    found = await call(query_campaigns, big, group_by=["campaign"], **arguments)
    [source] = found.sources
    assert len(as_the_model_sees(found)) <= limits.TOOL_RESULT_CHARS
    assert len(source.rows) + len(source.rest) == 2 * 150 + 2
    assert not source.complete
    assert total(source)["spend"] == 150 * 7


async def test_ads_are_ranked_where_an_export_has_them(data):
    assert "needs one by ad" in await nothing(data, group_by=["ad"])
    ads = load(daily("A", ad="Video", spend=3) + daily("A", ad="Still", spend=1))
    assert column(await query(ads, group_by=["ad"]), "spend", by="ad") == {"Video": 93, "Still": 31}
    assert total(await query(ads, ads=["still"]))["spend"] == 31


async def test_a_campaigns_status_is_its_latest():
    data = load(
        daily("A", "2025-02-01", "2025-02-28", spend=1), daily("A", spend=1, status="paused")
    )
    assert column(await query(data, group_by=["status"]), "spend", by="status") == {"paused": 59}
    assert "The data says: paused" in await nothing(data, status="active")


async def test_an_empty_result_says_what_the_data_has(data):
    assert "from 1 Mar 2025 to 31 Mar 2025" in await nothing(data, period="2024")
    assert "There is from: Meta, Google Ads" in await nothing(data, platforms=["TikTok"])
    assert "They can give: spend, revenue, roas" in await nothing(data, metrics=["ctr"])
    assert "No campaign data is loaded" in await nothing(load())


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"campaigns": ["Womans Bots"]}, r"The closest: Women's Boots \(cmp_2\)"),
        ({"period": "Easter"}, "last_N_days"),
        ({"compare": "previous"}, "needs a period"),
        ({"period": "last_week", "compare": "then"}, "previous, last_year"),
        ({"sort": "spend; --"}, "Use a metric"),
        ({"sort": "spend_delta"}, "with compare"),
        ({"budget": -5}, "positive"),
    ],
)
async def test_a_bad_argument_says_what_to_send(data, arguments, advice):
    with pytest.raises(ToolError, match=advice):
        await query(data, **arguments)


async def test_campaigns_are_listed_by_status(data):
    [source] = (await call(list_campaigns, data, status="paused")).sources
    assert column(source, "roas", by="id") == {"cmp_3": 2}


async def test_a_campaign_with_no_figures_is_still_listed():
    data = load(whole("Idea", None, None, status="draft", currency=None))
    [source] = (await call(list_campaigns, data)).sources
    assert column(source, "status") == {"Idea": "draft"}


@pytest.mark.parametrize("given", ["cmp_4", 4, "brand search"])
async def test_a_campaign_is_a_source_under_its_own_id(data, given):
    [source] = (await call(get_campaign, data, campaign_id=given)).sources
    assert (source.id, source.title) == ("cmp_4", "Brand Search")
    assert [(row["start"], row["spend"], row["roas"]) for row in source.rows] == [
        ("2025-03-01", 124, 20),
        ("2025-03-02", 120, 20),
    ]


async def test_an_unknown_campaign_is_an_error(data):
    with pytest.raises(ToolError, match="No campaign has the id “cmp_99”"):
        await call(get_campaign, data, campaign_id="cmp_99")


def test_coverage_gives_each_platforms_last_date(data):
    assert coverage(data) == [
        "Google Ads: 3 campaigns, by day from 1 Mar 2025 to 31 Mar 2025, USD",
        "Meta: 3 campaigns, by day from 1 Mar 2025 to 31 Mar 2025, USD",
    ]
    assert coverage(load()) == []


def test_a_step_is_named_in_a_marketers_words_whatever_the_model_sent():
    arguments = {"metrics": ["spend", "roas"], "group_by": "ad_group", "period": "last_week"}
    assert query_campaigns.label(arguments) == "Adding up spend, ROAS by ad group, last week"
    assert query_campaigns.label({"metrics": [{}], "period": None}) == "Adding up results"


@pytest.fixture(scope="module")
def jumble():
    funnel = {"impressions": 900, "clicks": 40, "reach": 500}
    return load(
        daily("Boots", "2025-02-01", ad="Video", spend=9, revenue=30, conversions=2, **funnel)
        + daily("Coats", "2025-03-20", "2025-04-01", ad="Still", spend=0, revenue=0, conversions=0),
        daily("Likes", spend=2, conversions=5, result_type="Likes", platform="X", currency="EUR"),
        whole("Boots quarter", "2025-01-01", spend=70, clicks=0, platform="LinkedIn"),
        whole("Shop", None, None, spend=1, revenue=-3, platform=None, currency=None, status=None),
        whole(
            None,
            ad_group="Direct",
            sessions=9,
            engaged_sessions=3,
            platform="GA4",
            kind="site analytics",
        ),
        daily(None, spend=1, platform="Google Ads"),
        daily(None, revenue=4, conversions=1, platform="Shopify", kind="shop sales"),
        daily("Boots", spend=50, kind="plan"),
    )


def some(*values):
    return st.lists(st.sampled_from(values), max_size=3)


ARGUMENTS = {
    "metrics": some(*get_args(MetricName)),
    "group_by": some(*get_args(Grouping)),
    "period": st.sampled_from(["last_week", "this_week", "2025-03", "2025", "today", "2025-01"]),
    "compare": st.sampled_from(["previous", "last_year", "2025-02-03", "0001-01-01", "9999-12"]),
    "campaigns": some("boots", "coats", "shop"),
    "exclude": some("boots", "likes"),
    "split": some("boots", "%", "All others"),
    "ads": some("video", "'"),
    "platforms": some("meta", "EUR", "ga4"),
    "files": some("export1", "export8.csv", "absent"),
    "status": st.sampled_from(get_args(Status)),
    "only": st.sampled_from(get_args(Only)),
    "min_spend": st.sampled_from([0, 50, 1e300]),
    "sort": st.sampled_from(["roas", "reach", "cpa_change", "spend_delta"]),
    "ascending": st.booleans(),
    "limit": st.integers(-1, 3),
    "budget": st.sampled_from([0, 0.01, 1000]),
    "explain": st.sampled_from(["cpa", "roas"]),
}


@settings(max_examples=150)
@given(st.data())
def test_any_arguments_give_a_sound_result_or_advice(jumble, drawn):
    names = drawn.draw(st.lists(st.sampled_from(list(ARGUMENTS)), max_size=5, unique=True))
    arguments = {name: drawn.draw(ARGUMENTS[name]) for name in ["period", *names][len(names) % 2 :]}
    try:
        found = asyncio.run(call(query_campaigns, jumble, **arguments))
    except ToolError:
        return
    assert found.sources or found.note
    assert Found.model_validate_json(found.model_dump_json()) == found
    assert len(as_the_model_sees(found)) <= limits.TOOL_RESULT_CHARS


async def test_figures_of_one_campaign_are_evidence_under_its_id(data):
    evidence = Evidence([await query(data, campaigns=["women"], group_by=["month"])])
    assert [row["spend"] for row in evidence.get("cmp_2")[0].rows] == [620, 620]


@pytest.mark.parametrize(
    "reason", ["Limitada pelo orçamento", "durch Budget eingeschränkt", "CAMPAIGN_OUT_OF_BUDGET"]
)
async def test_limited_by_budget_in_any_platforms_words(reason):
    data = load(whole("A", spend=1, status_detail=reason) + whole("B", spend=2))
    assert column(await query(data, only="limited_by_budget"), "spend") == {"A": 1}


async def test_a_trend_that_is_cut_keeps_its_latest_days_and_its_whole_total(monkeypatch):
    monkeypatch.setattr("agent.campaigns.query.sums.MOST_GROUPS", 7)
    data = load(daily("A", spend=1) + daily("B", spend=2))
    source = await query(data, metrics=["spend"], group_by=["campaign", "day"])
    assert column(source, "spend", by="start").keys() == {"2025-03-29", "2025-03-30", "2025-03-31"}
    assert total(source)["spend"] == 93
    assert "The full table stops" in said(source)
