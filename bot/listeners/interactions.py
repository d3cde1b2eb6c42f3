"""Reactions, buttons, forms, commands and the Home tab."""

import time
from dataclasses import dataclass
from typing import Any

from slack_bolt.async_app import AsyncAck

from bot.jobs.interaction import FLAG, PRAISE, RERUN, Interaction
from bot.jobs.queue import Queue
from bot.slack.client import Identity, Payload
from bot.store.runs import run_id_of


@dataclass(frozen=True)
class Interactions:
    queue: Queue
    me: Identity

    async def reaction(self, body: Payload) -> None:
        event, item = body["event"], body["event"]["item"]
        emoji = event["reaction"].partition("::")[0]
        on_ours = item["type"] == "message" and event.get("item_user", self.me.user) == self.me.user
        if on_ours and emoji in RERUN | FLAG | PRAISE:
            await self._store(
                body["event_id"],
                name="reaction",
                user=event["user"],
                at=float(event["event_ts"]),
                channel=item["channel"],
                ts=item["ts"],
                shared=bool(body.get("is_ext_shared_channel")),
                value=emoji,
                removed=event["type"] == "reaction_removed",
            )

    async def home(self, body: Payload) -> None:
        if body["event"].get("tab") == "home":
            await self._store(body["event_id"], name="home", user=body["event"]["user"])

    async def click(self, body: Payload, ack: AsyncAck) -> None:
        action, container = body["actions"][0], body.get("container", {})
        await self._store(
            body["trigger_id"],
            name=action["action_id"],
            user=body["user"]["id"],
            channel=container.get("channel_id") or body.get("channel", {}).get("id", ""),
            ts=container.get("message_ts") or body.get("message", {}).get("ts", ""),
            thread_ts=container.get("thread_ts") or body.get("message", {}).get("thread_ts", ""),
            value=action.get("value", ""),
            trigger_id=body["trigger_id"],
            response_url=body.get("response_url", ""),
            from_ephemeral=container.get("is_ephemeral", False),
        )
        await ack()

    async def form(self, body: Payload, ack: AsyncAck) -> None:
        view = body["view"]
        inputs = (entry for block in view["state"]["values"].values() for entry in block.items())
        await self._store(
            body["trigger_id"],
            name=view["callback_id"],
            user=body["user"]["id"],
            value=view.get("private_metadata", ""),
            fields={name: state.get("value") or "" for name, state in inputs},
        )
        await ack()

    async def command(self, body: Payload, ack: AsyncAck) -> None:
        await self._store(
            body["trigger_id"],
            name="command",
            user=body["user_id"],
            channel=body["channel_id"],
            value=body.get("text", ""),
            response_url=body["response_url"],
        )
        await ack()

    async def _store(self, cause: str, **facts: Any) -> None:
        did = Interaction.model_validate({"id": run_id_of(cause), "at": time.time()} | facts)
        await self.queue.add("interact", did.id, did.model_dump_json(exclude_defaults=True))
