"""Changing parts of a text by their offsets."""

from collections.abc import Iterable

Extent = tuple[int, int]
Edit = tuple[int, int, str]


def spliced(text: str, edits: Iterable[Edit]) -> str:
    """What is put in at one place keeps the order in which it is given."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def blanked(text: str, spans: Iterable[Extent]) -> str:
    """With spaces in those places, so that all offsets still hold."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def removal(text: str, start: int, end: int) -> Edit:
    """With the space before it, unless that would join two words."""
    spaced = text[start - 1 : start] == " " and not text[end : end + 1].isalnum()
    return start - spaced, end, ""
