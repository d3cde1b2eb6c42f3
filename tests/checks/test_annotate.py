import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.checks import annotate, cited_ids, strip_citations
from agent.checks.links import find_links
from tests.checks.shop import report


def shown(answer):
    return annotate(answer, report(answer))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("ROAS was 9.9x [cmp_104].", "ROAS was 9.9x ⚠ [cmp_104]."),
        (
            "Trail Runners spent $12.4k for 4.8x. Nice.",
            "Trail Runners spent $12.4k for 4.8x [cmp_104]. Nice.",
        ),
        ("- 60 days\n- $7.50", "- 60 days [doc_returns]\n- $7.50 [doc_returns]"),
        (
            "| Name | ROAS |\n|-|-|\n| Rain Shells | 3.1x |",
            "| Name | ROAS |\n|-|-|\n| Rain Shells | 3.1x [cmp_7] |",
        ),
        ("The terms [doc_returns]:\n- 60 days", "The terms [doc_returns]:\n- 60 days"),
        ("It is free [doc_nope].", "It is free."),
        ("It is 60 days [doc_nope, doc_returns].", "It is 60 days [doc_returns]."),
        ("It is 60 days [doc_returns](https://elsewhere.example).", "It is 60 days [doc_returns]."),
        ("It is 60 days (doc_returns).", "It is 60 days [doc_returns]."),
        ("> Anything goes. [doc_returns]", "> Anything goes. ⚠ [doc_returns]"),
    ],
)
def test_citations_are_put_right_and_failures_marked(answer, expected):
    assert shown(answer) == expected


@pytest.mark.parametrize(
    ("link", "left"),
    [
        ("[the page](https://elsewhere.example/77)", " the page"),
        ("![a chart](https://elsewhere.example/a.png?spend=77)", " a chart"),
        ("<https://elsewhere.example|the page>", " the page"),
        ("<https://elsewhere.example>", ""),
        ("https://shop.example/returns?spend=77", ""),
        ("www.elsewhere.example", ""),
        ("elsewhere.example/77", ""),
        ("[https://elsewhere.example](https://other.example)", ""),
        ("https://shop.example/returns", " https://shop.example/returns"),
        ("[the page](https://shop.example/returns)", " [the page](https://shop.example/returns)"),
    ],
)
def test_only_a_sources_own_url_stays_a_link(link, left):
    assert shown(f"See {link}.") == f"See{left}."
    assert not report(f"See {link}.").needs_repair


def test_a_reference_link_goes_with_its_definition():
    assert shown("See [the page][a].\n\n[a]: https://elsewhere.example").strip() == "See the page."


def test_citations_are_found_however_they_are_written_and_names_survive():
    text = "[001] sold [doc_a][doc_b] (web_1) well【qry_1】 [source: cmp_1; calc_2] (a note)."
    assert cited_ids(text) == ["doc_a", "doc_b", "web_1", "qry_1", "cmp_1", "calc_2"]
    assert strip_citations(text) == "[001] sold well (a note)."


PIECES = [
    *"[]()<>|!*_-–:.,$%/\n #>xk٣²\u0301",
    *("\n- ", "\n|", "\n> ", "|-|", "[qry_1]", "[doc_x]", "https://x.example"),
    *("4.8", "12", "1.234", "2026-06-01", "9:30", " pm", " June ", " Monday ", " sixty ", " days "),
    *(" Trail Runners ", " Meta ", " spend ", " ROAS ", " highest ", " fell ", " try "),
    *(" and ", " from ", " to ", " respectively "),
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=40))
def test_any_text_gets_true_offsets_and_is_left_with_no_stray_link(answer):
    checked = report(answer)
    for found in (*checked.problems, *checked.traced):
        assert answer[found.start : found.end] == found.text != ""
    assert not find_links(annotate(answer, checked))
