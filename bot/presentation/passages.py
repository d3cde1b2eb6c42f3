"""The few sentences of a source that bear on an answer, and a link that opens at them."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from bot.presentation.text import shorten, web_url

_FIGURE_WEIGHT = 10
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
    """Sentences within `limit` characters: those that hold the figures, or else the closest."""
    candidates = list(dict.fromkeys(sentence for text in texts for sentence in sentences(text)))
    if not candidates:
        return []
    asked, wanted = stems(about), set(_NUMBER.findall(" ".join(figures)))
    held = [wanted.intersection(_NUMBER.findall(sentence)) for sentence in candidates]
    scores = [
        _FIGURE_WEIGHT * len(numbers) + len(asked & stems(sentence))
        for sentence, numbers in zip(candidates, held, strict=True)
    ]
    best, *others = sorted(range(len(candidates)), key=lambda index: -scores[index])
    chosen = [_around(candidates[best], held[best], limit)]
    wanted -= held[best]
    for index in others:
        if held[index] & wanted:
            wanted -= held[index]
            chosen.append("… " + _around(candidates[index], held[index], limit // 2))
    return _within(chosen if len(chosen) > 1 else chosen + candidates[best + 1 :], limit)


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


def _within(chosen: Sequence[str], limit: int) -> list[str]:
    kept: list[str] = []
    for sentence in chosen:
        limit -= len(sentence)
        if limit < 0 and kept and not (sentence.startswith("…") and len(kept) < 4):
            break
        kept.append(sentence)
    return kept
