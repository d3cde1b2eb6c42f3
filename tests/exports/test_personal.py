"""Columns of people's details are named, and none of their values is let through."""

import numpy as np
import pytest

from agent.campaigns.exports.column import Column
from agent.campaigns.exports.personal import personal_among
from agent.campaigns.exports.vocabulary import Conventions
from tests.exports.files import read

PEOPLE = ["Ada Quill", "Bo Marsh"]
EMAILS = ["ada@example.com", "bo@example.org"]


def personal(sheet):
    columns = [Column(header, cells, np.arange(len(cells))) for header, cells in sheet.items()]
    return [columns[place].header for place in sorted(personal_among(columns, Conventions()))]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        *((header, PEOPLE) for header in ("Billing Name", "Customer", "Nombre del cliente")),
        *((header, PEOPLE) for header in ("creator_name", "Nachname", "고객명")),
        *((header, ["1 Mill Lane"]) for header in ("Shipping Address1", "Default Address Zip")),
        *((header, PEOPLE) for header in ("Card Name", "Name on card", "Customer Description")),
        *((header, PEOPLE) for header in ("Contact person", "Lead owner", "what_is_your_name?")),
        *((h, ["1 Mill Lane"]) for h in ("Card Address Line1", "ship-address-1", "pickupAddress")),
        *((h, ["1 Mill Lane"]) for h in ("Address 1&2 (Billing)", "Delivery address line 1")),
        *((header, ["10001"]) for header in ("Card Address Zip", "ship-postal-code", "Zip")),
        ("Ship to", ["1 Mill Lane"]),
        ("dob", ["1990-01-01"]),
        ("Mobile no.", ["9876543210"]),
        ("Phone", ["5550100123"]),
        ("Email", [""]),
        ("Login", EMAILS),
        ("Campaign", EMAILS),
        ("Comment", [*(f"Fine {n}" for n in range(5000)), "Write to ada@example.com"]),
        ("Reach on", ["+44 7700 900123", "(555) 010-0123", "07700 900456"]),
        ("From", ["203.0.113.7", "2001:db8::1"]),
    ],
)
def test_details_are_found_by_header_or_by_value(header, cells):
    assert personal({header: cells}) == [header]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        *((h, ["Spring Sale"]) for h in ("Campaign name", "Product name", "Email", "Name")),
        *((h, ["Leeds"]) for h in ("City", "Region", "Billing Country", "Customer type")),
        *((h, ["Spring"]) for h in ("Lead form name", "Product family name", "Gift card name")),
        *((h, ["New"]) for h in ("Delivery status", "Delivery", "New or returning customer")),
        *((h, ["1200500"]) for h in ("High street", "Impressions on mobile", "Ship to country")),
        ("Web address", ["example.com"]),
        ("Mobile", ["1200.50", "13400.25"]),
        ("Customer ID", ["123-456-7890"]),
        ("Barcode", ["0123456789"]),
        ("Creative", ["hero@2x.png"]),
        ("Change", ["+12345678.90", "1.234.123.200", "2025-05-01 10:00:00 +0000", "01.05.2025"]),
    ],
)
def test_look_alikes_stay(header, cells):
    assert personal({header: cells}) == []


def test_name_is_a_persons_only_in_a_list_of_people():
    assert personal({"Name": PEOPLE, "Email": EMAILS, "Notes": ["x"]}) == ["Name", "Email", "Notes"]
    assert personal({"Name": PEOPLE, "Followers": ["9", "8"]}) == ["Name"]
    assert personal({"Name": ["#1", "#2"], "Email": EMAILS}) == ["Email"]
    assert personal({"Name": ["Spring", "Fall"], "Sender": EMAILS[:1]}) == ["Sender"]
    assert personal({"email": EMAILS, "fn": PEOPLE, "ln": PEOPLE}) == ["email", "fn", "ln"]


def test_postcodes_stay_only_in_a_report_of_ads_by_place():
    by_place = {"Postal code": ["10001", "10002"], "Cost": ["5", "7"]}
    assert personal(by_place) == []
    assert personal(by_place | {"Billing zip": ["10001"]}) == ["Billing zip"]
    assert personal(by_place | {"Email": EMAILS}) == ["Postal code", "Email"]
    assert personal(by_place | {"Name": PEOPLE}) == ["Postal code", "Name"]


ROSTER = """
    Name,Email,Cost,Usage rights
    Ada Quill,ada@example.com,5,Paid
    Bo Marsh,bo@example.org,ask bo@example.org or +44 7700 900123,Organic
"""


def test_no_detail_reaches_a_label_or_a_caveat():
    about = read(ROSTER).about
    assert (about.report.personal, about.report.unmapped) == (("Name", "Email"), ("Usage rights",))
    assert about.report.caveats
    assert not any(detail in about.model_dump_json() for detail in ("Quill", "example", "7700"))


def test_a_customers_postcode_is_no_breakdown():
    assert "10001" not in read("Last name,Zip,Total spent\nQuill,10001,5").about.model_dump_json()


def test_a_team_lets_a_column_in():
    about = read(ROSTER, "let_in: [name]").about
    assert (about.report.personal, about.series[0].campaign) == (("Email",), "Ada Quill")


def test_a_stray_address_is_hidden_and_its_column_stays():
    found = read("Search term,Cost\nmugs,1\njugs,2\nlogin ada@example.com,3")
    assert found.cells.columns[0].values == ["mugs", "jugs", "login [left out]"]
