"""A little evidence, and answers in which «guillemets» mark what should be flagged."""

import re

from agent.checks import check, marked
from agent.sources import Evidence, Source

JUNE = {"start": "2026-06-01", "end": "2026-06-30", "currency": "USD"}
MAY = {"start": "2026-05-01", "end": "2026-05-31", "currency": "USD", "baseline": True}
TRAIL = {"id": "cmp_104", "campaign": "Trail Runners", "status": "active", "platform": "Meta"}
RAIN = {
    "id": "cmp_7",
    "campaign": "[001] Rain Shells || Prospecting 25-44",
    "status": "active",
    "platform": "Google Ads",
}
SALE = {"id": "cmp_9", "campaign": "Summer Sale 2025", "status": "paused", "platform": "Meta"}
# r1 to r3 are June's campaigns, r4 their total, and r5 is Trail Runners in May.
ROWS = (
    TRAIL
    | JUNE
    | {
        "spend": 12431.5,
        "revenue": 60044.15,
        "roas": 4.83,
        "clicks": 8210,
        "ctr": 0.0213,
        "conversions": 412,
        "cpa": 30.17,
        "spend_change": 0.243,
        "roas_change": -0.0547,
        "ctr_delta": -0.0042,
    },
    RAIN
    | JUNE
    | {
        "spend": 9120.0,
        "revenue": 28272.0,
        "roas": 3.1,
        "clicks": 5033,
        "ctr": 0.0148,
        "conversions": 190,
        "cpa": 48.0,
    },
    SALE
    | JUNE
    | {
        "spend": 1234.56,
        "revenue": 7901.18,
        "roas": 6.4,
        "clicks": 960,
        "ctr": 0.093462,
        "conversions": 57,
        "cpa": 21.66,
    },
    JUNE | {"total": True, "spend": 22786.06, "revenue": 96217.33, "roas": 4.22},
    TRAIL | MAY | {"spend": 10001.2, "revenue": 51106.0, "roas": 5.11},
)
RETURNS = """## Returns
You can return unworn items within 60 days of delivery. Return labels cost $7.50.

## Refunds
Refunds reach your card in 3–5 business days. Jackets have a two-year warranty.
Members save 15% in our 12 stores. This policy took effect on March 3, 2025.
Support is open Monday to Friday, 9am–5pm, and Saturday 10am–2pm."""


def evidence(*more):
    return Evidence(
        [
            Source(
                id="qry_1", rows=ROWS, notes=("Data through 2026-06-30; 14 rows were set aside.",)
            ),
            Source(
                id="doc_returns", title="Returns", url="https://shop.example/returns", text=RETURNS
            ),
            Source(id="web_1", text="The median ROAS in outdoor retail is 2.7x."),
            *more,
        ]
    )


def report(answer, *more, question=""):
    return check(answer, evidence(*more), question).report


def shown(answer, *more, question=""):
    checked = check(answer, evidence(*more), question)
    return marked(checked, checked.report.problems)


def assert_flags(expected, *more, question=""):
    answer = re.sub("[«»]", "", expected)
    problems = report(answer, *more, question=question).problems
    assert [p.text for p in problems] == re.findall("«(.*?)»", expected, re.DOTALL), problems
    assert all(answer[problem.start : problem.end] == problem.text for problem in problems)
