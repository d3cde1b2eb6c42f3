"""A row for each series in a table of facts, so that learning what it holds takes no scan."""

from collections.abc import Collection

import duckdb

from agent.campaigns.table import LABELS, MEASURES

_DAYS = ("first_day", "last_day")


def create(database: duckdb.DuckDBPyConnection, table: str) -> None:
    """Daily rows are summed up together, and others by their period. A measure is its count."""
    labels = ", ".join(f"{name} {kind}" for name, kind in LABELS.items())
    counts = ", ".join(f"{name} BIGINT DEFAULT 0" for name in ("size", *MEASURES))
    database.execute(
        f"CREATE TABLE {table}_summary ({labels}, daily BOOLEAN, converts BOOLEAN, {counts})"
    )


def fill(
    database: duckdb.DuckDBPyConnection, table: str, columns: Collection[str], dates: str
) -> None:
    """From `amounts`, which has these columns, and `labels`. `dates` reads its day numbers."""
    counts = "".join(f", count({name}) AS {name}" for name in MEASURES if name in columns)
    converts = "bool_or(conversions > 0)" if "conversions" in columns else "false"
    period = ", ".join(f"CASE WHEN first_day < last_day THEN {day} END" for day in _DAYS)
    database.execute(
        f"""INSERT INTO {table}_summary BY NAME
        SELECT COLUMNS(lambda name: name IN {tuple(LABELS)}), daily, converts,
            COLUMNS(lambda name: name IN {("size", *MEASURES)})
        FROM (SELECT * REPLACE ({dates}) FROM (
            SELECT series, min(first_day) AS first_day, max(last_day) AS last_day,
                bool_and(first_day = last_day) AS daily, {converts} AS converts,
                count(*) AS size {counts}
            FROM amounts GROUP BY series, {period}
        )) JOIN labels USING (series)"""
    )
