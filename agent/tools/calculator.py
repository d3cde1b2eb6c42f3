"""Arithmetic in decimals, as on paper, so that the model never works a figure out itself."""

import ast
import decimal
import operator
import re
import unicodedata
from decimal import Decimal
from typing import Annotated

from pydantic import Field
from simpleeval import InvalidExpression, SimpleEval

from agent.sources import Source
from agent.tools.context import Context
from agent.tools.tool import Found, ToolError, tool

EXPRESSION_CHARS = 1_000
DIGITS_SHOWN = 6

# A fixed precision and a largest exponent make every operation take a bounded time.
_ARITHMETIC = decimal.Context(prec=34, Emax=24, Emin=-24, rounding=decimal.ROUND_HALF_UP)
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS = {
    "round": lambda number, places=0: number.quantize(Decimal(1).scaleb(-places)),
    "ceil": lambda number: number.to_integral_value(decimal.ROUND_CEILING),
    "floor": lambda number: number.to_integral_value(decimal.ROUND_FLOOR),
    "sqrt": Decimal.sqrt,
    "abs": abs,
    "min": min,
    "max": max,
    "len": lambda text: Decimal(len(unicodedata.normalize("NFC", text))),
}
_USAGE = f"Use plain numbers, + - * / **, parentheses and {', '.join(_FUNCTIONS)}."

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?""")
_MISTAKES = {
    # max(1,200, 900) would otherwise be read as three numbers, and give a wrong result.
    r"\d,\d{3}": "Write numbers without separators, like 1200.5, and put a space after a comma.",
    r"%": "Write a percentage as a division, like 15 / 100.",
    r"\^": "Write a power with **.",
    r"[^\w\s.,+\-*/()]": f"Leave out currency signs, units and other symbols. {_USAGE}",
}


@tool("Working out {expression}")
async def calculate(
    context: Context, expression: Annotated[str, Field(max_length=EXPRESSION_CHARS)]
) -> Found:
    """Work out a figure that no source states, or count the characters of a piece of copy.

    Args:
        expression: Arithmetic on figures from the sources or the question, without units or
            separators, like `(1250.5 - 980) / 980 * 100`. It may use + - * / **, round, ceil,
            floor, sqrt, abs, min and max. `len("A headline")` counts characters.
    """
    expression = expression.strip()
    text = f"{expression} = {_written(_evaluate(expression))}"
    return Found(sources=(Source(id="calc", title="Calculation", formula=expression, text=text),))


def _evaluate(expression: str) -> Decimal:
    unquoted = _QUOTED.sub(" ", expression)
    for pattern, advice in _MISTAKES.items():
        if re.search(pattern, unquoted):
            raise ToolError(advice)
    try:
        with decimal.localcontext(_ARITHMETIC):
            tree = ast.parse(expression, mode="eval")
            return _ARITHMETIC.plus(_evaluator().eval(expression, tree.body))
    except decimal.Overflow as error:
        raise ToolError("The numbers are too large to work with.") from error
    except ArithmeticError as error:
        raise ToolError("The result is undefined, as for a division by zero.") from error
    except (RecursionError, MemoryError) as error:
        raise ToolError("That is too many steps at once. Work it out in parts.") from error
    except (SyntaxError, InvalidExpression, TypeError, ValueError, AttributeError) as error:
        raise ToolError(f"That is not arithmetic that I can read. {_USAGE}") from error


def _evaluator() -> SimpleEval:
    evaluator = SimpleEval(operators=_OPERATORS, functions=_FUNCTIONS, names={})
    kept = {node: evaluator.nodes[node] for node in (ast.BinOp, ast.UnaryOp, ast.Call)}
    evaluator.nodes = kept | {ast.Constant: _constant}
    return evaluator


def _constant(node: ast.Constant) -> Decimal | str:
    if isinstance(node.value, str):
        return node.value
    if type(node.value) not in (int, float):
        raise TypeError(node.value)
    return +Decimal(repr(node.value))


def _written(number: Decimal) -> str:
    if not number.is_finite():
        raise ToolError("The result is undefined, as for a division by zero.")
    places = DIGITS_SHOWN - min(0, number.adjusted() + 1)
    return f"{number:z.{places}f}".rstrip("0").removesuffix(".")
