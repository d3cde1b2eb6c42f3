"""Scores the merge on folders of overlapping exports, against the true spend of each.

python -m benchmarks.overlaps FOLDER

Each subfolder is a `campaigns/` folder. `expected.json` gives its `spend`, and what is `accepted`:
a folder may be undecided only if that says "undecided".
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from agent.campaigns import Campaigns, Warehouse
from agent.campaigns.inspect import summarize
from agent.files import File

ROUNDING = 0.05
"""The rows of a breakdown are each rounded to a cent."""


def _load(folder: Path) -> Campaigns:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    files = [File.of("campaigns", p.relative_to(folder).as_posix(), p.read_bytes()) for p in paths]
    return Warehouse(None).update(files)


def _verdict(data: Campaigns, spend: float, true: float, accepted: str) -> str:
    if data.undecided:
        return "undecided" if "undecided" in accepted else "undecided needlessly"
    return "right" if abs(spend - true) <= ROUNDING else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    verdicts: Counter[str] = Counter()
    for name, case in json.loads((folder / "expected.json").read_bytes()).items():
        data = _load(folder / name)
        spend = summarize(data)["spend"] or 0
        verdicts[verdict := _verdict(data, spend, case["spend"], case["accepted"])] += 1
        print(f"{name:<28}{spend:>12,.2f}{spend / case['spend'] - 1:>+9.1%}  {verdict}")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
