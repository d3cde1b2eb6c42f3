"""Keeps a plan that does not say that it is one out of the actual figures."""

import numpy as np

from agent.campaigns.exports.export import Export
from agent.campaigns.merge import questions
from agent.campaigns.merge.share import Outcome, Share
from agent.campaigns.merge.stretches import Stretches


def may_be_plan(export: Export) -> bool:
    """A team's own sheet with only spend, in amounts that are round or that repeat."""
    report = export.about.report
    is_own = not export.about.synced and ("platform" in report.columns or not report.platform)
    if not is_own or export.summable != ["spend"]:
        return False
    spend = np.nan_to_num(export.measures["spend"])
    return not (spend % 1).any() or 2 * len(np.unique(spend)) <= len(spend)


def set_aside_as_plan(stretches: Stretches, rival: Share, outcome: Outcome) -> bool:
    """All of it goes, or its days still to come would count as spent."""
    share = stretches.share
    is_copy = np.allclose(stretches.ours, stretches.theirs)
    if is_copy or not may_be_plan(share.export) or may_be_plan(rival.export):
        return False
    outcome.undecided.append(questions.plan(stretches, rival))
    share.kept[:] = False
    return True
