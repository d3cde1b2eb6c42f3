"""Text as tokens, each tagged with what `vocabulary.toml` knows of it."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files

Tags = Mapping[str, str]

_TOKEN = re.compile(
    r"""\d{4}-\d\d-\d\d(?!\d) | \d{1,2}[/.]\d{1,2}[/.]\d{4}(?!\d) | \d\d?/\d\d?/\d\d(?!\d)
    | \d\d?:\d\d?(?::\d\d)?(?!\d|[.,]\d)
    | (?<![A-Za-z\#_])(?<!\d-)\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3}(?!\d))+(?:[.,]\d+)?
    | \b(?:US|CA|AU|NZ|HK|MX|SG|[ACRS])\$ | \d+(?:[.,'’]\d+)* | (?<![\w.)])\.\d+
    | [\u3040-\u30ff\u3400-\u9fff] | [\uac00-\ud7af]+ | [A-Za-z]{1,9}?(?=n['’]t\b) | n['’]t\b
    | (?:[^\W\d_\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af][\u0300-\u036f]*)+
    | \\\| | [^\w\s*`\\]""",
    re.VERBOSE,
)
"""Chinese and Japanese put no spaces between words, so each of their characters is a token."""


@dataclass(slots=True)
class Token:
    word: str
    """In lower case, without accents."""
    start: int
    end: int
    tags: Tags = field(default_factory=dict)

    def has(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)

    @property
    def is_unknown(self) -> bool:
        return not self.tags and self.word[:1].isalpha()

    @property
    def is_content(self) -> bool:
        """Whether it is a word that carries meaning of its own."""
        return self.word[:1].isalpha() and not self.has("filler", "of", "for", "and", "range")


EDGE = Token("", -1, -1)


def at(tokens: Sequence[Token], index: int) -> Token:
    """The token there, or a blank one past either end."""
    return tokens[index] if 0 <= index < len(tokens) else EDGE


def any_has(tokens: Sequence[Token], *tags: str) -> bool:
    return any(token.has(*tags) for token in tokens)


def metrics_in(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(name for token in tokens for name in token.tags.get("metric", "").split())


def split(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Words, numbers and marks, untagged. Markdown's emphasis is left out."""
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(fold(match[0]), *match.span()) for match in matches]


def tag(tokens: Sequence[Token]) -> list[Token]:
    """Tag the known phrases, each as one token."""
    phrases, lengths = _vocabulary()
    words = tuple([token.word for token in tokens])
    tagged, index = [], 0
    while index < len(tokens):
        token, taken = tokens[index], 1
        for length in lengths.get(token.word, ()):
            phrase = words[index : index + length]
            if len(phrase) == length and phrase in phrases:
                end = tokens[index + length - 1].end
                token, taken = Token(" ".join(phrase), token.start, end, phrases[phrase]), length
                break
        tagged.append(token)
        index += taken
    return tagged


@lru_cache(maxsize=20_000)
def fold(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or word


def stem(word: str) -> str:
    """Crude, but the same in every language."""
    return word.removesuffix("s")[:5]


@lru_cache(maxsize=1_000)
def metrics_named(key: str) -> frozenset[str]:
    """By each word of the key or, in `cpa_from_conversion_rate`, by each side."""
    parts = key.split("_from_") if "_from_" in key else key.split("_")
    return metrics_in(t for part in parts if part != "projected" for t in tag(split(part)))


@cache
def metrics_with_words() -> frozenset[str]:
    phrases, _ = _vocabulary()
    return frozenset(name for tags in phrases.values() for name in tags.get("metric", "").split())


@cache
def _vocabulary() -> tuple[dict[tuple[str, ...], dict[str, str]], dict[str, list[int]]]:
    """Each phrase's tags, and the lengths of the phrases that a word starts, longest first."""
    tables = tomllib.loads((files("agent.checks") / "vocabulary.toml").read_text("utf-8"))
    phrases: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    lengths = defaultdict(set)
    for table, entries in tables.items():
        for key, listed in entries.items():
            for phrase in listed.split(","):
                words = tuple(token.word for token in split(phrase))
                phrases[words][key if table == "words" else table] = key
                lengths[words[0]].add(len(words))
    return dict(phrases), {word: sorted(each, reverse=True) for word, each in lengths.items()}
