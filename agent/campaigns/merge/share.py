"""The rows of an export that count, and what became of the others."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from agent.campaigns.exports.column import Integers, Mask
from agent.campaigns.exports.export import Export
from agent.campaigns.merge.accounts import Account
from agent.campaigns.merge.decisions import Decisions
from agent.campaigns.merge.identity import Identity
from agent.sources import Undecided


class Share:
    def __init__(
        self, export: Export, name: str, identities: list[Identity], attached: bool
    ) -> None:
        self.export, self.identities, self.attached = export, identities, attached
        self.name = name
        """The file's name, and the sheet's if it has several."""
        self.kept: Mask = np.ones(len(export.series), dtype=bool)

    @cached_property
    def accounts(self) -> set[Account]:
        return {identity.account for identity in self.identities}

    @cached_property
    def campaigns(self) -> list[Hashable]:
        """Each series' account and campaign, as other files have them too."""
        return [identity[:2] for identity in self.identities]

    @cached_property
    def _distinct(self) -> set[Hashable]:
        return set(self.campaigns)

    def has_keys_of(self, other: "Share") -> bool:
        if "campaign" in self.export.levels & other.export.levels:
            return not self._distinct.isdisjoint(other._distinct)
        return not self.accounts.isdisjoint(other.accounts)

    def total(self, measure: str, rows: Mask) -> float:
        return float(np.nansum(self.export.measures[measure][rows]))

    def within(self, first: int, last: int) -> Mask:
        """The rows that count and have a day in this period."""
        return self.kept & (self.export.last >= first) & (self.export.first <= last)

    def mask(self, rows: Integers) -> Mask:
        mask = np.zeros_like(self.kept)
        mask[rows] = True
        return mask


@dataclass(frozen=True)
class Replacement:
    """Rows that were dropped, because other files count in their place."""

    loser: Share
    rows: Mask
    winners: Sequence[Share]
    measure: str
    counted: float
    """The winners' amount for the same campaigns and days."""


@dataclass(frozen=True)
class Outcome:
    """What a merge has done so far, and what it has left open."""

    decisions: Decisions
    prefers_ads: bool = False
    """For questions about ads, a file by ad counts even where another is fuller."""
    replacements: list[Replacement] = field(default_factory=list)
    undecided: list[Undecided] = field(default_factory=list)
    caveats: list[tuple[Share, str]] = field(default_factory=list)

    def replace(
        self, loser: Share, rows: Mask, winners: Sequence[Share], measure: str, counted: float
    ) -> None:
        if rows.any():
            loser.kept &= ~rows
            self.replacements.append(Replacement(loser, rows, winners, measure, counted))
