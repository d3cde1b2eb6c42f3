"""Merges exports so that every amount counts once, and asks where the files cannot tell."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from agent.campaigns.exports.export import Export
from agent.campaigns.merge.accounts import Account, find_accounts
from agent.campaigns.merge.decisions import Decisions
from agent.campaigns.merge.folders import folder_label
from agent.campaigns.merge.identity import identify
from agent.campaigns.merge.lookalikes import question_lookalikes
from agent.campaigns.merge.matches import Matches, find_matches
from agent.campaigns.merge.orders import count_orders_once
from agent.campaigns.merge.overlap import count_once, partness
from agent.campaigns.merge.plans import may_be_plan
from agent.campaigns.merge.repeats import question_repeats
from agent.campaigns.merge.reports import names_of, reports_of
from agent.campaigns.merge.share import Outcome, Share
from agent.campaigns.merge.trackers import question_trackers
from agent.campaigns.merge.units import Units
from agent.campaigns.table import ImportReport
from agent.sources import Undecided


@dataclass(frozen=True)
class Merged:
    facts: list[Share]
    ad_facts: list[Share]
    reports: list[ImportReport]
    undecided: list[Undecided]


def merge(team: Sequence[Export], attached: Sequence[Export], decisions: Decisions) -> Merged:
    read = names_of([*team, *attached])
    names = {_as_decided(export, name, decisions): name for export, name in read.items()}
    own = set(list(names)[len(team) :])
    newest_first = _newest_first((export for export in names if len(export.series)), own)
    folders = {export: folder_label(export, names[export], decisions) for export in newest_first}
    campaigns = {e: Units(e, folders[e], by_campaign=True) for e in newest_first}
    wholes = {e: Units(e, folders[e], by_campaign=False) for e in newest_first}

    kinds: defaultdict[str, dict[Export, Units]] = defaultdict(dict)
    for export, units in campaigns.items():
        kinds[export.kind][export] = units
    matches: Matches = {}
    accounts: dict[Export, list[Account]] = {}
    for of_kind in kinds.values():
        matches |= (found := find_matches(of_kind, wholes))
        accounts |= find_accounts(of_kind, found, own)
    identities = identify(campaigns, accounts, matches)

    def counted(exports: Iterable[Export], outcome: Outcome) -> list[Share]:
        shares = [Share(e, names[e], identities[e], e in own) for e in exports]
        for share in shares:
            question_repeats(share, outcome)
        count_orders_once(shares, outcome)
        count_once(shares, matches, outcome)
        question_lookalikes(shares, campaigns, wholes, matches, outcome)
        return shares

    outcome = Outcome(decisions)
    best_first = _most_use_first(newest_first)
    facts = counted((e for e in best_first if not e.about.variants), outcome)
    question_trackers(facts, outcome)
    detailed = (export for export in best_first if export.levels - {"campaign"})
    ads_first = sorted(detailed, key=lambda export: "ad" not in export.levels)
    ad_facts = counted(ads_first, Outcome(decisions, prefers_ads=True))
    undecided = list({each.id: each for each in outcome.undecided}.values())
    return Merged(facts, ad_facts, reports_of(names, facts, outcome), undecided)


def _as_decided(export: Export, name: str, decisions: Decisions) -> Export:
    if "plan" not in (decisions.about(name, "is"), decisions.about(export.file, "is")):
        return export
    report = export.about.report.model_copy(update={"kind": "plan"})
    return replace(export, about=export.about.model_copy(update={"report": report}))


def _newest_first(exports: Iterable[Export], attached: Collection[Export]) -> list[Export]:
    """Among equals: an attachment, then the file with more columns."""

    def rank(export: Export) -> tuple[date, bool, int, str]:
        name = PurePosixPath(export.file).stem
        return export.as_of, export in attached, len(export.summable), name

    return sorted(exports, key=rank, reverse=True)


def _most_use_first(exports: Sequence[Export]) -> list[Export]:
    """However new it is, a file does not displace one that can answer more questions."""
    # Campaigns matter more than days, unless the account's days come with more columns.
    columns: defaultdict[str, int] = defaultdict(int)
    for export in exports:
        if "campaign" in export.levels and export.longest_row > 1:
            columns[export.kind] = max(columns[export.kind], len(export.summable))

    def rank(export: Export) -> tuple[int, ...]:
        period, nameless = export.longest_row > 1, "campaign" not in export.levels
        richer = nameless and not period and len(export.summable) > columns[export.kind] > 0
        part = export.about.by_keyword or export.about.filtered
        detail = nameless and not richer, not export.dated, period, nameless, partness(export)
        return may_be_plan(export), part, *detail

    return sorted(exports, key=rank)
