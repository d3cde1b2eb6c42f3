import pytest

from agent.evals.facts import states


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
        ("On 2025-03-03", "March 2025", True),
        ("On March 3rd, 2025", "3 March 2025", True),
        ("On 4 March", "March 3", False),
        ("Until 17:00", "5 pm", True),
        ("It takes two weeks", "14 days", True),
        ("It is **$12.4k**", "$12,431.50", True),
        ("Anything", "", False),
    ],
)
def test_a_fact_is_stated_by_whole_words_or_by_value(text, fact, expected):
    assert states(text, fact) is expected
