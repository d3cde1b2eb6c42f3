"""Sheets that lie sideways or stop short, and the cells that are kept of any table."""

from datetime import date, datetime

import pytest

from agent.campaigns.exports.sheets import sheets_of
from tests.exports.files import export, read, sums, workbook


def rows_of(text):
    [sheet] = sheets_of(text.encode(), lambda _: 0)
    return [",".join(row) for row in sheet.rows if row]


def test_amounts_down_the_side_become_columns():
    days = [date(2025, 5, 7), date(2025, 5, 8)]
    sheet = [["KPI", *days, "Total"], ["Spend", 10, 20, 30], ["Orders", 1, 2, 3]]
    found = read(workbook({"Daily": sheet}))
    assert sums(found, "spend", "conversions") == (30, 3)
    assert [found.about.report.first_day, found.about.report.last_day] == days


def test_dates_that_each_open_a_month_are_months():
    sheet = [["Campaign", datetime(2025, 1, 1), datetime(2025, 2, 1)], ["A", 1, 2], ["Total", 1, 2]]
    found = read(workbook({"Spend": sheet}))
    assert (sums(found, "spend"), found.about.report.last_day) == ((3,), date(2025, 2, 28))


@pytest.mark.parametrize(
    "text",
    [
        "Channel,Metric,Jan 2025,Feb 2025\nMeta,Spend,1,2\n,Clicks,5,5\nBing,Spend,4,8\n",
        ",Jan-25,Feb-25\nMeta,,\nSpend,1,2\nClicks,5,5\n\nBing,,\nSpend,4,8\n",
        ",Jan-25,Feb-25\nMeta,,\nSpend,1,2\nClicks,5,5\nBing,,\nSpend,4,8\nTotal,,\nSpend,5,10\n",
    ],
)
def test_each_channel_keeps_its_own_amounts(text):
    found = read(text)
    assert sums(found, "spend", "clicks") == (15, 10)
    assert {series.platform for series in found.about.series} == {"Meta", "Microsoft Ads"}


def test_any_sheet_is_turned():
    assert rows_of("Team;Jan;Feb\nNorth;1;2\n") == [
        "Month,Team,Value",
        "Jan,North,1",
        "Feb,North,2",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Period,2025-05-01,2025-05-31\nCampaign,Spend,Clicks\nA,1,2",
        "Offer,Opens,Closes\nA,01.05.2025,09.05.2025\nB,02.05.2025,08.05.2025",
        "Size,Small,Large\nA,45000,46000\nB,1,2",
    ],
)
def test_other_rows_of_dates_are_left_as_they_are(text):
    assert rows_of(text) == text.splitlines()


WHOLE = "Day,Campaign,Cost,Clicks,Conv. value\n" + "".join(
    f'2025-05-{day:02},Brand,10.00,3,"1,0{day:02}.50"\n' for day in range(1, 13)
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("last", ["2025-0", "2025-05-13,Brand,1", '2025-05-13,Brand,10.00,3,"1,0'])
def test_a_row_that_is_cut_off_is_left_out_and_named(last, encoding):
    found = read(export((WHOLE + last).encode(encoding)))
    assert sums(found, "spend") == (120,)
    assert "cut off in row 14" in found.about.report.caveats[0]


def test_a_last_amount_without_its_cents_is_cut_off():
    assert sums(read(export(f"{WHOLE}2025-05-13,Brand,10.00,3,9".encode())), "spend") == (120,)


@pytest.mark.parametrize(
    ("amounts", "counts"),
    [
        *((amounts, True) for amounts in ("31,9.50", "3,120.50", "31,9.50,Ne")),
        *((amounts, False) for amounts in ("31", "31,", "31,9", "31,1200", "31,9.5")),
    ],
)
def test_a_short_last_row_counts_if_its_amounts_are_whole(amounts, counts):
    above = "Date,Campaign,Clicks,Spend,Notes,Brief\n2025-05-01,A,25,10.00,x,y"
    found = read(export(f"{above}\n2025-05-02,A,{amounts}".encode()))
    assert (len(found.series), bool(found.about.report.caveats)) == (1 + counts, not counts)


@pytest.mark.parametrize(("clicks", "spend"), [("31", 20), ("310", 20), ("3", 10)])
def test_a_last_count_is_whole_if_it_is_as_long_as_one_above(clicks, spend):
    text = f"Date,Campaign,Spend,Clicks,Notes\n2025-05-01,A,10,25,x\n2025-05-02,A,10,{clicks}"
    assert sums(read(export(text.encode())), "spend") == (spend,)


@pytest.mark.parametrize("last", ["", "\nSource: the agency", "\nTotal,,120.00"])
def test_a_whole_file_needs_no_last_line_break(last):
    found = read(export((WHOLE.rstrip() + last).encode()))
    assert (sums(found, "spend"), found.about.report.caveats) == ((120,), ())


def test_unusual_rows_are_noticed_anywhere_in_a_long_file():
    body = ["2025-05-01,A,1"] * 600
    lines = ["Day,Campaign,Spend", *body, "Total,,600", *body, "2025-05-01,A,tbc", *body]
    found = read("\n".join(lines))
    assert sums(found, "spend") == (1800,)
    assert "row 1,203, “tbc”" in found.about.report.caveats[0]


def test_ad_groups_and_ads_of_one_name_are_told_apart_by_their_ids():
    found = read("""
        Campaign,Ad group,Ad group ID,Ad name,Ad ID,Cost
        A,Broad,11,Video,1,1
        A,Broad,12,Video,2,2
        B,Broad,13,Video,3,4
        B,Broad,13,Video,4,8
    """)
    assert [(series.ad_group, series.ad) for series in found.about.series] == [
        ("Broad (11)", "Video"),
        ("Broad (12)", "Video"),
        ("Broad", "Video (3)"),
        ("Broad", "Video (4)"),
    ]


def test_cells_hold_every_column_in_step_with_the_measures():
    found = read("""
        Date,Campaign,Spend,Bid strategy
        2025-05-01,A,1,Manual
        ,B,2,Auto
        2025-05-02,A,3,Manual
        ,B,4,Auto
        ,Total,10,
    """)
    cells = found.cells
    date_of = cells.columns[cells.fields["day"]]
    assert cells.kept.tolist() == [True] * 4 + [False]
    assert (date_of[1], date_of[3], cells.columns[3][3]) == ("2025-05-01", "2025-05-02", "Auto")
    assert found.about.report.unmapped == ("Bid strategy",)


def test_a_column_of_very_many_values_keeps_each_in_its_row():
    amounts = [f"{number * 7 % 9000}.25" for number in range(20_000)]
    found = read("\n".join(["Campaign,Spend", *(f"Brand,{amount}" for amount in amounts)]))
    assert found.measures["spend"].tolist() == list(map(float, amounts))
    assert found.cells.columns[1].values == list(dict.fromkeys(amounts))
