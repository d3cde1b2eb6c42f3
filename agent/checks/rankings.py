"""Whether rows refute "the highest ROAS". Only a whole matching set can show that another leads."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from agent.checks import mentions
from agent.checks.cells import Cell, Cells, name_of
from agent.checks.claims import Claim
from agent.checks.comparisons import problem_at
from agent.checks.measures import way_of
from agent.checks.names import Name, labels_in
from agent.checks.numbers import Number
from agent.checks.owners import owners_of
from agent.checks.report import Problem
from agent.checks.rows import is_of_its_time, is_owned
from agent.checks.together import Stated
from agent.checks.tokens import EDGE, Token, any_has, at, metrics_in

_NOT_THE_ONE = {"its", "s", "at", "their", "a", "an"}
"""As in "its best ROAS" and "a top spender"."""

_UNSAID = {"best": ["roas"], "worst": ["roas"], "most": ["spend"], "least": ["spend"]}
"""What "our best campaign" or "our biggest" may be ranked by, beside what the sentence gives."""


def wrong_rankings(
    answer: str, claim: Claim, figures: Sequence[Stated], cells: Cells, ids: Sequence[str]
) -> Iterator[Problem]:
    """`ids` are the sources whose rows the claim ranks among."""
    tokens = claim.tokens
    if not any_has(tokens, "rank") or _narrows_the_field(tokens):
        return
    around = [*tokens, *chain(*claim.context), *claim.question]
    named = labels_in(around)
    for index, token in enumerate(tokens):
        if token.has("rank") and (keys := _ranked_metrics(claim, index, figures)):
            field = [cell for cell in cells.of(keys, ids) if is_of_its_time(cell, tokens)]
            if any_has(tokens, "subset"):
                field = [cell for cell in field if is_owned(cell, named)]
            owners = labels_in(owners_of(claim, tokens, index))
            own = [cell for cell in field if is_owned(cell, owners)]
            leaders = [_beaten_by(cell, field, way_of(token, cell.key), around) for cell in own]
            if all(leaders) and (leader := next(iter(leaders), None)):
                way = "higher" if way_of(token, leader.key) > 0 else "lower"
                yield problem_at(answer, token, f"{leader.subject} is {way} ({leader.shown}).")


def _narrows_the_field(tokens: Sequence[Token]) -> bool:
    """As in "the second highest", "of the video campaigns" or "of those that spent over $5,000"."""
    return any(
        token.has("qualified")
        or (isinstance(token, Number) and token.bound in ("over", "under"))
        or (token.has("rows") and (kind.is_unknown or (isinstance(kind, Name) and not kind.sure)))
        for kind, token in pairwise([EDGE, *tokens])
    )


def _ranked_metrics(claim: Claim, index: int, figures: Sequence[Stated]) -> list[str]:
    """That of "highest ROAS" or "spent the most", or all that "the top performer" may mean."""
    tokens = claim.tokens
    before, following = at(tokens, index - 1), at(tokens, index + 1)
    if before.word in _NOT_THE_ONE or following.word in ("of", "recent") or following.has("figure"):
        return []
    after = [token for token in mentions.clause(tokens, index, 1) if not _only_links(token)]
    earlier = [token for token in tokens[max(0, index - 3) : index] if not token.has("filler")]
    if any_has(after[:2], "direction", "unit", "change", "per"):
        return []
    for word in [tokens[index], *after[:1], *earlier[-1:]]:
        if word.has("metric"):
            return word.tags["metric"].split()[:1]
    is_loose = before.is_unknown or any(token.is_content for token in after[:1])
    if is_loose or any_has(tokens, "direction", "advice"):
        return []  # "The biggest risk" and "works best" are no rankings of rows.
    given = [cell.key for each in figures for cell in each.cells]
    named = sorted(metrics_in([*tokens, *claim.question]))
    return [*given, *named, *_UNSAID[tokens[index].tags["rank"]]] if given or named else []


def _only_links(token: Token) -> bool:
    is_link = token.word == "-" or (token.has("of") and token.word != "with")
    return is_link or token.has("filler", "status", "average", "total", "entrant")


def _beaten_by(cell: Cell, cells: Sequence[Cell], way: int, around: Sequence[Token]) -> Cell | None:
    """The row that leads, within the narrowest group that the text could have in mind."""
    named = labels_in(around)
    shared = [key for key in ("platform", "account") if (key, cell.row.get(key)) in named]
    shared += ["status", "sample"] if any_has(around, "status") else ["sample"]
    rivals = [
        other
        for other in cells
        if other.source.complete
        and other.is_comparable(cell)
        and name_of(other.row) != name_of(cell.row)
        and all(other.row.get(key) == cell.row.get(key) for key in shared)
        and other.value * way > cell.value * way
        and other.shown != cell.shown
    ]
    return max(rivals, key=lambda other: other.value * way, default=None)
