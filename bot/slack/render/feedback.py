"""Flags: the acknowledgement, the form, and the list for review."""

from collections.abc import Iterator, Mapping, Sequence

from agent.evals import Case
from agent.wording import counted
from bot.presentation.text import shorten
from bot.slack.render.blocks import Block, actions, button, context, escape, link, pack, section
from bot.slack.render.message import Message
from bot.store.flags import Flag

LISTED = 5
QUOTED_CHARS = 200
FIELD_CHARS = 500
FACT_WORDS = 5
_FIELDS = {
    "wrong": ("What was wrong?", "", True),
    "right": (
        "What must a right answer say?",
        "A figure or a few exact words, like 60 days. Put each fact on its own line.",
        True,
    ),
    "source": ("Which source should it use?", "A document's title or a campaign's name.", False),
}


def acknowledgement(flag: Flag) -> Message:
    thanks = "Thanks, I've flagged this answer for review. Remove your reaction to withdraw it."
    explain = button("Say what was wrong", "explain_flag", flag.id)
    return pack([section(thanks), actions(explain)])[0]


def news(flag: Flag) -> Message:
    what = "an answer in a private conversation"
    if not flag.private:
        what = f"{link(flag.link, 'the answer')} to “{_quoted(flag.question)}”"
    review = context("Review it with `/agent-eval flags`.")
    return pack([section(f":triangular_flag_on_post: Someone flagged {what}."), review])[0]


def form(flag: Flag) -> Block:
    return {
        "type": "modal",
        "callback_id": "flag_form",
        "private_metadata": flag.id,
        "title": _plain("Flag this answer"),
        "submit": _plain("Send"),
        "close": _plain("Cancel"),
        "blocks": [_input(name, getattr(flag, name)) for name in _FIELDS],
    }


def form_values(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: fields.get(name, "").strip()[:FIELD_CHARS] for name in _FIELDS}


def listing(flags: Sequence[Flag], *, admin: bool, done: str = "") -> Message:
    """Only admins see what was asked in private, and only they get the buttons."""
    visible = [flag for flag in flags if admin or not flag.private][:LISTED]
    heading = [section(escape(done))] if done else []
    heading.append(section(f"*{counted(len(flags), 'open flag')}*" if flags else "No open flags."))
    why = "Deal with these to see them." if admin else "An admin can see them all."
    while True:
        entries = [block for flag in visible for block in entry(flag, admin=admin)]
        hidden = len(flags) - len(visible)
        more = [context(f"{hidden:,} not shown. {why}")] if hidden else []
        message, *overflow = pack([*heading, *entries, *more])
        if not overflow or len(visible) <= 1:
            return message
        visible.pop()


def entry(flag: Flag, *, admin: bool) -> list[Block]:
    facts = ", ".join(f"“{fact}”" for fact in flag.facts)
    notes = {"Wrong": flag.wrong, "Must say": facts, "Source": flag.source}
    lock = ":lock: " if flag.private else ""
    lines = [
        f"{lock}“{_quoted(flag.question)}” · {link(flag.link, 'See the answer')}",
        *(f"*{label}:* {_quoted(note)}" for label, note in notes.items() if note),
    ]
    if not admin:
        return [section("\n".join(lines))]
    choices = actions(
        button("Make it a case", "make_case", flag.id, "primary"),
        button("Edit", "explain_flag", flag.id),
        button("Dismiss", "dismiss_flag", flag.id),
    )
    return [section("\n".join([*lines, *(f"_{doubt}_" for doubt in _doubts(flag))])), choices]


def saved(case: Case, unknown_source: str) -> str:
    missed = f" I found no source called “{unknown_source}”." if unknown_source else ""
    expected = shorten(case.expectation(), FIELD_CHARS)
    return f"Saved as a case. A right answer {expected}.{missed}"


def _doubts(flag: Flag) -> Iterator[str]:
    """Why this flag, as it stands, would make a case that always passes or always fails."""
    if not (flag.facts or flag.source):
        yield "Add what a right answer must say, or the same mistake would pass."
    if any(len(fact.split()) > FACT_WORDS for fact in flag.facts):
        yield "A case needs those exact words. Shorten them to the key fact."
    if flag.had_files:
        yield "An eval sees the thread's files only if they are added to the team's data."


def _quoted(text: str) -> str:
    return escape(shorten(" ".join(text.split()), QUOTED_CHARS))


def _input(name: str, value: str) -> Block:
    label, hint, multiline = _FIELDS[name]
    element = {"type": "plain_text_input", "action_id": name, "max_length": FIELD_CHARS}
    return {
        "type": "input",
        "block_id": name,
        "optional": True,
        "label": _plain(label),
        **({"hint": _plain(hint)} if hint else {}),
        "element": element | {"multiline": multiline} | ({"initial_value": value} if value else {}),
    }


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": text}
