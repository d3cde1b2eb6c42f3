"""The few sentences of a source that bear on an answer, and a link that opens at them."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from urllib.parse import quote

from bot.presentation.text import shorten, web_url

_FIGURE_WEIGHT = 10
_SENTENCES = 6
_SENTENCE_CHARS = 280
_FRAGMENT_WORDS = 4
_FRAGMENT_CHARS = 200

SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bvs\.)(?<!\b[a-z]\.[a-z]\.)(?<!^\d\.)\s+(?![\sa-z])|(?<=[。！？])"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"[^\W\d_]{3,}")
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\n]*\)")
_MARKUP = re.compile(r"^[ \t]*(?:[>*+-] +|\|[ :|-]*$)|\*\*|`", re.MULTILINE)


def sentences(text: str) -> list[str]:
    """Without Markdown's marks, and without headings unless there is nothing else."""
    lines = _MARKUP.sub("", _LINK.sub(r"\1", text)).splitlines()
    body = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    found = (part.strip("#| \t") for line in body for part in SENTENCE_END.split(line))
    return [sentence for sentence in found if sentence]


def passage(texts: Sequence[str], about: str, figures: Sequence[str], limit: int) -> list[str]:
    """The sentences that hold the figures; or else the closest, and what follows within `limit`."""
    found = [(own, place) for own in map(sentences, texts) for place in range(len(own))]
    if not found:
        return []
    asked, wanted = stems(about), _numbers(" ".join(figures))

    def score(entry: tuple[list[str], int]) -> int:
        sentence = entry[0][entry[1]]
        return _FIGURE_WEIGHT * len(wanted & _numbers(sentence)) + len(asked & stems(sentence))

    found.sort(key=score, reverse=True)
    first, *others = _holding([own[place] for own, place in found], wanted, limit)
    if others:
        return [first, *(f"… {sentence}" for sentence in others)]
    own, place = found[0]
    following = own[place + 1 :]
    room = bisect(list(accumulate(map(len, following))), limit - len(first))
    return [first, *(following[:room] if first == own[place] else ())]


def link_to(url: str, sentence: str) -> str:
    """`url` with a text fragment, which makes a browser scroll to the sentence and mark it."""
    # A fragment cannot reach across the cells of a table.
    words = max(sentence.split("|"), key=len).strip("… ").split()
    ends = [words[:_FRAGMENT_WORDS], words[-_FRAGMENT_WORDS:]]
    terms = ends if len(words) > 2 * _FRAGMENT_WORDS else [words]
    fragment = ",".join(
        quote(" ".join(term), safe="", errors="replace").replace("-", "%2D") for term in terms
    )
    if not fragment or len(fragment) > _FRAGMENT_CHARS or ":~:" in url:
        return url
    return web_url(f"{url}{'' if '#' in url else '#'}:~:text={fragment}") or url


def stems(text: str) -> set[str]:
    return {word[:5] for word in _WORD.findall(text.lower())}


def _around(sentence: str, numbers: set[str], limit: int) -> str:
    """A long sentence is cut so that its figure stays in view."""
    at = next((match.start() for match in _NUMBER.finditer(sentence) if match[0] in numbers), 0)
    if len(sentence) > limit and at > limit // 2:
        sentence = "…" + sentence[sentence.find(" ", at - limit // 2, at) + 1 or at :]
    return shorten(sentence, limit)


def _holding(ranked: Sequence[str], wanted: set[str], limit: int) -> list[str]:
    """The first sentence, and each later one that adds a figure."""
    chosen: list[str] = []
    for sentence in ranked:
        if (held := wanted & _numbers(sentence)) or not chosen:
            chosen.append(_around(sentence, held, max(limit, _SENTENCE_CHARS)))
            wanted = wanted - held
        if not wanted or len(chosen) == _SENTENCES:
            break
    return chosen


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(text))
