"""Finding where a text names a campaign, an ad or a platform, in full or shortened."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agent.checks.tokens import Token, at, split, tag
from agent.sources import Row

LABELS = ("campaign", "ad_group", "ad", "platform", "account")
_MAX_MARKS = 4
_OPENERS, _CLOSERS = frozenset('["“«„'), frozenset(']"”»“')
"""Brackets and quotation marks around a name are taken as part of it."""

Label = tuple[str, str]
"""A row's key and its value, like ("campaign", "Trail Runners")."""


@dataclass(slots=True)
class Name(Token):
    labels: frozenset[Label] = frozenset()
    """All that it could stand for."""
    sure: bool = True
    """False for one plain word of a longer name, which may be just that word."""


def labels_in(tokens: Iterable[Token]) -> frozenset[Label]:
    return frozenset(label for token in tokens if isinstance(token, Name) for label in token.labels)


class Names:
    def __init__(self, rows: Iterable[Row]) -> None:
        spellings = {spelling for row in rows for spelling in _spellings(row)}
        self._by_word: dict[str, list[tuple[Label, list[str], str]]] = defaultdict(list)
        for label, spelling in spellings:
            words = [token.word for token in split(spelling) if token.word[-1].isalnum()]
            for word in set(words):
                self._by_word[word].append((label, words, spelling))

    def mark(self, text: str, tokens: list[Token]) -> list[Token]:
        """The untagged tokens, with each name made into one."""
        marked: list[Token] = []
        index = 0
        while index < len(tokens):
            found = tokens[index].word in self._by_word and self._name_at(text, tokens, index)
            token, index = found or (tokens[index], index + 1)
            last = at(marked, len(marked) - 1)
            if found and last.word in _OPENERS and last.end == token.start:
                marked.pop()
                index += at(tokens, index).word in _CLOSERS
            marked.append(token)
        return marked

    def _name_at(self, text: str, tokens: list[Token], index: int) -> tuple[Name, int] | None:
        if at(tokens, index - 2).word == "non" and tokens[index - 1].word == "-":
            return None
        runs = defaultdict(set)
        for label, words, spelling in self._by_word[tokens[index].word]:
            count, after = _follow(tokens, index, words, spelling)
            runs[count, count == len(words), after].add(label)
        _, is_whole, after = longest = max(runs)
        sure = (_weigh_whole if is_whole else _weigh_part)(text, tokens, index, after)
        if sure is None:
            return None
        start, end = tokens[index].start, tokens[after - 1].end
        return Name("", start, end, {"name": ""}, frozenset(runs[longest]), sure), after


def _weigh_whole(text: str, tokens: Sequence[Token], index: int, after: int) -> bool | None:
    """Whether a full name is surely meant as one, or None if it is surely not."""
    run = tokens[index:after]
    if len(run) > 1:
        return True
    is_capitalised = not text[run[0].start].islower()
    if run[0].word[0].isdecimal() or tag(run)[0].has("metric", "filler", "of"):
        return None
    return is_capitalised and not tag(run)[0].tags


def _weigh_part(text: str, tokens: Sequence[Token], index: int, after: int) -> bool | None:
    """The same for part of a name, which needs a word that means nothing else."""
    run = tokens[index:after]
    tagged = tag(tokens[max(0, index - 2) : after + 2])
    own = [t for t in tagged if run[0].start <= t.start < run[-1].end and not t.tags]
    own = [token for token in own if token.word.isalpha() and len(token.word) > 1]
    is_capitalised = any(not text[token.start].islower() for token in own)
    if not own or (len(run) == 1 and not is_capitalised and len(own[0].word) < 4):
        return None
    if len(run) == 1:
        return is_capitalised and not _is_beside_capital(text, tokens, index)
    return is_capitalised or len(own) > 1


def _spellings(row: Row) -> Iterator[tuple[Label, str]]:
    yield from (((key, str(row[key])), str(row[key])) for key in LABELS if row.get(key))
    if row.get("campaign") and (id := str(row.get("id") or "")):
        label = "campaign", str(row["campaign"])
        yield from ((label, id), (label, f"campaign {id.removeprefix('cmp_')}"))


def _follow(
    tokens: Sequence[Token], index: int, words: list[str], spelling: str
) -> tuple[int, int]:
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
