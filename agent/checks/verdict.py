"""Checking a whole answer."""

from collections.abc import Iterator, Sequence
from datetime import date

from agent.checks.cells import Cells, name_of
from agent.checks.citations import Citation, find_citations
from agent.checks.claims import Claim, read_blocks, read_with_names, statements_of
from agent.checks.comparisons import wrong_comparisons
from agent.checks.figures import Figure, is_claimed
from agent.checks.links import Link, find_links
from agent.checks.names import Names
from agent.checks.prose import prose
from agent.checks.quotes import misquote
from agent.checks.rankings import wrong_rankings
from agent.checks.report import Problem, Report, Traced
from agent.checks.together import Stated
from agent.checks.tokens import any_has
from agent.checks.tracing import Tracer
from agent.sources import Evidence

_READ_TOGETHER = 24
"""The most figures of a sentence or a row that are compared with each other."""

_ASKED = 100
"""How many of the question's last tokens can say whom and when the answer is about."""


def check(
    answer: str, evidence: Evidence, *, question: str = "", today: date | None = None
) -> Report:
    """Trace each figure, and test each citation, quote and link."""
    citations = find_citations(answer, evidence)
    text = _blanked(answer, [(citation.start, citation.end) for citation in citations])
    links = find_links(text)
    text = _blanked(text, [span for link in links for span in _hidden_parts(text, link)])
    names = Names(row for source in evidence for row in source.rows)
    tracer, asked = Tracer(evidence, question, today), read_with_names(question, names)[-_ASKED:]
    found: list[Problem | Traced | None] = [
        *_unknown_citations(answer, citations, evidence),
        *_stray_links(answer, links, evidence),
    ]
    discussed = tracer.ids(citations)
    for block in read_blocks(text, citations, names):
        if block.kind == "quote":
            found.append(misquote(answer, text, block, evidence, prose(question).tokens))
        for claims in statements_of(block, asked):
            found += _check_statement(answer, claims, tracer, discussed)
    problems = [each for each in found if isinstance(each, Problem)]
    return Report(
        problems=tuple(sorted(problems, key=lambda problem: problem.start)),
        traced=tuple(each for each in found if isinstance(each, Traced)),
    )


def _check_statement(
    answer: str, claims: Sequence[Claim], tracer: Tracer, discussed: list[str]
) -> Iterator[Problem | Traced]:
    """`discussed` are the ids that the whole answer cites."""
    figures = [
        Stated(claim, index, token, answer[token.start : token.end])
        for claim in claims
        for index, token in enumerate(claim.tokens)
        if isinstance(token, Figure) and is_claimed(claim.tokens, index)
    ]
    for first in range(0, len(figures), _READ_TOGETHER):
        yield from tracer.trace(figures[first : first + _READ_TOGETHER])
    for claim in claims if tracer.cells.all else ():
        if ids := tracer.cited(claim):
            yield from wrong_comparisons(answer, claim, figures, tracer.cells, ids)
            field = _field(claim, tracer.cells, ids, discussed)
            yield from wrong_rankings(answer, claim, figures, tracer.cells, field)


def _field(claim: Claim, cells: Cells, cited: list[str], discussed: list[str]) -> list[str]:
    """The sources that "the best" is among: the narrowest choice that holds a rival."""
    if not any_has(claim.tokens, "rank"):
        return cited
    for ids in (cited, discussed):
        if len({name_of(cell.row) for cell in cells.all if cell.is_under(ids)}) > 1:
            return ids
    return list({cell.source.id for cell in cells.all})


def _unknown_citations(
    answer: str, citations: Sequence[Citation], evidence: Evidence
) -> Iterator[Problem]:
    for citation in citations:
        position = citation.start
        for id in citation.ids:
            start = answer.index(id, position)
            position = start + len(id)
            if id not in evidence:
                why = f"No tool returned a source {id}."
                yield Problem(kind="citation", text=id, start=start, end=position, why=why)


def _stray_links(answer: str, links: Sequence[Link], evidence: Evidence) -> Iterator[Problem]:
    own = {source.url.rstrip("/") for source in evidence if source.url}
    own |= {url.partition("#")[0].rstrip("/") for url in own}
    for link in links:
        urls = [link.url, *(inner.url for inner in find_links(link.label))]
        if any(url.rstrip("/") not in own for url in urls):
            text, why = answer[link.start : link.end], "This is not the address of any source."
            yield Problem(kind="link", text=text, start=link.start, end=link.end, why=why)


def _hidden_parts(text: str, link: Link) -> list[tuple[int, int]]:
    """All of a link but its label."""
    if not link.label or find_links(link.label):
        return [(link.start, link.end)]
    label = text.index(link.label, link.start)
    return [(link.start, label), (label + len(link.label), link.end)]


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
