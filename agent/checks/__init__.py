"""The checks: pure functions of an answer and its evidence."""

import re
from datetime import date

from agent.checks.citations import cited_ids, find_citations
from agent.checks.report import Problem, Report
from agent.sources import Evidence

__all__ = ["annotate", "campaign_figures_in", "check", "cited_ids", "find_citations", "states", "strip_citations"]


def check(answer: str, evidence: Evidence, *, question: str = "", today: date | None = None) -> Report:
    return Report(problems=tuple(
        Problem(kind="citation", text=id, start=c.start, end=c.end, why=f"{id} is not a source.")
        for c in find_citations(answer) for id in c.ids if id not in evidence))


def annotate(answer: str, report: Report) -> str:
    for start, end in sorted({(p.start, p.end) for p in report.problems}, reverse=True):
        answer = answer[:start] + answer[end:]
    return answer


def strip_citations(text: str) -> str:
    for c in reversed(find_citations(text)):
        text = text[: c.start].rstrip(" ") + text[c.end :]
    return text


def states(text: str, fact: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(fact)}(?!\w)", text, re.I))


def campaign_figures_in(text: str, evidence: Evidence) -> list[str]:
    return []
