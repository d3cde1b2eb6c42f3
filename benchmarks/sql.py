"""What a SELECT costs through the tool and its child process, beside the same in DuckDB itself.

python -m benchmarks.sql
"""

import asyncio
import time
from datetime import date
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

from agent.campaigns import Warehouse
from agent.files import File
from agent.sql.request import MERGED, string
from agent.sql.schema import schema_of
from agent.tools.context import Context
from agent.tools.sql import query_sql
from benchmarks.imports import write_export
from benchmarks.rig import print_table

ROUNDS = 9
QUERIES = {
    "ROAS by weekday": """SELECT dayname(first_day), sum(revenue) / sum(spend)
        FROM campaigns GROUP BY 1""",
    "A median": "SELECT median(spend) FROM campaigns",
    "A rolling CPA, 1,000 rows": """SELECT first_day,
        sum(sum(spend)) OVER w / sum(sum(conversions)) OVER w
        FROM campaigns GROUP BY 1 WINDOW w AS (ORDER BY first_day ROWS 6 PRECEDING)""",
    "One sheet, by campaign": "SELECT campaign, sum(clicks) FROM ads GROUP BY 1",
}


async def milliseconds(work) -> float:
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        await work()
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


async def compare(folder: Path) -> None:
    write_export(path := folder / "ads.csv", campaigns=1000, days=1000)
    data = Warehouse(folder / "state").update([File.of("campaigns", path.name, path.read_bytes())])
    context, database = Context(None, data, date.today()), schema_of(data).database
    copy = folder / "copy.duckdb"
    copy.write_bytes(data.path.read_bytes())
    direct = duckdb.connect()
    direct.execute(f"ATTACH {string(str(copy))} AS {MERGED} (READ_ONLY)")
    for name, select in database.views:
        direct.execute(f"CREATE TABLE {name} AS {select}")

    started = time.perf_counter()
    await query_sql.run(context, {"sql": "SELECT 1"})
    print(f"The first query waits {time.perf_counter() - started:.2f} s for its child.\n")
    rows = [("1,000,000 rows", "query_sql", "DuckDB", "More (target 30 ms)")]
    for name, sql in QUERIES.items():
        ours = await milliseconds(lambda sql=sql: query_sql.run(context, {"sql": sql}))
        plain = await milliseconds(lambda sql=sql: asyncio.to_thread(direct.sql(sql).fetchall))
        rows.append((name, *(f"{each:.0f} ms" for each in (ours, plain, ours - plain))))
    print_table(rows)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(compare(Path(scratch)))
