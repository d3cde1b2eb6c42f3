"""The checks: pure functions of an answer and its evidence."""

from agent.checks.calculations import untraced_operands
from agent.checks.citations import cited_ids, find_citations, strip_citations
from agent.checks.lookups import campaign_figures_in, states
from agent.checks.marking import annotate
from agent.checks.report import Problem, Report, Traced
from agent.checks.verdict import check

__all__ = [
    "Problem",
    "Report",
    "Traced",
    "annotate",
    "campaign_figures_in",
    "check",
    "cited_ids",
    "find_citations",
    "states",
    "strip_citations",
    "untraced_operands",
]
