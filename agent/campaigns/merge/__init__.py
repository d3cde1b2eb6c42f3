"""Merges exports so that every amount counts once, and says what that took."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from agent.campaigns.exports.export import Export
from agent.campaigns.merge.accounts import find_accounts
from agent.campaigns.merge.decisions import Decisions
from agent.campaigns.merge.identity import identify
from agent.campaigns.merge.overlap import Share, count_once
from agent.campaigns.merge.renames import possible_renames
from agent.campaigns.merge.reports import reports_of
from agent.campaigns.table import ImportReport
from agent.sources import Undecided


@dataclass(frozen=True)
class Merged:
    facts: list[Share]
    ad_facts: list[Share]
    reports: list[ImportReport]
    undecided: list[Undecided]


def merge(team: Sequence[Export], attached: Sequence[Export], decisions: Decisions) -> Merged:
    everything = [*team, *attached]
    newest_first = _newest_first((e for e in everything if len(e.series)), attached)
    accounts, doubts = find_accounts(newest_first, attached)
    identities = identify(newest_first, accounts)

    def shares(exports: Iterable[Export]) -> list[Share]:
        return [Share(export, identities[export], export in attached) for export in exports]

    wholes = (export for export in newest_first if not export.about.variants)
    facts = shares(sorted(wholes, key=_most_use_first))
    detailed = (export for export in newest_first if export.levels - {"campaign"})
    ad_facts = shares(sorted(detailed, key=lambda e: ("ad" not in e.levels, _most_use_first(e))))
    overlaps = count_once(facts)
    count_once(ad_facts)
    renamed = possible_renames({e: [i.campaign for i in own] for e, own in identities.items()})
    return Merged(
        facts, ad_facts, reports_of(everything, facts, overlaps, doubts, list(renamed)), []
    )


def _newest_first(exports: Iterable[Export], attached: Sequence[Export]) -> list[Export]:
    """Among equals: an attachment, the coarser level (which misses nothing), the fuller file."""

    def rank(export: Export) -> tuple[date, bool, int, int, str]:
        name = PurePosixPath(export.file).stem
        return export.as_of, export in attached, -len(export.levels), len(export.summable), name

    return sorted(exports, key=rank, reverse=True)


def _most_use_first(export: Export) -> tuple[bool, ...]:
    """However new it is, a file does not displace one that can answer more questions."""
    nameless = "campaign" not in export.levels
    return export.about.by_keyword, nameless, not export.dated, export.longest_row > 1
