"""Finds rows that were pasted into a file twice."""

from math import prod

import numpy as np

from agent.campaigns.exports.column import Mask
from agent.campaigns.exports.export import Export
from agent.campaigns.merge import questions
from agent.campaigns.merge.matches import PROVING_AMOUNTS, RESTATED
from agent.campaigns.merge.share import Outcome, Share
from agent.campaigns.merge.units import DAYS
from agent.campaigns.table import CAMPAIGN_KINDS

MOST = 0.8
TRIFLING = 0.0001
"""Two ads with one name can well have spent the same cent."""


def question_repeats(share: Share, outcome: Outcome) -> None:
    export, decided = share.export, outcome.decisions.about(share.name, "repeats")
    if decided == "all" or export.kind not in CAMPAIGN_KINDS or not export.summable:
        return
    if export.about.report.matches_total or export.about.synced:
        return
    measure, rows = export.summable[0], _repeated(export) | _within_longer_rows(export)
    if share.total(measure, rows) <= TRIFLING * abs(share.total(measure, share.kept)):
        return
    likely = len(np.unique(export.measures[measure][rows])) >= PROVING_AMOUNTS
    if decided is None:
        outcome.undecided.append(questions.repeats(share, rows, measure, once=likely))
    if decided or likely:
        share.kept &= ~rows


def _repeated(export: Export) -> Mask:
    """Each row that a later one repeats. A cell is one series on one day."""
    found = np.zeros(len(export.series), dtype=bool)
    rows = np.flatnonzero(export.measures[export.summable[0]] > 0)
    cells = export.series[rows].astype(np.int64) * DAYS + export.first[rows]
    if not (np.diff(np.sort(cells)) == 0).any():
        return found
    amounts = np.nan_to_num([export.measures[name][rows] for name in export.summable])
    order = np.lexsort((*amounts, export.last[rows], cells))
    rows, cells, amounts = rows[order], cells[order], amounts[:, order]
    follows = (np.diff(cells) == 0) & (np.diff(export.last[rows]) == 0)
    copied = np.append(follows & (np.diff(amounts) == 0).all(0), False)
    cell = np.cumsum(np.append(False, ~follows))
    # Among rows that a breakdown tells apart, a few are equal by chance. A paste repeats them all.
    single = np.bincount(cell, ~(copied | np.roll(copied, 1)))
    sizes = np.bincount(cell)[cell]
    slices = prod(map(len, export.about.breakdown.values()))
    if single.any() or sizes.max() > slices:
        found[rows[copied & (single[cell] == 0)]] = True

    # A later export that is pasted below an earlier one has restated the days that they share.
    near = np.abs(np.diff(amounts[0])) <= RESTATED * np.maximum(amounts[0, 1:], amounts[0, :-1])
    paired = np.append(follows & near, False) & (sizes == 2)
    day = np.unique(export.first[rows], return_inverse=True)[1]
    doubled = 2 * np.bincount(day, paired) >= MOST * np.bincount(day)
    if (np.bincount(day, sizes > 1) == 0).any() and not export.about.breakdown:
        places = np.flatnonzero(follows & (sizes[:-1] == 2) & doubled[day[:-1]])
        found[np.minimum(rows[places], rows[places + 1])] = True
    return found


def _within_longer_rows(export: Export) -> Mask:
    """As when the month to date is pasted in each week: one series, one start, several ends."""
    found = np.zeros(len(export.series), dtype=bool)
    if export.longest_row == 1 or not export.dated or export.is_part:
        return found
    order = np.lexsort((-export.last, export.first, export.series))
    offset = export.series[order].astype(np.int64) * DAYS
    first, last = offset + export.first[order], offset + export.last[order]
    starts_together, ends_apart = np.diff(first) == 0, np.diff(last) != 0
    if (starts_together & ends_apart).any():
        opens = np.append(True, last[1:] > np.maximum.accumulate(last)[:-1])
        longest = np.flatnonzero(opens)[np.cumsum(opens) - 1]
        found[order] = (first != first[longest]) | (last != last[longest])
    return found
