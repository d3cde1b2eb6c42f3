"""Ranking passages by their words and their meaning together."""

from dataclasses import dataclass

from agent.docs.chunk import cut
from agent.docs.document import Document
from agent.docs.embedder import Embedder
from agent.docs.keywords import Keywords, Place
from agent.docs.terms import terms
from agent.docs.vectors import Vectors


@dataclass(frozen=True)
class Ranker:
    keywords: Keywords
    vectors: Vectors | None = None
    embedder: Embedder | None = None

    def rank(self, query: str, limit: int, *, one_per_document: bool) -> list[Place]:
        places = list(self.keywords.search(terms(query, asking=True), 100))
        if one_per_document:
            places = [p for p in places if p == next(q for q in places if q.key == p.key)]
        return places[:limit]


def best_passages(document: Document, query: str, limit: int) -> list[str]:
    """For a document that another system found: its passages with most of the query's terms."""
    asked = set(terms(query, asking=True))
    passages = [passage.text for passage in cut(document.title, document.text)]
    return sorted(passages, key=lambda text: -len(asked.intersection(terms(text))))[:limit]
