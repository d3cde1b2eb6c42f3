"""Tracing one figure to a source, or saying why it cannot be."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice

from agent.checks import excuses, mentions, rows
from agent.checks.calculations import Calculations
from agent.checks.cells import Cell, Cells
from agent.checks.citations import Citation
from agent.checks.claims import Claim
from agent.checks.names import labels_in
from agent.checks.numbers import Number
from agent.checks.prose import prose, prose_of, subject_in
from agent.checks.report import Problem, Traced
from agent.checks.together import Stated, clashes
from agent.checks.tokens import Token, any_has, at
from agent.sources import Evidence, Source


class Tracer:
    def __init__(self, evidence: Evidence, question: str, today: date | None) -> None:
        self._evidence = evidence
        self._question = prose(question)
        self._today = today
        self.cells = Cells(evidence)
        self._calculations = Calculations(evidence, self.cells, question).by_id
        self._everything = list(dict.fromkeys(source.id for source in evidence))
        self._established: dict[str, tuple[str, str]] = {}
        """What the answer has so far cited, rightly, to a document or a calculation."""

    def trace(self, figures: Sequence[Stated]) -> Iterator[Traced | Problem]:
        """Of one sentence or table row. A figure that needs no source yields nothing."""
        for stated in figures:
            stated.cells = self._bearing_out(stated, self.cited(stated.claim) or self._everything)
        for stated in figures:
            stated.cells = stated.cells or self._left_over(stated, figures)
        clashing = clashes(figures)
        for stated in figures:
            if outcome := self._outcome(stated, clashing.get(stated)):
                yield outcome

    def cited(self, claim: Claim) -> list[str]:
        return self.ids(claim.cites) or self.ids(claim.nearby)

    def ids(self, citations: Sequence[Citation]) -> list[str]:
        ids = (id for citation in citations for id in citation.ids if id in self._evidence)
        return list(dict.fromkeys(ids))

    def _sources(self, ids: Sequence[str]) -> list[Source]:
        return [source for id in ids for source in self._evidence.get(id)]

    def _outcome(self, stated: Stated, clash: str | None) -> Traced | Problem | None:
        own, cited = self.ids(stated.claim.cites), self.cited(stated.claim)
        if cited and not clash and (found := self._find(stated, cited, stated.cells)):
            if not stated.cells:
                self._established[stated.text] = found
            return stated.traced(*found, cited=True)
        if self._is_excused(stated, own):
            return None
        if clash:
            return stated.problem(clash)
        if stated.text in self._established and _is_yardstick(stated.claim.tokens, stated.index):
            return stated.traced(*self._established[stated.text], cited=False)
        cells = stated.cells or self._bearing_out(stated, self._everything)
        found = self._find(stated, self._everything, cells, cited=False)
        if found and self._may_add_citation(stated, own):
            return stated.traced(*found, cited=False)
        if found:
            return stated.problem(f"It is in {found[0]}, not in {' or '.join(own)}.")
        return stated.problem(self._why_not(stated, own))

    def _bearing_out(self, stated: Stated, ids: Sequence[str]) -> list[Cell]:
        figure = stated.figure
        if not isinstance(figure, Number):
            return []
        return [c for c in self._near(stated, ids) if not rows.objection(c, figure, stated.said)]

    def _left_over(self, stated: Stated, figures: Sequence[Stated]) -> list[Cell]:
        """Where another figure already gives the cell that the words point at, they were misread.

        "Meta returned 3.0x against 2.6x" does not say that Meta's ROAS is 2.6x.
        """
        figure, ids = stated.figure, self.cited(stated.claim) or self._everything
        taken = {cell for other in figures for cell in other.cells}
        near = [cell for cell in self._near(stated, ids) if cell not in taken]
        if not (near and taken and isinstance(figure, Number)):
            return []
        said = stated.said
        given = [cell for cell in taken if rows.fits_subject(cell, said)]
        is_spent = taken.issuperset(meant := list(self._meant(stated, ids))) and bool(meant)
        named = labels_in(stated.claim.tokens)
        anyones = replace(said, labels=frozenset(), must_be_total=False)
        return [
            cell
            for cell in near
            if (is_spent or rows.is_owned(cell, named))
            and any(cell.is_comparable(other) or cell.row.get("total") for other in given)
            and not rows.objection(cell, figure, anyones)
        ]

    def _find(
        self, stated: Stated, ids: Sequence[str], cells: Sequence[Cell], *, cited: bool = True
    ) -> tuple[str, str] | None:
        """The id of a source that bears the figure out, and what the figure measures there."""
        if cells:
            by_row = str(cells[0].row.get("id"))
            is_by_row = by_row in ids if cited else by_row in self._evidence
            return by_row if is_by_row else cells[0].source.id, cells[0].subject
        near = self._near(stated, ids)
        for source in self._sources(ids):
            # What is said of a campaign's metric is not borne out by a stray number in a text.
            is_stray = not cited or any(cell.is_under([source.id]) for cell in near)
            is_stray &= source.id not in self._calculations
            if self._writes(source, stated) and not (is_stray and self._is_of_rows(stated)):
                is_prose = not source.rows and source.id not in self._calculations
                tokens = stated.claim.tokens
                return source.id, subject_in(source, tokens, stated.index) if is_prose else ""
        return None

    def _near(self, stated: Stated, ids: Sequence[str]) -> list[Cell]:
        if not isinstance(stated.figure, Number):
            return []
        return [cell for cell in self.cells.near(stated.figure) if cell.is_under(ids)]

    def _writes(self, source: Source, stated: Stated) -> bool:
        calculation, figure = self._calculations.get(source.id), stated.figure
        if calculation is None:
            return prose_of(source).bears_out(stated.claim.tokens, stated.index, figure)
        if not isinstance(figure, Number) or calculation.untraced or not calculation.gives(figure):
            return False
        return not ((calculation.result or 0) < 0 and stated.said.way("spend") > 0)

    def _meant(self, stated: Stated, ids: Sequence[str]) -> Iterator[Cell]:
        """The cells that the text's words point at, whatever their values."""
        figure = stated.figure
        if not isinstance(figure, Number) or not self.cells.all:
            return
        said = stated.said
        for cell in self.cells.all if said.metrics or figure.unit == "x" else ():
            is_meant = rows.fits_metric(cell, said) and cell.is_under(ids)
            if is_meant and rows.fits_unit(cell, figure, said) and rows.fits_subject(cell, said):
                yield cell

    def _is_of_rows(self, stated: Stated) -> bool:
        return bool(self.cells.all and stated.said.labels) and any(
            self._meant(stated, self._everything)
        )

    def _is_excused(self, stated: Stated, own: list[str]) -> bool:
        tokens, index, figure = stated.claim.tokens, stated.index, stated.figure
        sources = self._sources(own or self._everything)
        cites_prose = bool(own) and not any(source.rows for source in sources)
        may_be_own_count = not cites_prose or at(tokens, index - 1).word == "("
        return (
            (self._question.repeats(tokens, index, figure) and not self._parrots(stated, own))
            or excuses.is_of_calendar(tokens, index, sources, self._today, is_cited=bool(own))
            or excuses.counts_rows(tokens, index, sources)
            or (may_be_own_count and excuses.counts_own_words(tokens, index))
            or excuses.is_small_count_in_copy(stated.claim, index, sources)
            or excuses.is_break_even(tokens, index)
            or (
                excuses.is_advice(stated.claim, index, cites_prose=cites_prose)
                and not self._is_reported(stated)
            )
            or self._is_true_bound(stated, own or self._everything)
        )

    def _is_reported(self, stated: Stated) -> bool:
        """Whether a figure amid advice is a fact, like $12,431.50 or "pause A (1.2x ROAS)"."""
        figure = stated.figure
        if isinstance(figure, Number) and figure.significant_digits > 3 and not figure.is_year:
            return True
        tokens, index = stated.claim.tokens, stated.index
        if (at(tokens, index - 2).word, at(tokens, index - 1).word) == (",", "at"):
            return self._is_of_rows(stated)
        before = mentions.walk(tokens, index, -1)
        opener = next(
            (t.word for t in before if not t.has("metric") and t.word not in ("a", "of")), ""
        )
        return opener in ("(", "with", "s", "its") and self._is_of_rows(stated)

    def _parrots(self, stated: Stated, own: list[str]) -> bool:
        """Whether the asker's figure is affirmed, citing rows that give another."""
        tokens = stated.claim.tokens
        if any_has(tokens, "supposed", "advice", "versus", "compared", "bound", "says"):
            return False
        is_alone = sum(token.has("figure") for token in tokens) == 1
        return is_alone and any(self._meant(stated, own)) and "budget" not in stated.said.metrics

    def _is_true_bound(self, stated: Stated, ids: list[str]) -> bool:
        figure = stated.figure
        if not isinstance(figure, Number) or figure.bound not in ("over", "under"):
            return False
        meant = self._meant(stated, ids) if figure.significant_digits <= 2 else ()
        is_denied = any_has(stated.claim.tokens[: stated.index], "denial")
        return any(rows.meets_bound(cell, figure) != is_denied for cell in meant)

    def _may_add_citation(self, stated: Stated, own: list[str]) -> bool:
        """A figure is uncited if the citations beside it are plainly for something else."""
        if all(id in self._calculations for id in own):
            return True
        figures = (token for token in stated.claim.tokens if token.has("figure"))
        first, cites = next(figures, stated.figure), stated.claim.cites
        return first.start < cites[0].start and cites[-1].start < stated.figure.start

    def _why_not(self, stated: Stated, own: list[str]) -> str:
        figure, ids = stated.figure, own or self._everything
        absent = f"It is not in {' or '.join(own)}." if own else "No source has it."
        if not isinstance(figure, Number):
            return absent
        for id in ids:
            calculation = self._calculations.get(id)
            if calculation and calculation.untraced and calculation.gives(figure):
                operands = ", ".join(calculation.untraced)
                return f"It was calculated from {operands}, which no source has."
        meant = list(islice(self._meant(stated, ids), 2))
        right = f"{meant[0].subject} is {meant[0].shown}." if len(meant) == 1 else ""
        near = [cell for cell in self._near(stated, ids) if not cell.is_derived or cell in meant]
        if near and not (figure.is_duration or figure.bound):
            cell = max(near, key=lambda cell: rows.fits_subject(cell, stated.said))
            why = rows.objection(cell, figure, stated.said) or absent
            return why if cell in meant else f"{why} {right}".strip()
        for source in self._sources(own):
            if mention := prose_of(source).mention(figure):
                return f'{source.id} has "{mention}", which is something else.'
        return f"{absent} {right}".strip()


def _is_yardstick(tokens: Sequence[Token], index: int) -> bool:
    """Like 2.5x in "A is above 2.5x" or "A misses the 2.5x target", unlike in "A had 2.5x"."""
    near = tokens[max(0, index - 2) : index + 3]
    return mentions.is_object(tokens, index) or any_has(near, "other", "bound")
