"""How long a large export takes to import, beside a plain reading of the same file.

python -m benchmarks.imports [--campaigns 1000] [--days 1000] [--files 1] [--exports FOLDER]
"""

import argparse
import csv
import json
import random
import resource
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import psutil

from agent.campaigns import Warehouse
from agent.campaigns.inspect import summarize
from agent.files import File

T = TypeVar("T")
LAST_DAY = date(2026, 12, 31)
HEADER = (
    *("Day", "Campaign ID", "Campaign", "Campaign status", "Currency code"),
    *("Cost", "Impr.", "Clicks", "Conversions", "Conv. value"),
)
BY_CAMPAIGN = "SELECT id, sum(revenue) / sum(spend) AS roas FROM facts GROUP BY id ORDER BY roas"


def write_export(path: Path, campaigns: int, days: int, last_day: date = LAST_DAY) -> None:
    """A Google Ads report by campaign and day, with a title and thousands separators."""
    chance = random.Random(last_day.toordinal())
    first_day = last_day - timedelta(days - 1)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerows([["Campaign report"], [f"{first_day} - {last_day}"], HEADER])
        for day in (str(first_day + timedelta(n)) for n in range(days)):
            writer.writerows(_row(day, number, chance) for number in range(1, campaigns + 1))


def _row(day: str, number: int, chance: random.Random) -> tuple[object, ...]:
    spend = 5 + 900 * chance.random()
    clicks = int(spend * (0.5 + chance.random()))
    kind = ("Brand", "Generic", "Shopping", "Video")[number % 4]
    return (
        *(day, number, f"{kind} {number}", "Enabled" if number % 5 else "Paused", "USD"),
        *(f"{spend:.2f}", f"{int(clicks * (20 + 40 * chance.random())):,}", clicks),
        *(f"{clicks / 25:.2f}", f"{spend * 6 * chance.random():,.2f}"),
    )


def _on_disk(path: Path) -> File:
    return File("campaigns", path.name, path.name, path.stat().st_size, path.read_bytes)


def _plain_sums(paths: list[Path]) -> list[float]:
    """The plain method, which is told the layout and keeps nothing but the totals."""
    sums = [0.0] * 5
    for path in paths:
        with path.open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file, HEADER):
                if row["Currency code"] == "USD":
                    for place, name in enumerate(HEADER[5:]):
                        sums[place] += float(row[name].replace(",", ""))
    return sums


def _cpu() -> float:
    """With that of the child process that reads the files."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (own, *own.children()))


def _timed(name: str, work: Callable[[], T]) -> tuple[T, float]:
    wall, cpu = time.perf_counter(), _cpu()
    result = work()
    wall, cpu = time.perf_counter() - wall, _cpu() - cpu
    print(f"{name:<34}{wall:8.3f} s {cpu:8.3f} s CPU")
    return result, cpu


def measure(folder: Path, campaigns: int, days: int, files: int) -> None:
    paths = [folder / f"part-{number}.csv" for number in range(files)]
    for number, path in enumerate(paths):
        write_export(path, campaigns, days // files, LAST_DAY - timedelta(number * (days // files)))
    exports = [_on_disk(path) for path in paths]
    print(f"{campaigns * (days // files) * files:,} rows, {sum(f.size for f in exports) >> 20} MB")
    sums, plain = _timed("Plain csv, totals only", lambda: _plain_sums(paths))
    data, ours = _timed("Import", lambda: Warehouse(folder / "state").update(exports))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for name in ("First query, by campaign", "The same again"):
        _timed(name, lambda: data.sql(BY_CAMPAIGN))
    _timed("Restart", lambda: Warehouse(folder / "state").update(exports))
    write_export(newer := folder / "newer.csv", campaigns, 7, LAST_DAY + timedelta(3))
    _timed("Attach a newer week", lambda: data.with_files([_on_disk(newer)]))
    print(f"Import takes {ours / plain:.1f} times the plain method's CPU")
    print(f"Peak memory, child aside: {peak >> (20 if sys.platform == 'darwin' else 10)} MB")
    print(f"Spend differs from the plain method's by {abs(summarize(data)['spend'] - sums[0]):.2f}")


def check(folder: Path) -> None:
    """Real exports against the totals in the folder's expected.json."""
    for case in json.loads((folder / "expected.json").read_bytes()):
        found = summarize(Warehouse(None).update([_on_disk(folder / case["file"])]))
        if not found["rows"]:  # Site analytics are totalled apart from campaigns.
            found |= found["by_kind"].get("site analytics", {})
        wrong = {key: found[key] for key, value in case["expect"].items() if found[key] != value}
        print(f"{case['file']:<36}{wrong or 'right'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=1000)
    parser.add_argument("--days", type=int, default=1000)
    parser.add_argument("--files", type=int, default=1)
    parser.add_argument("--exports", type=Path, help="check these real files instead")
    options = parser.parse_args()
    if options.exports:
        return check(options.exports)
    with TemporaryDirectory() as folder:
        return measure(Path(folder), options.campaigns, options.days, options.files)


if __name__ == "__main__":
    main()
