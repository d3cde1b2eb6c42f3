"""Finds campaigns that were renamed between two exports without ids, by their figures."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from agent.campaigns.exports.export import Export

K = TypeVar("K", bound=Hashable)
MATCHING_AMOUNTS = 3
"""Two campaigns can share a daily budget, but not this many different amounts on the same days."""


def renames(newest_first: Mapping[Export, Sequence[K | None]]) -> Iterator[tuple[K, K]]:
    """Each campaign's old key and its new one, given the key of each export's series."""
    held = {export: set(filter(None, keys)) for export, keys in newest_first.items()}
    for new, old in combinations(newest_first, 2):
        if not new.meets(old) or not (measure := new.shared_measure(old)):
            continue
        fresh, gone = held[new] - held[old], held[old] - held[new]
        if not fresh or not gone:
            continue
        now = dict(_amounts(new, newest_first[new], fresh, measure, old.span))
        matches: defaultdict[tuple[K, K], set[float]] = defaultdict(set)
        for row, key in _amounts(old, newest_first[old], gone, measure, new.span):
            if row in now:
                matches[key, now[row]].add(row[-1])
        yield from (pair for pair, amounts in matches.items() if len(amounts) >= MATCHING_AMOUNTS)


def _amounts(
    export: Export, keys: Sequence[K | None], wanted: set[K], measure: str, span: tuple[int, int]
) -> Iterator[tuple[tuple[int, int, float], K]]:
    amounts = export.measures[measure]
    rows = np.array([key in wanted for key in keys])[export.series] & (amounts > 0)
    rows &= (export.first >= span[0]) & (export.last <= span[1])
    columns = (export.series, export.first, export.last, amounts)
    for series, first, last, amount in zip(*(c[rows].tolist() for c in columns), strict=True):
        if key := keys[series]:
            yield (first, last, amount), key
