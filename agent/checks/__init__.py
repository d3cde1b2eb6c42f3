"""Code's checks: pure functions of an answer and its evidence."""

from agent.checks.citations import cited_ids, find_citations, strip_citations
from agent.checks.marking import MARK, marked, spelled_out
from agent.checks.report import Problem, Report, Traced
from agent.checks.verdict import Checked, check

__all__ = [
    "MARK",
    "Checked",
    "Problem",
    "Report",
    "Traced",
    "check",
    "cited_ids",
    "find_citations",
    "marked",
    "spelled_out",
    "strip_citations",
]
