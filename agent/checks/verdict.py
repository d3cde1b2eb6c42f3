"""Checking a whole answer."""

from collections.abc import Iterator, Sequence
from datetime import date

from agent.checks.citations import Citation, find_citations
from agent.checks.claims import Claim, claims_of, read_blocks
from agent.checks.comparisons import wrong_moves, wrong_rankings
from agent.checks.figures import Figure, is_claimed
from agent.checks.links import Link, find_links
from agent.checks.names import Names
from agent.checks.prose import prose
from agent.checks.quotes import misquote
from agent.checks.report import Problem, Report, Traced
from agent.checks.tokens import Token
from agent.checks.tracing import Stated, Tracer
from agent.sources import Evidence


def check(
    answer: str, evidence: Evidence, *, question: str = "", today: date | None = None
) -> Report:
    """Trace each figure, and test each citation, quote and link."""
    citations = find_citations(answer, evidence)
    text = _blanked(answer, [(citation.start, citation.end) for citation in citations])
    links = find_links(text)
    text = _blanked(text, [span for link in links for span in _hidden_parts(text, link)])
    names = Names(row for source in evidence for row in source.rows)
    tracer, asked = Tracer(evidence, question, today), prose(question).tokens
    found: list[Problem | Traced | None] = [
        *_unknown_citations(answer, citations, evidence),
        *_stray_links(answer, links, evidence),
    ]
    for block in read_blocks(text, citations, names):
        if block.kind == "quote":
            found.append(misquote(answer, text, block, evidence, asked))
        for claim in claims_of(block):
            found += _check_claim(answer, claim, tracer, asked)
    problems = [each for each in found if isinstance(each, Problem)]
    return Report(
        problems=tuple(sorted(problems, key=lambda problem: problem.start)),
        traced=tuple(each for each in found if isinstance(each, Traced)),
    )


def _check_claim(
    answer: str, claim: Claim, tracer: Tracer, question: Sequence[Token]
) -> list[Problem | Traced | None]:
    found = [
        tracer.trace(Stated(claim, index, token, answer[token.start : token.end]))
        for index, token in enumerate(claim.tokens)
        if isinstance(token, Figure) and is_claimed(claim.tokens, index)
    ]
    sources = tracer.sources(tracer.ids(claim.cites or claim.nearby))
    sources = [source for source in sources if source.rows]
    if sources:
        found += wrong_rankings(answer, claim, sources, question)
        found += wrong_moves(answer, claim, sources)
    return found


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
