"""An eval in a channel. Private questions never appear here."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from agent.evals import Case, Comparison, EvalReport, Result, failure_lines
from bot.presentation.text import counted, shorten
from bot.slack.render.blocks import Block, chart, context, escape, pack, section
from bot.slack.render.message import Message
from bot.store.evals import Score

BAR = 20
NAMED = 5
TITLE_CHARS = 100
FAILURES_SHOWN = 100


def usage() -> Message:
    lines = [
        "`/agent-eval` asks me the saved questions, and grades my answers in code.",
        "`/agent-eval flags` lists flagged answers. An admin can turn each into a case.",
        "`/agent-eval history` charts the pass rate.",
    ]
    return pack([section("\n".join(lines))])[0]


def progress(results: Sequence[Result], total: int) -> Message:
    filled = BAR * min(len(results), total) // total
    passed = sum(result.passed for result in results)
    bar = f"{'▰' * filled}{'▱' * (BAR - filled)}  {len(results)} of {total} asked, {passed} passed"
    return pack([section(f"*Evaluating*\n{bar}")])[0]


def report(report: EvalReport, since: Comparison | None) -> tuple[Message, list[Message]]:
    """The message that replaces the progress, and the failures that did not fit into it."""
    rate, *facts = report.summary()
    blocks = [section(f"*Eval: {escape(rate)}*"), context(escape(" ".join([*facts, report.model])))]
    if since:
        changes = [_changed("Broke", since.broke), _changed("Fixed", since.fixed)]
        blocks.append(section("\n".join(filter(None, changes)) or "No change since the last run."))
    troubles = [*report.failed, *report.errors]
    blocks += map(_failure, troubles[:FAILURES_SHOWN])
    if (hidden := len(troubles) - FAILURES_SHOWN) > 0:
        blocks.append(context(f"And {hidden:,} more. `footnote eval` prints them all."))
    summary, *rest = pack(blocks)
    return summary, rest


def history(scores: Sequence[Score], zone: ZoneInfo) -> Message:
    if not scores:
        return pack([section("No eval has run yet. Start one with `/agent-eval`.")])[0]
    times = [f"{score.finished.astimezone(zone):%d %b %H:%M}" for score in scores]
    rates = [100 * score.passed // score.graded for score in scores]
    last = scores[-1]
    words = (
        f"*{rates[-1]}% passed* in the last of {counted(len(scores), 'eval')} "
        f"({last.passed} of {last.graded}, {escape(last.model)})."
    )
    return pack([section(words), chart("line", "Pass rate, %", times, {"Pass rate": rates})])[0]


def _changed(what: str, cases: Sequence[Case]) -> str:
    titles = [f"• {escape(shorten(case.title(), TITLE_CHARS))}" for case in cases[:NAMED]]
    more = [f"• and {len(cases) - NAMED} more"] if len(cases) > NAMED else []
    return "\n".join([f"*{what} since the last run*", *titles, *more]) if cases else ""


def _failure(result: Result) -> Block:
    question, *details = map(escape, failure_lines(result))
    mark = ":warning:" if result.error else ":x:"
    return section("\n".join([f"{mark} *{question}*", *details]))
