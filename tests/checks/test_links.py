"""Figures that the writer links to where they come from."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.checks import check
from agent.sources import Evidence, Source
from tests.checks.shop import assert_flags, report


@pytest.mark.parametrize(
    "answer",
    [
        "[$12,431.50](r1.spend), [$12,432](r1.spend), [$12.4k](r1.spend), [$12,400](r1.spend)",
        "[$12,000](r1.spend), but not [«$10,000»](r1.spend) or [«$12,500»](r1.spend)",
        "[USD 12,431.50](r1.spend), $[12,432](r1.spend), [12,432 dollars](r1.spend)",
        "[«€12,432»](r1.spend), [«C$12,432»](r1.spend), [«12,432%»](r1.spend)",
        "[«$12,432»](r1.revenue), [«$12,432»](r5.spend), [«$8,210»](r1.clicks)",
        "[2.13%](r1.ctr), [2.1](r1.ctr)%, [«0.0213%»](r1.ctr), [«2.1x»](r1.ctr)",
        "[4.8x](r1.roas), [483%](r1.roas), [$4.83](r1.roas) a dollar, [«4.83%»](r1.roas)",
        "It fell [5.5%](r1.roas_change): [−5.5%](r1.roas_change), [«+5.5%»](r1.roas_change)",
        "[«-24%»](r1.spend_change), [«24 points»](r1.spend_change), [0.42 pp](r1.ctr_delta)",
        "[$1.51](r1.cpc) a click, [«$1.61»](r1.cpc)",
        "[$12,432 in 30 days](r1.spend), [$12,432 or «$99,999»](r1.spend)",
        "[«2000»](r1.clicks) clicks, [«5»](r3.conversions), [«$12,43,1»](r1.spend)",
        "[1–30 June](r1.start), [Summer Sale 2025](r3.campaign), [Sale «2024»](r3.campaign)",
        "[412](r1.conversions) — [2.13%](r1.ctr), on June 30 [412](r1.conversions)",
        "[«zero»](r1.conversions), [«twenty»](doc_returns) stores, [one of them](doc_returns)",
        "[1万2432ドル](r1.spend), [«1万2433»](r1.spend)",
        "[12,4 тыс. $](r1.spend)",
        "[١٢٬٤٣٢](r1.spend)",
        "[Rain Shells || Prospecting 25-44](qry_1), [3 campaigns](qry_1), [«30 days»](qry_1)",
        "[4.8x](r1), [«3.1x»](r1), [3.1x](r1:r3.roas)",
        "[«$9»](r99.spend), [«9%»](r1.bounce_rate), [«$9»](doc_none), [«412»](r4.conversions)",
    ],
)
def test_a_figure_must_be_its_cells_value_at_the_written_precision(answer):
    assert_flags(answer)


def test_a_value_may_be_rounded_from_what_the_model_was_shown():
    assert_flags("[9.3%](r3.ctr), [9.35%](r3.ctr), [9.4%](r3.ctr), 9.4%, [«9.5%»](r3.ctr)")


@pytest.mark.parametrize(
    "answer",
    [
        "[60 days](doc_returns), a [60-day](doc_returns) window, [«90 days»](doc_returns)",
        "[«$60»](doc_returns), [«60%»](doc_returns), [«60 weeks»](doc_returns)",
        "[$7.50](doc_returns), [«£7.50»](doc_returns), [«$12»](doc_returns), [12](doc_returns)",
        "[3 to 5 days](doc_returns), [3 to «6 days»](doc_returns)",
        "[2 years](doc_returns), [24 months](doc_returns), [«one year»](doc_returns)",
        "[3 March 2025](doc_returns), [17:00](doc_returns), [March «2024»](doc_returns)",
        "[14](qry_1) rows were set aside by [30 June 2026](qry_1)",
        "[2.7x](web_1), [«2.7x»](doc_returns), [free](doc_returns)",
    ],
)
def test_a_figure_must_be_in_the_text_that_it_is_linked_to(answer):
    assert_flags(answer)


@pytest.mark.parametrize(
    "text", ["It is 10 to 20% off.", "Es sind 10 bis 20 %.", "| Off | 10 a day |"]
)
def test_a_source_may_leave_the_unit_to_a_neighbour(text):
    assert_flags("[10%](doc_a)", Source(id="doc_a", text=text))


@pytest.mark.parametrize(
    "written",
    [
        "[$22,786](=sum(r1:r3.spend).",
        "So [qry_1, r1].",
        "$12,432 (r1.spend)",
        "Here: ::table r1 spend",
    ],
)
def test_notation_that_would_reach_the_reader_is_sent_back(written):
    assert "is not written as one" in report(written).faults[-1].why


def test_the_askers_figures_and_advice_are_not_counted_as_traced():
    answer = "Of your [$5,000](asked), move [$3,000](proposed) at [40%](asked)."
    checked = report(answer, question="I have 5k a week, at a 40% margin")

    assert (checked.problems, checked.traced) == ((), ())
    assert_flags("Your [«45%»](asked) margin", question="At a 40% margin?")


@pytest.mark.parametrize(
    ("answer", "value", "is_right"),
    [
        ("Der Preis pro Kauf lag bei [COP 13.077](r1.cpa).", 13077, True),
        ("Der Preis pro Kauf lag bei [COP 13.077](r1.cpa).", 13.077, False),
        ("The cost of a purchase was [COP 13.077](r1.cpa).", 13077, False),
        ("The cost of a purchase was [COP 13.077](r1.cpa).", 13.077, True),
        ("El costo por compra fue de [COP 13.077](r1.cpa).", 13077, True),
        ("El costo por compra fue de [COP 13,077](r1.cpa).", 13077, True),
        ("El costo fue de [COP 13,077](r1.cpa), un [1,5 %](proposed) más.", 13077, False),
        ("Le coût par achat est de [13 077,50 COP](r1.cpa).", 13077.5, True),
        ("It cost [COP 1,30,770](r1.cpa).", 130770, True),
    ],
)
def test_separators_are_read_as_the_answers_language_writes_them(answer, value, is_right):
    evidence = Evidence([Source(id="qry_1", rows=[{"currency": "COP", "cpa": value}])])

    assert (not check(answer, evidence).report.problems) is is_right


def test_a_reason_is_in_a_marketers_words():
    [problem] = report("In June it spent [$10,001](r1.spend).").problems

    assert problem.why == "The source has USD 12,431.50 for Spend, Trail Runners, 1–30 Jun 2026."


def test_a_traced_figure_keeps_its_cell_and_the_sources_value():
    [figure] = report("It spent [$12.4k](r1.spend).").traced

    assert (figure.text, figure.cells, figure.value) == ("$12.4k", ((1, "spend"),), 12431.5)


def test_handles_go_on_from_where_the_thread_left_off():
    earlier = Source(id="qry_4", rows=[{"spend": 1}], handles=[17])
    evidence = Evidence([earlier], counts={"r": 12})

    added = evidence.add(Source(id="qry", rows=[{"spend": 2}, {"spend": 3}]))

    assert (added.id, added.handles, evidence.row(17)[1]) == ("qry_5", (18, 19), {"spend": 1})


@given(st.floats(0.01, 1e9), st.integers(0, 2), st.sampled_from([-2, 2]))
def test_any_amount_matches_as_it_is_rounded_and_not_two_steps_away(value, places, steps):
    evidence = Evidence([Source(id="qry_1", rows=[{"currency": "USD", "spend": value}])])

    def problems(number):
        return check(f"We spent [${number:,.{places}f}](r1.spend).", evidence).report.problems

    other = abs(value) + steps * 10**-places
    assert not problems(value)
    assert other < 0 or f"{other:.{places}f}".endswith("0") or problems(other)
