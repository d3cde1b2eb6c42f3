"""Finding a reviewer's words in the answer, whatever became of their markup and punctuation."""

import re

from agent.checks.markup import Markup
from agent.checks.splicing import Extent
from agent.checks.verdict import Checked
from agent.sources import Evidence

_ADDED = re.compile(r" ?⟦[^⟦⟧]*⟧?")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_MOST_TOKENS = 200


def as_read(words: str, evidence: Evidence) -> str:
    """Some words of an answer, without links, citations or what code added for the review."""
    return " ".join(Markup(_ADDED.sub("", words), evidence).plain.split())


def locate(words: str, checked: Checked) -> list[Extent]:
    """Each place where they stand as whole words, widened to whole figures."""
    tokens = _TOKEN.findall(as_read(words, checked.finder.evidence))
    if not 0 < len(tokens) <= _MOST_TOKENS:
        return []
    between = r"[\W_]*".join(map(re.escape, tokens))
    pattern = rf"(?<![a-z\d])(?<!\d[.,]){between}(?!(?<=[a-z])[a-z]|\d|(?<=\d)[.,]\d)"
    found = re.finditer(pattern, checked.markup.plain, re.IGNORECASE)
    return [checked.markup.span_of(*_widened(match.span(), checked)) for match in found]


def _widened(span: Extent, checked: Checked) -> Extent:
    touched = [f for f in checked.figures if f.start < span[1] and span[0] < f.end]
    return min([span[0], *(f.start for f in touched)]), max([span[1], *(f.end for f in touched)])
