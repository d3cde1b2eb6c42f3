"""Turns the team's files into a snapshot that SQL can read."""

import csv
import json
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from agent.campaigns.table import COLUMNS, ImportReport
from agent.files import File, Skipped, fingerprint


class Campaigns:
    def __init__(self, files: Sequence[File]) -> None:
        import duckdb

        self._files = files
        self.version = fingerprint(*(file.name + file.version for file in files))
        self.skipped: Sequence[Skipped] = ()
        tables = {file.name: _rows(file) for file in files}
        self.imports: Sequence[ImportReport] = [_report(*table) for table in tables.items()]
        self._database = duckdb.connect()
        self._database.execute(
            "CREATE TABLE facts AS SELECT unnest(from_json(?, ?), recursive := true)",
            [json.dumps([row for rows in tables.values() for row in rows]), json.dumps([COLUMNS])],
        )
        self.sql("CREATE VIEW ad_facts AS FROM facts WHERE coalesce(ad, ad_group) IS NOT NULL")

    @classmethod
    def empty(cls) -> "Campaigns":
        return cls(())

    def __bool__(self) -> bool:
        return any(report.rows for report in self.imports)

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] = ()
    ) -> list[dict[str, Any]]:
        with self._database.cursor() as cursor:
            rows = cursor.execute(query, parameters).fetchall()
            names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def with_files(self, files: Sequence[File]) -> "Campaigns":
        return Campaigns([*self._files, *files]) if files else self


class Warehouse:
    def __init__(self, state: Path | None) -> None:
        self._state = state

    def update(self, files: Sequence[File]) -> Campaigns:
        return Campaigns(files)


def _rows(file: File) -> list[dict[str, Any]]:
    lines = (line for line in StringIO(file.read().decode()) if not line.startswith("#"))
    rows = [{k.lower(): v for k, v in row.items() if v} for row in csv.DictReader(lines)]
    for row in rows:
        if day := row.get("date") or row.get("day"):
            row["first_day"] = row["last_day"] = day
        if name := row.get("campaign"):
            row["id"] = "cmp_" + row.get("id", fingerprint(name)[:6]).removeprefix("cmp_")
        row["file"] = file.name
    return rows


def _report(name: str, rows: list[dict[str, Any]]) -> ImportReport:
    return ImportReport(
        file=name,
        rows=len(rows),
        columns={key: key for row in rows for key in row if key in COLUMNS},
        first_day=min((row["first_day"] for row in rows if "first_day" in row), default=None),
        last_day=max((row["last_day"] for row in rows if "last_day" in row), default=None),
        currencies=tuple({row["currency"] for row in rows if "currency" in row}),
    )
