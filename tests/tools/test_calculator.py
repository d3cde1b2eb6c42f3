from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.tools.calculator import calculate
from agent.tools.context import Context
from agent.tools.tool import ToolError

CONTEXT = Context(docs=None, campaigns=None, today=date(2027, 3, 10))


async def result_of(expression):
    [source] = (await calculate.run(CONTEXT, {"expression": expression})).sources
    assert (source.id, source.formula) == ("calc", expression.strip())
    return source.text.removeprefix(f"{source.formula} = ")


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        (" 98 * (1 - 15 / 100)\n", "83.3"),
        ("2 / 3", "0.666667"),
        ("1 / 81000", "0.0000123457"),
        ("1200 * 1000", "1200000"),
        ("123456789012.34 + 0.01", "123456789012.35"),
        ("-5 * 0", "0"),
        ("1.1 ** 2", "1.21"),
        ("round(2.675, 2)", "2.68"),
        ("round(2.5)", "3"),
        ("round(1250, -2)", "1300"),
        ("ceil(7 / 2) + floor(7 / 2)", "7"),
        ("max(100, 200) - min(3, 4) + abs(-1) + sqrt(9)", "201"),
        ('len("Save 20%, up to $1,000")', "22"),
        ('30 - len("Cafe\u0301\'s")', "24"),
    ],
)
async def test_it_works_as_on_paper(expression, result):
    assert await result_of(expression) == result


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("max(1,200, 900)", "without separators"),
        ("15% - 3", "percentage"),
        ("2 ^ 3", r"\*\*"),
        ("$40 + 2", "currency"),
        ("1 # 9.9", "symbols"),
        ("1 / 0", "undefined"),
        ("0 / 0", "undefined"),
        ("0 ** -1", "undefined"),
        ("sqrt(-1)", "undefined"),
        ("9 ** 9 ** 9", "too large"),
        ("1e300", "too large"),
        ("-" * 990 + "1", "in parts"),
        ("1+" * 600 + "1", "at most 1000"),
        ("spend / clicks", "plain numbers"),
        ('"a" * 999999999', "plain numbers"),
        ('"9.9"', "plain numbers"),
        ("open('notes')", "plain numbers"),
        ("(1).real", "plain numbers"),
        ("True + 1", "plain numbers"),
        ("", "plain numbers"),
    ],
)
async def test_a_mistake_gets_advice(expression, advice):
    with pytest.raises(ToolError, match=advice):
        await result_of(expression)


AMOUNTS = st.decimals("0.01", "9999999", places=2).map(str)
PIECES = st.sampled_from(
    [*"+-*/(),. \n", "**", "0", "7", "1e999", "1e-99", "'a'", "round(", "len(", "max(", "sqrt("]
)


@given(AMOUNTS, AMOUNTS, AMOUNTS)
async def test_it_agrees_with_exact_fractions(a, b, c):
    exact = (Fraction(a) - Fraction(b)) / Fraction(c)
    assert abs(Fraction(await result_of(f"({a} - {b}) / {c}")) - exact) <= Fraction(1, 10**6)


@given(st.lists(PIECES, max_size=8).map("".join))
async def test_any_input_gives_a_short_number_or_advice(expression):
    try:
        result = await result_of(expression)
    except ToolError as error:
        assert str(error).endswith(".")
    else:
        assert len(result) < 70
        assert result.lstrip("-").replace(".", "", 1).isdigit()
