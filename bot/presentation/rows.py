"""Rows of campaign data as people read them: the telling rows and columns, with plain names."""

import re
from collections.abc import Sequence
from datetime import date

from agent.metrics import metric_of, show
from agent.sources import Chart, Row
from bot.presentation.passages import stems
from bot.presentation.text import Span, Table, bold, shorten, text_of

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
_WORD = re.compile(r"\w{3,}")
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


def bear_on(rows: Sequence[Row], about: str) -> bool:
    """Whether a question names any of the rows' columns or campaigns."""
    words = set(_WORD.findall(about.lower()))
    headings = " ".join(_heading(key) for key in rows[0] if key not in _UNSHOWN) if rows else ""
    return bool(stems(headings) & stems(about)) or any(_named(row, words) > 1 for row in rows)


def telling(
    rows: Sequence[Row], about: str, figures: Sequence[str], chart: Chart | None, limit: int
) -> tuple[list[Row], list[str]]:
    """At most `limit` rows, in their order, and the keys of the figures to show of them.

    First come those that hold `figures`, then the total, then what `about` names.
    """
    words = set(_WORD.findall(about.lower()))
    digits = {found for figure in figures if (found := re.sub(r"\D", "", figure).strip("0"))}
    held = [_holding(row, digits) for row in rows]
    order = -1 if chart and chart.kind == "line" else 1  # Of a trend, the latest.

    def rank(i: int) -> tuple[int, ...]:
        return -_weight(held[i]), not rows[i].get("total"), -_named(rows[i], words), order * i

    best = sorted(range(len(rows)), key=rank)[:limit]
    chosen = [rows[i] for i in sorted(best)]
    present = dict.fromkeys(key for row in chosen for key in row if _is_figure(row, key))
    drawn = [chart.metric, f"{chart.metric}_change"] if chart else []
    wanted = [
        *drawn,
        *(key for i in best for key in held[i]),
        *sorted(words & present.keys()),
        *_USUAL,
    ]
    keys = [key for key in dict.fromkeys([*wanted, *present]) if key in present][:COLUMNS]
    return chosen, [key for key in present if key in keys]


def as_line(row: Row, keys: Sequence[str]) -> list[Span]:
    title = ", ".join(filter(None, [name(row), period(row)]))
    cells = " · ".join(f"{_heading(key)} {_cell(row, key)}" for key in keys if key in row)
    return [Span(f"{title}: {cells}" if title and cells else title or cells)]


def as_table(rows: Sequence[Row], keys: Sequence[str]) -> Table:
    """A name or a period gets a column only where it tells the rows apart."""
    parts = [row for row in rows if not row.get("total")]
    names = [key for key in _NAMES if len({row.get(key) for row in parts or rows}) > 1]
    if len({(row.get("start"), row.get("end")) for row in rows}) > 1:
        names.append("period")
    names = names or [key for key in _NAMES if any(row.get(key) for row in rows)][:1] or ["period"]
    body = [[[Span(_cell(row, key))] for key in (*names, *keys)] for row in rows]
    for row, cells in zip(rows, body, strict=True):
        if row.get("total") and parts:
            # Of several totals, each keeps what tells it from the others.
            own = text_of(cells[0]) if len(rows) - len(parts) > 1 else ""
            cells[0] = [bold(f"Total, {own}" if own else "Total")]
    return Table([[[Span(_heading(key))] for key in (*names, *keys)], *body])


def shared_period(rows: Sequence[Row]) -> str:
    periods = {period(row) for row in rows}
    return periods.pop() if len(periods) == 1 else ""


def _is_figure(row: Row, key: str) -> bool:
    return row[key] is not None and key not in _NAMES and key not in _UNSHOWN


def _named(row: Row, words: set[str]) -> int:
    """How many words of the row's own name are among `words`."""
    own = " ".join(str(row.get(key) or "") for key in ("campaign", "ad_group", "ad"))
    return len(words.intersection(_WORD.findall(own.lower())))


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
    sizes = {key: abs(value) for key, value in row.items() if isinstance(value, int | float)}
    return {
        key: wanted
        for wanted in sorted(digits, key=len)
        for key, size in sizes.items()
        if f"{size:.{len(wanted) - 1}e}".replace(".", "").startswith(wanted)
    }


def _weight(held: dict[str, str]) -> int:
    """One digit in common is often chance; five are not."""
    return sum(len(digits) ** 2 for digits in set(held.values()))
