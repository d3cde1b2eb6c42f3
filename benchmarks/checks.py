"""How many wrong figures the checks catch, how many right answers they flag, and how fast.

python -m benchmarks.checks [FOLDER_OF_RAGTRUTH_ANSWERS]
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from agent.checks.prose import prose
from benchmarks import checks_planted, checks_ragtruth


def milliseconds(method: Callable[..., object], cases: Sequence[object]) -> list[float]:
    """CPU time, with no source remembered from the answer before."""
    times = []
    for case in cases:
        prose.cache_clear()
        start = time.process_time()
        method(case)
        times.append((time.process_time() - start) * 1000)
    return times


def summary(times: list[float]) -> str:
    slow = statistics.quantiles(times, n=20)[-1]
    return f"median {statistics.median(times):.1f} ms, 95% {slow:.1f} ms"


def report_speed() -> None:
    for campaigns in (5, 50, 500):
        cases = list(checks_planted.cases("checks_held_out.txt", 60, campaigns=campaigns))
        ours = milliseconds(checks_planted.is_flagged, cases)
        plain = milliseconds(checks_planted.is_flagged_plainly, cases)
        ratio = sum(ours) / sum(plain)
        print(f"{2 * campaigns + 2} rows: {summary(ours)}, {ratio:.1f} times the plain method")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, nargs="?")
    folder = parser.parse_args().answers
    checks_planted.report("Planted errors, development templates", "checks_templates.txt", 3000)
    checks_planted.report("Planted errors, held-out templates", "checks_held_out.txt", 3000)
    report_speed()
    if folder:
        checks_ragtruth.report(folder)
        cases = list(checks_ragtruth.read_cases(folder))[::5]
        print("RAGTruth:", summary(milliseconds(checks_ragtruth.flagged, cases)))


if __name__ == "__main__":
    main()
