"""An eval in a channel. Private questions never appear here."""

from collections import Counter
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from agent.evals import Case, Comparison, EvalReport, Result, failure_lines
from agent.wording import counted
from bot.presentation.text import shorten
from bot.slack.render.blocks import Block, chart, context, escape, pack, section
from bot.slack.render.message import Message
from bot.store.evals import Score

BAR = 20
NAMED = 5
TITLE_CHARS = 100
FAILURES_FIRST = 5
FAILURES_SHOWN = 100


def usage() -> Message:
    lines = [
        "`/agent-eval` asks me the saved questions, and grades my answers in code.",
        "`/agent-eval flags` lists flagged answers. An admin can turn each into a case.",
        "`/agent-eval history` charts the pass rate.",
        "`/agent-eval help` shows this.",
    ]
    return pack([section("\n".join(lines))])[0]


def progress(results: Sequence[Result], total: int) -> Message:
    filled = BAR * min(len(results), total) // total
    passed = sum(result.passed for result in results)
    bar = f"{'▰' * filled}{'▱' * (BAR - filled)}  {len(results)} of {total} asked, {passed} passed"
    return pack([section(f"*Evaluating*\n{bar}")])[0]


def report(report: EvalReport, since: Comparison | None) -> tuple[Message, list[Message]]:
    """The message that replaces the progress, and for its thread the failures after the first."""
    rate, *facts = report.summary()
    facts.append(f"Model: {report.model}.")
    blocks = [section(f"*Eval: {escape(rate)}*"), context(escape(" ".join(facts)))]
    if since and report.graded:
        changes = [_changed("Broke", since.broke), _changed("Fixed", since.fixed)]
        blocks.append(section("\n".join(filter(None, changes)) or "No change since the last run."))
    failures = [*_errors(report.errors), *map(_failure, report.failed)]
    first, later = failures[:FAILURES_FIRST], failures[FAILURES_FIRST:FAILURES_SHOWN]
    if later:
        first.append(context(f"{len(failures) - FAILURES_FIRST:,} more in the thread."))
    if (hidden := len(failures) - FAILURES_SHOWN) > 0:
        later.append(context(f"And {hidden:,} more. `footnote eval` prints them all."))
    summary, *rest = pack([*blocks, *first])
    return summary, [*rest, *pack(later)]


def history(scores: Sequence[Score], zone: ZoneInfo) -> Message:
    if not scores:
        return pack([section("No eval has run yet. Start one with `/agent-eval`.")])[0]
    times = [f"{score.finished.astimezone(zone):%d %b %H:%M}" for score in scores]
    rates = [100 * score.passed // score.graded for score in scores]
    last = scores[-1]
    words = (
        f"*{rates[-1]}% passed* in the latest eval: {last.passed} of {last.graded}, with "
        f"{escape(last.model)}. {counted(len(scores), 'eval')} on record."
    )
    return pack([section(words), chart("line", "Pass rate, %", times, {"Pass rate": rates})])[0]


def _changed(what: str, cases: Sequence[Case]) -> str:
    titles = [f"• {escape(shorten(case.title(), TITLE_CHARS))}" for case in cases[:NAMED]]
    more = [f"• and {len(cases) - NAMED} more"] if len(cases) > NAMED else []
    return "\n".join([f"*{what} since the last run*", *titles, *more]) if cases else ""


def _errors(results: Sequence[Result]) -> list[Block]:
    """An outage strikes every case alike, so each reason is given once."""
    reasons = Counter("A private question." if r.case.private else r.error for r in results)
    return [
        section(f":warning: *{counted(count, 'case')} not graded*\n{escape(reason)}")
        for reason, count in reasons.most_common()
    ]


def _failure(result: Result) -> Block:
    question, *details = map(escape, failure_lines(result))
    return section("\n".join([f":x: *{question}*", *(f"> {line}" for line in details)]))
