"""Finds campaigns that were renamed between two exports without ids, by their figures."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from agent.campaigns.exports.export import Export, alike

K = TypeVar("K", bound=Hashable)
Figures = list[tuple[K, tuple[float, ...]]]
"""Rows by campaign: the first day, the last, and the amounts that both exports have."""
MATCHING_AMOUNTS = 3
"""Two campaigns can share a daily budget, but not this many different amounts on the same days."""


def renames(newest_first: Mapping[Export, Sequence[K | None]]) -> Iterator[tuple[K, K]]:
    """Each campaign's old key and its new one, given the key of each export's series."""
    for _, _, related, before, now in _differences(newest_first):
        found = list(_with_the_same_rows(before, now))
        yield from found or (_with_like_sums(before, now) if related else ())


def possible_renames(
    newest_first: Mapping[Export, Sequence[K | None]],
) -> Iterator[tuple[Export, Export, K, K]]:
    """Exports of the same campaigns and days, in which one campaign went and another came."""
    for new, old, related, before, now in _differences(newest_first):
        if related and before and now:
            yield old, new, before[0][0], now[0][0]


def _differences(
    newest_first: Mapping[Export, Sequence[K | None]],
) -> Iterator[tuple[Export, Export, bool, Figures[K], Figures[K]]]:
    """For each two exports: whether they share a campaign, and the rows of those they do not."""
    held = {export: set(filter(None, keys)) for export, keys in newest_first.items()}
    for new, old in combinations(newest_first, 2):
        if not (new.meets(old) and new.shared_measure(old)):
            continue
        fresh, gone = held[new] - held[old], held[old] - held[new]
        if fresh and gone:
            before = _figures(old, newest_first[old], gone, new)
            now = _figures(new, newest_first[new], fresh, old)
            yield new, old, not held[new].isdisjoint(held[old]), before, now


def _with_the_same_rows(before: Figures[K], now: Figures[K]) -> Iterator[tuple[K, K]]:
    newer = {row[:3]: (key, row) for key, row in now}
    leading: defaultdict[tuple[K, K], set[float]] = defaultdict(set)
    odd: defaultdict[tuple[K, K], set[float]] = defaultdict(set)
    for key, row in before:
        if row[:3] in newer:
            new_key, new_row = newer[row[:3]]
            leading[key, new_key].add(row[2])
            odd[key, new_key] |= set(filter(_is_odd, set(row[2:]) & set(new_row[2:])))
    return (pair for pair in leading if max(len(leading[pair]), len(odd[pair])) >= MATCHING_AMOUNTS)


def _with_like_sums(before: Figures[K], now: Figures[K]) -> list[tuple[K, K]]:
    """Two exports of the same campaigns, where each name that went has a match among the new."""
    old, new = _sums(before), _sums(now)
    if len(old) != len(new):
        return []
    pairs = list(
        zip(sorted(old, key=old.__getitem__), sorted(new, key=new.__getitem__), strict=True)
    )
    return pairs if all(_is_odd(old[a]) and alike(old[a], new[b]) for a, b in pairs) else []


def _is_odd(amount: float) -> bool:
    """Budgets are round, and so are the same in many campaigns."""
    return round(amount, 2) % 5 > 0


def _sums(figures: Figures[K]) -> dict[K, float]:
    """Without the last day if there are others, as it may not have been over."""
    starts = {row[0] for _, row in figures}
    unfinished = max(starts) if len(starts) > 1 else None
    sums: defaultdict[K, float] = defaultdict(float)
    for key, row in figures:
        if row[0] != unfinished:
            sums[key] += row[2]
    return sums


def _figures(export: Export, keys: Sequence[K | None], wanted: set[K], other: Export) -> Figures[K]:
    amounts = [export.measures[name] for name in export.summable if name in other.summable]
    rows = np.array([key in wanted for key in keys])[export.series] & (amounts[0] > 0)
    rows &= (export.first >= other.span[0]) & (export.last <= other.span[1])
    columns = (column[rows].tolist() for column in (export.first, export.last, *amounts))
    own = (keys[series] for series in export.series[rows].tolist())
    return [(key, row) for key, row in zip(own, zip(*columns, strict=True), strict=True) if key]
