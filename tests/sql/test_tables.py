"""Every sheet is a table, with all of its columns, typed."""

from io import BytesIO

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.cache import NoCache
from agent.library import Library
from agent.sql.schema import schema_of
from tests.sql.asking import ADS, file, load, rows, source


async def test_an_export_keeps_its_other_columns_and_loses_its_total_row():
    sql = "SELECT first_day, spend, budget, bid_strategy_type, search_impr_share, ctr FROM ads"

    assert await rows(load(ads=ADS), sql) == [
        ("2026-03-02", 100, 1500.5, "Target CPA", 0.455, 0.05),
        ("2026-03-03", 120, 1500.5, "Target CPA", 0.0999, 0.03),
        ("2026-03-03", 80, 200, "Manual CPC", None, 0.01),
    ]


@pytest.mark.parametrize("written", ["2.5", "0.025", "2.5%"])
async def test_a_rate_is_a_fraction_however_the_export_writes_it(written):
    data = load(ads=f"Campaign,Spend,Clicks,Impressions,CTR\nA,1.50,25,1000,{written}")

    assert await rows(data, "SELECT ctr FROM ads") == [(0.025,)]


@pytest.mark.parametrize(
    "text",
    [
        'SKU,Product,Price,Margin %,Launch\n007,Tent,"$1,200.50",42,2026-03-14\n'
        "012,Mug,$9,7.5,2026-04-02",
        "Price list\n\nSKU;Product;Price;Margin %;Launch\n007;Tent;1.200,50 €;42%;14.03.2026\n"
        ";;;;\n012;Mug;9 €;7,5%;02.04.2026\nTotal;;1.209,50 €;;",
        "sku\tproduct\tprice\tmargin %\tlaunch\n007\tTent\t1200.5\t0.42\t3/14/2026\n"
        "012\tMug\t9\t0.075\t4/2/2026",
    ],
)
async def test_a_sheet_that_is_no_export_is_a_table_however_it_was_saved(text):
    data = load(prices=text)

    assert await rows(data, "SELECT sku, product, price, margin_pct, launch FROM prices") == [
        ("007", "Tent", 1200.5, 0.42, "2026-03-14"),
        ("012", "Mug", 9, 0.075, "2026-04-02"),
    ]
    assert [(report.kind, report.rows) for report in data.imports] == [("other", 2)]


@pytest.mark.parametrize(("cell", "fix"), [("1.234", "decimal:"), ("01/02/2026", "dates:")])
async def test_what_could_be_read_in_two_ways_stays_text_and_says_how_to_settle_it(cell, fix):
    text = f"Item,Detail\nTent,{cell}"
    settled = load(file("columns.yaml", 'decimal: ","\ndates: day-first'), sheet=text)

    result = await source(load(sheet=text), "SELECT detail FROM sheet")

    assert result.rows == ({"detail": cell},) and fix in " ".join(result.notes)
    assert await rows(settled, "SELECT detail FROM sheet") in ([(1234,)], [("2026-02-01",)])


async def test_a_time_of_day_gets_a_column_of_its_own():
    data = load(log="Event,At\nLaunch,2026-03-01 09:30:00 -0500")

    assert await rows(data, 'SELECT "at", at_time FROM log') == [("2026-03-01", "09:30:00 -0500")]


async def test_each_tab_of_a_workbook_is_a_table():
    book, content = openpyxl.Workbook(), BytesIO()
    book.active.title = "Results"
    for row in ["Campaign", "Spend"], ["Brand", 10]:
        book.active.append(row)
    book.create_sheet("Owners").append(["Campaign", "Team"])
    book["Owners"].append(["Brand", "Search"])
    book.save(content)

    data = load(file("Q1.xlsx", content.getvalue()))

    sql = "SELECT team, spend FROM q1_results JOIN q1_owners USING (campaign)"
    assert await rows(data, sql) == [("Search", 10)]


async def test_a_sheet_among_the_documents_is_a_table_and_is_in_no_total(tmp_path):
    for name, text in {"docs/old report.csv": ADS, "campaigns/ads.csv": ADS}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text.replace("Brand", name[0]))

    data = await Library(tmp_path, tmp_path / "state").current(NoCache())

    sql = "SELECT (SELECT sum(spend) FROM campaigns) AS a, (SELECT count(*) FROM old_report) AS b"
    assert await rows(data.campaigns, sql) == [(300, 3)] and not data.skipped


def test_the_model_is_told_of_the_columns_within_a_budget_and_of_attachments_first():
    sheets = {f"sheet{n}": f"Item,Column {n} of many\na,b" for n in range(30)}
    data = load(ads=ADS, **sheets).with_files([file("mine.csv", "Device,Share\nMobile,60%")])

    told = schema_of(data).described(1500)

    assert len(told) <= 1500 and "information_schema.columns" in told
    assert told.index("attached in this thread): device (Mobile), share (fraction)") < told.index(
        "ads ("
    )
    assert "bid_strategy_type (Manual CPC|Target CPA)" in told


@settings(max_examples=15)
@given(st.lists(st.text("ab \"'%;.1é_", max_size=6).filter(str.strip), min_size=2, max_size=4))
async def test_any_headers_give_columns_that_can_be_selected(headers):
    header = ",".join('"' + each.replace('"', '""') + '"' for each in ["Item", *headers, "Size"])

    result = await source(
        load(sheet=f"{header}\n" + ",".join("x" * (len(headers) + 2))), "FROM sheet"
    )

    assert list(result.rows[0].values()) == ["x"] * (len(headers) + 2)


@pytest.mark.parametrize("last", ["Stove,12", 'Stove,120,"Light, and'])
async def test_a_row_in_which_a_sheet_is_cut_off_is_left_out_and_the_result_says_so(last):
    data = load(prices=f"Item,Price,Remark\nTent,300,Big\nMug,9,Tin\n{last}")

    result = await source(data, "SELECT sum(price) AS worth FROM prices")

    assert result.rows == ({"worth": 309},) and "cut off" in " ".join(result.notes)


async def test_an_address_among_search_terms_is_hidden_in_any_sheet():
    data = load(terms="Search term,Remark\ntents,Keep\nmugs,Keep\nsomeone@example.com,Drop")

    assert "example.com" not in str(await rows(data, "SELECT * FROM terms"))


async def test_a_formulas_error_leaves_a_short_column_one_of_numbers():
    result = await source(
        load(prices="Item,Ratio\nTent,#DIV/0!\nMug,1.5\nStove,2"),
        "SELECT sum(ratio) AS n FROM prices",
    )

    assert result.rows == ({"n": 3.5},) and "no numbers" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("header", "cell", "column"),
    [
        ("Video plays at 25%", 400, "video_plays_at_25_pct"),
        ("Exchange rate", 1.08, "exchange_rate"),
    ],
)
async def test_a_number_that_only_looks_like_a_rate_stays_as_it_is(header, cell, column):
    data = load(ads=f"Campaign,Spend,{header}\nA,1.50,{cell}")

    assert await rows(data, f"SELECT {column} FROM ads") == [(cell,)]


async def test_a_percentage_that_could_be_a_fraction_is_not_guessed():
    book = openpyxl.Workbook()
    for row in (["Product", "Uplift %"], ["Tent", 1.5], ["Mug", 0.2]):
        book.active.append(row)
    book.save(saved := BytesIO())
    data = load(file("tests.xlsx", saved.getvalue()), margins="Item,Margin\nTent,42%\nMug,0.38")

    uplift = await source(data, "SELECT max(uplift_pct) AS most FROM tests")
    margin = await source(data, "SELECT margin FROM margins WHERE item = 'Mug'")

    assert uplift.rows == ({"most": 1.5},) and "1.5% or 150%" in " ".join(uplift.notes)
    assert margin.rows == ({"margin": "0.38"},) and "no % sign" in " ".join(margin.notes)
