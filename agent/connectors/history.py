"""An ad account's daily rows: recent days are read again, and older ones are kept."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from io import StringIO
from operator import itemgetter

from agent.campaigns.exports.write import MARK, write_export
from agent.files import File

Row = Mapping[str, object]

PAST_YEARS = 2  # Whole calendar years before this one. Both platforms keep 37 months.
WINDOW_DAYS = 92
OUTCOMES = ("conversions", "revenue")


class History:
    """Making one and `file` both block: call them off the event loop."""

    def __init__(self, previous: bytes | None, today: date, restated_days: int) -> None:
        rows = _read(previous or b"")
        self._today = today
        self._since = date(today.year - PAST_YEARS, 1, 1)
        if rows:
            # The last fetch was on this day or later, so all that was unsettled then is covered.
            latest = min(today, date.fromisoformat(max(row["first_day"] for row in rows)))
            self._since = max(self._since, latest - timedelta(restated_days))
        self._settled = [row for row in rows if row["first_day"] < self._since.isoformat()]

    def windows(self) -> Iterator[tuple[date, date]]:
        """The days to read, as inclusive ranges."""
        for offset in range(0, (self._today - self._since).days + 1, WINDOW_DAYS):
            first = self._since + timedelta(offset)
            yield first, min(first + timedelta(WINDOW_DAYS - 1), self._today)

    def file(
        self, name: str, fresh: Iterable[Row], campaigns: Mapping[str, Row], account: Row
    ) -> File:
        """Every row, under the names and statuses that hold today.

        `campaigns` has those by id. One that the platform no longer lists has ended.
        """
        # By key, because a row comes twice if the data shifts between two pages.
        key = itemgetter("first_day", "id")
        days = {key(row): row for row in (*self._settled, *fresh)}
        gone = {"status": "ended", "status_detail": None}
        rows = [
            {**row, **account, **campaigns.get(id, gone), "last_day": day}
            for (day, id), row in sorted(days.items())
        ]
        _blank_untracked(rows)
        return File.of("campaigns", f"{name}.csv", write_export(rows), self._today)


def _blank_untracked(rows: list[dict[str, object]]) -> None:
    """A platform sends zero for what an account does not track. That is no ROAS of zero."""
    for outcome in OUTCOMES:
        values = [float(str(row[outcome] or 0)) for row in rows]
        tracked = any(values)
        for row, value in zip(rows, values, strict=True):
            row[outcome] = value if tracked else None


def _read(export: bytes) -> list[dict[str, str]]:
    mark, _, table = export.decode().partition("\r\n")
    return list(csv.DictReader(StringIO(table, newline=""))) if mark == MARK else []
