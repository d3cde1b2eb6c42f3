"""Finds campaigns by the words that people use for them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property

from agent.wording import folded

_EVERYDAY = frozenset(
    re.findall(
        r"\w+",
        """a ad ads all an and are at best by campaign campaigns day days did do doing for from how
        in is it last me month my new no of on or our s spend the this to top us was we week what
        which with year active paused roas cpa cpc ctr clicks conversions revenue sales""",
    )
)
"""Words of a question that do not point at a campaign, though names may hold them."""
_MOST_WORDS = 12
_MOST_ALIKE = 200


def words(text: str) -> list[str]:
    """Without case, accents or punctuation: "Non-Brand" and "non_brand" are the same."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", folded(text)))


class Names:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._ids = {key.casefold(): key for key in names}
        self._words = {key: words(name) for key, name in names.items()}
        self._joined = {key: "".join(own) for key, own in self._words.items()}

    def matching(self, term: str) -> list[str]:
        """The campaign with this id, or else those whose names hold the term.

        Words win over parts of words, so "men" does not bring in "Women", nor "Sale 1" "Sale 10".
        "Brand" never brings in "Non-Brand".
        """
        if key := self._ids.get(term.strip().casefold()):
            return [key]
        wanted = words(term)
        if not wanted:
            return [key for key, name in self._names.items() if term.strip() in name]
        joined = "".join(wanted)
        holding = [
            key
            for key, name in self._joined.items()
            if joined in name
            and not (f"non{joined}" in name and _has_run(self._words[key], f"non{joined}"))
        ]
        whole = [key for key in holding if _has_run(self._words[key], joined)]
        scattered = set.intersection(*(self._index.get(word, set()) for word in wanted))
        return whole or holding or sorted(scattered if len(wanted) > 1 else ())

    def exactly(self, name: str) -> list[str]:
        joined = "".join(words(name))
        return [key for key, own in self._joined.items() if own == joined]

    def named_in(self, question: str) -> list[str]:
        """The campaigns that a question most likely speaks of, best first."""
        ids = [self._ids.get(key) for key in re.findall(r"cmp_[\w-]+", question.casefold())]
        known = (set(words(question)) - _EVERYDAY) & self._index.keys()
        rarest = sorted(known, key=lambda word: (len(self._index[word]), word))[:_MOST_WORDS]
        likely = [
            key
            for ids_of, _ in sorted(self._narrowed(rarest), key=lambda found: -found[1])
            if len(ids_of) <= _MOST_ALIKE
            for key in sorted(ids_of, key=lambda key: (len(self._words[key]), key))
        ]
        return list(dict.fromkeys(filter(None, ids + likely)))

    def closest(self, term: str, most: int = 5) -> list[str]:
        """Names to offer for a term that matches none, each with its id."""
        near = [
            match
            for word in words(term)[:_MOST_WORDS]
            for match in get_close_matches(word, (w for w in self._index if w[0] == word[0]))
        ]
        votes = Counter(key for word in near for key in sorted(self._index[word]))
        keys = [key for key, _ in votes.most_common(most)] or list(self._names)[:most]
        return [f"{self._names[key]} ({key})" for key in keys]

    def _narrowed(self, wanted: list[str]) -> Iterator[tuple[set[str], int]]:
        """The campaigns that share several of the words, and how many, till each word is used."""
        used: set[str] = set()
        for first in wanted:
            if first in used:
                continue
            ids, count = self._index[first], 0
            for word in wanted:
                if both := ids & self._index[word]:
                    ids, count = both, count + 1
                    used.add(word)
            yield ids, count

    @cached_property
    def _index(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for key, own in self._words.items():
            for word in own:
                index[word].add(key)
        return dict(index)


def _has_run(name: list[str], joined: str) -> bool:
    """Whether neighbouring words of a name spell `joined`, give or take an ending like -ed."""
    stem = len(joined) > 3 and joined[-1].isalpha()
    for first in range(len(name)):
        run = ""
        for word in name[first:]:
            run += word
            if run in (joined, f"{joined}s") or (stem and run.startswith(joined)):
                return True
            if not joined.startswith(run):
                break
    return False
