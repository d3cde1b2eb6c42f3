"""Asks about rows under different keys that may be the same amounts all the same."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from agent.campaigns.exports.export import Export
from agent.campaigns.merge import questions
from agent.campaigns.merge.accounts import Account
from agent.campaigns.merge.identity import Identity
from agent.campaigns.merge.matches import Match, Matches, are_comparable, told_apart
from agent.campaigns.merge.overlap import partness
from agent.campaigns.merge.plans import set_aside_as_plan
from agent.campaigns.merge.share import Outcome, Share
from agent.campaigns.merge.stretches import Stretches
from agent.campaigns.merge.units import Unit, Units

Unshared = dict[Unit, Identity]


def question_lookalikes(
    best_first: Sequence[Share],
    campaigns: Mapping[Export, Units],
    accounts: Mapping[Export, Units],
    matches: Matches,
    outcome: Outcome,
) -> None:
    shares = {share.export: share for share in best_first}
    places = {share: place for place, share in enumerate(best_first)}
    for (one, other), found in matches.items():
        if one not in shares or other not in shares:
            continue
        a, b = shares[one], shares[other]
        if campaigns[one].all_have_ids and campaigns[other].all_have_ids:
            continue
        if not (a.within(*other.span).any() and b.within(*one.span).any()):
            continue
        units = campaigns if "campaign" in one.levels & other.levels else accounts
        unclear = _folders_are_unclear(units[one], units[other])
        if not found and all(_apart(x, y, unclear) for x in a.accounts for y in b.accounts):
            continue
        ours, theirs, related = _unshared(a, b, units)
        near = [match for match in found if match.ours in ours and match.theirs in theirs]
        near = _telling(near, ours, theirs)
        pairs = [match[:2] for match in near] + _namesakes(a, b, ours, theirs, bool(near), unclear)
        doubted = {a: {pair[0] for pair in pairs}, b: {pair[1] for pair in pairs}}
        if related and (gone := _replaced(ours, theirs)):
            doubted[a] |= gone
            doubted[b] |= _replaced(theirs, ours)
        if doubted[a] and doubted[b]:
            keys: dict[Share, Sequence[Hashable]] = {
                side: [unit in own or None for unit in units[side.export].of_series]
                for side, own in doubted.items()
            }
            rival, share = sorted((a, b), key=places.__getitem__)
            stretches = Stretches(share, [rival], keys, one.shared_measure(other) or "")
            renamed = related or any(x.name != y.name for x, y in pairs)
            likely = any(_is_likely(m, ours[m.ours], theirs[m.theirs], related) for m in near)
            _resolve(stretches, outcome, renamed=renamed, likely=likely)


def _unshared(a: Share, b: Share, units: Mapping[Export, Units]) -> tuple[Unshared, Unshared, bool]:
    """Each file's units that spend on the other's days under a key that the other lacks.

    The last value is whether the two files have any campaign in common.
    """
    by_campaign = "campaign" in a.export.levels & b.export.levels
    keys = {s: s.campaigns if by_campaign else [i.account for i in s.identities] for s in (a, b)}
    shared = set(keys[a]) & set(keys[b])
    measure = a.export.shared_measure(b.export) or ""

    def own(side: Share, other: Share) -> Unshared:
        if shared.issuperset(keys[side]):
            return {}
        export, of_series = side.export, units[side.export].of_series
        rows = side.within(*other.export.span) & (export.measures[measure] > 0)
        spending = np.unique(export.series[rows]).tolist()
        return {of_series[n]: side.identities[n] for n in spending if keys[side][n] not in shared}

    return own(a, b), own(b, a), by_campaign and bool(shared)


def _telling(near: Sequence[Match], ours: Unshared, theirs: Unshared) -> list[Match]:
    """Among many campaigns a few are near by chance, so most must be, or they must be in step."""

    def apart(match: Match) -> bool:
        return ours[match.ours].account.is_named_apart(theirs[match.theirs].account)

    if len({match.theirs for match in near}) == len(ours) == len(theirs) > 1:
        return list(near)
    near = [m for m in near if m.in_step or m.ours.name == m.theirs.name or not apart(m)]
    matched = min(len({match.ours for match in near}), len({match.theirs for match in near}))
    most = 2 * matched > min(len(ours), len(theirs))
    return [match for match in near if most or (match.in_step and not apart(match))]


def _is_likely(match: Match, ours: Identity, theirs: Identity, related: bool) -> bool:
    same_name = match.ours.name == match.theirs.name
    return (
        match.in_step or related or (same_name and not ours.account.is_named_apart(theirs.account))
    )


def _namesakes(
    a: Share, b: Share, ours: Unshared, theirs: Unshared, near: bool, unclear: bool
) -> list[tuple[Unit, Unit]]:
    """Campaigns of one name, in accounts that nothing joins or sets apart."""
    same_layout = a.export.about.report.columns == b.export.about.report.columns
    named = {unit.name: unit for unit in theirs}
    pairs = []
    for unit in ours:
        if (twin := named.get(unit.name)) is None or told_apart(unit, twin):
            continue
        one, other = ours[unit].account, theirs[twin].account
        platforms = one.platform, other.platform
        alike = same_layout or all(platforms) or (unit.name and any(platforms))
        if one.may_be(other) and (near or (alike and not _apart(one, other, unclear))):
            pairs.append((unit, twin))
    return pairs


def _apart(one: Account, other: Account, unclear: bool) -> bool:
    return one.is_named_apart(other) and ((one.has_column and other.has_column) or not unclear)


def _folders_are_unclear(ours: Units, theirs: Units) -> bool:
    """Folders may as well be by period or by kind of report, if their files look like that."""
    a, b = ours.export, theirs.export
    early, late = sorted((a.span, b.span))
    if early[0] < early[1] == late[0] < late[1] or a.is_part != b.is_part:
        return True
    shared = ours.places.keys() & theirs.places.keys()
    most = 2 * len(shared) > min(len(ours.places), len(theirs.places))
    return most and (partness(a) != partness(b) or not are_comparable(ours, theirs))


def _replaced(ours: Unshared, theirs: Unshared) -> set[Unit]:
    """Our campaigns in whose account the other file has one that we lack: maybe a new name."""
    others = {(i.account, bool(unit.id)) for unit, i in theirs.items()}
    return {
        unit
        for unit, identity in ours.items()
        if (identity.account, False) in others
        or (not unit.id and (identity.account, True) in others)
    }


def _resolve(stretches: Stretches, outcome: Outcome, *, renamed: bool, likely: bool) -> None:
    if not stretches.rivals:
        return
    share, [rival] = stretches.share, stretches.rivals
    decision = outcome.decisions.between(
        share.name, rival.name, "instead of", "as well as", "other campaigns than"
    )
    if decision is None:
        if set_aside_as_plan(stretches, rival, outcome):
            return
        outcome.undecided.append(questions.lookalike(stretches, renamed=renamed, once=likely))
    if decision.verb == "instead of" if decision else likely:
        winner, loser = (
            (share, rival) if decision and decision.file == share.name else (rival, share)
        )
        counted = winner.total(stretches.measure, stretches.rows(winner))
        outcome.replace(loser, stretches.rows(loser), [winner], stretches.measure, counted)
