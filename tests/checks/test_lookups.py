import json

import pytest

from agent.checks import campaign_figures_in, states
from agent.checks.lines import check_line
from agent.sources import Source
from tests.checks.shop import evidence


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("You have sixty days.", "60 days", True),
        ("A 60-day window", "60 days", True),
        ("You have 160 days.", "60 days", False),
        ("It costs $60.", "60 days", False),
        ("ROAS is 4.8x", "4.83", True),
        ("ROAS is 4.83", "4.8x", True),
        ("ROAS is 5x", "4.83", False),
        ("Name the RECYCLED content", "recycled", True),
        ("It is unrecycled", "recycled", False),
        ("Not eco friendly", "eco-friendly", True),
        ("Yes [cmp_104]", "104", False),
        ("On 3 March 2025", "March 3", True),
        ("The cost per click", "click", True),
        ("Anything", "", False),
    ],
)
def test_a_fact_is_stated_by_whole_words_or_by_value(text, fact, expected):
    assert states(text, fact) is expected


def test_campaign_figures_are_found_in_a_web_query():
    known = evidence(Source(id="calc_1", text="12431.5 + 9120 = 21551.5"))
    query = "is 4.8x ROAS on $12.4k or 21,551 good, top 5 in 2026, 60 days, 2.7x"
    assert campaign_figures_in(query, known) == ["4.8x", "$12.4k", "21,551"]


def test_a_line_may_have_plain_ids_and_only_base_metrics():
    source = {"id": "s1", "rows": [{"campaign": "Boots", "spend": 200, "revenue": 960}]}
    line = {"id": 7, "answer": "Boots: ROAS 4.8, spend $960 [s1].", "sources": [source]}
    result = json.loads(check_line(json.dumps(line)))
    [problem] = result["problems"]
    assert result["id"] == 7
    assert problem | {"why": ""} == {
        "kind": "figure",
        "text": "$960",
        "start": 23,
        "end": 27,
        "why": "",
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [("{", "JSON"), ("{}", "answer"), ('{"answer": "", "sources": [{}]}', "sources.0.id")],
)
def test_a_bad_line_says_what_is_wrong(line, message):
    with pytest.raises(ValueError, match=message):
        check_line(line)
