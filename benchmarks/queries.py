"""Campaign queries: their time on 1,000,000 rows, and their figures on a real export.

    python -m benchmarks.queries [--campaigns 2000] [--days 500] [--amazon amazon_en_rupees.csv]

The plain method is a Python loop that sums spend and revenue by campaign over rows in memory.
"""

import argparse
import asyncio
import statistics
import sys
import time
from collections import defaultdict
from copy import copy
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.campaigns import Warehouse
from agent.campaigns.query import Query, overview, run_query
from agent.files import File
from agent.tools.campaigns import query_campaigns
from agent.tools.context import Context
from benchmarks.imports import write_export

QUERIES = {
    "totals, all dates": Query(),
    "totals, last month": Query(period="last_month"),
    "ROAS by campaign, all dates": Query(metrics=("roas",), sort="roas"),
    "weekly trend, all dates": Query(group_by=("week",)),
    "movers against the month before": Query(
        period="last_month", compare="previous", sort="spend_delta"
    ),
    "why CPA changed": Query(period="last_week", explain="cpa"),
    "pacing": Query(period="last_month", budget=1e6),
    "stopped spending": Query(only="stopped_spending"),
    "campaign by day, all dates (20,000 rows)": Query(group_by=("campaign", "day")),
}

WEEK = {"period": "2020-02-17..2020-02-23"}
FIGURES = [
    ({"period": "last_month"}, {"spend": [47108.12], "roas": [1.51]}),
    (WEEK | {"compare": "previous"}, {"spend": [15369.68, 4412.08], "roas": [1.36, 3.24]}),
    (
        {"budget": 30000, "today": date(2020, 2, 16)},
        {"spend": [9960.75], "days_elapsed": [15], "days": [29], "projected_spend": [19257.45]}
        | {"budget_left": [20039.25], "days_left": [14], "daily_budget_left": [1431.38]},
    ),
    ({"sort": "roas"}, {"roas": [19.16, 14.57], "spend": [27.77]}),
    ({"only": "no_sales"}, {"spend": [4189.06]}),
    ({"campaigns": ["pain relief"]}, {"spend": [9835.90], "roas": [4.85]}),
    ({"metrics": ["acos"]}, {"acos": [0.662]}),
    (
        WEEK | {"explain": "cpa"},
        {"cpa": [264.99, 119.25], "cpc_change": [0.72], "cpm_change": [0.04]}
        | {"ctr": [0.0026, 0.0043], "conversion_rate": [0.098, 0.127]},
    ),
    ({"exclude": ["Pain relief Generic-New"]}, {"roas": [0.68]}),
]
"""One tool call each, and figures worked out from the file independently of this code."""


def load(path):
    return Warehouse(None).update([File.of("campaigns", path.name, path.read_bytes())])


def timed(function, *arguments, runs=5):
    """The median wall and CPU time, in milliseconds."""
    samples = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        function(*arguments)
        samples.append((time.perf_counter() - wall, time.process_time() - cpu))
    return [1000 * statistics.median(times) for times in zip(*samples, strict=True)]


def plain(rows):
    sums = defaultdict(lambda: [0.0, 0.0])
    for row in rows:
        own = sums[row["id"]]
        own[0] += row["spend"]
        own[1] += row["revenue"]
    return sorted(sums.values(), key=lambda own: own[1] / (own[0] or 1))


def speed(campaigns, days):
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        write_export(path, campaigns, days)
        data = load(path)
    rows = data.sql("SELECT id, spend, revenue FROM facts")
    [last] = data.sql("SELECT max(last_day) AS day, min(id) AS id FROM facts")
    today = last["day"] + timedelta(1)
    loop, _ = timed(plain, rows, runs=3)
    print(f"{len(rows):,} rows, {campaigns:,} campaigns. Plain loop: {loop:.0f} ms")
    del rows

    def report(name, times):
        wall, cpu = times
        print(f"{name:44}{wall:8.1f} ms{cpu:8.1f} ms CPU{wall / loop:8.3f} × plain")

    named = data.sql("SELECT DISTINCT campaign FROM facts LIMIT 50")
    asked = (f"How is {row['campaign']} doing?" for row in cycle(named))
    # Nothing is remembered of a copy.
    report("overview, first of a snapshot", timed(lambda: overview(copy(data), "", today)))
    overview(data, "", today)
    report("overview, a new question", timed(lambda: overview(data, next(asked), today), runs=50))
    without = {"without one campaign": Query(exclude=(last["id"],))}
    for name, query in (without | QUERIES).items():
        report(name, timed(run_query, data, query, today))


def figures(path):
    data, results = load(path), []
    for call, expected in FIGURES:
        arguments = dict(call)
        context = Context(None, data, arguments.pop("today", date(2020, 3, 1)))
        found = asyncio.run(query_campaigns.run(context, arguments))
        rows = [row for source in found.sources for row in source.rows]
        for key, values in expected.items():
            for value in values:
                digits = len(str(value).partition(".")[2])
                results.append(any(round(row.get(key) or 0, digits) == value for row in rows))
                if not results[-1]:
                    print(f"Missing: {key} = {value} from {arguments}")
    print(f"{sum(results)} of {len(results)} figures, each from one call")
    return all(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=2000)
    parser.add_argument("--days", type=int, default=500)
    parser.add_argument("--amazon", type=Path, help="check the figures of this export instead")
    options = parser.parse_args()
    if options.amazon:
        sys.exit(not figures(options.amazon))
    speed(options.campaigns, options.days)


if __name__ == "__main__":
    main()
