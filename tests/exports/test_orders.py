"""A shop's own sales, in which an order counts once."""

import numpy as np
import pytest

from tests.exports.files import export, load, read, sums

ORDERS = """
    Name,Financial Status,Currency,Total,Created at,Lineitem name,Cancelled at,Refunded Amount
    #7,paid,EUR,60.00,2025-05-01 23:30:00 -0400,Mug,,0.00
    #7,,,,,Total,,
    #8,partially_refunded,EUR,40.00,2025-05-02 09:00:00 -0400,Mug,,15.00
    #9,refunded,EUR,25.00,2025-05-02 10:00:00 -0400,Jug,2025-05-03 08:00:00 -0400,25.00
    #10,voided,EUR,11.00,2025-05-02 11:00:00 -0400,Jug,,0.00
"""


def test_orders_count_once_less_refunds_and_without_the_cancelled():
    found = read(ORDERS)
    report = found.about.report
    assert (report.kind, report.currencies, str(report.first_day)) == (
        "shop sales",
        ("EUR",),
        "2025-05-01",
    )
    assert sums(found, "revenue", "conversions") == (85, 2)
    assert not found.levels
    assert "less its refunds" in report.caveats[0]
    assert "voided orders (2)" in report.caveats[0]


def test_line_items_stay_as_rows_with_their_orders_day_and_status():
    found = read(ORDERS)
    columns = {column.header: column for column in found.cells.columns}
    assert found.cells.kept.all()
    assert (found.first[1], columns["Financial Status"][1]) == (found.first[0], "paid")
    assert np.isnan(found.measures["revenue"][1])


def test_a_total_that_is_repeated_on_each_line_counts_once():
    found = read("Name,Total,Lineitem name\n#1,30.00,Mug\n#1,30.00,Jug")
    assert sums(found, "revenue", "conversions") == (30, 1)


def test_sales_by_line_add_up_and_a_return_is_no_order():
    found = read("""
        Day,Order name,Product title,Net items sold,Total sales
        2025-05-01,#7,Mug,1,20
        2025-05-01,#7,Jug,1,30
        2025-05-02,#3,Jug,-1,-30
    """)
    assert sums(found, "revenue", "conversions") == (20, 1)


def test_orders_by_product_have_no_total():
    found = read("Product title,Net items sold,Total sales,Orders\nMug,1,20,1\nJug,1,30,1")
    assert found.summable == ["revenue"]
    assert "under each of its products" in found.about.report.caveats[0]


def orders(name, *rows):
    header = "Name,Financial Status,Currency,Total,Created at,Lineitem name,Refunded Amount"
    lines = (
        f"#{number},paid,USD,{total}.00,2026-10-0{day} 10:00:00 -0400,Boot,{refund}.00"
        for number, day, total, refund in rows
    )
    return export("\n".join([header, *lines]), name)


FIRST = orders("shop/first.csv", (1, 1, 100, 0), (2, 2, 210, 0), (3, 2, 220, 0))


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (orders("shop/rest of the day.csv", (4, 2, 215, 0), (5, 3, 400, 0)), (1145, 5)),
        (orders("shop/refunded.csv", (2, 2, 210, 50)), (480, 3)),
        (orders("shop/later.csv", (3, 2, 220, 0), (4, 3, 5, 0)), (535, 4)),
        (orders("promo/code.csv", (1, 1, 100, 0), (3, 2, 220, 0)), (530, 3)),
        (orders("outlet/first.csv", (1, 1, 30, 0), (2, 2, 45, 0)), (605, 5)),
    ],
)
def test_an_order_counts_once_across_files(other, expected):
    data = load(FIRST, other)
    [found] = data.sql("SELECT sum(revenue) AS revenue, sum(conversions) AS orders FROM facts")
    assert tuple(found.values()) == expected and not data.undecided


def test_a_sheet_of_the_same_days_sales_is_asked_about():
    own = export("Date,Net sales (USD),Orders\n2026-10-01,85.50,1\n2026-10-02,360.25,2", "own.csv")
    [question] = load(FIRST, own).undecided
    assert question.why.startswith("Is the revenue of shop/first.csv also in own.csv?")
