"""A block quote that cites a source must be in it, word for word."""

import re
from collections.abc import Sequence
from functools import lru_cache

from agent.checks.claims import Block
from agent.checks.report import Problem
from agent.checks.tokens import Token, any_has, split
from agent.sources import Evidence

_OMISSION = re.compile(r"\.{3}|…|\[[^\[\]\n]{0,80}\]|\n>?[ ]*(?:\n|[-*][ ])")
_TARGET = re.compile(r"\]\([^()\s]{0,2000}\)")
_ATTRIBUTION = re.compile(r"(?:\n>[ ]*|(?<=[\"”])[ ]*)(?:[—–]|--|Source:)[^\n]{0,120}\Z")


def misquote(
    answer: str, text: str, block: Block, evidence: Evidence, question: Sequence[Token]
) -> Problem | None:
    """`text` is the answer with its citations blanked out."""
    cites = [c for line in block.lines for c in line.cites] + block.credits or block.lead_cites
    ids = [id for citation in cites for id in citation.ids if id in evidence]
    tokens = [token for line in block.lines for token in line.tokens]
    if not ids or not tokens or _is_draft(block, question):
        return None
    start, end = tokens[0].start, tokens[-1].end
    quoted = _ATTRIBUTION.sub("", text[start:end])
    parts = [words for part in _OMISSION.split(quoted) if (words := _words(part)).strip()]
    passages = [
        "\n".join([source.text, *source.notes])
        for id in dict.fromkeys(ids)
        for source in evidence.get(id)
    ]
    # Twice over, since a document's passages come in the order of their rank.
    source_words = _words(_TARGET.sub("", "\n".join(passages * min(len(passages), 2))))
    if _in_order(parts, source_words):
        return None
    why = f"These are not the exact words of {ids[0]}."
    return Problem(kind="quote", text=answer[start:end], start=start, end=end, why=why)


def _is_draft(block: Block, question: Sequence[Token]) -> bool:
    """Copy that the model wrote may cite the policy that it draws on."""
    lead_in = block.lead_in[-20:]
    return any_has([*lead_in, *question], "draft") and not any_has(lead_in, "says")


def _in_order(parts: Sequence[str], source: str) -> bool:
    position = 0
    for part in parts:
        if (found := source.find(part, position)) < 0:
            return False
        position = found + len(part) - 1
    return True


@lru_cache(maxsize=32)
def _words(text: str) -> str:
    """Punctuation, letter case and Markdown aside."""
    words = (
        token.word for token in split(text) if token.word[-1].isalnum() or token.word in "%$€£"
    )
    return f" {' '.join(words)} "
