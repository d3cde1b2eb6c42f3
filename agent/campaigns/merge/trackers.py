"""Finds the amounts in a team's own sheet that exports have too, whatever it calls the channel."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from agent.campaigns.exports.column import Numbers
from agent.campaigns.exports.export import ALWAYS
from agent.campaigns.exports.vocabulary import plain, vocabulary
from agent.campaigns.merge import questions
from agent.campaigns.merge.accounts import Account
from agent.campaigns.merge.matches import CENT, PROVING_AMOUNTS, RESTATED, SAME
from agent.campaigns.merge.share import Outcome, Share
from agent.campaigns.merge.stretches import Stretches

WEEK = 7
"""Spend is compared by the week at least, since a sheet's days may be in another time zone."""
_PLATFORMS_BY_WORD = {
    "social": {"Meta", "TikTok", "LinkedIn", "Pinterest", "Snapchat", "Reddit", "X"},
    **{word: {"Google Ads", "Microsoft Ads"} for word in ("search", "ppc", "sem")},
}

Accounts = frozenset[Account]
Daily = Mapping[Account, Numbers]


def question_trackers(shares: Sequence[Share], outcome: Outcome) -> None:
    spending = [share for share in shares if _measure(share) in share.export.summable]
    for sheet in spending:
        if not (channels := _channels(sheet)):
            continue
        kind = sheet.export.kind
        rivals = [s for s in spending if s.export.kind == kind and s.accounts - _channels(s)]
        rivals = [s for s in rivals if s is not sheet and s.within(*sheet.export.span).any()]
        if not rivals:
            continue
        days = _days([sheet] if sheet.export.dated else rivals)
        ours = _by_day({sheet: channels}, *days)
        theirs = _by_day({rival: rival.accounts - _channels(rival) for rival in rivals}, *days)
        step = max(WEEK, *(share.export.longest_row for share in (sheet, *rivals)))
        placed: set[Account] = set()
        for gap, own, others in sorted(_alike(ours, theirs, step), key=_likeliest_first):
            if placed.isdisjoint(both := own | others):
                placed |= both
                keys: dict[Share, Sequence[Hashable]] = {
                    side: [i.account in accounts or None for i in side.identities]
                    for side, accounts in ({sheet: own} | dict.fromkeys(rivals, others)).items()
                }
                _resolve(Stretches(sheet, rivals, keys, _measure(sheet)), gap, outcome)


def _measure(share: Share) -> str:
    return "revenue" if share.export.kind == "shop sales" else "spend"


def _channels(share: Share) -> set[Account]:
    """Its accounts on no known platform, like "Paid social", or with no name of any sort."""
    known: set[str | None] = set(vocabulary().platforms.values())
    if "campaign" in share.export.levels:
        known.add(None)
    return {account for account in share.accounts if account.platform not in known}


def _days(shares: Sequence[Share]) -> tuple[int, int]:
    reports = [share.export.about.report for share in shares]
    days = [day.toordinal() for r in reports for day in (r.first_day, r.last_day) if day]
    return min(days, default=1), max(days, default=1)


def _by_day(accounts: Mapping[Share, Collection[Account]], first: int, last: int) -> Daily:
    """A row's spend is spread over its days, or over all of these if it has none."""
    length = last - first + 1
    daily: defaultdict[Account, Numbers] = defaultdict(lambda: np.zeros(length))
    for share, own in accounts.items():
        export, within = share.export, share.within(first, last)
        for account in own:
            rows = (
                within & np.array([i.account is account for i in share.identities])[export.series]
            )
            dated = export.last[rows] < ALWAYS.last.toordinal()
            start = np.where(dated, export.first[rows] - first, 0)
            end = np.where(dated, export.last[rows] - first + 1, length)
            rate = np.nan_to_num(export.measures[_measure(share)][rows]) / (end - start)
            rises, falls = (np.bincount(d.clip(0, length), rate, length + 1) for d in (start, end))
            daily[account] += np.cumsum(rises - falls)[:-1]
    in_order = sorted(daily, key=lambda account: (account.platform or "", account.label or ""))
    return {account: daily[account] for account in in_order if daily[account].max() >= CENT}


def _alike(ours: Daily, theirs: Daily, step: int) -> Iterator[tuple[float, Accounts, Accounts]]:
    """Channels whose spend is near that of accounts, or whose name may stand for them."""
    totals = {each: np.sum([theirs[a] for a in each], 0) for each in _sums_of_accounts(theirs)}
    for own in _sums_of_channels(ours):
        spend = np.sum([ours[channel] for channel in own], 0)
        held = {account for account in theirs if all(_may_hold(c, account) for c in own)}
        for others, total in totals.items():
            days = np.flatnonzero(total >= CENT)
            a, b = (np.bincount(days // step, side[days]) for side in (spend, total))
            gap = float(np.abs(a - b).sum() / np.maximum(a, b).sum())
            if gap <= RESTATED or others == held:
                yield gap, own, others


def _likeliest_first(found: tuple[float, Accounts, Accounts]) -> tuple[bool, bool, float]:
    """Amounts can be near by chance, so unless they are the same, the channel's name goes first."""
    gap, own, others = found
    return gap > SAME, not all(_may_hold(c, account) for c in own for account in others), gap


def _may_hold(channel: Account, account: Account) -> bool:
    """Going by its name. A sheet that names nothing may be the total of everything."""
    return not channel.platform or account.platform in _platforms_in(channel.platform)


def _platforms_in(label: str) -> set[str]:
    words, known = [plain(word) for word in re.findall(r"\w+", label)], vocabulary().platforms
    named = {known[word] for word in words if word in known}
    return named or {platform for word in words for platform in _PLATFORMS_BY_WORD.get(word, ())}


def _sums_of_channels(channels: Collection[Account]) -> list[Accounts]:
    """Each, all, and those that name one platform, like "Google Search" and "Google Display"."""
    named: defaultdict[str, set[Account]] = defaultdict(set)
    for channel in channels:
        for platform in sorted(_platforms_in(channel.platform or "")):
            named[platform].add(channel)
    groups = [*([channel] for channel in channels), *named.values(), channels]
    return list(dict.fromkeys(frozenset(group) for group in groups if group))


def _sums_of_accounts(accounts: Collection[Account]) -> list[Accounts]:
    """Each, all, and those of up to three platforms, as "Paid social" may be."""
    platforms = list(dict.fromkeys(account.platform for account in accounts))
    sets = (chosen for size in (1, 2, 3) for chosen in combinations(platforms, size))
    of_platforms = ([a for a in accounts if a.platform in chosen] for chosen in sets)
    groups = [*([account] for account in accounts), *of_platforms, accounts]
    return list(dict.fromkeys(frozenset(group) for group in groups if group))


def _resolve(stretches: Stretches, gap: float, outcome: Outcome) -> None:
    sheet, rivals = stretches.share, stretches.rivals
    if not rivals:
        return
    ours, theirs = stretches.ours, stretches.theirs
    equal = np.unique(ours[np.abs(ours - theirs) < CENT / 2])
    # A day on which the sheet has more may hold spend that no export does.
    proven = len(equal) >= PROVING_AMOUNTS and (ours <= (1 + SAME) * theirs + CENT).all()
    decisions = (
        outcome.decisions.between(
            sheet.name, rival.name, "instead of", "as well as", "other campaigns than"
        )
        for rival in rivals
    )
    decision = next(filter(None, decisions), None)
    once = decision.verb == "instead of" if decision else bool(equal.any() or gap <= SAME)
    if not (decision or proven):
        files = {sheet.export.file, *(rival.export.file for rival in rivals)}
        if any(files == set(asked.files) for asked in outcome.undecided):
            return
        outcome.undecided.append(questions.tracker(stretches, once=once))
    if decision and once and decision.file == sheet.name:
        for rival in rivals:
            outcome.replace(rival, stretches.rows(rival), [sheet], stretches.measure, ours.sum())
    elif once or proven:
        outcome.replace(sheet, stretches.rows(sheet), rivals, stretches.measure, theirs.sum())
