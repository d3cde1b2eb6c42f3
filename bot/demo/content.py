"""Reads the arguments that describe a message, wherever the app may send one."""

import json
from typing import Any

from bot.demo import layout
from bot.demo.errors import SlackError
from bot.demo.markup import Json
from bot.demo.validation import check_blocks

MAX_POSTED_TEXT = 40_000


def flag(args: Json, name: str, *, default: bool = False) -> bool:
    return args[name] in (True, "true", "1") if name in args else default


def structured(args: Json, name: str, error: str) -> Any:
    """An argument that is JSON, and that a form carries as a string."""
    value = args.get(name)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise SlackError(error) from None


def content(args: Json) -> Json:
    """The fields of `Message` that a post or an update sets. Old metadata outlives an update."""
    fields: Json = {"text": str(args.get("text", ""))[:MAX_POSTED_TEXT]}
    blocks = structured(args, "blocks", "invalid_blocks_format")
    if not fields["text"] and not blocks:
        raise SlackError("no_text")
    if blocks is not None:
        check_blocks(blocks)
    fields["blocks"] = layout.identified(blocks or [])
    return fields | _metadata(args)


def posting_options(args: Json) -> Json:
    """The fields of `Message` that are fixed when it is posted."""
    return {
        "unfurls": any(flag(args, name, default=True) for name in ("unfurl_links", "unfurl_media")),
        "link_names": flag(args, "link_names") or args.get("parse") == "full",
        "is_mrkdwn": flag(args, "mrkdwn", default=True),
        "broadcast": flag(args, "reply_broadcast"),
    }


def _metadata(args: Json) -> Json:
    match structured(args, "metadata", "invalid_metadata_format"):
        case None:
            return {}
        case {"event_type": str(), "event_payload": dict()} as metadata:
            return {"metadata": metadata}
        case _:
            raise SlackError("invalid_metadata_schema")
