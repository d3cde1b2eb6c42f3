"""Finds the campaigns of two exports whose amounts are the same, or near, on the same days."""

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
PROVING_AMONG_MANY = 7
"""Among many small campaigns, two can have the same amounts on a few days by chance."""
TELLING_PERIODS = 5
"""Over fewer, amounts can rise and fall together by chance."""
IN_STEP, IN_STEP_UNDER_ANOTHER_NAME = 0.9, 0.98
"""The correlation of amounts that rise and fall together."""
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
    first_copy: dict[Export, Export] = {}
    for one, other in combinations(campaigns, 2):
        if one.meets(other) and one.shared_measure(other) and not _other_slices(one, other):
            units = campaigns if "campaign" in one.levels & other.levels else accounts
            ours, theirs = units[one], units[other]
            first = first_copy.get(one, one)
            # Two files that are proven to be the same as a third need not be compared.
            known = first is first_copy.get(other) or _have_keys(ours, theirs)
            found[one, other] = matches = [] if known else _matches(ours, theirs)
            if sum(m.proven for m in matches) == len(ours.all) == len(theirs.all):
                first_copy[other] = first
    return found


def _have_keys(ours: Units, theirs: Units) -> bool:
    """Whether the files' own labels leave nothing for their amounts to tell."""
    if not all(holder.platform for holder in ours.holders | theirs.holders):
        return False
    return (ours.all_have_ids and theirs.all_have_ids) or ours.distinct == theirs.distinct


def _other_slices(one: Export, other: Export) -> bool:
    """Like a file for the US and a file for Canada."""
    ours, theirs = one.about.breakdown, other.about.breakdown
    return any(ours[column].isdisjoint(theirs[column]) for column in ours.keys() & theirs)


def _matches(ours: Units, theirs: Units) -> list[Match]:
    if not any(a.may_be(b) for a in ours.holders for b in theirs.holders):
        return []
    by_id = list(_same_id_and_name(ours, theirs))
    if not len(periods := _shared_periods(ours, theirs)):
        return by_id
    measure = ours.export.shared_measure(theirs.export) or ""
    a, b = ours.grid(measure, periods), theirs.grid(measure, periods)
    # The last shared period may not have been over.
    finished = slice(-1) if len(periods) > 1 else slice(None)
    rows, columns = _candidates(ours, theirs, a, b, finished)
    if not len(rows):
        return by_id
    grids = [(a[rows], b[columns])]
    others = {"impressions", "clicks"}.intersection(ours.export.summable, theirs.export.summable)
    for name in others - {measure}:
        grids.append((ours.grid(name, periods)[rows], theirs.grid(name, periods)[columns]))
    units = [(ours.all[row], theirs.all[column]) for row, column in zip(rows, columns, strict=True)]
    breakdowns = _shape(ours.export) != _shape(theirs.export)
    spending = min(a.any(1).sum(), b.any(1).sum())
    judged = _judged(units, np.array(grids), finished, spending, breakdowns)
    return by_id + [match for match in judged if _may_be(match.ours, match.theirs)]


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


def are_comparable(ours: Units, theirs: Units) -> bool:
    """Whether there is a period for which both files give an amount."""
    starts = _shared_periods(ours, theirs) // DAYS
    in_both = np.isin(starts, ours.periods // DAYS) & np.isin(starts, theirs.periods // DAYS)
    return bool(in_both.any())


def _candidates(
    ours: Units, theirs: Units, a: Numbers, b: Numbers, finished: slice
) -> tuple[Integers, Integers]:
    """Our units whose amounts are near those of their namesake, or of their nearest."""
    nearest = _nearest(a[:, finished], b[:, finished])
    namesake = np.array([theirs.places.get(unit.name, -1) for unit in ours.all])
    also = np.flatnonzero((namesake >= 0) & (namesake != nearest))
    rows, columns = np.append(np.arange(len(a)), also), np.append(nearest, namesake[also])
    x, y, named = a[rows], b[columns], columns == namesake[rows]
    some_equal = 3 * ((np.abs(x - y) < CENT / 2) & (x >= 1)).sum(1) > (x > 0).sum(1)
    x, y = x[:, finished], y[:, finished]
    near = np.abs(x - y).sum(1) < RESTATED * np.maximum(x, y).sum(1)
    apart = bool(ours.labels and theirs.labels and ours.labels.isdisjoint(theirs.labels))
    if near.any():
        steps = _correlations(x, y)
        in_step = steps >= np.where(named, IN_STEP, IN_STEP_UNDER_ANOTHER_NAME)
        one_to_one = len(np.unique(columns[near])) == len(a) == len(b) > 1
        near &= in_step | (np.isnan(steps) & (named | (not apart or one_to_one)))
    # Between two accounts, a few campaigns are near by chance.
    near &= not apart or 2 * near.sum() > min(a.any(1).sum(), b.any(1).sum())
    return rows[near | some_equal], columns[near | some_equal]


def _nearest(a: Numbers, b: Numbers) -> Integers:
    sizes, step = (b * b).sum(1), max(_GRID_CELLS // len(b), 1)
    chunks = (a[start : start + step] for start in range(0, len(a), step))
    return np.concatenate([(sizes - 2 * chunk @ b.T).argmin(1) for chunk in chunks])


def _may_be(one: Unit, other: Unit) -> bool:
    return one.holder.may_be(other.holder) and not told_apart(one, other)


def told_apart(one: Unit, other: Unit) -> bool:
    """Whether both have an id of the same sort, and not the same one."""
    same_sort = bool(one.platform_id) == bool(other.platform_id)
    return bool(one.id and other.id and same_sort and one.id != other.id)


def _judged(
    units: Sequence[tuple[Unit, Unit]],
    grids: Numbers,
    finished: slice,
    spending: int,
    breakdowns: bool,
) -> Iterator[Match]:
    """`grids` is by measure, side, pair and period, and the smaller file has `spending` units.

    With `breakdowns`, the files may be two views of one total.
    """
    ours, theirs = grids[:, 0], grids[:, 1]
    a, b = ours[..., finished], theirs[..., finished]
    gaps = np.abs(a - b).sum(2) / np.maximum(a, b).sum(2).clip(min=CENT)
    equal = (np.abs(ours - theirs) < CENT / 2) & (ours >= 1)
    # Counts that are round may be anybody's, like a budget.
    equal[1:] &= equal[0] & (ours[1:] % 5 > 0)
    mostly_equal = 2 * equal[0].sum(1) >= ((ours[0] > 0) | (theirs[0] > 0)).sum(1)
    if 2 * mostly_equal.sum() < spending:
        mostly_equal &= equal[0].sum(1) >= PROVING_AMONG_MANY
    namesakes = np.array([one.name == other.name for one, other in units])
    together = np.unique(ours[0, namesakes & mostly_equal][equal[0, namesakes & mostly_equal]])
    steps = _correlations(a[0], b[0])
    for n, (one, other) in enumerate(units):
        in_step = steps[n] >= (IN_STEP if namesakes[n] else IN_STEP_UNDER_ANOTHER_NAME)
        amounts = len(np.unique(ours[:, n][equal[:, n]])) if mostly_equal[n] else 0
        if namesakes[n] and mostly_equal[n]:
            amounts = max(amounts, len(together))
        same = namesakes[n] and gaps[0, n] <= SAME and (in_step or (breakdowns and not one.name))
        near = gaps[0, n] <= RESTATED and (in_step or gaps[:, n].max() <= RESTATED)
        if (proven := bool(amounts >= PROVING_AMOUNTS or same)) or near:
            yield Match(one, other, proven, bool(in_step or proven))


def _correlations(a: Numbers, b: Numbers) -> Numbers:
    """NaN where the amounts are too few or too even to tell."""
    few = (np.maximum(a, b) > 0).sum(1) < TELLING_PERIODS
    a, b = a - a.mean(1, keepdims=True), b - b.mean(1, keepdims=True)
    spread = np.sqrt((a * a).sum(1) * (b * b).sum(1))
    steps: Numbers = (a * b).sum(1) / np.where(few | (spread < CENT), np.nan, spread)
    return steps
