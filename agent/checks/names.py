"""Finding where a text names a campaign, an ad or a platform, in full or shortened."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agent.checks.tokens import Token, at, split, tag
from agent.sources import Row

LABELS = ("campaign", "ad_group", "ad", "platform", "account")
_MAX_MARKS = 4

Label = tuple[str, str]
"""A row's key and its value, like ("campaign", "Trail Runners")."""


@dataclass(slots=True)
class Name(Token):
    labels: frozenset[Label] = frozenset()
    """All that it could stand for."""
    sure: bool = True
    """False for one plain word of a longer name, which may be just that word."""


class Names:
    def __init__(self, rows: Iterable[Row]) -> None:
        spellings = {
            ((key, str(row[key])), str(spelling))
            for row in rows
            for key in LABELS
            if row.get(key)
            for spelling in (row[key], key == "campaign" and _spoken_id(row))
            if spelling
        }
        self._by_word: dict[str, list[tuple[Label, list[str], str]]] = defaultdict(list)
        for label, spelling in spellings:
            words = [token.word for token in split(spelling) if token.word[-1].isalnum()]
            for word in set(words):
                self._by_word[word].append((label, words, spelling))

    def mark(self, text: str, tokens: list[Token]) -> list[Token]:
        """The untagged tokens, with each name made into one."""
        marked, index = [], 0
        while index < len(tokens):
            found = tokens[index].word in self._by_word and self._name_at(text, tokens, index)
            token, index = found or (tokens[index], index + 1)
            marked.append(token)
        return marked

    def _name_at(self, text: str, tokens: list[Token], index: int) -> tuple[Name, int] | None:
        runs = defaultdict(set)
        for label, words, spelling in self._by_word[tokens[index].word]:
            count, after = _follow(tokens, index, words, spelling)
            runs[count, count == len(words), after].add(label)
        _, whole, after = longest = max(runs)
        run = tokens[index:after]
        own = [token for token in tag(run) if token.word[:1].isalpha() and not token.tags]
        capitalised = any(not text[token.start].islower() for token in own)
        if not own and not (whole and (len(run) > 1 or text[run[0].start].isupper())):
            return None
        if not whole and not capitalised and len(tag(tokens[max(0, index - 1) : after + 1])) < len(tokens[max(0, index - 1) : after + 1]):
            return None  # Part of a phrase, like "conversion rate".
        sure = bool(own) and (capitalised or len(own) > 1)
        if not whole and len(run) == 1:
            if len(run[0].word) < 2 or (len(run[0].word) < 4 and not capitalised):
                return None
            sure = capitalised and not _is_beside_capital(text, tokens, index)
        name = Name("", run[0].start, run[-1].end, {"name": ""}, frozenset(runs[longest]), sure)
        return name, after


def _spoken_id(row: Row) -> str:
    return f"campaign {str(row['id']).removeprefix('cmp_')}" if row.get("id") else ""


def _follow(tokens: Sequence[Token], index: int, words: list[str], spelling: str) -> tuple[int, int]:
    """How many of a name's words follow in order from `index`, and the index after them."""
    place, count, after = words.index(tokens[index].word), 1, index + 1
    while True:
        ahead = after
        while ahead - after < _MAX_MARKS and _may_join(at(tokens, ahead).word, spelling):
            ahead += 1
        word = at(tokens, ahead).word
        may_skip = not word[:1].isdecimal() or word[:2] == "20"
        may_skip &= all(token.word in "-–" for token in tokens[after:ahead])
        if word not in words[place + 1 : None if may_skip else place + 2]:
            return count, after
        place, count, after = words.index(word, place + 1), count + 1, ahead + 1


def _may_join(mark: str, spelling: str) -> bool:
    return bool(mark) and not mark[-1].isalnum() and (mark in "-–—" or mark[-1] in spelling)


def _is_beside_capital(text: str, tokens: Sequence[Token], index: int) -> bool:
    """ "Summer" in "Summer Olympics" is part of some other name."""
    following = at(tokens, index + 1)
    return following.word.isalpha() and text[following.start : following.end].istitle()
