"""Works out which exports are of the same account.

An account is named by its column, else by its folder. Two that are named in the same way are the
same only if the names are. Any others have to show it: by campaign ids, or by the same figures.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from itertools import combinations, islice, product
from pathlib import PurePosixPath
from typing import NamedTuple

from agent.campaigns.exports.export import Export, Series
from agent.campaigns.exports.vocabulary import plain

SHORTEST_PLATFORM_ID = 9
"""Ids this long are unique on their platform. A team's own 104 may be in any account."""


class Evidence(IntEnum):
    NONE = 0
    ONLY_ACCOUNT = 1
    CAMPAIGN_NAMES = 2
    BOTH_UNNAMED = 3
    FIGURES = 4
    CAMPAIGN_IDS = 5


class Holder(NamedTuple):
    """All that a row and its file say about whose it is."""

    platform: str | None
    currency: str | None
    number: str | None
    name: str | None
    folder: str | None


@dataclass(frozen=True, eq=False)
class Claim:
    """The rows of one export that have one holder."""

    export: Export
    holder: Holder
    campaigns: set[str | None] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Account:
    holder: Holder
    claims: list[Claim] = field(default_factory=list)
    exports: set[Export] = field(default_factory=set)

    @property
    def label(self) -> str | None:
        return self.holder.name or self.holder.folder or self.holder.number

    def add(self, claim: Claim) -> None:
        self.claims.append(claim)
        self.exports.add(claim.export)
        self.holder = Holder(*(a or b for a, b in zip(self.holder, claim.holder, strict=True)))


def find_accounts(
    exports: Sequence[Export], attached: Collection[Export]
) -> tuple[dict[Export, list[Account]], list[tuple[Export, Export]]]:
    """The account of each export's series, and the pairs of exports that are left in doubt."""
    judge = _Judge(attached)
    claims = {export: _claims(export, judge.platforms(export, exports)) for export in exports}
    distinct = dict.fromkeys(claim for own in claims.values() for claim in own)
    accounts: list[Account] = []
    by_token: defaultdict[str, dict[Account, None]] = defaultdict(dict)
    account_of: dict[Claim, Account] = {}
    for claim in sorted(distinct, key=_best_named_first):
        namesakes = dict.fromkeys(a for token in _tokens(claim.holder) for a in by_token[token])
        account = _by_name(claim, namesakes) or judge.account_for(claim, accounts)
        if account is None:
            accounts.append(account := Account(claim.holder))
        account.add(claim)
        account_of[claim] = account
        for token in _tokens(claim.holder):
            by_token[token][account] = None
    found = {export: [account_of[claim] for claim in own] for export, own in claims.items()}
    return found, list(_doubts(accounts))


def _tokens(holder: Holder) -> list[str]:
    """Two holders with the same name have one of these in common."""
    label = PurePosixPath(holder.folder).name if holder.folder else None
    return [_number(name) or plain(name) for name in (holder.number, holder.name, label) if name]


def _by_name(claim: Claim, accounts: Iterable[Account]) -> Account | None:
    ours = claim.holder
    named = (a for a in accounts if _may_be(ours, a.holder) and _same_name(ours, a.holder))
    return max(named, key=lambda account: _likeness(claim, account), default=None)


def _best_named_first(claim: Claim) -> tuple[bool, ...]:
    holder = claim.holder
    parts = holder.number, holder.name, holder.folder, holder.currency, holder.platform
    return tuple(part is None for part in parts)


def _claims(export: Export, platforms: Sequence[str | None]) -> list[Claim]:
    """The claim of each series."""
    folder = "/".join(PurePosixPath(export.file).parent.parts) or None
    claims: dict[Holder, Claim] = {}

    @cache
    def claim_of(
        platform: str | None, currency: str | None, id: str | None, name: str | None
    ) -> Claim:
        if name and _number(name):
            id, name = id or name, None
        holder = Holder(platform, currency, id and (_number(id) or id), name, folder)
        return claims.setdefault(holder, Claim(export, holder))

    own = []
    for series, platform in zip(export.about.series, platforms, strict=True):
        own.append(claim := claim_of(platform, series.currency, series.account_id, series.account))
        claim.campaigns.add(_name(series))
        if series.id and len(series.id) >= SHORTEST_PLATFORM_ID:
            claim.ids.add(series.id)
    return own


def _number(name: str) -> str | None:
    """The digits of an account id, as in act_1234567890 or 123-456-7890."""
    match = re.fullmatch(r"(?:act_)?(\d[\d-]*)", name)
    return match[1].replace("-", "") if match else None


def _name(series: Series) -> str | None:
    return series.campaign and series.campaign.casefold()


class _Judge:
    def __init__(self, attached: Collection[Export]) -> None:
        self._attached = attached
        self._agreeing = cache(Export.agreeing)

    def platforms(self, export: Export, others: Sequence[Export]) -> list[str | None]:
        """A sheet that names no platform may be a copy of figures from files that do."""
        own = export.about.series
        if all(series.platform for series in own):
            return [series.platform for series in own]
        names = {_name(series) for series in own}
        ids = {(series.id, _name(series)) for series in own if series.id}
        found: dict[str | None, str | None] = {}
        for other in others:
            if other is export or not other.meets(export) or not other.shared_measure(export):
                continue
            theirs = {_name(s): s for s in other.about.series if s.platform and _name(s) in names}
            # Where there are several, the same names are enough. Any account may have one "Brand".
            same = set(theirs) if len(theirs) == len(names) > 1 else set()
            same |= {name for name, series in theirs.items() if (series.id, name) in ids}
            same |= theirs.keys() & self._agreeing(export, other) if theirs else set()
            found = {name: theirs[name].platform for name in same} | found
        return [series.platform or found.get(_name(series)) for series in own]

    def account_for(self, claim: Claim, accounts: Sequence[Account]) -> Account | None:
        """The one account with the best evidence."""
        others = (account for account in accounts if claim.export not in account.exports)
        possible = (account for account in others if _may_be(claim.holder, account.holder))
        evidence = {account: self._evidence(claim, account) for account in possible}
        best = max(evidence.values(), default=Evidence.NONE)
        leaders = [account for account, found in evidence.items() if found == best]
        if best == Evidence.BOTH_UNNAMED:
            return max(leaders, key=lambda account: _likeness(claim, account))
        return leaders[0] if best and len(leaders) == 1 else None

    def _evidence(self, claim: Claim, account: Account) -> Evidence:
        ours, theirs = claim.holder, account.holder
        named_apart = _named_apart(ours, theirs)
        if any(
            claim.ids & other.ids
            and (not named_apart or claim.export.about.synced != other.export.about.synced)
            for other in account.claims
        ):
            return Evidence.CAMPAIGN_IDS
        if named_apart:
            return Evidence.NONE
        unnamed = not (ours.number or ours.name or ours.folder)
        if any(self._same_figures(claim, other) for other in account.claims):
            return Evidence.FIGURES
        if unnamed and not account.label:
            return Evidence.BOTH_UNNAMED
        # A folder is a deliberate label, which a file outside it does not share.
        by_column = bool(theirs.number or theirs.name) and ours.folder in (None, theirs.folder)
        if not (by_column or (unnamed and claim.export in self._attached)):
            return Evidence.NONE
        if any(claim.campaigns & other.campaigns - {None} for other in account.claims):
            return Evidence.CAMPAIGN_NAMES
        return Evidence.NONE if ours.number or ours.name else Evidence.ONLY_ACCOUNT

    def _same_figures(self, claim: Claim, other: Claim) -> bool:
        if None in claim.campaigns or None in other.campaigns:
            return None in self._agreeing(claim.export, other.export)
        shared = claim.campaigns & other.campaigns
        agreeing = shared & self._agreeing(claim.export, other.export) if shared else set()
        return len(agreeing) >= min(max(len(shared) / 2, 1), 3)


def _may_be(one: Holder, other: Holder) -> bool:
    same_currency = one.currency == other.currency or not (one.currency and other.currency)
    return one.platform == other.platform and same_currency


def _same_name(one: Holder, other: Holder) -> bool:
    if one.number and other.number:
        return one.number == other.number
    if one.name and other.name:
        return plain(one.name) == plain(other.name)
    if one.name or one.number or not one.folder:
        return False
    if not (other.name or other.number):
        return one.folder == other.folder
    label = PurePosixPath(one.folder).name
    return plain(label) == plain(other.name or "") or (_number(label) or "") == other.number


def _named_apart(one: Holder, other: Holder) -> bool:
    """Whether both are named in the same way, and differently."""
    if (one.number and other.number) or (one.name and other.name):
        return not _same_name(one, other)
    return bool(one.folder and other.folder and one.folder != other.folder)


def _likeness(claim: Claim, account: Account) -> int:
    """Tells apart accounts that differ only in currency, for a file that gives none."""
    return len(claim.campaigns & account.claims[0].campaigns)


def _doubts(accounts: Sequence[Account]) -> Iterator[tuple[Export, Export]]:
    """Exports with the same campaigns on the same days, which nothing joins or sets apart."""
    for account, other in combinations(accounts, 2):
        one, two = account.holder, other.holder
        if (one.name and two.name) or _named_apart(one, two):
            continue
        platform = one.platform or two.platform
        if _may_be(
            *(holder._replace(platform=holder.platform or platform) for holder in (one, two))
        ):
            yield from islice(_alike_claims(account, other), 1)


def _alike_claims(account: Account, other: Account) -> Iterator[tuple[Export, Export]]:
    for ours, theirs in product(account.claims, other.claims):
        a, b = ours.export, theirs.export
        if a is not b and a.meets(b) and a.shared_measure(b) and ours.campaigns & theirs.campaigns:
            yield a, b
