"""Finds the campaigns of two exports whose amounts are the same, or near, on the same days."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from agent.campaigns.exports.column import Integers, Numbers
from agent.campaigns.exports.export import Export
from agent.campaigns.merge.units import DAYS, Unit, Units

RESTATED = 0.11
"""About a tenth: the most by which a platform is taken to restate its own figures."""
SAME = 0.005
"""Amounts this near are as good as equal."""
CENT = 0.01
PROVING_AMOUNTS = 3
"""Two campaigns can share a daily budget, but not this many different amounts on the same days."""
TELLING_PERIODS = 5
"""Over fewer, amounts can rise and fall together by chance."""
IN_STEP, IN_STEP_UNDER_ANOTHER_NAME = 0.9, 0.98
"""The correlation of amounts that rise and fall together."""
_FAR = 0.1
_GRID_CELLS = 4_000_000


class Match(NamedTuple):
    ours: Unit
    theirs: Unit
    proven: bool
    in_step: bool
    """Whether the amounts rise and fall together, as two campaigns on like budgets do not."""


Matches = dict[tuple[Export, Export], list[Match]]


def find_matches(campaigns: Mapping[Export, Units], accounts: Mapping[Export, Units]) -> Matches:
    """For each two exports that may hold the same amounts, in the order in which they are given."""
    found: Matches = {}
    for one, other in combinations(campaigns, 2):
        if one.meets(other) and one.shared_measure(other) and not _other_slices(one, other):
            units = campaigns if "campaign" in one.levels & other.levels else accounts
            found[one, other] = _matches(units[one], units[other])
    return found


def _other_slices(one: Export, other: Export) -> bool:
    """Like a file for the US and a file for Canada."""
    ours, theirs = one.about.breakdown, other.about.breakdown
    return any(ours[column].isdisjoint(theirs[column]) for column in ours.keys() & theirs)


def _matches(ours: Units, theirs: Units) -> list[Match]:
    if ours.distinct == theirs.distinct and all(holder.platform for holder in ours.holders):
        return []
    if not any(a.may_be(b) for a in ours.holders for b in theirs.holders):
        return []
    by_id = list(_same_id_and_name(ours, theirs))
    if not len(periods := _shared_periods(ours, theirs)):
        return by_id
    measure = ours.export.shared_measure(theirs.export) or ""
    a, b = ours.grid(measure, periods), theirs.grid(measure, periods)
    # The last shared period may not have been over.
    finished = slice(-1) if len(periods) > 1 else slice(None)
    if not (pairs := _candidates(ours, theirs, a[:, finished], b[:, finished])):
        return by_id
    rows, columns = np.array(pairs).T
    grids = [(a[rows], b[columns])]
    others = {"impressions", "clicks"}.intersection(ours.export.summable, theirs.export.summable)
    for name in others - {measure}:
        grids.append((ours.grid(name, periods)[rows], theirs.grid(name, periods)[columns]))
    units = [(ours.all[row], theirs.all[column]) for row, column in pairs]
    breakdowns = _shape(ours.export) != _shape(theirs.export)
    return by_id + list(_judged(units, np.array(grids), finished, breakdowns))


def _shape(export: Export) -> object:
    return export.levels, export.about.segment, export.about.breakdown.keys(), export.longest_row


def _same_id_and_name(ours: Units, theirs: Units) -> Iterator[Match]:
    """This places a sheet that names no platform."""
    if not all(holder.platform for holder in ours.holders | theirs.holders):
        known = {unit[1:]: unit for unit in theirs.all if unit.id}
        for unit in ours.all:
            if (twin := known.get(unit[1:])) and unit.holder.may_be(twin.holder):
                yield Match(unit, twin, proven=True, in_step=True)


def _shared_periods(ours: Units, theirs: Units) -> Integers:
    """Those of the file with longer rows that lie within the other's days."""
    fine, coarse = sorted((ours, theirs), key=lambda units: units.export.longest_row)
    periods, (first, last) = coarse.periods, fine.export.span
    if coarse.export.dated:
        periods = periods[(periods >= first * DAYS) & (periods % DAYS <= last)]
    return periods[-max(_GRID_CELLS // max(len(ours.all), len(theirs.all)), 1) :]


def _candidates(ours: Units, theirs: Units, a: Numbers, b: Numbers) -> list[tuple[int, int]]:
    """Each of our units with the one whose amounts are nearest, and with its namesakes."""
    pairs: list[tuple[int, int]] = []
    sizes, step = (b * b).sum(1), max(_GRID_CELLS // len(b), 1)
    for start in range(0, len(a), step):
        some = a[start : start + step]
        own, distances = (some * some).sum(1), sizes - 2 * some @ b.T
        near = np.flatnonzero(distances.min(1) + own < _FAR * own)
        pairs += zip((start + near).tolist(), distances[near].argmin(1).tolist(), strict=True)
    named: defaultdict[str | None, list[int]] = defaultdict(list)
    for column, unit in enumerate(theirs.all if pairs else ()):
        named[unit.name].append(column)
    pairs += [(row, column) for row, _ in pairs for column in named[ours.all[row].name]]
    distinct = dict.fromkeys(pairs)
    return [(i, j) for i, j in distinct if _may_be(ours.all[i], theirs.all[j])]


def _may_be(one: Unit, other: Unit) -> bool:
    return one.holder.may_be(other.holder) and not told_apart(one, other)


def told_apart(one: Unit, other: Unit) -> bool:
    """Whether both have an id of the same sort, and not the same one."""
    same_sort = bool(one.platform_id) == bool(other.platform_id)
    return bool(one.id and other.id and same_sort and one.id != other.id)


def _judged(
    units: Sequence[tuple[Unit, Unit]], grids: Numbers, finished: slice, breakdowns: bool
) -> Iterator[Match]:
    """`grids` is by measure, side, pair and period. `breakdowns` may be two views of one total."""
    ours, theirs = grids[:, 0], grids[:, 1]
    a, b = ours[..., finished], theirs[..., finished]
    gaps = np.abs(a - b).sum(2) / np.maximum(a, b).sum(2).clip(min=CENT)
    equal = (np.abs(ours - theirs) < CENT / 2) & (ours >= 1)
    # Counts that are round may be anybody's, like a budget.
    equal[1:] &= equal[0] & (ours[1:] % 5 > 0)
    mostly_equal = 2 * equal[0].sum(1) >= ((ours[0] > 0) | (theirs[0] > 0)).sum(1)
    namesakes = np.array([one.name == other.name for one, other in units])
    together = np.unique(ours[0, namesakes & mostly_equal][equal[0, namesakes & mostly_equal]])
    steps = _correlations(a[0], b[0])
    for n, (one, other) in enumerate(units):
        in_step = steps[n] >= (IN_STEP if namesakes[n] else IN_STEP_UNDER_ANOTHER_NAME)
        amounts = len(np.unique(ours[:, n][equal[:, n]])) if mostly_equal[n] else 0
        if namesakes[n] and mostly_equal[n]:
            amounts = max(amounts, len(together))
        same = namesakes[n] and gaps[0, n] <= SAME and (in_step or (breakdowns and not one.name))
        near = gaps[0, n] <= RESTATED and (
            in_step or (np.isnan(steps[n]) and gaps[:, n].max() <= RESTATED)
        )
        if (proven := bool(amounts >= PROVING_AMOUNTS or same)) or near:
            yield Match(one, other, proven, bool(in_step or proven))


def _correlations(a: Numbers, b: Numbers) -> Numbers:
    """NaN where the amounts are too few or too even to tell."""
    few = (np.maximum(a, b) > 0).sum(1) < TELLING_PERIODS
    a, b = a - a.mean(1, keepdims=True), b - b.mean(1, keepdims=True)
    spread = np.sqrt((a * a).sum(1) * (b * b).sum(1))
    steps: Numbers = (a * b).sum(1) / np.where(few | (spread < CENT), np.nan, spread)
    return steps
