"""Claims that hold no figure but that rows can refute: "the highest ROAS", "spend fell"."""

from collections.abc import Iterator, Sequence
from itertools import chain

from agent.checks.cells import Cell, figures_of, name_of
from agent.checks.claims import Claim
from agent.checks.names import LABELS, Label, Name
from agent.checks.numbers import Number
from agent.checks.owners import owners_of
from agent.checks.report import Problem
from agent.checks.rows import movement
from agent.checks.tokens import Token, any_has, at
from agent.sources import Source

_LOWER_IS_BETTER = {"cpa", "cpc", "cpm", "acos", "unsubscribes"}
_NO_BETTER_WAY = {"spend", "budget"}
_OWN_BEST = {"its", "s", "at", "their"}
_UNSURE = ("qualified", "supposed", "advice", "imperative")


def wrong_rankings(
    answer: str, claim: Claim, sources: Sequence[Source], question: Sequence[Token]
) -> Iterator[Problem]:
    """`sources` are those cited. Only a whole matching set can show that another row leads."""
    tokens = claim.tokens
    if not any_has(tokens, "rank") or any_has(tokens, "qualified") or _sets_a_floor(tokens):
        return
    around = [*tokens, *chain(*claim.context), *question]
    for index, token in enumerate(tokens):
        if token.has("rank") and (ranked := _ranked_metric(tokens, index)):
            key, way = ranked
            cells = [cell for cell in _cells(sources, key) if not cell.row.get("baseline")]
            own = _owned(cells, owners_of(claim, tokens, index))
            leaders = [_beaten_by(cell, cells, way, around) for cell in own]
            if all(leaders) and (leader := next(iter(leaders), None)):
                why = f"{leader.subject} is {'higher' if way > 0 else 'lower'} ({leader.shown})."
                yield _problem(answer, token, why)


def wrong_moves(answer: str, claim: Claim, sources: Sequence[Source]) -> Iterator[Problem]:
    """For "ROAS fell". Where a figure follows, that figure's own check covers the direction."""
    tokens = claim.tokens
    for index, token in enumerate(tokens):
        if token.has("direction") and (keys := _moved_metrics(tokens, index)):
            cells = [cell for key in keys for cell in _cells(sources, key)]
            owners, said = owners_of(claim, tokens, index), token.tags["direction"]
            own = _owned(cells, owners) if owners else cells
            ways = {movement(cell, -1) for cell in own} - {0}
            if ways == {-1 if said == "up" else 1}:
                yield _problem(answer, token, f"{own[0].subject} did not go {said}.")


def _sets_a_floor(tokens: Sequence[Token]) -> bool:
    """As in "of those that spent over $5,000"."""
    return any(isinstance(token, Number) and token.bound in ("over", "under") for token in tokens)


def _moved_metrics(tokens: Sequence[Token], index: int) -> list[str]:
    """What is plainly said to have moved: no guess, advice or comparison with another."""
    if tokens[index].word in ("higher", "lower") or any_has(tokens[index : index + 5], "figure"):
        return []
    if any_has(tokens[:index], *_UNSURE):
        return []
    before = [t for t in tokens[max(0, index - 4) : index] if not t.has("filler", "name", "for")]
    return at(before, len(before) - 1).tags.get("metric", "").split()


def _ranked_metric(tokens: Sequence[Token], index: int) -> tuple[str, int] | None:
    """The metric of "highest ROAS", "spent the most" or "best by CPA", and which end is meant."""
    if at(tokens, index - 1).word in _OWN_BEST or at(tokens, index + 1).word in ("of", "recent"):
        return None
    after = [token for token in tokens[index + 1 : index + 5] if not _only_links(token)]
    before = [token for token in tokens[max(0, index - 3) : index] if not token.has("filler")]
    word = next((t for t in [*after[:1], *before[-1:]] if t.has("metric")), None)
    if word is None or any_has(after[:2], "direction", "unit", "change"):
        return None
    key, rank = word.tags["metric"].split()[0], tokens[index].tags["rank"]
    if rank in ("most", "least"):
        return key, 1 if rank == "most" else -1
    way = (1 if rank == "best" else -1) * (-1 if key in _LOWER_IS_BETTER else 1)
    return None if key in _NO_BETTER_WAY else (key, way)


def _only_links(token: Token) -> bool:
    is_padding = token.word in ("-", "performer", "performing")
    return is_padding or token.has("filler", "of", "status", "average", "total")


def _beaten_by(cell: Cell, cells: Sequence[Cell], way: int, around: Sequence[Token]) -> Cell | None:
    """The row that leads, within the narrowest group that the text could have in mind."""
    shared = ["start", "end", "baseline", *(["currency"] if cell.unit == "money" else [])]
    if any_has(around, "status"):
        shared.append("status")
    named = _labels(around)
    shared += [key for key in ("platform", "account") if (key, cell.row.get(key)) in named]
    rivals = [
        other
        for other in cells
        if other.source.complete
        and name_of(other.row) != name_of(cell.row)
        and all(other.row.get(key) == cell.row.get(key) for key in shared)
        and bool(other.row.get("ad")) == bool(cell.row.get("ad"))
    ]
    leader = max(rivals, key=lambda other: other.value * way, default=None)
    return (
        leader
        if leader and leader.value * way > cell.value * way and leader.shown != cell.shown
        else None
    )


def _cells(sources: Sequence[Source], key: str) -> list[Cell]:
    return [
        Cell(source, row, key, value)
        for source in sources
        for row in source.rows
        if not row.get("total") and (value := figures_of(row).get(key)) is not None
    ]


def _labels(tokens: Sequence[Token]) -> set[Label]:
    return {label for token in tokens if isinstance(token, Name) for label in token.labels}


def _owned(cells: Sequence[Cell], owners: Sequence[Name]) -> list[Cell]:
    """A platform's name does not stand for one of its campaigns."""
    labels = _labels(owners)
    return [
        cell
        for cell in cells
        for keys in [LABELS[:3] if cell.row.get("campaign") else LABELS]
        if any((key, cell.row.get(key)) in labels for key in keys)
    ]


def _problem(answer: str, token: Token, why: str) -> Problem:
    text = answer[token.start : token.end]
    return Problem(kind="figure", text=text, start=token.start, end=token.end, why=why)
