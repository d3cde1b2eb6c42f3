"""The answer as it is shown: citations put right, stray links gone, failures marked."""

import re
from collections.abc import Iterator, Sequence

from agent.checks.citations import find_citations
from agent.checks.links import find_links
from agent.checks.report import Report

_CLAIM_END = re.compile(
    r"""[ ]*(?: (?<!\bvs)(?<!\bRs)(?<!approx)[.!?](?=[*_"”)]*(?:[ ]+[^\sa-z\d]|[ ]*$))
    | :[*_]*[ ]*$ | \|[ ]*$ | $)""",
    re.VERBOSE | re.MULTILINE,
)

Edit = tuple[int, int, str]


def annotate(answer: str, report: Report) -> str:
    """`report` is what `check` said of this answer."""
    edits = [*_marks(report), *_added_citations(answer, report), *_citations(answer, report)]
    stray = {problem.start for problem in report.problems if problem.kind == "link"}
    uncited = _apply(
        answer, [(c.start, c.end, " " * (c.end - c.start)) for c in find_citations(answer)]
    )
    kept = {link.url for link in find_links(uncited) if link.start not in stray}
    return _without_links(_apply(answer, edits), kept)


def _marks(report: Report) -> Iterator[Edit]:
    for end in {problem.end for problem in report.problems if problem.kind in ("figure", "quote")}:
        yield end, end, " ⚠"


def _added_citations(answer: str, report: Report) -> Iterator[Edit]:
    """One citation at the end of each sentence or table row, for all its figures."""
    added: dict[int, dict[str, None]] = {}
    end = 0
    for traced in report.traced:
        if not traced.cited:
            if traced.end > end and (found := _CLAIM_END.search(answer, traced.end)):
                end = found.start()
            added.setdefault(end, {})[traced.source_id] = None
    for end, ids in added.items():
        yield end, end, f" [{', '.join(ids)}]"


def _citations(answer: str, report: Report) -> Iterator[Edit]:
    """Each in the one form that is rendered, without the ids of no source."""
    unknown = {problem.text for problem in report.problems if problem.kind == "citation"}
    for citation in find_citations(answer):
        if ids := [id for id in citation.ids if id not in unknown]:
            yield citation.start, citation.end, f"[{', '.join(ids)}]"
        else:
            yield _removal(answer, citation.start, citation.end)


def _without_links(text: str, kept: set[str]) -> str:
    """Again and again, since what is left of one link can form another."""
    while links := [link for link in find_links(text) if link.url not in kept]:
        edits = [
            (link.start, link.end, link.label)
            if link.label
            else _removal(text, link.start, link.end)
            for link in links
        ]
        text = _apply(text, edits)
    return text


def _removal(text: str, start: int, end: int) -> Edit:
    """With the space before it, unless that would join two words."""
    spaced = text[start - 1 : start] == " " and not text[end : end + 1].isalnum()
    return start - spaced, end, ""


def _apply(text: str, edits: Sequence[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
