"""Counts, lists and dates in words, so that reports, notes and tables all write them alike."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 5) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more


def quoted(names: Iterable[str], most: int = 5) -> str:
    return listed((f"“{name}”" for name in names), most)


def spell(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def spell_period(start: date, end: date) -> str:
    """Like "1–7 Dec 2026"."""
    if start == end:
        return spell(end)
    if start.year != end.year:
        return f"{spell(start)} – {spell(end)}"
    if start.month != end.month:
        return f"{start.day} {start:%b} – {spell(end)}"
    return f"{start.day}–{spell(end)}"


def folded(text: str) -> str:
    """Without case or accents."""
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
