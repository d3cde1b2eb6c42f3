"""What code says around an answer, in the same words wherever it is shown."""

import json
import re
from collections.abc import Iterator

from agent.answer import Answer, Call, Step
from agent.checks import strip_citations
from agent.wording import counted
from bot.presentation import markdown, passages, rows
from bot.presentation.text import Table, shorten, text_of

SEARCH_RESULTS = "Search results, not a written answer"
NOTHING_FOUND = "Nothing in the team’s documents or campaign data matched the question."

_STEP_MARKS = {"running": "⏳", "done": "✓", "failed": "✗"}
_HEADLINE_CHARS = 300
_TITLE_CHARS = 60
_TOKEN = re.compile(r"[\w-]+")
_STATEMENT_END = re.compile(r"[.!?。！？][ ⚠”\"]*$|: .*[^:]$")


def step_line(step: Step) -> str:
    """A step's state, what it did, and a few words on what it found."""
    told = filter(None, [shorten(step.label, 100), _outcome(step)])
    return f"{_STEP_MARKS[step.status]} {' · '.join(told)}"


def _outcome(step: Step) -> str:
    if step.miscalled:
        return "didn't work"
    if step.status != "done":
        return shorten(step.note, 120) if step.status == "failed" else ""
    if not step.sources:
        return "nothing found"
    if count := sum(rows.count(source.rows) + len(source.rest) for source in step.sources):
        return counted(count, "row")
    first = step.sources[0]
    if first.rows:  # Only totals, which the step's label has named already.
        return ""
    if first.formula:
        return shorten(first.text.removeprefix(f"{first.formula} ="), 60)
    others = len({source.id for source in step.sources}) - 1
    return shorten(first.title or first.id, 60) + (f" and {others} more" if others else "")


def sources_label(answer: Answer) -> str:
    return "Sources" if answer.sources else "Consulted, but not cited"


def warnings(answer: Answer) -> list[str]:
    """The reason for each ⚠ in the text. A source goes by its number, as readers see no ids."""
    ids = dict.fromkeys(source.id for source in answer.sources)
    numbers = {source_id: f"source [{number}]" for number, source_id in enumerate(ids, 1)}
    problems = answer.report.problems
    reasons = [
        f"⚠ {shorten(problem.text, 60)}: "
        + _TOKEN.sub(lambda word: numbers.get(word[0], word[0]), problem.why)
        for problem in problems
        if problem.kind in ("figure", "quote")
    ]
    if any(problem.kind == "citation" for problem in problems):
        reasons.append("⚠ I removed a citation of a source that I had not found.")
    return list(dict.fromkeys(reasons))


def notes(answer: Answer) -> list[str]:
    """What a reader must know of the data, whatever the model wrote."""
    shown = answer.consulted if answer.outcome == "search_results" else answer.sources
    own = (note for source in shown for note in source.notes)
    return list(dict.fromkeys(filter(None, [*own, *answer.caveats])))


def footer(answer: Answer) -> str:
    """How far the answer was checked."""
    if answer.outcome != "answered":
        return ""
    traced, untraced = len(answer.report.traced), len(answer.report.untraced)
    if not answer.sources:
        verdict = "⚠ This answer cites no source"
    elif untraced:
        verdict = f"⚠ {traced} of {counted(traced + untraced, 'figure')} traced to a source"
    elif traced:
        tick = "" if answer.report.needs_repair else "✓ "
        verdict = f"{tick}{traced} of {counted(traced, 'figure')} traced to a source"
    else:
        verdict = "No figures to trace"
    removed = sum(problem.kind == "link" for problem in answer.report.problems)
    return verdict + (f" · {counted(removed, 'unsourced link')} removed" if removed else "")


def headline(answer: Answer) -> str:
    """The first sentence as plain text, without citations."""
    if answer.outcome == "search_results":
        return f"{SEARCH_RESULTS}."
    lead = ""
    for line in _lines(strip_citations(answer.text)):
        sentence, *rest = passages.SENTENCE_END.split(line, maxsplit=1)
        lead = f"{lead.removesuffix(':')}: {sentence}" if lead else sentence
        lead += " ⚠" if rest and rest[0].startswith("⚠") else ""
        # A title, or a line that introduces a list, says too little alone.
        if rest or _STATEMENT_END.search(lead) or len(lead) > _TITLE_CHARS:
            break
    short = shorten(lead, _HEADLINE_CHARS)
    return short + (" ⚠" if short.count("⚠") < lead.count("⚠") else "")


def _lines(text: str) -> Iterator[str]:
    for part in markdown.parse(text, markdown.Links()):
        for paragraph in part.as_list()[1:] if isinstance(part, Table) else [part]:
            yield from filter(None, map(str.strip, text_of(paragraph.spans).splitlines()))


def arguments(call: Call) -> str:
    """All of a call's arguments as JSON, with every invisible character spelled out."""
    written = json.dumps(call.arguments, indent=2, ensure_ascii=False, default=str)
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in written)
