"""Finding citations in an answer: `[doc_returns]`, or several as `[cmp_104, qry_1]`."""

import re
from dataclasses import dataclass

_ID = r"(?:doc|cmp|qry|web|calc|mcp)_[\w-]+"
_CITATION = re.compile(rf"\[\^?({_ID}(?:\s*[,;]\s*{_ID})*)\]")


@dataclass(frozen=True)
class Citation:
    ids: tuple[str, ...]
    start: int
    end: int


def find_citations(text: str) -> list[Citation]:
    return [
        Citation(tuple(re.findall(_ID, match[1])), *match.span())
        for match in _CITATION.finditer(text)
    ]


def cited_ids(text: str) -> list[str]:
    """Each id once, in the order of first mention."""
    return list(dict.fromkeys(id for citation in find_citations(text) for id in citation.ids))
