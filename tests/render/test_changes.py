from agent.answer import Answer
from agent.checks.report import Report
from bot.presentation import changes
from tests.render.examples import traced


def giving(*figures):
    return Answer(report=Report(traced=[traced(text, "qry_1", about) for about, text in figures]))


def test_a_changed_figure_is_named_with_both_values():
    before = giving(("ROAS of A", "4.8x"), ("Spend of A", "$900"), ("CPA of A", "$12"))
    after = giving(("ROAS of A", "5.1x"), ("Spend of A", "$900"), ("CTR of A", "2%"))
    assert changes(before, after) == (
        "Changed: ROAS of A was 4.8x, now 5.1x. New: CTR of A 2%. No longer given: CPA of A $12."
    )


def test_the_same_value_written_differently_is_no_change():
    before = giving(("Spend of A", "$12.4k"), ("ROAS of A", "4.80x"))
    after = giving(("Spend of A", "$12,431.50"), ("ROAS of A", "4.8x"))
    assert changes(before, after) == changes(after, before) == "No figure changed."


def test_figures_with_no_subject_are_not_paired():
    told = changes(giving(("", "60 days")), giving(("", "$7")))
    assert told == "New: $7. No longer given: 60 days."


def test_answers_without_figures_are_not_called_the_same():
    assert changes(giving(), giving()) == "Neither answer has traced figures to compare."
