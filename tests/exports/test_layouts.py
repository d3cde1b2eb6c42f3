"""The platforms' less usual reports, and their other languages."""

import pytest

from tests.exports.files import load, periods, rows, totals

PERIOD = "2026-08-02,2026-08-03"


@pytest.mark.parametrize(
    ("column", "body"),
    [
        ("Account name", f",30,{PERIOD}\nShop,10,{PERIOD}\nOutlet,20,{PERIOD}"),
        ("Platform", f",30,{PERIOD}\nfacebook,10,{PERIOD}\ninstagram,20,{PERIOD}"),
        ("Frequency", f"1,30,{PERIOD}\n1,10,2026-08-02,2026-08-02\n1,20,2026-08-03,2026-08-03"),
    ],
)
def test_metas_summary_row_is_found_in_a_report_without_campaigns(column, body):
    data = load(f"{column},Amount spent (USD),Reporting starts,Reporting ends\n{body}")
    assert (totals(data, "rows", "spend"), data.imports[0].matches_total) == ((2, 30), True)


def test_metas_summary_of_nothing_is_no_row():
    assert totals(load("Campaign name,Amount spent (USD)\n,0\nA,0\nB,0"), "rows") == (2,)


def test_chats_and_likes_have_no_total():
    data = load("Campaign name,Results,Result type,Amount spent\nA,3,Chats,1\nB,40,Likes,2")
    assert totals(data, "conversions", "spend") == (None, 3)


def test_an_amazon_bulk_sheet_counts_each_click_once():
    data = load("""
        Entity,Campaign ID,Campaign Name,Ad Group Name,Start Date,End Date,Spend,ACOS
        Campaign,111222333444,Boots,,20260101,20261231,10,0.3
        Bidding Adjustment,111222333444,,,,,10,0.3
        Ad Group,111222333444,,Exact,,,10,0.3
        Keyword,111222333444,,,,,10,0.3
    """)
    assert rows(data, "campaign, first_day, spend") == [("Boots", None, 10)]
    assert data.imports[0].set_aside == {"parts of campaigns": 3}


def test_a_keyword_may_be_total():
    data = load("""
        Keyword status,Keyword,Status,Cost
        Enabled,total,Eligible,10.00
        Enabled,boots,Eligible,3.00
        ,Total: Keywords,,13.00
    """)
    assert totals(data, "rows", "spend") == (2, 13)


def test_an_enabled_google_campaign_may_have_ended():
    data = load("Campaign status,Campaign,Status,Cost\nEnabled,A,Ended,1\nEnabled,B,Not eligible,2")
    assert rows(data, "status, status_detail") == [("active", "Not eligible"), ("ended", None)]


@pytest.mark.parametrize(("other", "clicks"), [("Impressions", 30), ("Recipients", 20)])
def test_unique_clicks_count_for_email_but_not_for_ads(other, clicks):
    assert totals(load(f"Campaign,Clicks,Unique clicks,{other}\nA,30,20,99"), "clicks") == (clicks,)


@pytest.mark.parametrize(
    ("platform", "text"),
    [
        (
            "LinkedIn",
            """
            Startdatum des Berichts: 1. September 2026, 00:00
            Enddatum des Berichts: 30. September 2026, 23:59
            Startdatum (in UTC);Name der Kampagne;Gesamtausgaben;Gesamtwert aller Conversions
            1.9.2026;A;4,5;20
            """,
        ),
        (
            "Amazon Ads",
            """
            Startdatum;Enddatum;Kampagnen-Name;Ausgaben;7 Tage, Umsatz gesamt (€)
            01.09.2026;30.09.2026;A;4,50 €;20,00 €
            """,
        ),
        (
            "Amazon Ads",
            """
            Fecha de inicio;Fecha de finalización;Campaña;Gasto;Ventas totales de 7 días (€)
            sep 01, 2026;sep 30, 2026;A;4,50 €;20,00 €
            """,
        ),
        (
            "GA4",
            """
            # Propiedad: Tienda
            # Fecha de inicio: 20260901
            # Fecha de finalización: 20260930
            Campaña de la sesión,Coste,Total de ingresos
            A,4.5,20
            """,
        ),
    ],
)
def test_other_languages(platform, text):
    data = load(text)
    assert rows(data, "platform, campaign, spend, revenue") == [(platform, "A", 4.5, 20)]
    assert periods(data) == [("2026-09-01", "2026-09-30")]
