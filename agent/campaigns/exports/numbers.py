"""Reads amounts. Only a spelling like 1.234 depends on the others, and it is never guessed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from math import isfinite, nan
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from agent.campaigns.exports.column import Column, Integers, Mask, Numbers
from agent.campaigns.exports.layout import header_currency
from agent.campaigns.exports.money import is_currency, minor_unit
from agent.campaigns.exports.table import Table
from agent.campaigns.exports.vocabulary import Conventions, is_blank, plain
from agent.campaigns.table import MEASURES, MONEY
from agent.files import UnreadableFile

FRACTIONAL = (*MONEY, "conversions", "refunded")
BOUNCES = ("bounces", "hard_bounces", "soft_bounces")
AMOUNTS = (*MEASURES, *BOUNCES, "refunded")
"""The measures, and the columns from which some are worked out."""
LONGEST_NUMBER = 60

_USUAL = {
    "": re.compile(r"[0-9]{1,18}"),
    ".": re.compile(r"([0-9]{1,18}|[1-9][0-9]{0,2}(,[0-9]{3}){1,5})\.([0-9]{1,2}|[0-9]{4,20})"),
    ",": re.compile(r"([0-9]{1,18}|[1-9][0-9]{0,2}(\.[0-9]{3}){1,5}),([0-9]{1,2}|[0-9]{4,20})"),
}
"""What most cells look like, by the decimal mark that they show. These are read the quick way."""
_EITHER = re.compile(r"([1-9][0-9]{0,2})([.,])([0-9]{3})")
_TO_SHAPE = str.maketrans("23456789", "11111111")
_CELL = re.compile(
    r"(?P<sign>[-−+(]?) ?(?P<before>[^\d\s.,()+−-]{1,4}\.??)? ?(?P<inner>[-−(]?)"
    r"(?P<digits>(?:\d|(?<![^\W\d])[.,]\d)(?:[\d.,'’ ]*\d)?)(?:[.,]-?)?(?P<power>[eE][-+]?\d{1,3})?"
    r" ?(?P<after>[^\d\s.,()+−-]{1,4}\.?)?(?P<end>[-)]?)"
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?"),
}
_TO_PYTHON = {".": str.maketrans("", "", ",'’ "), ",": str.maketrans(",", ".", ".'’ ")}


class Amount(NamedTuple):
    by_mark: dict[str, float]
    """Its value under each decimal mark that can read it."""
    unit: str = ""


@dataclass(frozen=True)
class Amounts:
    values: Numbers
    """NaN where the cell is blank or unreadable."""
    unreadable: Mask
    units: Column
    """The currency mark in each cell."""
    assumed: str | None = None


def read_amounts(table: Table, conventions: Conventions) -> dict[str, Amounts]:
    spellings = {name: _Spellings(table.columns[name]) for name in AMOUNTS if name in table.columns}
    marks = {mark for name, column in spellings.items() for mark in column.evidence(name)}
    marks = marks or _marks(amount_in(cell.rstrip("% ")) for cell in table.sample)
    # GA4 writes a decimal point in every language, and as many decimals as it has.
    as_downloaded = table.platform == "GA4" and table.sheet.separator == ","
    mark = _only(marks) or conventions.decimal or ("." if as_downloaded and not marks else None)
    return {name: column.read(name, mark, table) for name, column in spellings.items()}


class _Spellings:
    def __init__(self, column: Column) -> None:
        self._column = column
        self._values = np.full(len(column.values), nan)
        self._unreadable = np.zeros(len(column.values), dtype=bool)
        self._units = [""] * len(column.values)
        self._marks: set[str] = set()
        self._open: dict[int, Amount] = {}
        for code in self._take_usual().tolist():
            self._take(code, column.values[code])

    def _take_usual(self) -> Integers:
        """Gives back the places of the other values. Each shape, like 1,111.11, is matched once."""
        joined = "\0".join(self._column.values)
        shapes = joined.translate(_TO_SHAPE).split("\0")
        if len(shapes) != len(self._values):
            return np.arange(len(self._values))
        kinds = {shape: _usual_mark(shape) for shape in set(shapes)}
        taken = np.zeros(len(shapes), dtype=bool)
        for mark in (mark for mark in _USUAL if mark in kinds.values()):
            own = {shape for shape, kind in kinds.items() if kind == mark}
            fits = list(map(own.__contains__, shapes))
            texts = "\0".join(compress(self._column.values, fits)).translate(
                _TO_PYTHON[mark or "."]
            )
            rows = np.array(fits)
            self._values[rows] = list(map(float, texts.split("\0")))
            self._marks.update(mark)
            taken |= rows
        return np.flatnonzero(~taken)

    def _take(self, code: int, text: str) -> None:
        if amount := amount_in(text):
            self._units[code] = amount.unit
            value, *others = set(amount.by_mark.values())
            self._values[code] = value
            if others:
                self._open[code] = amount
            elif len(amount.by_mark) == 1:
                self._marks.update(amount.by_mark)
        else:
            # Accounting formats write zero as "$ -", which is no more readable than a dash.
            self._unreadable[code] = not is_blank(text) and not is_currency(text.strip(" -"))

    def evidence(self, name: str) -> set[str]:
        """A count is whole, so its 1.234 shows that the decimal mark is a comma."""
        if self._marks or name in FRACTIONAL:
            return self._marks
        return {_as_thousands(amount) for amount in self._open.values()}

    def read(self, name: str, file_mark: str | None, table: Table) -> Amounts:
        column, assumed = self._column, None
        mark = _only(self._marks) or (file_mark if name in FRACTIONAL else None)
        whole = name not in FRACTIONAL or (name in MONEY and _has_no_cents(column, table))
        for code, amount in self._open.items():
            thousands = _as_thousands(amount)
            if not mark and not whole and (self._marks or not amount.unit):
                # Nobody writes money with a comma and three decimals, but APIs do with a point.
                if self._marks or thousands == "," or table.sheet.separator == ";":
                    raise _ambiguous(column, code, table)
                assumed = f"In “{column.header}”, {column.values[code]} is read as thousands."
            self._values[code] = amount.by_mark[mark or thousands]
        micros = 1e6 if plain(column.header).endswith("micros") else 1
        return Amounts(
            self._values[column.codes] / micros,
            self._unreadable[column.codes],
            Column(column.header, self._units, column.codes),
            assumed,
        )


def _usual_mark(shape: str) -> str | None:
    return next((mark for mark, pattern in _USUAL.items() if pattern.fullmatch(shape)), None)


def amount_in(text: str) -> Amount | None:
    if either := _EITHER.fullmatch(text):
        before, mark, after = either.groups()
        other = "," if mark == "." else "."
        return Amount({mark: float(f"{before}.{after}"), other: float(before + after)})
    bare = " ".join(normalize("NFKC", text).split()).lstrip("'=").strip('"')
    if len(bare) > LONGEST_NUMBER or not (cell := _CELL.fullmatch(bare)):
        return None
    unit = cell["before"] or cell["after"] or ""
    if not all(is_currency(mark) for mark in (cell["before"], cell["after"]) if mark):
        return None
    sign = "-" if (cell["sign"] + cell["inner"] + cell["end"]).strip("+") else ""
    digits, power = cell["digits"], cell["power"] or ""
    by_mark = {
        mark: float(sign + digits.translate(_TO_PYTHON[mark]) + power)
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }
    return Amount(by_mark, unit) if by_mark and all(map(isfinite, by_mark.values())) else None


def _as_thousands(amount: Amount) -> str:
    """The decimal mark under which the amount's one separator groups thousands."""
    return max(amount.by_mark, key=lambda mark: abs(amount.by_mark[mark]))


def _marks(amounts: Iterable[Amount | None]) -> set[str]:
    return {mark for a in amounts if a and len(a.by_mark) == 1 for mark in a.by_mark}


def _only(marks: set[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None


def _has_no_cents(column: Column, table: Table) -> bool:
    stated = table.columns["currency"].values if "currency" in table.columns else ()
    return any(minor_unit(code) == 1 for code in (header_currency(column.header), *stated))


def _ambiguous(column: Column, code: int, table: Table) -> UnreadableFile:
    line = table.lines[np.argmax(column.codes == code)]
    return UnreadableFile(
        f"In “{column.header}”, row {line:,}, {column.values[code]} could be thousands or a "
        'decimal. Write the amounts with two decimals, or put `decimal: ","` or `decimal: "."` '
        "in columns.yaml."
    )
