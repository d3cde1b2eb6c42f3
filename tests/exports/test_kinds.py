"""What a table is about, and which platform it comes from."""

from datetime import date

import pytest

from agent.campaigns.exports.read import read_exports
from agent.campaigns.exports.vocabulary import Conventions
from agent.campaigns.tables.reading import read_file
from tests.exports.files import export, read, sums, workbook


def table(header):
    words = ("Campaign", "name", "title", "Top", "Channel", "Publisher", "Email")
    cells = ["A" if any(word in cell for word in words) else "5" for cell in header.split(",")]
    row = ",".join(cells)
    return f"{header}\n{row}\n{row.replace('A', 'B').replace('5', '7')}"


@pytest.mark.parametrize(
    ("header", "kind", "platform"),
    [
        ("Channel,Spend", "ads", None),
        ("Spend,Net sales,Net items sold", "ads", None),
        ("Spend,Sessions,Key events", "ads", "GA4"),
        ("Campaign,Budget,Spend", "ads", None),
        ("Campaign,Planned spend,Actual spend", "ads", None),
        ("Campaign,Clicks", "ads", None),
        ("Clicks,Impressions,Position,Cost", "ads", None),
        ("Campaign name,Amount spent (USD)", "ads", "Meta"),
        ("Campaign name,Spend in account currency,Paid impressions", "ads", "Pinterest"),
        ("Campaign name,Amount Spent,Swipe Ups", "ads", "Snapchat"),
        ("Campaign name,Amount Spent,Paid Impressions,eCPM", "ads", "Snapchat"),
        ("Campaign name,Amount Spent (USD),Impressions,eCPM", "ads", "Reddit"),
        ("Publisher,Clicks,Commission", "ads", "Affiliates"),
        ("Campaign,Recipients,Opens", "email", None),
        ("Campaign,Recipients,Cost", "email", None),
        ("Channel,Recipients,Cost", "ads", None),
        ("Channel,Sessions,Revenue", "site analytics", None),
        ("Channel,Engaged sessions,Google Ads cost", "site analytics", "GA4"),
        ("Top queries,Clicks,Impressions", "organic search", "Search Console"),
        ("Clicks,Impressions,CTR,Position", "organic search", "Search Console"),
        ("Product title,Net quantity,Net sales,Cost", "shop sales", "Shopify"),
        ("Order ID,Revenue", "shop sales", None),
        ("Channel,Planned spend (USD),Impressions", "plan", None),
        ("Channel,Revenue", "other", None),
        ("Title,Clicks,Impressions", "other", None),
        ("Region,Revenue,Commission", "other", None),
        ("First name,Accepts Email Marketing,Total Spent,Total Orders", "other", None),
        ("SKU,Cost,Retail price", "other", None),
        ("Customer ID,First Name,Last Name,Email,Total Spent,Total Orders", "other", None),
        ("Customer ID,Email,Total Spent", "other", None),
        ("First name,Channel,Amount spent", "other", None),
        ("Customer ID,Order ID,Revenue", "shop sales", None),
        ("Customer ID,Cost", "ads", "Google Ads"),
        ("Customer ID,Customer name,Cost,Clicks", "ads", "Google Ads"),
        ("UTM campaign,Orders,Revenue (USD)", "other", None),
        ("Campaign,Revenue,ROAS", "ads", None),
        ("Ad set name,Purchases", "ads", None),
        ("Supplier,Description,Cost", "other", None),
        ("Invoice no.,Cost,Currency code", "other", None),
        ("Vendor name,Channel,Cost", "ads", None),
        ("Vendor name,Campaign,Cost", "ads", None),
        ("Vendor name,Media spend", "ads", None),
    ],
)
def test_columns_show_the_kind_and_the_platform(header, kind, platform):
    report = read(table(header)).about.report
    assert (report.kind, report.platform) == (kind, platform)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Q4 media plan 2026.csv", "plan"),
        ("acme/budget_nov.csv", "plan"),
        ("plans/q4.csv", "plan"),
        ("acme/2026 Budgets/social/q4.csv", "plan"),
        ("plans/q4 actuals.csv", "ads"),
        ("meal plans/q4.csv", "ads"),
        ("Target/q4.csv", "ads"),
        ("meal plan launch.csv", "ads"),
        ("budget vs actual.csv", "ads"),
    ],
)
def test_a_teams_sheet_may_be_called_a_plan(name, kind):
    assert read(export("Channel,Spend\nMeta,5", name)).kind == kind


@pytest.mark.parametrize(
    ("spends", "kind"),
    [(("50.12", "50.30"), "ads"), (("5012", "4877"), "ads"), (("2500.00", "1275"), "plan")],
)
def test_clicks_beside_uneven_spend_outrank_a_name(spends, kind):
    rows = "".join(f"\nA,{spend},13,311" for spend in spends)
    assert read(export(f"Campaign,Spend,Clicks,Impressions{rows}", "budget.csv")).kind == kind


def test_a_sheet_may_be_called_a_plan_but_a_platforms_export_is_never_one():
    assert read(workbook({"Plan": [["Channel", "Spend"], ["Meta", 5]]})).kind == "plan"
    assert read(export("Campaign name,Amount spent\nA,5", "plan.csv")).kind == "ads"


@pytest.mark.parametrize(
    "header",
    [
        "Campaign name,Spend in account currency,Outbound clicks,Total conversions (Checkout),"
        "Total order value (Checkout)",
        "Campaign Name,Amount Spent,Swipe Ups,Purchases,Purchases Value",
        "publisher_name,total_commission,all_clicks,total_transactions,total_revenue",
        "searchTerm.value,metric.totalCost,metric.clicks,metric.purchases,metric.sales",
    ],
)
def test_amounts_of_further_platforms(header):
    found = read(f"{header}\nA,7.50,30,2,90")
    assert sums(found, "spend", "clicks", "conversions", "revenue") == (7.5, 30, 2, 90)


@pytest.mark.parametrize(
    ("header", "cells", "delivered"),
    [
        ("Recipients,Successful Deliveries,Bounces", "100,97,1", 97),
        ("Recipients,Successful Deliveries,Bounces", "100,,1", 99),
        ("Recipients,Hard bounces,Soft bounces", "100,2,3", 95),
        ("Recipients,Opens", "100,40", 100),
        ("Delivered,Opens", "90,40", 90),
    ],
)
def test_every_email_has_deliveries(header, cells, delivered):
    assert sums(read(f"Campaign,{header}\nA,{cells}"), "delivered") == (delivered,)


def spans(found):
    days = zip(found.first.tolist(), found.last.tolist(), strict=True)
    return [tuple(str(date.fromordinal(day)) for day in span) for span in days]


def test_ga4s_week_numbers_are_placed_by_the_reports_period():
    found = read("""
        # Start date: 20250101
        # End date: 20250108
        Week,Sessions,Engaged sessions
        01,10,5
        02,20,9
    """)
    assert spans(found) == [("2025-01-01", "2025-01-04"), ("2025-01-05", "2025-01-08")]


def test_every_table_of_a_ga4_download_is_site_analytics():
    file = export("# Property: Shop\nChannel,Sessions\nDirect,5\n\n# \nCampaign,Cost\nA,2")
    exports = read_exports(file, file.read(), Conventions())
    assert [found.kind for found in exports] == ["site analytics"] * 2


def test_a_year_is_a_period_and_a_name_labels_rows_before_an_id_does():
    found = read("Date,Group Id,List,Open Rate,Total Placed Order Value\n2024,Zz9,Regulars,0.4,7")
    assert spans(found) == [("2024-01-01", "2024-12-31")]
    assert (found.kind, found.about.series[0].ad_group) == ("email", "Regulars")


def test_googles_overview_cards_are_known_by_their_names():
    name = "Changes(2025.05.08-2025.05.14_compared_to_2025.05.01-2025.05.07).csv"
    found = read(export("Start Hour,Impressions\n9 AM,5", name))
    assert spans(found) == [("2025-05-08", "2025-05-14")]
    assert (found.about.report.platform, found.about.segment) == ("Google Ads", "starthour")


@pytest.mark.parametrize(
    ("text", "filtered"),
    [
        ("Filter: Device is mobile\nCampaign,Cost\nA,5", True),
        ("Campaign,Cost\nA,5\nTotal: Account,9", True),
        ("Campaign,Cost\nA,5\nTotal: Account,5", False),
    ],
)
def test_a_file_may_say_that_it_is_filtered(text, filtered):
    assert read(text).about.filtered is filtered


@pytest.mark.parametrize(("header", "kind"), [("Budget (EUR)", "plan"), ("Followers", "other")])
def test_a_sheet_with_only_a_budget_is_a_plan(header, kind):
    _, [found] = read_file(export(f"Channel,{header}\nMeta,500"), Conventions())
    assert found.info.kind == kind
