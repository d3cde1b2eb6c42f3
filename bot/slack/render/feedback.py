"""Flags: the acknowledgement, the form, and the list for review."""

from collections.abc import Mapping, Sequence

from agent.evals import Case
from bot.presentation.text import counted, shorten
from bot.slack.render.blocks import Block, actions, button, context, escape, link, pack, section
from bot.slack.render.message import Message
from bot.store.flags import Flag

LISTED = 5
QUOTED_CHARS = 200
FIELD_CHARS = 500
_FIELDS = {
    "wrong": ("What was wrong?", "", True),
    "right": (
        "What must a right answer say?",
        "A figure or a few exact words, like 60 days. One fact a line.",
        True,
    ),
    "source": ("Which source should it use?", "A document's title or a campaign's name.", False),
}


def acknowledgement(flag: Flag) -> Message:
    thanks = "Thanks, I've flagged this answer for review. Remove your reaction to withdraw it."
    return pack([section(thanks), actions(button("Say what was wrong", "explain_flag", flag.run))])[
        0
    ]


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
        "private_metadata": flag.run,
        "title": _plain("What was wrong?"),
        "submit": _plain("Send"),
        "close": _plain("Cancel"),
        "blocks": [_input(name, getattr(flag, name)) for name in _FIELDS],
    }


def form_values(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: fields.get(name, "").strip()[:FIELD_CHARS] for name in _FIELDS}


def listing(flags: Sequence[Flag], *, admin: bool, done: str = "") -> Message:
    """Only admins see what was asked in private, and only they get the buttons."""
    shown = [flag for flag in flags if admin or not flag.private][:LISTED]
    blocks = [section(escape(done))] if done else []
    blocks.append(section(f"*{counted(len(flags), 'open flag')}*" if flags else "No open flags."))
    blocks += [block for flag in shown for block in entry(flag, admin=admin)]
    if hidden := len(flags) - len(shown):
        why = "Deal with these to see them." if admin else "An admin can see them all."
        blocks.append(context(f"{hidden:,} more. {why}"))
    return pack(blocks)[0]


def entry(flag: Flag, *, admin: bool) -> list[Block]:
    notes = {"Wrong": flag.wrong, "Must say": flag.right, "Source": flag.source}
    lines = [
        f"“{_quoted(flag.question)}” {link(flag.link, 'See the answer')}",
        *(f"*{label}:* {_quoted(note)}" for label, note in notes.items() if note),
    ]
    if not admin:
        return [section("\n".join(lines))]
    make = button("Make it a case", "make_case", flag.id, "primary")
    return [section("\n".join(lines)), actions(make, button("Dismiss", "dismiss_flag", flag.id))]


def saved(case: Case, unknown_source: str) -> str:
    checks = [
        f"cites {', '.join(case.must_cite) or 'a source'}",
        *(f"says “{fact}”" for fact in case.must_include),
        "traces its figures",
    ]
    missed = f" I found no source called “{unknown_source}”." if unknown_source else ""
    return f"Saved as a case. It passes if the answer {' and '.join(checks)}.{missed}"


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
