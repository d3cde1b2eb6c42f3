"""A calculation is evidence only if its operands are, so that it cannot launder a number."""

import re
from dataclasses import dataclass

from agent.checks.cells import Cells
from agent.checks.figures import numbers_in
from agent.checks.numbers import Number, Reading
from agent.checks.prose import prose_of
from agent.sources import Evidence, Source

CONSTANTS = {0, 0.5, 1, 2, 3, 4, 7, 10, 12, 24, 28, 29, 30, 31, 52, 60, 100, 365, 1e3, 1e6}
"""Parts of a whole, of a clock or of a calendar."""

_OPERAND = re.compile(
    r"(?<![\w.])(?:0[xob]\w+|(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)", re.IGNORECASE
)
_COPY = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\d)'(?:[^'\\]|\\.)*'|“[^“”]*”""")
"""Digits in a piece of copy, whose length is measured, are no operands."""
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ARITHMETIC = re.compile(r"(?:[\d\s.,+*/×÷()%^$€£_−-]|round|abs|min|max|sum|sqrt)+=[^=]+")


@dataclass(frozen=True)
class Calculation:
    formula: str
    result: float | None
    untraced: list[str]
    currencies: frozenset[str]
    """Those of the amounts that went in."""

    def gives(self, number: Number) -> bool:
        if self.result is None:
            return False
        if number.currencies and self.currencies and not number.currencies & self.currencies:
            return False
        is_percent = number.unit in ("%", "points")
        return number.matches(self.result) or (is_percent and number.matches(self.result * 100))


class Calculations:
    """The evidence's calculations. Each may build on the sound ones before it."""

    def __init__(self, evidence: Evidence, cells: Cells, question: str) -> None:
        self._cells = cells
        self._question = question
        self._others = [source for source in evidence if formula_of(source) is None]
        self._results: list[float] = []
        self.by_id: dict[str, Calculation] = {}
        for source in evidence:
            if (formula := formula_of(source)) is not None:
                self.by_id[source.id] = self.weigh(formula, _result_of(source))

    def weigh(self, formula: str, result: float | None = None) -> Calculation:
        plain, copies = _COPY.subn("", formula)
        plain = plain if re.search(r"(min|max|round|sum)\(", plain) else _THOUSANDS.sub("", plain)
        operands = {text: _operand(text) for text in _OPERAND.findall(plain)}
        origins = {text: self._origins(operand) for text, operand in operands.items()}
        anchored = copies or any(
            origins[text] for text in operands if operands[text].value not in (0, 1)
        )
        untraced = [
            text
            for text, operand in operands.items()
            if not (anchored and (origins[text] or operand.value in CONSTANTS))
        ]
        untraced = [t for t in untraced if operands[t].value not in CONSTANTS] or untraced
        if result is not None and not untraced:
            self._results.append(result)
        amounts = [origins[text] for text in operands if operands[text].value not in CONSTANTS]
        # An operand that is no amount may be a rate of exchange.
        currencies = set().union(*amounts) if all(each - {""} for each in amounts) else set()
        return Calculation(formula, result, untraced, frozenset(currencies - {""}))

    def _origins(self, operand: Number) -> set[str]:
        """The currency of each figure that the operand could be, or "" where that has none."""
        found = set()
        percent = Number("", 0, 0, readings=operand.readings, unit="%")
        for cell in self._cells.near(operand) + self._cells.near(percent):
            found.add(str(cell.row.get("currency") or "") if cell.unit == "money" else "")
        if any(operand.matches(result * per) for result in self._results for per in (1, 100)):
            found.add("")
        if found:
            return found
        written = [number for source in self._others for _, number in prose_of(source).numbers]
        for number in numbers_in(self._question) + written:
            if any(map(operand.matches, _uses(number))):
                found |= number.currencies or {""}
        if any(operand.value == len(source.rows) for source in self._others if source.rows):
            found.add("")
        return found


def untraced_operands(formula: str, evidence: Evidence, question: str) -> list[str]:
    """The numbers in a formula that are neither in the evidence or question, nor constants."""
    return Calculations(evidence, Cells(evidence), question).weigh(formula).untraced


def formula_of(source: Source) -> str | None:
    """None if the source is no calculation. `footnote check` is given only its text."""
    if source.formula is not None:
        return source.formula
    is_arithmetic = source.kind not in ("doc", "web") and _ARITHMETIC.fullmatch(source.text)
    return source.text.rsplit("=", 1)[0] if source.kind == "calc" or is_arithmetic else None


def _result_of(source: Source) -> float | None:
    written = source.text.rpartition("=")[2]
    try:
        return float(written)
    except ValueError:
        numbers = numbers_in(written)
        return numbers[0].value * (numbers[0].sign or 1) if numbers else None


def _operand(text: str) -> Number:
    try:
        value = float(text)
    except ValueError:
        value = -1  # Like 0x63: nothing in the evidence is written so.
    digits, _, power = text.lower().partition("e")
    step = 10.0 ** (int(power if value > 0 and power else 0) - len(digits.partition(".")[2]))
    # Rounding 0.46 to 0.5 would trace almost any short operand to some cell.
    step = min(step, abs(value) / 25)
    return Number(text, 0, 0, readings=(Reading(value, step, step),))


def _uses(number: Number) -> list[float]:
    """15% may enter a formula as 15, 0.15, 1.15 or 0.85."""
    values = [reading.value for reading in number.readings]
    if number.unit == "%":
        values += [number.value / 100, 1 + number.value / 100, 1 - number.value / 100]
    return values
