"""What the model reads. The instructions never vary, so providers can cache them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files

from agent import limits
from agent.answer import Question, Step
from agent.checks.report import Report
from agent.metrics import show
from agent.sources import Row, Source

_MARKS = {"total": "total", "baseline": "earlier period"}
_RESEARCH = re.compile(r"## Research\n.*?(?=## )", re.DOTALL)
_ECHO = re.compile(r"<(?:tool_\w+|source)>")
_OUR_TAG = re.compile(r"<(?=/?(?:source|thread|question|earlier|result)\b)", re.IGNORECASE)


@cache
def instructions(*, with_tools: bool) -> str:
    text = files("agent").joinpath("prompt.md").read_text(encoding="utf-8")
    return text if with_tools else _RESEARCH.sub("", text)


def opening(question: Question, remembered: Sequence[Source], steps: Sequence[Step]) -> str:
    """The first message: all that is known, and the question last."""
    found = [f"{_heading(step)}\n{result(step)}" for step in steps]
    return _message(question, remembered, found)


def closing(question: Question, remembered: Sequence[Source], steps: Sequence[Step]) -> str:
    """The evidence without the calls that found it: a model that sees calls makes more."""
    found = [
        f"{step.label}: this failed. {step.note.partition('. ')[0]}"
        if step.status == "failed"
        else result(step)
        for step in sorted(steps, key=lambda step: any(s.kind == "doc" for s in step.sources))
    ]
    ask = "Answer the question briefly, in plain sentences, and cite the sources by their ids."
    return f"{_message(question, remembered, list(dict.fromkeys(found)))}\n\n{ask}"


def _message(question: Question, remembered: Sequence[Source], found: Sequence[str]) -> str:
    parts = [
        _tag("thread", question.context) if question.context else "",
        *(
            _tag("earlier", f"Question: {exchange.question}\nYour answer: {exchange.answer}")
            for exchange in question.history
        ),
        *_within(limits.THREAD_CONTEXT_CHARS, _sources(remembered[::-1])),
        *found,
        f"Today is {question.today:%A}, {question.today}.",
        _tag("question", question.text),
    ]
    return "\n\n".join(filter(None, parts))


def repair(report: Report) -> str:
    problems = "\n".join(f'- "{problem.text}": {problem.why}' for problem in report.problems)
    return (
        f"Code checked your answer against the sources and found:\n{problems}\n\n"
        "Write the whole answer again with these corrected, cited properly or left out. "
        "The asker has not seen the first answer, so do not mention it or this check."
    )


def result(step: Step) -> str:
    if step.status == "failed":
        return f"Error: {step.note}"
    return "\n".join(filter(None, [*_sources(step.sources), step.note])) or "Nothing found."


def is_echo(text: str) -> bool:
    """Small models sometimes write out a tool's result, or a call, in place of an answer."""
    return bool(_ECHO.match(text))


def _heading(step: Step) -> str:
    if step.call.tool == "campaign_overview":
        return "Overview of the campaign data:"
    return f"Result of {step.call.tool} {json.dumps(step.call.arguments, ensure_ascii=False)}:"


def _sources(sources: Sequence[Source]) -> Iterator[str]:
    """One tag for each id, with all its passages or periods."""
    for source_id in dict.fromkeys(source.id for source in sources):
        parts = [source for source in sources if source.id == source_id]
        about = " | ".join(filter(None, [parts[0].title, parts[0].url, parts[0].date]))
        lines = [line for part in parts for line in (*part.notes, part.text, _table(part.rows))]
        yield _tag(
            "source", "\n".join(dict.fromkeys([f"[{source_id}] {about}", *filter(None, lines)]))
        )


def _table(rows: Sequence[Row]) -> str:
    """Rows as CSV, with what they all share said once above it."""
    rows = [_labelled(row) for row in rows]
    keys = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key != "row")
    cells = {key: [show(key, row[key]) if key in row else "" for row in rows] for key in keys}
    shared = {key: values[0] for key, values in cells.items() if len(set(values)) == 1}
    varying = {key: values for key, values in cells.items() if key not in shared}
    out = io.StringIO()
    if stated := "; ".join(f"{key}: {value}" for key, value in shared.items() if value):
        out.write(f"{'In every row: ' if varying else ''}{stated}\n")
    writer = csv.writer(out, delimiter=";", lineterminator="\n")
    writer.writerows([varying, *zip(*varying.values(), strict=True)])
    return out.getvalue().strip()


def _labelled(row: Row) -> Row:
    """Marks read better as words than as columns of True."""
    marks = [word for mark, word in _MARKS.items() if row.get(mark)]
    figures = {key: value for key, value in row.items() if key not in _MARKS}
    return figures | ({"row": ", ".join(marks)} if marks else {})


def _tag(name: str, text: str) -> str:
    """Wrap text so that nothing in it can close the tag or open another of ours."""
    return f"<{name}>\n{_OUR_TAG.sub('‹', text)}\n</{name}>"


def _within(budget: int, texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        if len(text) <= budget:
            budget -= len(text)
            yield text
