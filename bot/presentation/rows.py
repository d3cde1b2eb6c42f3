"""Rows of campaign data as people read them: the telling rows and columns, with plain names."""

import math
import re
from collections.abc import Sequence
from datetime import date

from agent.metrics import metric_of, show
from agent.sources import Row
from bot.presentation.text import Span, Table, bold, shorten

NAME_CHARS = 80
COLUMNS = 5
_NAMES = {
    "campaign": "Campaign",
    "ad_group": "Ad group",
    "ad": "Ad",
    "platform": "Platform",
    "account": "Account",
    "status": "Status",
    "result_type": "Result",
}
_UNSHOWN = {"id", "currency", "start", "end", "total", "baseline"}
_USUAL = ("spend", "revenue", "roas", "conversions", "cpa")


def period(row: Row) -> str:
    """Like "1–7 Dec 2026", or nothing for a row with no dates."""
    try:
        start, end = (date.fromisoformat(str(row.get(key))) for key in ("start", "end"))
    except ValueError:
        return " to ".join(str(row[key]) for key in ("start", "end") if row.get(key))
    last = f"{end.day} {end:%b %Y}"
    if start == end:
        return last
    if start.year != end.year:
        return f"{start.day} {start:%b %Y} – {last}"
    return f"{start.day}–{last}" if start.month == end.month else f"{start.day} {start:%b} – {last}"


def name(row: Row) -> str:
    """What a row is about, like "Trail Runners, Meta"."""
    names = [shorten(str(row[key]), NAME_CHARS) for key in _NAMES if row.get(key)]
    return ", ".join(["Total", *names] if row.get("total") else names)


def telling(
    rows: Sequence[Row], figures: Sequence[str], *, limit: int, lead: str = ""
) -> tuple[list[Row], list[str]]:
    """At most `limit` rows, in their order, and the keys of the figures to show of them.

    Those that hold `figures` are chosen first, then the total, and the metric `lead`.
    """
    digits = {found for figure in figures if (found := re.sub(r"\D", "", figure).strip("0"))}
    held = [_holding(row, digits) for row in rows]
    ranked = sorted(range(len(rows)), key=lambda i: (-_weight(held[i]), not rows[i].get("total")))
    chosen = sorted(ranked[:limit])
    present = dict.fromkeys(
        key
        for index in chosen
        for key, value in rows[index].items()
        if value is not None and key not in _NAMES and key not in _UNSHOWN
    )
    first = [lead, f"{lead}_change", *(key for index in ranked[:limit] for key in held[index])]
    keys = [key for key in dict.fromkeys([*first, *_USUAL, *present]) if key in present][:COLUMNS]
    return [rows[index] for index in chosen], [key for key in present if key in keys]


def as_line(row: Row, keys: Sequence[str]) -> list[Span]:
    title = ", ".join(filter(None, [name(row), period(row)]))
    cells = " · ".join(f"{_heading(key)} {_cell(row, key)}" for key in keys if key in row)
    return [Span(f"{title}: {cells}" if title and cells else title or cells)]


def as_table(rows: Sequence[Row], keys: Sequence[str]) -> Table:
    """A name or a period gets a column only where it tells the rows apart."""
    parts = [row for row in rows if not row.get("total")]
    names = [key for key in _NAMES if len({row.get(key) for row in parts}) > 1]
    if len({period(row) for row in rows}) > 1:
        names.append("period")
    names = names or [key for key in _NAMES if any(row.get(key) for row in rows)][:1] or ["period"]
    body = [[[Span(_cell(row, key))] for key in (*names, *keys)] for row in rows]
    for row, cells in zip(rows, body, strict=True):
        if row.get("total"):
            cells[0] = [bold("Total")]
    return Table([[[Span(_heading(key))] for key in (*names, *keys)], *body])


def caption(shown: Sequence[Row], total: int) -> str:
    """What a table has no column for: the period that all rows share, and the rows left out."""
    periods = {period(row) for row in shown}
    common = periods.pop() if len(periods) == 1 else ""
    some = f"{len(shown)} of {total:,} rows" if total > len(shown) else ""
    return " · ".join(filter(None, [common, some]))


def _heading(key: str) -> str:
    if metric := metric_of(key):
        return metric.label
    return _NAMES.get(key) or shorten(key.replace("_", " ").capitalize(), NAME_CHARS)


def _cell(row: Row, key: str) -> str:
    if key == "period":
        return period(row)
    return shorten(show(key, row[key], row.get("currency")), NAME_CHARS) if key in row else ""


def _holding(row: Row, digits: set[str]) -> dict[str, str]:
    """The cells that round to a figure's digits, whatever its scale: 12.4k, 2.1%, 1.234,56."""
    return {
        key: wanted
        for wanted in digits
        for key, value in row.items()
        if type(value) in (int, float)
        and math.isfinite(size := abs(float(value or 0)))
        and f"{size:.{len(wanted) - 1}e}".replace(".", "").startswith(wanted)
    }


def _weight(held: dict[str, str]) -> int:
    """One digit in common is often chance; five are not."""
    return sum(len(digits) ** 2 for digits in set(held.values()))
