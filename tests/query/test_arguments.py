"""Every argument is used or refused."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.tools.campaigns import query_campaigns
from agent.tools.tool import ToolError
from tests.query.data import call, daily, load, query


@pytest.fixture(scope="module")
def data():
    def boots(name, ad, spend, revenue, last):
        cells = {"ad": ad, "revenue": revenue, "conversions": 1, "clicks": 9, "impressions": 90}
        return daily(f"Boots {name}", "2025-02-01", last, spend=spend, **cells)

    return load(
        boots("red", "Video", 10, 70, "2025-03-31")
        + boots("blue", "Video", 20, 60, "2025-03-28")
        + boots("green", "Video", 30, 50, "2025-03-27")
        + boots("old", "Still", 40, 40, "2025-03-26")
    )


def groups(found):
    rows = (row for source in found.sources for row in source.rows)
    return [row for row in rows if not row.get("total") and not row.get("baseline")]


def has(key):
    return lambda found: any(key in row for source in found.sources for row in source.rows)


def scoped(words):
    return lambda found: all(words in source.scope for source in found.sources)


def is_sorted(found, given):
    values = [row["revenue" if "sort" in given else "spend"] for row in groups(found)]
    return values and values == sorted(values, reverse="ascending" not in given)


USES = {
    "metrics": (["acos"], has("acos")),
    "compare": ("previous", has("baseline")),
    "group_by": (["status"], lambda found: "status" in found.sources[-1].title),
    "campaigns": (["boots"], scoped("“boots”")),
    "exclude": (["old"], scoped("without “old”")),
    "split": (["red"], lambda found: "name group" in found.sources[-1].title),
    "ads": (["video"], scoped("“video”")),
    "platforms": (["Meta"], scoped("Meta")),
    "files": (["export1"], scoped("export1.csv alone")),
    "status": ("active", scoped("active")),
    "only": ("stopped_spending", has("gap")),
    "min_spend": (50, scoped("at least 50")),
    "sort": ("revenue", groups),
    "ascending": (True, groups),
    "limit": (1, lambda found: len(groups(found)) == 1),
    "budget": (900, has("budget_left")),
    "explain": ("roas", has("roas_from_mix")),
}
"""A value for each argument, and how a result shows that it was used."""


def test_every_argument_has_a_known_use():
    assert {*USES, "period"} == set(query_campaigns.schema["properties"])


@settings(max_examples=200)
@given(st.sets(st.sampled_from(list(USES)), min_size=1, max_size=4))
def test_each_argument_is_used_or_refused(data, names):
    arguments = {name: USES[name][0] for name in names}
    try:
        found = asyncio.run(call(query_campaigns, data, period="last_week", **arguments))
    except ToolError as error:
        refusal = str(error).partition(". ")[0]
    else:
        assert [name for name in names if not USES[name][1](found)] == []
        assert names.isdisjoint({"sort", "ascending"}) or is_sorted(found, names)
        return
    assert "cannot be used with" in refusal
    assert sum(name in refusal for name in names) >= 2


@pytest.mark.parametrize(
    "arguments",
    [
        {"explain": "cpa", "budget": 900},
        {"only": "stopped_spending", "compare": "previous"},
        {"group_by": ["day", "month"]},
        {"group_by": ["week"], "ascending": True},
    ],
)
async def test_arguments_that_clash_are_refused(data, arguments):
    with pytest.raises(ToolError, match="cannot be used with"):
        await query(data, period="last_week", **arguments)
