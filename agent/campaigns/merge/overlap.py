"""Drops the rows of an export that a better one already counts."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from agent.campaigns.exports.column import Integers, Mask
from agent.campaigns.exports.export import ALWAYS, Export, alike
from agent.campaigns.merge.accounts import Account
from agent.campaigns.merge.identity import Identity

_DAYS_APART = ALWAYS.last.toordinal() + 1
"""Each key gets a stretch of its own on one line of days, so that one search serves them all."""


class Share:
    """The rows of an export that count."""

    def __init__(self, export: Export, identities: list[Identity], attached: bool) -> None:
        self.export, self.identities, self.attached = export, identities, attached
        self.kept: Mask = np.ones(len(export.series), dtype=bool)

    @cached_property
    def accounts(self) -> set[Account]:
        return {identity.account for identity in self.identities}

    def total(self, measure: str, rows: Mask) -> float:
        return float(np.nansum(self.export.measures[measure][rows]))


@dataclass(frozen=True)
class Overlap:
    loser: Share
    rows: Mask
    winners: list[Share]
    measure: str | None
    """What both sides hold, and the next two are in. None if the winners differ in that."""
    dropped: float
    counted: float

    @property
    def agrees(self) -> bool:
        return self.measure is not None and alike(self.dropped, self.counted)

    @property
    def covered(self) -> bool:
        """Whether the winners speak for all the days of these rows, and can stand in for them."""
        export, winners = self.loser.export, [winner.export for winner in self.winners]
        fits = all(w.longest_row == 1 or export.longest_row > 1 for w in winners)
        return fits and bool(_covered(export, winners)[self.rows].all())


def count_once(best_first: Sequence[Share]) -> list[Overlap]:
    overlaps = []
    for place, share in enumerate(best_first):
        pairs = [_Pair(share, rival) for rival in best_first[:place] if _may_overlap(share, rival)]
        overlap = _overlap(share, pairs)
        if overlap and (swaps := _keep_whole_periods(share, pairs, overlap)):
            overlaps += swaps
            overlap = _overlap(share, pairs)
        if overlap:
            share.kept &= ~overlap.rows
            overlaps.append(overlap)
    return overlaps


def _may_overlap(share: Share, rival: Share) -> bool:
    return (
        share.export.meets(rival.export)
        and not share.accounts.isdisjoint(rival.accounts)
        and share.export.shared_measure(rival.export) is not None
        and bool(rival.kept.any())
    )


class _Pair:
    """Two exports, compared at the levels that both have."""

    def __init__(self, share: Share, rival: Share) -> None:
        self.share, self.rival = share, rival
        a, b = share.export, rival.export
        levels = a.levels & b.levels
        if a.about.segment != b.about.segment:
            levels -= {"ad_group"}
        # Where a campaign's figures are the same, ads under other names were only renamed.
        whole = a.agreeing(b) if "campaign" in levels and len(levels) > 1 else set()
        numbers = defaultdict[Hashable, int](count().__next__)
        self._keys = {
            side: np.array([numbers[_key(one, levels, whole)] for one in side.identities])
            for side in (share, rival)
        }

    def ours(self) -> Mask:
        """The share's rows that the rival also has."""
        return self._meeting(self.share, self.rival, self.rival.kept)

    def theirs(self, rows: Mask) -> Mask:
        """The rival's rows that overlap these rows of the share."""
        return self._meeting(self.rival, self.share, rows)

    def _meeting(self, side: Share, other: Share, rows: Mask) -> Mask:
        if not rows.any():
            return np.zeros_like(side.kept)
        starts, ends = (days[rows] for days in self._on_line(other))
        order = np.argsort(starts)
        reach = np.maximum.accumulate(ends[order])
        first, last = self._on_line(side)
        before = np.searchsorted(starts[order], last, side="right") - 1
        return side.kept & (before >= 0) & (reach[before] >= first)

    def _on_line(self, side: Share) -> tuple[Integers, Integers]:
        offset = self._keys[side][side.export.series] * _DAYS_APART
        return offset + side.export.first, offset + side.export.last


def _key(identity: Identity, levels: frozenset[str], whole: set[str | None]) -> Hashable:
    labels = identity.labels
    if labels.campaign and labels.campaign.casefold() in whole:
        levels = frozenset({"campaign"})
    names = {"campaign": identity.campaign, "ad_group": labels.ad_group, "ad": labels.ad}
    return identity.account, *(name for level, name in names.items() if level in levels)


def _overlap(share: Share, pairs: Sequence[_Pair]) -> Overlap | None:
    hits = {pair: rows for pair in pairs if (rows := pair.ours()).any()}
    if not hits:
        return None
    rows = np.logical_or.reduce(list(hits.values()))
    winners = [pair.rival for pair in hits]
    shared = (m for m in share.export.summable if all(m in w.export.summable for w in winners))
    if not (measure := next(shared, None)):
        return Overlap(share, rows, winners, None, 0, 0)
    counted = sum(pair.rival.total(measure, pair.theirs(own)) for pair, own in hits.items())
    return Overlap(share, rows, winners, measure, share.total(measure, rows), counted)


def _keep_whole_periods(share: Share, pairs: Sequence[_Pair], overlap: Overlap) -> list[Overlap]:
    """A row for a month cannot be cut, so a few of its days from another file give way to it."""
    export = share.export
    nothing_lost = overlap.agrees or overlap.counted > overlap.dropped
    if nothing_lost or not export.dated or export.about.by_keyword:
        return []
    uncovered = overlap.rows & ~_covered(export, [winner.export for winner in overlap.winners])
    swaps = []
    for pair in pairs:
        longer = uncovered & (export.last - export.first >= pair.rival.export.longest_row)
        measure = export.shared_measure(pair.rival.export)
        if measure and (rows := pair.theirs(longer)).any():
            dropped, counted = pair.rival.total(measure, rows), share.total(measure, longer)
            swaps.append(Overlap(pair.rival, rows, [share], measure, dropped, counted))
            pair.rival.kept &= ~rows
    return swaps


def _covered(export: Export, others: Sequence[Export]) -> Mask:
    """The rows of which every day lies within the period of one of the others."""
    covered = np.zeros(len(export.series), dtype=bool)
    start = end = -1
    for first, last in sorted(other.span for other in others):
        start, end = first if first > end + 1 else start, max(end, last)
        covered |= (export.first >= start) & (export.last <= end)
    return covered
