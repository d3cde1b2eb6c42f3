"""The team's own figures in a text that is about to leave, such as a web query."""

from agent.checks.figures import Figure
from agent.checks.finding import Finder, SourceMention
from agent.checks.scanning import possible_figures
from agent.sources import Evidence

_COMMON_COUNT = 100


def campaign_figures_in(text: str, evidence: Evidence) -> list[str]:
    """The figures that are in the evidence's rows, or were calculated beside them."""
    finder = Finder(evidence, "")
    ids = [source.id for source in evidence if source.rows]
    ids += [source.id for source in evidence if ids and source.kind == "calc"]
    return [
        figure.text
        for figure in possible_figures(text)
        if not _is_commonplace(figure)
        and any(not isinstance(origin, SourceMention) for origin in finder.origins(figure, ids))
    ]


def _is_commonplace(figure: Figure) -> bool:
    """A date, a duration, or a count as in "top 10"."""
    is_time = figure.is_year or figure.is_duration or figure.unit in ("date", "clock")
    return is_time or figure.is_count_up_to(_COMMON_COUNT)
