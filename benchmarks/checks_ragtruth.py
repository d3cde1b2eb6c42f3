"""Wrong figures caught in RAGTruth (Niu et al., 2024), whose wrong spans people marked.

The rules were developed with these answers in view, so none of them is held out.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from agent.checks import check
from agent.sources import Evidence, Source

Case = dict[str, Any]
Spans = list[tuple[int, int]]

LIST_MARKER = re.compile(r"^\s*\d+[.)]\s|\b(?:passages?|step) \d", re.IGNORECASE | re.MULTILINE)


def read_cases(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.jsonl")):
        yield from map(json.loads, path.read_text("utf-8").splitlines())


def flagged(case: Case) -> Spans:
    evidence = Evidence(Source(**source) for source in case["sources"])
    report = check(case["answer"], evidence, question=case["question"])
    return [(problem.start, problem.end) for problem in report.untraced]


def wrong_figures(case: Case, *, markers: bool = False) -> Spans:
    """The marked spans that hold a digit. A list's or a passage's number counts only if asked."""
    text = case["answer"]
    if not markers:
        text = LIST_MARKER.sub(lambda match: " " * len(match[0]), text)
    spans = [(span["start"], span["end"]) for span in case["bad_spans"]]
    return [(start, end) for start, end in spans if re.search(r"\d", text[start:end])]


def score(cases: list[Case], method: Callable[[Case], Spans]) -> str:
    found = [(case, method(case)) for case in cases]
    clean = [bool(spans) for case, spans in found if not case["bad_spans"]]
    caught = [
        [
            any(start < last and first < end for first, last in spans)
            for case, spans in found
            for start, end in wrong_figures(case, markers=markers)
        ]
        for markers in (False, True)
    ]
    figures, digits, alarms = share(caught[0]), share(caught[1]), share(clean)
    return (
        f"\n  caught, of all wrong spans with a digit: {digits}"
        f"\n  caught, without those whose only digit numbers a list, step or passage: {figures}"
        f"\n  clean answers flagged: {alarms}"
    )


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} ({sum(outcomes)}/{len(outcomes)})"


def report(folder: Path) -> None:
    print("RAGTruth:", score(list(read_cases(folder)), flagged))
