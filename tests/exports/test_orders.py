"""A shop's own sales, in which an order counts once."""

import numpy as np

from tests.exports.files import read, sums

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
