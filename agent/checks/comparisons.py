"""Claims that hold no figure but that rows can refute: "the highest ROAS", "spend fell"."""

from collections.abc import Iterator, Sequence

from agent.checks.attachment import names_of
from agent.checks.cells import Cell, figures_of, name_of
from agent.checks.claims import Claim
from agent.checks.names import Label, Name
from agent.checks.report import Problem
from agent.checks.rows import movement
from agent.checks.tokens import Token, any_has, at
from agent.sources import Source

_LOWER_IS_BETTER = {"cpa", "cpc", "cpm", "acos", "unsubscribes"}
_NO_BETTER_WAY = {"spend", "budget"}
_UNSURE = ("qualified", "supposed", "advice", "imperative")


def wrong_rankings(answer: str, claim: Claim, sources: Sequence[Source], question: Sequence[Token]) -> Iterator[Problem]:
    """`sources` are those cited. Only a whole matching set can show that another row leads."""
    tokens = claim.tokens
    if any_has(tokens, "qualified") or not any(source.complete for source in sources):
        return
    for index, token in enumerate(tokens):
        if not token.has("rank") or not (ranked := _ranked_metric(tokens, index)):
            continue
        key, way = ranked
        owners = _labels(names_of(claim, tokens, index))
        cells = _cells(sources, key)
        around = [*tokens, *(t for part in claim.context for t in part), *question]
        own = [cell for cell in cells if _is_named(cell, owners, ("campaign", "ad", "ad_group"))]
        leaders = [_beaten_by(cell, cells, way, around) for cell in own]
        if leaders and all(leaders) and (leader := leaders[0]):
            why = f"{leader.subject} is {'higher' if way > 0 else 'lower'} ({leader.shown})."
            yield _problem(answer, token, why)


def wrong_moves(answer: str, claim: Claim, sources: Sequence[Source]) -> Iterator[Problem]:
    """For "ROAS fell". Where a figure follows, that figure's own check covers the direction."""
    tokens = claim.tokens
    for index, token in enumerate(tokens):
        if not token.has("direction") or token.word in ("higher", "lower"):
            continue
        before = [t for t in tokens[max(0, index - 4) : index] if not t.has("filler", "name", "for")]
        metric = at(before, len(before) - 1).tags.get("metric", "")
        if not metric or any_has(tokens[index + 1 : index + 5], "figure") or any_has(tokens[:index], *_UNSURE):
            continue
        owners = _labels(names_of(claim, tokens, index))
        cells = [cell for key in metric.split() for cell in _cells(sources, key)]
        own = [cell for cell in cells if _is_named(cell, owners, ("campaign",))] if owners else cells
        ways = {movement(cell, -1) for cell in own} - {0}
        said = token.tags["direction"]
        if ways == {-1 if said == "up" else 1}:
            yield _problem(answer, token, f"{own[0].subject} did not go {said}.")


def _ranked_metric(tokens: Sequence[Token], index: int) -> tuple[str, int] | None:
    """The metric of "highest ROAS", "spent the most" or "best by CPA", and which end is meant."""
    after = [t for t in tokens[index + 1 : index + 5] if not t.has("filler", "of", "status", "average", "total") and t.word not in ("-", "performer", "performing")]
    before = [t for t in tokens[max(0, index - 3) : index] if not t.has("filler")]
    word = at(after, 0) if at(after, 0).has("metric") else at(before, len(before) - 1)
    is_partial = at(tokens, index + 1).word in ("of", "recent") and tokens[index].word == "most"
    if not word.has("metric") or is_partial or at(tokens, index - 1).word in ("its", "s", "at", "their") or any_has(after[1:2], "direction", "unit"):
        return None
    key, rank = word.tags["metric"].split()[0], tokens[index].tags["rank"]
    if rank in ("most", "least"):
        return key, 1 if rank == "most" else -1
    way = (1 if rank == "best" else -1) * (-1 if key in _LOWER_IS_BETTER else 1)
    return None if key in _NO_BETTER_WAY else (key, way)


def _beaten_by(cell: Cell, cells: Sequence[Cell], way: int, around: Sequence[Token]) -> Cell | None:
    """The row that leads, within the narrowest group that the text could have in mind."""
    shared = ["start", "end", "baseline", *(["currency"] if cell.unit == "money" else [])]
    if any(token.tags.get("status") == cell.row.get("status", "") for token in around):
        shared.append("status")
    named = _labels([token for token in around if isinstance(token, Name)])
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
    return leader if leader and leader.value * way > cell.value * way and leader.shown != cell.shown else None


def _cells(sources: Sequence[Source], key: str) -> list[Cell]:
    return [
        Cell(source, row, key, value)
        for source in sources
        for row in source.rows
        if not row.get("total") and (value := figures_of(row).get(key)) is not None
    ]


def _labels(names: Sequence[Name]) -> set[Label]:
    return {label for name in names for label in name.labels}


def _is_named(cell: Cell, labels: set[Label], keys: Sequence[str]) -> bool:
    held = [key for key in keys if cell.row.get(key)] or ["platform"]
    return any((key, cell.row.get(key)) in labels for key in held)


def _problem(answer: str, token: Token, why: str) -> Problem:
    text = answer[token.start : token.end]
    return Problem(kind="figure", text=text, start=token.start, end=token.end, why=why)
