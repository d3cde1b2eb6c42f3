"""A formula over cells, like `r33.revenue_delta / r13.revenue_delta`: its result and its terms."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Self

from agent import arithmetic, rows
from agent.arithmetic import BadFormula, Operand
from agent.checks.cells import ADDRESS, BadAddress, Cell, cells_at, handles_in
from agent.checks.figures import Figure
from agent.metrics import metric_of, show
from agent.sources import Evidence
from agent.wording import counted

CONSTANTS = {0, 0.5, 1, 2, 3, 4, 7, 10, 12, 24, 28, 29, 30, 31, 52, 60, 100, 365, 1e3, 1e6}
"""Parts of a whole, of a clock or of a calendar."""

_NAME = re.compile(r"\bcells_\d+_\b")
_LIST = re.compile(rf"{_NAME.pattern}(?:, {_NAME.pattern})*")
_SIGNS = {" ** ": "^", " * ": " × ", " / ": " ÷ ", " - ": " − "}
_NAMED_ROWS = 3

Terms = Mapping[str, Sequence[Cell]]
"""The cell, or the range of cells, that each name in a formula's tree stands for."""


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    terms: Terms
    result: Decimal
    currency: str | None
    """None if the result is no amount, and empty if it is one in no known currency."""

    @classmethod
    def read(cls, expression: str, evidence: Evidence) -> Self:
        """Raises `BadFormula`."""
        terms: dict[str, Sequence[Cell]] = {}

        def name(address: re.Match[str]) -> str:
            if not address["rows"]:
                return address[0]
            terms[key := f"cells_{len(terms)}_"] = _numbers_at(address, evidence)
            return key

        named = re.sub(f"{arithmetic.QUOTED.pattern}|{ADDRESS.pattern}", name, expression)
        tree = arithmetic.parse(named)
        result = arithmetic.evaluate(tree, _operands(terms, lambda cell: cell.number))
        return cls(tree, terms, result, _currency(tree, terms))

    @property
    def cells(self) -> list[Cell]:
        return [cell for cells in self.terms.values() for cell in cells]

    @cached_property
    def literals(self) -> list[float]:
        nodes = (node for node in ast.walk(self.tree) if isinstance(node, ast.Constant))
        return [*dict.fromkeys(n.value for n in nodes if isinstance(n.value, int | float))]

    @property
    def measures_text(self) -> bool:
        nodes = (node for node in ast.walk(self.tree) if isinstance(node, ast.Constant))
        return any(isinstance(node.value, str) for node in nodes)

    def is_stated_by(self, figure: Figure) -> bool:
        factors = [1]
        if figure.unit in ("%", "points"):
            # A formula may give a fraction, or multiply by 100 itself, or work on percentages.
            is_fraction = self.terms and 100 not in self.literals and figure.unit == "%"
            factors = [] if self.currency is not None else [100] if is_fraction else [100, 1]
        codes = [self.currency] if self.currency else []
        return figure.allows(codes) and any(
            figure.matches(float(result) * factor) for result in self._results for factor in factors
        )

    def shown(self, unit: str = "") -> str:
        """The result, in the unit that the answer gives it in."""
        if self.currency is not None:
            return show("spend", float(self.result), self.currency)
        if unit in ("%", "points"):
            percent = self.result * (1 if 100 in self.literals else 100)
            return f"{percent:,.2f}{'%' if unit == '%' else ' pp'}"
        return f"{float(self.result):,.{2 if abs(self.result) >= 1 else 4}f}".removesuffix(".00")

    def in_words(self, *, brief: bool) -> str:
        """If `brief`, a name or a period that all of its cells share is said once."""
        cells = self.cells
        ways = rows.short_name, rows.period
        shared = [way for way in ways if brief and len({way(cell.row) for cell in cells}) == 1]

        def describe(cells: Sequence[Cell]) -> str:
            about = (
                ", ".join(filter(None, (w(c.row) for w in ways if w not in shared))) for c in cells
            )
            which = "; ".join(about) if len(cells) <= _NAMED_ROWS else counted(len(cells), "row")
            return rows.heading(cells[0].column) + (f" ({which})" if which.strip("; ") else "")

        def words(listed: re.Match[str]) -> str:
            by_column: dict[str, list[Cell]] = {}
            for cell in (
                cell for key in _NAME.findall(listed[0]) for cell in self.terms.get(key, ())
            ):
                by_column.setdefault(cell.column, []).append(cell)
            return ", ".join(map(describe, by_column.values()))

        text = ast.unparse(self.tree)
        for sign, shown in () if self.measures_text else _SIGNS.items():
            text = text.replace(sign, shown)
        return ", ".join(filter(None, [_LIST.sub(words, text), *(w(cells[0].row) for w in shared)]))

    @cached_property
    def _results(self) -> list[Decimal]:
        """Also from the cells as the model was shown them."""
        try:
            return [
                self.result,
                arithmetic.evaluate(self.tree, _operands(self.terms, lambda cell: cell.rounded)),
            ]
        except BadFormula:
            return [self.result]


def has_cells(expression: str) -> bool:
    return bool(ADDRESS.search(expression))


def _numbers_at(address: re.Match[str], evidence: Evidence) -> list[Cell]:
    try:
        cells = cells_at(handles_in(address["rows"], evidence), address["column"], evidence)
    except BadAddress as error:
        raise BadFormula(str(error)) from None
    if len({bool(cell.row.get("total")) for cell in cells}) > 1:
        raise BadFormula("Its range takes in a total beside the rows that make it up.")
    if numbers := [cell for cell in cells if cell.number is not None]:
        return numbers
    raise BadFormula(f"The source has no number for {cells[0].subject}.")


def _operands(terms: Terms, number_of: Callable[[Cell], float | None]) -> dict[str, Operand]:
    numbers = {
        name: tuple(Decimal(repr(number_of(cell))) for cell in cells)
        for name, cells in terms.items()
    }
    return {name: each[0] if len(each) == 1 else each for name, each in numbers.items()}


def _currency(node: ast.AST, terms: Terms) -> str | None:
    match node:
        case ast.Name(id=name):
            cells = terms.get(name, ())
            parts = [cell.currency if _is_amount(cell) else None for cell in cells]
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
            parts = [_currency(left, terms), _currency(right, terms)]
            if isinstance(op, ast.Div) and parts[1] is not None:
                return None
            if _may_convert(left) or _may_convert(right):
                parts = [part and "" for part in parts]
        case _:
            parts = [_currency(child, terms) for child in ast.iter_child_nodes(node)]
    if len(codes := set(filter(None, parts))) > 1:
        raise BadFormula(f"It puts {' and '.join(sorted(codes))} together as one currency.")
    if len(codes) == 1:
        return codes.pop()
    return "" if any(part is not None for part in parts) else None


def _may_convert(factor: ast.expr) -> bool:
    """Whether it could be a rate of exchange."""
    return isinstance(factor, ast.Constant) and factor.value not in CONSTANTS


def _is_amount(cell: Cell) -> bool:
    metric = metric_of(cell.column)
    return bool(metric and metric.unit == "money")
