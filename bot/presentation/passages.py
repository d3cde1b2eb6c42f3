"""The few sentences of a source that bear on an answer, and a link that opens at them."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from urllib.parse import quote

from agent.sentences import sentences, stems
from bot.presentation.text import shorten, web_url

SENTENCE_CHARS = 280
_FRAGMENT_WORDS = 4
_FRAGMENT_CHARS = 200


def closest(texts: Sequence[str], about: str, limit: int = 0) -> list[str]:
    """The sentence that shares most words with `about`, and what follows it within `limit`."""
    found = [(own, place) for own in map(_body, texts) for place in range(len(own))]
    if not found:
        return []
    asked = stems(about)
    own, place = max(found, key=lambda entry: len(asked & stems(entry[0][entry[1]])))
    first, *following = own[place:]
    room = bisect(list(accumulate(map(len, following))), limit - len(first))
    return [shorten(first, max(limit, SENTENCE_CHARS)), *following[:room]]


def around(sentence: str, figure: str) -> str:
    """A long sentence is cut so that its figure stays in view."""
    at, half = sentence.find(figure), SENTENCE_CHARS // 2
    if len(sentence) > SENTENCE_CHARS and at > half:
        sentence = "…" + sentence[sentence.find(" ", at - half, at) + 1 or at :]
    return shorten(sentence, SENTENCE_CHARS)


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


def _body(text: str) -> list[str]:
    """Without headings, unless there is nothing else."""
    every = sentences(text)
    body = [sentence for sentence in every if not sentence.startswith("#")]
    return body or [heading for each in every if (heading := each.strip("# "))]
