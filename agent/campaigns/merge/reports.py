"""One report for each file: what was read from it, and what the merge did with that."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np

from agent import wording
from agent.campaigns.exports.export import Export
from agent.campaigns.merge.identity import Key
from agent.campaigns.merge.overlap import Overlap, Share
from agent.campaigns.table import ImportReport
from agent.metrics import show

NAMED_FILES = 3


def reports_of(
    exports: Sequence[Export],
    facts: Sequence[Share],
    overlaps: Sequence[Overlap],
    doubts: Sequence[tuple[Export, Export]],
    renamed: Sequence[tuple[Export, Export, Key, Key]],
) -> list[ImportReport]:
    tables: defaultdict[str, list[Export]] = defaultdict(list)
    for export in exports:
        if not export.about.variants:
            tables[export.file].append(export)
    names = {e: _name(e, own) for own in tables.values() for e in own}
    replaced: defaultdict[str, list[str]] = defaultdict(list)
    caveats: defaultdict[str, list[str]] = defaultdict(list)
    for overlap in overlaps:
        story = _Story(overlap, names)
        for file in {share.export.file for share in (overlap.loser, *overlap.winners)}:
            replaced[file] += [story.replaced()]
            caveats[file] += story.caveats()
    for one, other in doubts:
        for file in {one.file, other.file}:
            caveats[file].append(
                f"{one.file} and {other.file} have the same campaigns on the same days, and both "
                "are counted. If they are one account, put them in one folder or remove one."
            )
    for old, new, gone, fresh in renamed:
        for file in {old.file, new.file} if gone.name and fresh.name else ():
            caveats[file].append(
                f"On the same days, only {old.file} has “{gone.name}” and only {new.file} has "
                f"“{fresh.name}”, and both are counted. If that is one campaign renamed, export "
                "both with campaign ids, or remove the older file."
            )
    shares = {share.export: share for share in facts}
    return [
        _combined([_as_merged(e, shares.get(e)) for e in own], replaced[file], caveats[file])
        for file, own in tables.items()
    ]


def _name(export: Export, siblings: Sequence[Export]) -> str:
    if len(siblings) == 1:
        return export.file
    return f"{export.file} ({export.about.sheet or f'table {siblings.index(export) + 1}'})"


class _Story:
    def __init__(self, overlap: Overlap, names: dict[Export, str]) -> None:
        self._overlap, self._export = overlap, overlap.loser.export
        self._loser = names[self._export]
        winners = (names[winner.export] for winner in overlap.winners)
        self._winners = wording.listed(winners, NAMED_FILES)

    def replaced(self) -> str:
        overlap, count = self._overlap, int(self._overlap.rows.sum())
        rows = f"{wording.counted(count, 'row')} of {self._loser}{self._days()}"
        sentence = f"{self._winners} stands in for {rows}"
        if not overlap.measure or len(self._export.about.report.currencies) > 1:
            return f"{sentence}."
        dropped, counted = self._amount(overlap.dropped), self._amount(overlap.counted)
        if dropped == counted:
            return f"{sentence}, with the same {overlap.measure}."
        return f"{sentence}: {overlap.measure} of {dropped} is now {counted}."

    def caveats(self) -> Iterable[str]:
        overlap = self._overlap
        if not self._settled():
            yield (
                f"{self._winners} and {self._loser} conflict{self._days()}{self._amounts()}. "
                f"Only {self._winners} is counted. {self._fix()}"
            )
        held = {name for winner in overlap.winners for name in winner.export.summable}
        own = (name for name in self._export.summable if overlap.loser.total(name, overlap.rows))
        if lost := [name.replace("_", " ") for name in own if name not in held]:
            yield (
                f"{self._loser} has {', '.join(lost)}, but {self._winners} stands in for it"
                f"{self._days()} and does not. Export that again with these columns."
            )

    def _settled(self) -> bool:
        """Whether the figures are the same, or a newer file restates the very same days."""
        overlap, export = self._overlap, self._export
        periods = all(w.export.dated and w.export.longest_row > 1 for w in overlap.winners)
        if periods and export.longest_row > 1 and export.dated and not overlap.covered:
            return overlap.measure is not None and not overlap.dropped
        if overlap.measure and abs(overlap.dropped - overlap.counted) <= 0.005 * overlap.rows.sum():
            return True
        newer = all(w.attached or w.export.as_of > export.as_of for w in overlap.winners)
        levels = all(winner.export.levels == export.levels for winner in overlap.winners)
        if overlap.agrees:
            return newer or not levels
        return newer and levels and overlap.covered

    def _fix(self) -> str:
        if not self._export.dated:
            return "Export by day, or put each file's period in its name, as in ads-2026-01.csv."
        if self._overlap.covered:
            return "Remove the one that is wrong, or give each account its own folder."
        return "Export both by day, or remove one."

    def _days(self) -> str:
        rows, export = self._overlap.rows, self._export
        if not export.dated or export.last[rows].max() == date.max.toordinal():
            return ""
        first, last = export.first[rows].min(), export.last[rows].max()
        return f" from {date.fromordinal(int(first))} to {date.fromordinal(int(last))}"

    def _amounts(self) -> str:
        overlap = self._overlap
        if not overlap.measure or len(self._export.about.report.currencies) > 1:
            return ""
        counted, dropped = self._amount(overlap.counted), self._amount(overlap.dropped)
        return f": {overlap.measure} of {counted} against {dropped}"

    def _amount(self, value: float) -> str:
        currency = next(iter(self._export.about.report.currencies), None)
        return show(self._overlap.measure or "", value, currency)


def _as_merged(export: Export, share: Share | None) -> ImportReport:
    """An unfinished day is no longer one when a later file has replaced it."""
    report = export.about.report
    if share and report.partial_day:
        still_counted = np.any(share.kept & (export.last >= report.partial_day.toordinal()))
        return report if still_counted else report.model_copy(update={"partial_day": None})
    return report


def _combined(
    tables: Sequence[ImportReport], replaced: Sequence[str], caveats: Sequence[str]
) -> ImportReport:
    platforms = {table.platform for table in tables}
    checks = [table.matches_total for table in tables if table.matches_total is not None]
    return ImportReport(
        file=tables[0].file,
        platform=platforms.pop() if len(platforms) == 1 else None,
        columns={name: header for t in reversed(tables) for name, header in t.columns.items()},
        rows=sum(table.rows for table in tables),
        set_aside=sum((Counter(table.set_aside) for table in tables), Counter()),
        first_day=min((table.first_day for table in tables if table.first_day), default=None),
        last_day=max((table.last_day for table in tables if table.last_day), default=None),
        currencies=tuple(sorted({code for table in tables for code in table.currencies})),
        stated_totals=tables[0].stated_totals if len(tables) == 1 else {},
        matches_total=all(checks) if checks else None,
        exported=tables[0].exported,
        partial_day=max((table.partial_day for table in tables if table.partial_day), default=None),
        caveats=tuple(
            dict.fromkeys([*caveats, *(f"{t.file}: {c}" for t in tables for c in t.caveats)])
        ),
        replaced=tuple(replaced),
    )
