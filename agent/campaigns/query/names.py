"""Finds campaigns by the words that people use for them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cached_property

_EVERYDAY = frozenset(
    re.findall(
        r"\w+",
        """a ad ads all an and are at best by campaign campaigns day days did do doing for from how
        in is it last me month my new no of on or our s spend the this to top us was we week what
        which with year active paused roas cpa cpc ctr clicks conversions revenue sales""",
    )
)
"""Words of a question that do not point at a campaign, though names may hold them."""
_MOST_SHARING_A_WORD = 200
_MOST_COMPARED = 300


def words(text: str) -> list[str]:
    """Without case, accents or punctuation: "Non-Brand" and "non_brand" are the same."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))


def listed(names: Iterable[str], most: int = 5) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more


def quoted(names: Iterable[str], most: int = 5) -> str:
    return listed((f"“{name}”" for name in names), most)


class Names:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._ids = {key.casefold(): key for key in names}
        self._words = {key: words(name) for key, name in names.items()}
        self._joined = {key: "".join(own) for key, own in self._words.items()}

    def matching(self, term: str) -> list[str]:
        """The campaign with this id, or else those whose names hold the term.

        Whole words win over parts of words, so "men" does not bring in "Women" and
        "Sale 1" does not bring in "Sale 10".
        """
        if key := self._ids.get(term.strip().casefold()):
            return [key]
        wanted = words(term)
        if not wanted:
            return [key for key, name in self._names.items() if term.strip() in name]
        joined = "".join(wanted)
        holding = [key for key, name in self._joined.items() if joined in name]
        whole = [key for key in holding if _has_run(self._words[key], joined)]
        return whole or holding or sorted(self._with_all(wanted))

    def named_in(self, question: str) -> list[str]:
        """The campaigns that a question most likely speaks of, best first."""
        ids = re.findall(r"cmp_[\w-]+", question.casefold())
        scores: Counter[str] = Counter()
        for word in set(words(question)) - _EVERYDAY:
            sharing = self._index.get(word, set())
            if len(sharing) <= _MOST_SHARING_A_WORD:
                scores.update(dict.fromkeys(sharing, 1 + 1000 // (len(sharing) or 1)))
        ranked = sorted(scores, key=lambda key: (-scores[key], len(self._words[key]), key))
        likely = [key for key in ranked if 3 * scores[key] >= scores[ranked[0]]]
        return list(dict.fromkeys([*(self._ids[key] for key in ids if key in self._ids), *likely]))

    def closest(self, term: str, most: int = 5) -> list[str]:
        """Names to offer for a term that matches none, each with its id."""
        vocabulary = list(self._index)
        near = [
            match
            for word in words(term)[:5]
            for match in get_close_matches(
                word, [w for w in vocabulary if w[0] == word[0]][:_MOST_COMPARED], cutoff=0.7
            )
        ]
        votes = Counter(key for word in near for key in sorted(self._index[word]))
        keys = [key for key, _ in votes.most_common(most)] or list(self._names)[:most]
        return [f"{self._names[key]} ({key})" for key in keys]

    def _with_all(self, wanted: list[str]) -> set[str]:
        return set.intersection(*(self._index.get(word, set()) for word in wanted))

    @cached_property
    def _index(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for key, own in self._words.items():
            for word in own:
                index[word].add(key)
        return dict(index)


def _has_run(name: list[str], joined: str) -> bool:
    """Whether some neighbouring words of a name spell `joined`, or its plural."""
    for first in range(len(name)):
        run = ""
        for word in name[first:]:
            run += word
            if run in (joined, f"{joined}s"):
                return True
            if not joined.startswith(run):
                break
    return False
