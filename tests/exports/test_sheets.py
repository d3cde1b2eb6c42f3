"""A team's own sheet, as people really save it."""

import csv
from datetime import date, datetime
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import limits
from agent.files import File
from tests.exports.files import caveats, export, load, refusal, rows, spend, totals, workbook

CLEAN = "Date,Campaign,Spend\n2026-01-13,Été,1200.50\n2026-01-14,Niño,3.00\n"
EXPECTED = [(date(2026, 1, 13), "Été", 1200.5), (date(2026, 1, 14), "Niño", 3)]


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le")),
        *(CLEAN.replace(",", mark).encode() for mark in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n", ",\n,,,\n")),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ",")).encode(),
        ("Spend, by campaign\nMetric:,Spend\nOwner,Marketing\n\n" + CLEAN).encode(),
        CLEAN.replace("Date,Campaign,Spend", " DATE ,campaign_name,spend ($)\n,,$").encode(),
        (CLEAN + "Total,,1203.50\nSource: the agency\n").encode(),
        (CLEAN + "\nCampaign,Owner,Budget\nÉté,Agency,9000\n").encode(),
        "".join(f'"{line}"\n' for line in CLEAN.splitlines()).encode(),
        CLEAN.replace("\n", ";;\n").encode(),
        CLEAN.replace("2026-01-13,Été,1200.50", '"2026-01-13,Été,""1,200.50"""').encode(),
        CLEAN.replace("Spend", "Sum of Spend").encode(),
        CLEAN.replace("Spend", "CoÃ»t").encode(),
        CLEAN.replace("50\n", "50\nDate,Campaign,Spend\n").encode(),
        "".join(f"{n or '#'},{line}\n" for n, line in enumerate(CLEAN.splitlines())).encode(),
    ],
)
def test_how_a_file_is_saved_does_not_change_its_rows(data):
    campaigns = load(export(data))
    assert rows(campaigns, "first_day, campaign, spend") == EXPECTED
    assert caveats(campaigns) == ""


def test_korean_saved_by_excel():
    data = load(
        export('날짜,캠페인 이름,비용\n2026년 3월 1일,봄 세일,"12,000원"', encoding="cp949")
    )
    assert rows(data, "campaign, spend, currency") == [("봄 세일", 12000, "KRW")]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1252", name) for name in ("PROMOÇÃO", "Men\u2019s", "Niño", "Größe", "£5 off")),
        *(("utf-8", name) for name in ("€4.50", "Harbor®", "é", "a+AGE-b ~{ab~}")),
        ("cp949", "봄 세일 브랜드 검색"),
        ("cp1251", "Весенняя распродажа"),
        ("gb18030", "品牌词 双十一大促 再营销"),
    ],
)
def test_a_name_keeps_its_letters(encoding, name):
    assert rows(load(export(f"Campaign,Spend\n{name},1", encoding=encoding)), "campaign") == [
        (name,)
    ]


def test_too_few_letters_to_tell_the_encoding_come_with_the_fix():
    assert "save it as “CSV UTF-8”" in caveats(
        load(export("Campaign,Spend\n봄,1", encoding="cp949"))
    )


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_other_kinds_of_workbook(suffix):
    path = Path(__file__).with_name("workbooks") / f"clean.{suffix}"
    assert (
        rows(load(export(path.read_bytes(), path.name)), "first_day, campaign, spend") == EXPECTED
    )


def test_a_csv_pasted_into_one_column_of_a_workbook():
    data = load(workbook({"Sheet1": [[line] for line in CLEAN.splitlines()]}))
    assert rows(data, "first_day, campaign, spend") == EXPECTED


@pytest.mark.parametrize(
    "body",
    [
        "A,10\nB,20\nTotal,30",
        "Grand Total,30\nA,10\nB,20",
        "A,10\nB,20\n,30",
        "A,10\nB,20\nTOTAL:,31",
        "A,10\nA Total,10\nB,20\nB Total,20\nGrand Total,30",
        "A,10\nB,15\nC,5\nTotal for the quarter,30",
        "A,10\nTotal Wellness,20",
        "A,5\nB,10\nTotal Wellness,15",
        "Total: Recall,20\nA,10",
        "A,25\n,5",
        "EU,15\nNA,15",
        "A,10\nB,20\nAverage,15\nPaid total,25\nTotal,30",
        "A,10\nTotal Wellness,20\nTotal,30",
        "A,10\nB,20\nTotal spend,30",
        "A,10\nB,20\nResults from 2 campaigns,30",
        "A,10\nB,15\nSubtotal,25\nC,5",
        "A,10\nB,20\nTotal,30\nBudget,100\nRemaining,70",
        "A,10\nBudget,20",
        "Total - Summer campaign,20\nA,10",
        "A,1\nB,2\nC,4\nGoogle total,7\nD,3\nE,8\nF,12\nMeta total,23",
    ],
)
def test_totals_are_set_aside_and_look_alikes_are_kept(body):
    assert spend(load(f"Campaign,Spend\n{body}")) == 30


@pytest.mark.parametrize(
    "text",
    [
        "Month,Spend\nJan 2026,1\nFeb 2026,2\nMar 2026,3\nQ1 2026,6\nApr 2026,24",
        "Month,Spend,Clicks\nFeb 2026,5,1\nApr 2026,10,2\nMay 2026,15,3",
        "Date,Spend\n2026-01-30,5\n2026-01-31,6\nTotal January 2026,11\n2026-02-01,19",
        "Platform,Campaign,Spend\nGoogle,A,5\nGoogle,B,6\nGoogle Total,,11\nMeta,C,19",
        "Channel,Spend,Revenue\nGoogle,1,5\nMeta,2,6\nEmail,27,6\nBlended,30,17",
        "Campaign,Spend,Clicks\nA,5,1\nB,10,2\nTotal Wellness,15,3",
        "Campaign,Spend,Clicks\nA,10,7\nB,20,2\nTotal for May,30,9",
        "캠페인,비용\nA,10\nB,20\n전체: 캠페인,30\n전체: 계정,45",
    ],
)
def test_a_sum_of_the_rows_above_is_not_counted_again(text):
    assert spend(load(text)) == 30


def test_a_pivots_all_rows_are_subtotals_but_an_ad_set_named_all_is_not():
    header = "Campaign name,Ad set name,Spend\n"
    assert spend(load(header + "A,All,30\nA,Young,10\nA,Old,20\nB,All,5\nB,Young,5")) == 35
    assert spend(load(header + "A,All,7\nA,Young,10\nA,Old,20")) == 37


def test_what_a_pivot_table_writes_once_holds_for_the_rows_below():
    data = load("Date,Campaign,Spend\n2026-01-01,A,1\n,B,2\n2026-01-02,A,3\n,B,4\n,Total,10")
    assert rows(data, "day(first_day), spend") == [(1, 1), (1, 2), (2, 3), (2, 4)]
    data = load("Campaign,Ad set,Spend\nA,Young,1\n,Old,2\nB,Young,4\n,Old,8")
    assert rows(data, "campaign, spend") == [("A", 1), ("A", 2), ("B", 4), ("B", 8)]


def test_spend_side_by_side_is_refused_unless_it_is_a_copy():
    assert "headed “Spend”" in refusal("Campaign,Spend,Spend\nA,10,5")
    data = load("Campaign,Spend,Spend\nA,10,10")
    assert (spend(data), caveats(data)) == (10, "")


def test_a_total_that_does_not_match_is_reported():
    data = load("Campaign,Spend\nA,10\nB,20\nTotal,45")
    assert data.imports[0].matches_total is False
    assert "add up to 30.00 in spend, but its total row says 45.00" in caveats(data)


def test_a_channel_column_names_the_platform():
    data = load("Channel,Campaign,Spend\nfacebook,A,1\nBing,A,2\nRadio,A,3\nradio,B,4")
    assert rows(data, "platform, spend") == [
        ("Meta", 1),
        ("Microsoft Ads", 2),
        ("Radio", 3),
        ("Radio", 4),
    ]


def test_currencies_are_never_added():
    data = load("Campaign,Spend\nA,€10.00\nB,£5.00\nC,$2.00")
    assert totals(data, "spend", "currency") == (None, None)
    assert rows(data, "currency, spend") == [("EUR", 10), ("GBP", 5), (None, 2)]
    assert "different currencies" in refusal("Campaign,Spend (USD),Revenue (EUR)\nA,1,2")


def test_a_workbook_keeps_its_numbers_dates_and_merged_names():
    def edit(book):
        book["Data"].merge_cells("C3:C4")
        book["Old"].sheet_state = "hidden"

    table = [
        [],
        [None, "Date", "Campaign", "Spend"],
        [None, datetime(2026, 1, 2), "A", 1.234],
        [None, date(2026, 1, 3), None, "2,50"],
        [None, date(2026, 1, 4), "B", "#REF!"],
    ]
    old = [["Campaign", "Spend"], ["C", 9]]
    data = load(
        workbook({"Notes": [["Read me"]], "Empty": [], "Data": table, "Old": old}, edit=edit)
    )
    assert rows(data, "day(first_day), campaign, spend") == [
        (2, "A", 1.234),
        (3, "A", 2.5),
        (4, "B", None),
    ]
    assert "row 5, “#REF!” is not a number" in caveats(data)


def test_sheets_for_months_and_platforms_add_up_and_a_summary_does_not():
    def sheet(amount):
        return [["Campaign", "Spend"], ["Brand", amount]]

    assert spend(load(workbook({"Jan 2026": sheet(1), "Feb 2026": sheet(2)}))) == 3
    assert spend(load(workbook({"January": sheet(1), "February": sheet(2)}))) == 3
    assert spend(load(workbook({"Facebook": sheet(1), "Google": sheet(2)}))) == 3
    days = [["Day", "Campaign", "Spend"], ["2026-01-01", "Brand", 1], ["2026-01-02", "Brand", 2]]
    data = load(workbook({"Summary": sheet(3), "Days": days}))
    assert (totals(data, "rows", "spend"), caveats(data)) == ((2, 3), "")


def test_a_team_names_its_own_columns():
    sheet = 'When,Promo,Outlay,Cost\n01/02/2026,A,"1.200",7'
    own = "campaign: Promo\nspend: [Outlay]\ndate: When\ndates: day-first\ndecimal: ','"
    data = load(sheet, export(f"{own}\ndefault_currency: EUR", "columns.yaml"))
    assert rows(data, "first_day, campaign, spend, currency") == [
        (date(2026, 2, 1), "A", 1200, "EUR")
    ]


@pytest.mark.parametrize(
    ("text", "why"),
    [("spnd: Outlay", "“spnd” is not one"), ("- a", "lines like"), ("dates: x", "day-first")],
)
def test_a_faulty_columns_file_is_explained_and_stops_nothing(text, why):
    data = load(CLEAN, export(text, "columns.yaml"))
    assert why in data.skipped[0].why
    assert data


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "empty"),
        (b"<html><body>Sign in</body></html>", "web page"),
        (b"Promo,Outlay\n", "columns.yaml"),
        (b"Campaign,Spend\nA,1\nB,1,200.50\n", "Row 3 has more cells"),
        (b'Campaign,Spend\nA,1\n"B,2\nC,3\n', "quotation mark in row 3"),
        (b'Campaign,Spend\n"B,2\n' + b"C,3\n" * 50_000, "never closed"),
        (b"PK\x03\x04 cut short", "could not be opened"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_says_why(data, why):
    assert why in refusal(export(data))


def test_a_file_over_the_limit_is_refused_unread():
    huge = File("campaigns", "huge.csv", "1", limits.FILE_BYTES + 1, load=pytest.fail)
    assert "the limit is 200 MB" in refusal(huge)


def test_a_workbook_that_unpacks_past_the_limit_is_refused():
    with ZipFile(data := BytesIO(), "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", "x")
        book.filelist[0].file_size = limits.UNPACKED_BYTES + 1
    assert "the limit is 1,000 MB" in refusal(export(data.getvalue(), "huge.xlsx"))


CELLS = ["Campaign", "Day", "Spend", "ID", "Total", "A", "", "--", "1.234", "5", "2026-01-02", "#"]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(CELLS) | st.text(max_size=4), max_size=4), max_size=6))
def test_any_table_is_read_or_refused_with_its_own_reason(table):
    csv.writer(text := StringIO()).writerows([["Day", "Campaign", "ID", "Spend"], *table])
    data = load(export(text.getvalue().encode()))
    assert len(data.imports) + len(data.skipped) == 1
    assert not any("could not be read" in skipped.why for skipped in data.skipped)
