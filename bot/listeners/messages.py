"""Mentions and direct messages."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from agent import limits
from bot.jobs.queue import Queue
from bot.slack.client import Identity, Payload
from bot.slack.render import incoming_text
from bot.store import Store
from bot.store.runs import Attachment, Request, run_id_of

_FROM_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")


@dataclass(frozen=True)
class Messages:
    store: Store
    queue: Queue
    me: Identity
    _storing: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def mention(self, body: Payload) -> None:
        event = body["event"]
        if event.get("user") in (None, self.me.user):  # Nobody whose access could be checked.
            return
        me, forwarded = self.me.user, {"attachments": event.get("attachments")}
        request = Request(
            # One mention can come as two events, so the message names the run.
            id=run_id_of(self.me.team, event["channel"], event["ts"]),
            text=incoming_text(event | {"attachments": ()}, me)[: limits.QUESTION_CHARS + 1],
            quoted=incoming_text(forwarded, me)[: limits.THREAD_CONTEXT_CHARS],
            at=float(event["ts"]),
            user=event["user"],
            channel=event["channel"],
            thread_ts=event.get("thread_ts") or event["ts"],
            ts=event["ts"],
            shared=bool(body.get("is_ext_shared_channel")),
            attachments=tuple(map(_attachment, event.get("files", ()))),
        )
        # While Redis restarts, a thread's questions all wait here, and must not overtake.
        async with self._storing.setdefault(request.channel + request.thread_ts, asyncio.Lock()):
            await self.queue.ask(self.store, request)

    async def message(self, body: Payload) -> None:
        """In channels, this is only to hear of a question being deleted."""
        event = body["event"]
        if deleted := _deleted_ts(event):
            run_id = run_id_of(self.me.team, event["channel"], deleted)
            await self.store.runs.stop(run_id, "withdrawn")
        elif event.get("channel_type") == "im" and event.get("subtype") in _FROM_PEOPLE:
            await self.mention(body)


def _deleted_ts(event: Payload) -> str | None:
    changed = event.get("message", {})
    # A message that has replies is not removed, but changed into a tombstone.
    ts: str | None = changed["ts"] if changed.get("subtype") == "tombstone" else None
    return ts or event.get("deleted_ts")


def _attachment(file: Payload) -> Attachment:
    return Attachment.model_validate({name: value for name, value in file.items() if value})
