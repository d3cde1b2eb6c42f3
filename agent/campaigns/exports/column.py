"""A column as its distinct values, so that a million cells cost one reading of each spelling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Column:
    header: str
    values: Sequence[str]
    codes: Integers
    """Each row's place in `values`."""

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(value)) for value in self.values], dtype=bool)[self.codes]

    def map(self, change: Callable[[str], str]) -> Self:
        return type(self)(self.header, [change(value) for value in self.values], self.codes)

    def overlaid(self, rows: Mask, other: "Column") -> Self:
        """This column, with the other's cells in these rows."""
        codes = np.where(rows, other.codes + len(self.values), self.codes)
        return type(self)(self.header, [*self.values, *other.values], codes)

    def among(self, rows: Mask) -> set[str]:
        used = np.flatnonzero(np.bincount(self.codes[rows]))
        return {self.values[code] for code in used.tolist()}
