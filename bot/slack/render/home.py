"""The parts of the Home tab."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from agent.evals import Case
from agent.sources import Undecided
from agent.wording import counted, listed
from bot.presentation.text import shorten
from bot.slack.render import feedback, undecided
from bot.slack.render.blocks import Block, button, context, divider, escape, header, section
from bot.store.files import StoredFile
from bot.store.flags import Flag
from bot.store.schedules import Schedule
from bot.store.settlements import Settlement

EXAMPLES = (
    "Which campaign had the best ROAS last week?",
    "Why did CPA rise this month?",
    "Are we on pace for a budget of 30,000?",
    "What does our return policy allow?",
    "Every Monday at 9, post last week's performance",
)
VIEW_BLOCKS = 100
DATA_LINES = 15
FILES = 25
SCHEDULES = 20
SETTLEMENTS = 20
FLAGS = 8
CASES = 15
LINE_CHARS = 200


def welcome() -> list[Block]:
    return [
        header("Ask Footnote"),
        section("Mention me in a channel, or send me a message. For example:"),
        section(_bullets(EXAMPLES)),
        context(
            "Every figure in an answer is traced to its source, or marked with ⚠.",
            "React to an answer with :repeat: to rerun, or :triangular_flag_on_post: to flag it.",
        ),
    ]


def data(lines: Sequence[str], uploads: Sequence[StoredFile], *, admin: bool) -> list[Block]:
    files = [
        section(
            f"*{_line(file.name)}*, added on {datetime.fromtimestamp(file.at, UTC):%Y-%m-%d}",
            button("Remove", "remove_file", file.id) if admin else None,
        )
        for file in uploads[:FILES]
    ]
    loaded = [section(_bullets(lines[:DATA_LINES])), *_more(lines, DATA_LINES)]
    return [*_heading("What I know"), *loaded, *files, *_more(uploads, FILES)]


def overlaps(questions: Sequence[Undecided], settlements: Sequence[Settlement]) -> list[Block]:
    """The open questions, and what has been decided, latest first."""
    decided = [
        section(
            f"*{_line(listed(each.files))}*\n{undecided.decided(each)}",
            button("Undo", "undo_settlement", each.id),
        )
        for each in settlements[::-1][:SETTLEMENTS]
    ]
    blocks = [*undecided.questions(questions), *decided, *_more(settlements, SETTLEMENTS)]
    return [*_heading("Files that overlap"), *blocks] if blocks else []


def fitted(blocks: list[Block]) -> list[Block]:
    if len(blocks) <= VIEW_BLOCKS:
        return blocks
    return [*blocks[: VIEW_BLOCKS - 1], context("There is more than Slack can show here.")]


def schedules(schedules: Sequence[Schedule], *, viewer: str) -> list[Block]:
    ordered = sorted(schedules, key=lambda schedule: (schedule.owner != viewer, schedule.question))
    items = [
        section(
            f"“{_line(schedule.question)}”\n{schedule.words[0].upper()}{schedule.words[1:]} "
            f"({escape(schedule.zone)}){_place(schedule)}"
            f"{'' if schedule.owner == viewer else f', for <@{schedule.owner}>'}",
            button("Remove", "remove_schedule", schedule.id),
        )
        for schedule in ordered[:SCHEDULES]
    ]
    none = context("None yet. Ask for one as in the last example above.")
    return [*_heading("Schedules"), *(items or [none]), *_more(ordered, SCHEDULES)]


def usage(totals: Mapping[str, float], days: int, today: float, budget: float) -> list[Block]:
    # Praise that is taken back may have been given before these days.
    counts = (max(0, int(totals.get(name, 0))) for name in ("answers", "praise", "untraced"))
    answers, praise, untraced = counts
    lines = [
        f"*Last {days} days:* {counted(answers, 'answer')}, {praise:,} :+1:, "
        f"{counted(untraced, 'figure')} marked with ⚠.",
        f"*Model cost:* ${totals.get('dollars', 0):,.2f} in that time. "
        f"Today ${today:,.2f}, of a daily limit of ${budget:,.2f}.",
    ]
    return [*_heading("Usage"), section("\n".join(lines))]


def review(flags: Sequence[Flag], cases: Sequence[Case]) -> list[Block]:
    entries = [block for flag in flags[:FLAGS] for block in feedback.entry(flag, admin=True)]
    blocks = [*_heading("Open flags"), *(entries or [context("None.")]), *_more(flags, FLAGS)]
    saved = [
        section(
            f"“{_line(case.question)}”\nA right answer {_line(case.expectation())}.",
            button("Remove", "remove_case", case.id),
        )
        for case in cases[:CASES]
    ]
    return (
        [*blocks, *_heading("Cases from flags"), *saved, *_more(cases, CASES)] if cases else blocks
    )


def _heading(title: str) -> list[Block]:
    return [divider(), header(title)]


def _place(schedule: Schedule) -> str:
    return "" if schedule.channel.startswith("D") else f" in <#{schedule.channel}>"


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"• {escape(line)}" for line in lines)


def _line(text: str) -> str:
    return escape(shorten(" ".join(text.split()), LINE_CHARS))


def _more(items: Sequence[object], shown: int) -> list[Block]:
    return [context(f"And {len(items) - shown:,} more.")] if len(items) > shown else []
