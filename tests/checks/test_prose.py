import pytest

from agent.checks import untraced_operands
from agent.sources import Source
from tests.checks.shop import assert_flags, evidence, report


@pytest.mark.parametrize(
    "claim",
    [
        "You have sixty days",
        "We have a 60-day window",
        "Tienes sesenta días",
        "You have «ninety days»",
        "It costs «$60»",
        "You get «60%» back",
        "You have «60 weeks»",
        "We have «60» stores",
        "We have 12 stores",
        "Labels are $7.50",
        "Labels are «£7.50»",
        "It takes 3 to 5 days",
        "It takes 3 to «6 days»",
        "The warranty lasts 24 months",
        "The warranty lasts «one year»",
        "You can return unworn items within «5 days»",
        "It began on 3 March 2025",
        "It began on 2025-03-03",
        "Empezó el 3 de marzo de 2025",
        "It began in 2025",
        "It began on «March 4, 2025»",
        "It began in «March 2024»",
        "Support closes at 17:00 on Friday",
        "Support closes at «5 pm» on Saturday",
        "You should return it within «90 days»",
        "One of them may do",
        "Give customers «90 days»",
    ],
)
def test_a_figure_in_prose_must_agree_in_value_unit_and_surroundings(claim):
    assert_flags(f"{claim} [doc_returns].")


def test_a_figure_must_be_in_a_source_that_its_own_sentence_cites():
    [problem] = report("Returns are open for 60 days [web_1].").problems
    assert problem.why == "It is in doc_returns, not in web_1."


@pytest.mark.parametrize(
    "answer",
    [
        "> You can return unworn items within 60 days of delivery. [doc_returns]",
        "The policy says [doc_returns]:\n> “You can **return** unworn items … of delivery.”",
        "> You can return unworn items\n> within 60 days\n> — Returns policy [doc_returns]",
        "> «You can return any item.» [doc_returns]",
        "> «You can return any item.»\n\n[doc_returns]",
        "> «items within 60 days … You can return» [doc_returns]",
        "> Gear up for the trail!",
        "Here is a draft:\n> Changed your mind? You have 60 days. [doc_returns]",
        "Try this:\n> Take «25%» off, with «90-day» returns.",
        'Try "Save «25%» today" or "Members save 15%".',
    ],
)
def test_a_cited_block_quote_is_verbatim_and_a_draft_invents_no_offer(answer):
    assert_flags(answer)


def calculation(number, formula, result):
    return Source(id=f"calc_{number}", text=f"{formula} = {result}")


@pytest.mark.parametrize(
    ("formula", "result", "claim"),
    [
        ("12431.5 + 9120", 21551.5, "$21,551.50"),
        ("12431.5 + 9120", 21551.5, "«€21,551.50»"),
        ("12431.5 / 22786.06", 0.54557, "54.6%"),
        ("12431.5 / 22786.06 * 100", 54.557, "55%"),
        ("12431.5 / 30", 414.383, "$414 a day"),
        ('len("Save on 777 boots")', 17, "a length of 17"),
        ("9.9 * 1", 9.9, "«9.9x»"),
        ("100 - 1", 99, "«99»"),
        ("12431.5 * 1.37", 17031.2, "«$17,031»"),
    ],
)
def test_a_calculation_counts_only_if_its_operands_trace(formula, result, claim):
    assert_flags(f"That comes to {claim} [calc_1].", calculation(1, formula, result))


def test_a_chain_of_calculations_launders_nothing():
    sound = calculation(1, "12431.5 + 9120", 21551.5), calculation(2, "21551.5 / 2", 10775.75)
    assert_flags("That is $10,775.75 each [calc_2].", *sound)
    unsound = calculation(1, "777 + 9120", 9897), calculation(2, "9897 / 2", 4948.5)
    assert_flags("That is «$4,948.50» each [calc_2].", *unsound)


@pytest.mark.parametrize("formula", ['len("20% off")', "30 - len('Save 77')", 'len("4" + "77")'])
def test_digits_in_quoted_copy_are_no_operands(formula):
    assert untraced_operands(formula, evidence(), "") == []
    assert untraced_operands(f"{formula} * 777", evidence(), "") == ["777"]


def test_a_figure_in_a_documents_table_is_of_its_own_row():
    table = Source(id="doc_post", text="| Express | $15 |\n| Overnight | $29 |")
    assert_flags("Express costs «$29» [doc_post]. Overnight costs $29 [doc_post].", table)


def test_a_documents_figure_keeps_its_subject_when_its_value_changes():
    def subjects(days):
        text = f"## Window\nSend it back within {days} days.\n## Refunds\nWe pay in 5 days."
        policy = Source(id="doc_policy", title="Policy", text=text)
        traced = report(f"You have {days} days, and we pay in 5 days [doc_policy].", policy).traced
        return [figure.subject for figure in traced]

    expected = ["Policy, Window (duration)", "Policy, Refunds (duration)"]
    assert subjects(60) == subjects(45) == expected


def test_operands_may_come_from_the_question():
    assert untraced_operands("60044.15 * 0.4 - 777", evidence(), "At a 40% margin?") == ["777"]
    assert untraced_operands("1 / 0.4", evidence(), "At a 40% margin?") == []


def test_a_threshold_that_was_cited_once_may_be_repeated_beside_a_campaign():
    threshold, question = calculation(1, "1 / 0.32", 3.125), "At a 32% margin?"
    opening = "Break-even is 3.125x [calc_1]. Trail Runners"
    checked = report(f"{opening} is above 3.125x [cmp_104].", threshold, question=question)
    assert not checked.problems
    assert (checked.traced[-1].source_id, checked.traced[-1].cited) == ("calc_1", False)
    assert_flags(f"{opening} has a ROAS of «3.125x» [cmp_104].", threshold, question=question)


@pytest.mark.parametrize(
    "copy",
    [
        "One jacket, 4 seasons",
        "Loved by «9,000» hikers",
        "«7» socks free",
        "In «8» stores",
        "«6%» off",
    ],
)
def test_a_small_count_in_drafted_copy_needs_no_source_unless_it_is_an_offer(copy):
    assert_flags(f"- {copy}", question="Write a headline")


@pytest.mark.parametrize(
    "claim",
    [
        "We close at 8 pm daily, except on Sunday",
        "We close at 8 pm Monday to Saturday, with shorter hours on Sunday",
        "We close at «6 pm» daily, but are closed on Monday",
        "We have just under 270 stores",
        "We have over «270» stores",
        "We opened 14 stores",
        "We opened «9» stores",
        "Delivery is «$24»",
    ],
)
def test_a_figure_keeps_its_days_its_bound_its_noun_and_its_currency(claim):
    text = """Monday to Saturday: 10 am to 8 pm. Sunday: 10 am to 6 pm. We have under 270 stores.
    Lockers measure 24 by 30. Delivery is $5. This year, after a slow start in the north and a
    better spring in the south, we opened 14 stores. Our team in the city, which is where the
    company began and still has its office, grew by 9."""
    assert_flags(f"{claim} [doc_shop].", Source(id="doc_shop", text=text))
