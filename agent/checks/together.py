"""Reading the figures of one sentence or table row together.

These rules need no word for any metric, so they hold for wordings and languages that are unknown.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agent.checks import mentions
from agent.checks.attachment import Attachment, attach
from agent.checks.cells import Cell, name_of
from agent.checks.claims import Claim
from agent.checks.figures import Figure
from agent.checks.numbers import Number
from agent.checks.report import Problem, Traced
from agent.checks.tokens import any_has, at


@dataclass(eq=False)
class Stated:
    """A figure where the answer states it."""

    claim: Claim
    index: int
    figure: Figure
    text: str
    cells: list[Cell] = field(default_factory=list)
    """Those that bear it out."""

    @cached_property
    def said(self) -> Attachment:
        return attach(self.claim, self.index)

    def traced(self, source_id: str, subject: str, *, cited: bool) -> Traced:
        start, end = self.figure.start, self.figure.end
        return Traced(
            text=self.text, start=start, end=end, source_id=source_id, cited=cited, subject=subject
        )

    def problem(self, why: str) -> Problem:
        start, end = self.figure.start, self.figure.end
        return Problem(kind="figure", text=self.text, start=start, end=end, why=why)


def clashes(figures: Sequence[Stated]) -> dict[Stated, str]:
    """The figures that could each be right alone, but not beside the others, and why."""
    found = [stated for stated in figures if stated.cells]
    firm = [stated for stated in found if _is_distinctive(stated.figure)]
    return dict([*_of_different_rows(firm), *_of_different_metrics(found), *_given_twice(firm)])


def _given_twice(figures: Sequence[Stated]) -> Iterator[tuple[Stated, str]]:
    """One cell cannot be two things, as in "it paid $9,120 and took in $9,120"."""
    last: dict[tuple[str, Cell], Stated] = {}
    for second in (stated for stated in figures if len(stated.cells) == 1):
        cell = second.cells[0]
        first, last[second.text, cell] = last.get((second.text, cell)), second
        if first and not _restates(first, second):
            weakest = min(first.said.firmness, second.said.firmness)
            why = f"{cell.shown} is {cell.subject}, and is given here for two different things."
            yield from ((each, why) for each in (first, second) if each.said.firmness == weakest)


def _restates(first: Stated, second: Stated) -> bool:
    """As in "it spent $9,120, and that $9,120 bought..." or "4.8x leads, and 4.8x is enough"."""
    before = at(second.claim.tokens, second.index - 1)
    if before.has("same") and not second.said.role:
        return True
    is_one_metric = first.cells[0].unit == "ratio" or bool(first.said.metrics & second.said.metrics)
    is_one_period = not second.said.role and first.said.periods == second.said.periods
    is_one_owner = second.said.labels in (first.said.labels, frozenset())
    return is_one_metric and is_one_period and is_one_owner and first.claim is second.claim


def _of_different_rows(figures: Sequence[Stated]) -> Iterator[tuple[Stated, str]]:
    """A sentence that names nobody and contrasts nothing is about one thing."""
    contrasts = ("name", "other", "rank", "spread", "total", "average", "versus", "compared", "but")
    if any(each.said.labels or any_has(each.claim.tokens, *contrasts) for each in figures):
        return
    levels = [each for each in figures if each.said.role not in ("from", "to")]
    if len({each.cells[0].key for each in levels}) < len(levels):
        return  # A list of one metric is of several things.
    owners = {each: {name_of(cell.row) for cell in each.cells} for each in figures}
    support = {each: sum(bool(owners[each] & o) for o in owners.values()) for each in figures}
    fewest = min(support.values(), default=0)
    for stated, count in support.items():
        if count == fewest < len(figures):
            cell = stated.cells[0]
            yield stated, f"{cell.shown} is {cell.subject}, unlike the figures beside it."


def _of_different_metrics(figures: Sequence[Stated]) -> Iterator[tuple[Stated, str]]:
    """In "A needs $30 and B needs $2" or "$30 (May: $2)", no new word brings in another metric."""
    for place, stated in enumerate(figures):
        cell = stated.cells[0]
        others = {
            other: earlier
            for earlier in figures[:place]
            for other in earlier.cells
            if other.unit == cell.unit and other.row is not cell.row
        }
        is_new = {each.metric for each in stated.cells}.isdisjoint(each.metric for each in others)
        is_unnamed = _is_distinctive(stated.figure) and not stated.said.metrics
        if others and is_new and is_unnamed and _is_elliptical(stated):
            other, earlier = others.popitem()
            why = f"{cell.subject} is set beside {other.subject}, as if they were one metric."
            yield from ((each, why) for each in (earlier, stated) if not each.said.metrics)


def _is_elliptical(stated: Stated) -> bool:
    """Whether its clause says whose or when, with no word that the sentence has not had before."""
    tokens, index = stated.claim.tokens, stated.index
    before = list(mentions.walk(tokens, index, -1, "figure", "and"))
    words = [*before, *mentions.clause(tokens, index, 1)]
    known = {token.word for token in tokens[: index - len(before)]}
    new = [t for t in words if t.word not in known and (t.is_unknown or t.has("yield", "metric"))]
    is_placed = any_has(words, "name", "date", "period", "versus", "from", "to")
    return is_placed and not (new or stated.claim.headers)


def _is_distinctive(figure: Figure) -> bool:
    """A "10%" or a "30 days" may equal some cell by chance."""
    return isinstance(figure, Number) and figure.significant_digits > 1 and not figure.is_duration
