"""Ranking passages by their words and their meaning, and leaving out what is beside the point."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from agent import limits
from agent.docs.chunk import Passage, cut
from agent.docs.document import Document
from agent.docs.embedder import Embedder
from agent.docs.keywords import Keywords, Place
from agent.docs.terms import is_latin, is_telling, terms
from agent.docs.vectors import Similarity, Vectors

_CANDIDATES = 100
_MOST_TERMS = 40
_KEYWORD_WEIGHT = 0.3
"""What the best keyword match adds to a cosine."""
_DOCUMENT_WEIGHT = 0.6
"""How much of a passage's cosine is its document's."""
_RELEVANT = 0.42
"""The least that a cosine and the weighted share of the query's terms must add up to."""
_OF_THE_BEST = 0.4
"""A passage with a smaller part of the best score is no rival to it."""
_REPEAT = 0.92
"""Each further passage of a document counts for this much of the one before."""
_CLAUSE_END = re.compile(
    r"[.?!;]\s|\n|\s(?:and|also|but)\s(?=(?:wh\w+|how|is|are|do|does|did|can|should)\s)", re.I
)
_MOST_CLAUSES = 3


@dataclass(frozen=True)
class _Candidate:
    place: Place
    score: float
    relevant: bool | None
    """None if the model cannot tell, so that the words must."""


@dataclass(frozen=True)
class Ranker:
    keywords: Keywords
    vectors: Vectors | None = None
    embedder: Embedder | None = None

    def rank(self, query: str, limit: int, *, one_per_document: bool) -> list[Place]:
        query = query[: limits.QUESTION_CHARS].encode(errors="replace").decode()
        for part in _whole_then_clauses(query):
            if places := list(islice(self._relevant(part, limit, one_per_document), limit)):
                return places
        return []

    def _relevant(self, query: str, limit: int, one_per_document: bool) -> Iterator[Place]:
        if not (asked := terms(query, asking=True)[:_MOST_TERMS]):
            return
        candidates = self._candidates(query, asked, max(_CANDIDATES, 10 * limit))
        best = 0.0
        for candidate in _spread(candidates, one_per_document)[: 3 * limit + 5]:
            if candidate.score >= best * _OF_THE_BEST and self._is_relevant(candidate, asked):
                best = max(best, candidate.score)
                yield candidate.place

    def _candidates(self, query: str, asked: Sequence[str], count: int) -> list[_Candidate]:
        matches = self.keywords.search(asked, count)
        similar = self._similar(query, asked, matches)
        top_match = max(matches.values(), default=1)
        top_cosine = max(map(_cosine, similar.values()), default=0)
        full_match = sum(map(self.keywords.rarity, asked))

        def weigh(place: Place) -> _Candidate:
            match = matches.get(place, 0)
            if place not in similar:
                # Not embedded yet: it is taken to be as close in meaning as it is in words.
                return _Candidate(place, (top_cosine + _KEYWORD_WEIGHT) * match / top_match, None)
            score = _cosine(similar[place]) + _KEYWORD_WEIGHT * match / top_match
            evidence = max(similar[place]) + _KEYWORD_WEIGHT * min(match / full_match, 1)
            return _Candidate(place, score, evidence >= _RELEVANT)

        weighed = map(weigh, dict.fromkeys([*matches, *similar]))
        return [each for each in weighed if each.relevant or each.place in matches]

    def _similar(
        self, query: str, asked: Sequence[str], matches: Mapping[Place, float]
    ) -> Mapping[Place, Similarity]:
        if not (self.vectors and self.embedder and self.embedder.state == "ready"):
            return {}
        # The model reads English. To it, all text in another script looks alike.
        foreign = [term for term in asked if not is_latin(term)]
        if 2 * len(foreign) > len(asked) or any(map(self.keywords.has, foreign)):
            return {}
        vector = self.embedder.embed(query)
        nearest = self.vectors.nearest(vector, _CANDIDATES)
        return self.vectors.similarities(vector, [*matches, *nearest])

    def _is_relevant(self, candidate: _Candidate, asked: Sequence[str]) -> bool:
        if candidate.relevant:
            return True
        passage = self.keywords.passage(candidate.place)
        if candidate.relevant is None:
            return _shares_enough(passage, asked)
        # The model knows no product names or codes, so it cannot overrule a complete match.
        return _terms_of(passage).issuperset(asked) and any(map(is_telling, asked))


def best_passages(document: Document, query: str, limit: int) -> list[str]:
    """For a document that another system found: its passages with most of the query's terms."""
    asked = set(terms(query, asking=True))
    passages = [(p.text, _terms_of(p) & asked) for p in cut(document.title, document.text)]
    having = Counter(term for _, shared in passages for term in shared)
    passages.sort(key=lambda passage: -sum(1 / having[term] for term in passage[1]))
    return [text for text, _ in passages[:limit]]


def _whole_then_clauses(query: str) -> list[str]:
    """A question about two things is close to neither, though a document may cover one."""
    clauses = _CLAUSE_END.split(query)
    full = (clause for clause in clauses if sum(map(is_telling, terms(clause))) > 1)
    return [query, *islice(full, _MOST_CLAUSES)] if len(clauses) > 1 else [query]


def _cosine(similarity: Similarity) -> float:
    return _DOCUMENT_WEIGHT * similarity.document + (1 - _DOCUMENT_WEIGHT) * similarity.passage


def _spread(candidates: list[_Candidate], one_per_document: bool) -> list[_Candidate]:
    """Best first, but so that one long document does not take every place."""
    seen: Counter[int] = Counter()
    discounted = {}
    for candidate in sorted(candidates, key=lambda each: (-each.score, each.place)):
        if not (one_per_document and seen[candidate.place.key]):
            discounted[candidate] = candidate.score * _REPEAT ** seen[candidate.place.key]
        seen[candidate.place.key] += 1
    return sorted(discounted, key=discounted.__getitem__, reverse=True)


def _shares_enough(passage: Passage, asked: Sequence[str]) -> bool:
    """One word in common is chance, unless it is half of the query or a third of a heading."""
    shared = _terms_of(passage).intersection(asked)
    telling = set(filter(is_telling, shared))
    headings = (set(terms(heading)) for heading in passage.headings.split(" > "))
    return (
        len(shared) == len(asked)
        or len(telling) >= min(2, len(asked) / 2)
        or any(named and 3 * len(telling & named) >= len(named) for named in headings)
        or not all(map(is_latin, telling))
    )


def _terms_of(passage: Passage) -> set[str]:
    return set(terms(f"{passage.headings}\n{passage.text}"))
