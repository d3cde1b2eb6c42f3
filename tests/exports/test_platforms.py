"""Each platform's layout, as it is downloaded. The values are invented."""

from datetime import date

import pytest

from tests.exports.files import caveats, export, load, periods, rows, tabbed, totals, workbook


def test_metas_unlabelled_summary_row_is_its_total_and_the_only_reach():
    data = load("""
        Campaign name,Ad set name,Reach,Result type,Results,Amount spent (ZAR),Starts,Reporting starts,Reporting ends
        ,,150,mixed,,30.5,,2026-01-01,2026-01-31
        "Post: ""Sale 🔥""\",Wide,100,Link clicks,7,20.25,2025-06-01,2026-01-01,2026-01-31
        [001] Likes,Near,90,Facebook likes,3,10.25,2025-07-01,2026-01-01,2026-01-31
    """)  # noqa: E501
    [report] = data.imports
    assert totals(data, "rows", "spend", "currency") == (2, 30.5, "ZAR")
    assert (report.platform, report.matches_total) == ("Meta", True)
    assert report.stated_totals["reach"] == 150
    assert periods(data) == [("2026-01-01", "2026-01-31")]
    assert rows(data, "campaign, result_type") == [
        ('Post: "Sale 🔥"', "Link clicks"),
        ("[001] Likes", "Facebook likes"),
    ]


def test_a_meta_day_without_sales_counts_as_none_of_the_campaigns_result():
    data = load("""
        Day,Campaign name,Amount spent (USD),Results,Result type,Purchases conversion value
        2026-01-01,Shoes,10,2,Website purchases,50
        2026-01-02,Shoes,15,,,
    """)
    assert rows(data, "spend, conversions, result_type, revenue") == [
        (10, 2, "Website purchases", 50),
        (15, 0, "Website purchases", 0),
    ]


def test_an_export_with_no_data_is_not_zero_spend():
    data = load('Campaign name,Impressions,Amount spent (USD)\n"No data available."')
    assert not data
    assert totals(data, "rows", "campaigns", "spend", "currency") == (0, 0, None, "USD")


@pytest.mark.parametrize(
    "header",
    [
        "Day,Campaign name,CPC (all) (EUR),Amount spent (EUR),Clicks (all),Link clicks",
        "Día,Nombre de la campaña,CPC (EUR),Importe gastado (EUR),Clics (todos),Clics en el enlace",
        "Dia,Nome da campanha,CPC (EUR),Valor usado (EUR),Cliques (todos),Cliques no link",
        "Jour,Nom de la campagne,CPC (EUR),Montant dépensé (EUR),Clics (tous),Clics sur un lien",
        "Tag,Kampagnenname,CPC (EUR),Ausgegebener Betrag (EUR),Klicks (alle),Link-Klicks",
        "일,캠페인 이름,CPC (EUR),지출 금액 (EUR),클릭(전체),링크 클릭",
    ],
)
def test_meta_is_read_in_six_languages_with_link_clicks(header):
    data = load(f"{header}\n2026-03-01,Spring,0.5,12.5,40,25")
    found = rows(data, "platform, campaign, first_day, currency, spend, clicks")
    assert found == [("Meta", "Spring", date(2026, 3, 1), "EUR", 12.5, 25)]


def test_googles_totals_reconcile_and_give_away_a_filter():
    data = load("""
        Campaign report
        "January 27, 2026 - February 23, 2026"
        Campaign status,Campaign,Budget type,Currency code,Status reasons,Impr.,Avg. cost,Cost
        Enabled,Total Wellness,Campaign Total,GBP,limited by budget,"31,193",1.32,798.88
        Paused,Office,Daily,GBP, --,"9,392",1.38,365.22
        Total: Filtered campaigns, --, --,GBP,,"40,585",1.34,1164.09
        Total: Account,,,GBP,,"90,000",1.34,5000.00
        Total: Search,,,GBP,,"90,000",1.34,5000.00
    """)
    assert rows(data, "campaign, status, status_detail, impressions") == [
        ("Office", "paused", None, 9392),
        ("Total Wellness", "active", "limited by budget", 31193),
    ]
    assert data.imports[0].matches_total
    assert data.imports[0].set_aside == {"total rows": 3}
    assert "GBP 1,164.10 of the account's GBP 5,000.00" in caveats(data)
    assert periods(data) == [("2026-01-27", "2026-02-23")]


def test_german_google_in_utf16():
    data = load(
        tabbed("""
        Kampagnenbericht
        1. März 2026 - 31. März 2026
        Kampagnenstatus¦Kampagne¦Klicks¦Impressionen¦Währungscode¦Kosten
        Aktiviert¦Frühling¦180¦2.206¦EUR¦"275,03"
        Pausiert¦Marke¦1.020¦11.000¦EUR¦"1.000,00"
        Gesamt: Kampagnen¦ --¦1.200¦13.206¦EUR¦"1.275,03"
        Gesamt: Konto¦¦1.200¦13.206¦EUR¦"1.275,03"
        """)
    )
    assert totals(data, "rows", "spend", "clicks", "impressions") == (2, 1275.03, 1200, 13206)
    assert periods(data) == [("2026-03-01", "2026-03-31")]
    assert (data.imports[0].platform, data.imports[0].matches_total) == ("Google Ads", True)


@pytest.mark.parametrize("marked", ["Estado de la campaña,Campaña", "Campaña,Estado de la campaña"])
def test_spanish_google_by_week_has_a_total_beside_each_date(marked):
    data = load(f"""
        Informe de campaña
        1 de enero de 2026 - 8 de enero de 2026
        Semana,{marked},Código de moneda,Coste,Impr.
        2025-12-29,Habilitada,Habilitada,EUR,"569,18",1.247
        2026-01-05,Habilitada,Habilitada,EUR,"30,82",753
        2025-12-29,Total: Campañas, --,EUR,"569,18",1.247
        2026-01-05,Total: Campañas, --,EUR,"30,82",753
        2025-12-29,Total: Búsqueda, --,EUR,"569,18",1.247
         --,Total: Campañas, --,EUR,"600,00",2.000
    """)
    assert totals(data, "rows", "spend", "impressions") == (2, 600, 2000)
    assert periods(data) == [("2026-01-01", "2026-01-04"), ("2026-01-05", "2026-01-08")]
    assert data.imports[0].matches_total


def test_french_google_with_spaces_for_thousands():
    data = load("""
        Rapport sur les campagnes
        Jour;Campagne;Coût;Clics;Valeur de conv.
        1 févr. 2026;Été;1\u202f234,50 €;1\xa0045;2 000,00 €
        Total : compte;;1\u202f234,50 €;1\xa0045;2 000,00 €
    """)
    assert rows(data, "first_day, spend, clicks, revenue, currency") == [
        (date(2026, 2, 1), 1234.5, 1045, 2000, "EUR")
    ]


def test_googles_chart_has_no_campaigns_and_its_currency_in_the_cells():
    data = load("""
        Fecha,Clics,CPM prom.,Costo
        "mar, 4 mar 2025","2,731","ARS1,042.75",ARS 1300.05
        "mié, 5 mar 2025",0,ARS0.00,ARS 0.00
    """)
    assert totals(data, "campaigns", "currency", "spend", "clicks") == (None, "ARS", 1300.05, 2731)
    assert periods(data) == [("2025-03-04", "2025-03-04"), ("2025-03-05", "2025-03-05")]


@pytest.mark.parametrize(
    ("starts", "expected"),
    [
        (("12/6/2025 A", "12/6/2025 B"), [("2025-12-06", "2026-03-05")]),
        (("1/2/2026 A", "1/3/2026 A"), [("2026-01-02",) * 2, ("2026-01-03",) * 2]),
        (
            ("2/1/2026 A", "3/1/2026 A"),
            [("2026-02-01", "2026-02-28"), ("2026-03-01", "2026-03-05")],
        ),
    ],
)
def test_linkedins_start_date_opens_the_report_a_day_or_a_month(starts, expected):
    first, second = (start.replace(" ", "¦Group¦") for start in starts)
    data = load(
        tabbed(f"""
        Campaign Performance Report (in UTC)
        "Report Start: December 6, 2025, 12:00 AM"
        "Report End: March 5, 2026, 11:59 PM"
        "Date Generated: March 5, 2026, 9:46 AM"

        Start Date (in UTC)¦Campaign Group Name¦Campaign Name¦Total Spent¦Viral Clicks¦Clicks
        {first}¦170.21¦9¦13
        {second}¦169.91¦9¦26
        """)
    )
    assert totals(data, "spend", "clicks") == (340.12, 39)
    assert periods(data) == expected


def test_tiktoks_last_row_is_a_total_and_its_period_is_in_the_name():
    text = """
        Campaign name,Cost,Impression,Clicks (Destination),Currency
        Video,10.5,900,9,USD
        Spark,4.5,100,1,USD
        Total of 2 results,15,1000,10,USD
    """
    data = load(export(text, "Shop-Campaign Report-2026-03-19 to 2026-04-17.csv"))
    assert rows(data, "DISTINCT platform") == [("TikTok",)]
    assert totals(data, "rows", "spend", "clicks") == (2, 15, 10)
    assert periods(data) == [("2026-03-19", "2026-04-17")]


@pytest.mark.parametrize("amounts", [(6, 90000), (90000, 6)])
def test_tiktoks_repeated_header_is_the_count_and_the_value_in_either_order(amounts):
    purchases = "총 구매 수(모든 채널)"
    sheet = [
        ["캠페인 이름", "캠페인 ID", "비용", purchases, purchases, "통화"],
        ["봄", "1858788275666081", 3000, *amounts, "KRW"],
        ["총 1개 결과", "-", 3000, *amounts, "KRW"],
    ]
    data = load(workbook({"Sheet1": sheet}))
    assert rows(data, "id, conversions, revenue") == [("cmp_1858788275666081", 6, 90000)]
    assert caveats(data) == ""


@pytest.mark.parametrize(
    ("aggregation", "last"), [("Daily", "2022-10-02"), ("Weekly", "2022-10-08")]
)
def test_microsofts_preamble_gives_the_unfinished_day_and_what_a_row_covers(aggregation, last):
    data = load(f"""
        "Report Time: 10/1/2022,10/8/2022"
        "Report Aggregation: {aggregation}"
        "Report Filter: "
        "Potential Incomplete Data: true"

        "AccountName","AdGroupName","TimePeriod","Spend"
        "Filters","All Products","10/2/2022","6.61"
        "Filters","All Products","10/2/2022","1.39"

        "©2022 Microsoft Corporation. All rights reserved. "
    """)
    assert totals(data, "rows", "campaigns", "spend", "currency") == (2, None, 8, None)
    assert periods(data) == [("2022-10-02", last)]
    assert (str(data.imports[0].partial_day), caveats(data)) == (last, "")


def test_amazons_rupees_and_last_year_columns():
    data = load("""
        Date,Start Date,End Date,Campaign Name,Last Year Spend,Spend,14 Day Total Sales (₹)
        "Feb 1, 2020","Jan 18, 2020",,Oil || SP,Rs.5.0,Rs.201.68,"Rs.1,20,961.62"
    """)
    assert rows(data, "platform, first_day, currency, spend, revenue") == [
        ("Amazon Ads", date(2020, 2, 1), "INR", 201.68, 120961.62)
    ]


def test_klaviyo_has_a_row_for_each_variant():
    data = load("""
        Campaign Name,Variant Name,Send Time,Total Recipients,Unique Placed Order,Revenue,Campaign ID
        Launch,Short,2026-02-03 09:00:00,131.0,2.0,80.5,01HXK
        Launch,Long,2026-02-03 09:00:00,129.0,n/a,n/a,01HXK
        Plain,,2026-02-05 09:00:00,40.0,0.0,0.0,01HXM
    """)  # noqa: E501
    assert totals(data, "campaigns", "recipients", "revenue", "spend") == (2, 300, 80.5, None)
    assert rows(data, "ad, revenue", "ad_facts")[:2] == [("Long", None), ("Short", 80.5)]


def test_mailchimps_ab_test_counts_once_and_its_parts_are_ads():
    data = load("""
        Title,Subject,Send Date,Total Recipients,Unique Clicks,Total Clicks,Unique Id
        News | Combo 1,Hi,"Oct 28, 2019 06:59 am",10,1,3,aa1
        News,,"Oct 28, 2019 07:00 am",50,6,0,bb2
        News | Winner,Yo,"Oct 29, 2019 10:00 am",40,5,9,cc3
        Prize | Winner,You won,"Nov 04, 2019 08:00 am",7,1,1,dd4
    """)
    assert totals(data, "rows", "recipients", "clicks") == (2, 57, 7)
    assert rows(data, "id, ad, recipients", "ad_facts") == [
        ("cmp_bb2", "Combo 1: Hi", 10),
        ("cmp_bb2", "Winner: Yo", 40),
    ]


def test_ga4s_tables_are_views_of_the_same_sessions():
    data = load("""
        # ----------------------------------------
        # Account: Shop, Inc
        # Start date: 20260525
        # End date: 20260621
        Session default channel group,Sessions,Total revenue
        ,30,500.5,Grand total
        Direct,10,100.5
        Email,20,400

        # Start date: 20260525
        # End date: 20260621
        Nth day,Active users
        0000,99

        # Start date: 20260525
        # End date: 20260621
        Session source / medium,Sessions
        google / cpc,30
    """)
    assert rows(data, "ad_group, sessions, revenue") == [("Direct", 10, 100.5), ("Email", 20, 400)]
    assert periods(data) == [("2026-05-25", "2026-06-21")]
    assert (data.imports[0].matches_total, caveats(data)) == (True, "")
