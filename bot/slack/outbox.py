"""Posts each of a job's messages exactly once, across lost replies and dead workers."""

import asyncio
from dataclasses import dataclass

from bot.slack.client import RATE_LIMIT_WAITS, Refused, Slack, Unavailable
from bot.slack.render import Message
from bot.store.ledger import Ledger

_GONE = {"message_not_found", "cant_update_message"}


@dataclass
class Outbox:
    """A message has a name within its job. The ledger holds its `ts` under that name.

    If a post may have happened without being recorded, it is looked for first, by its metadata.
    """

    slack: Slack
    ledger: Ledger
    job_id: str
    channel: str
    since: float
    """No message of this job is older."""
    thread_ts: str = ""

    def __post_init__(self) -> None:
        self._unsure = self.ledger.attempt > 1

    def ts(self, name: str) -> str:
        return self.ledger.get(name) or ""

    async def has(self, name: str) -> bool:
        if self._unsure and not self.ts(name):
            await self._recover()
        return bool(self.ts(name))

    def link(self, name: str) -> str:
        return self.slack.permalink(self.channel, self.ts(name) or self.thread_ts, self.thread_ts)

    def go_into_thread(self, thread_ts: str) -> None:
        self.thread_ts = thread_ts
        self._unsure = self.ledger.attempt > 1

    async def post(self, name: str, message: Message) -> str:
        for tried in range(RATE_LIMIT_WAITS):
            if await self.has(name):
                return self.ts(name)
            if tried:
                await self.ledger.write()
            try:
                return await self._post(name, message)
            except Unavailable as error:
                self._unsure |= error.wait is None
                await asyncio.sleep(error.wait or min(0.25 * 2**tried, 5))
        raise Unavailable(f"{name} could not be posted")

    async def show(self, name: str, message: Message) -> bool:
        """Make the named message say this. True if that took a new post."""
        if await self.has(name) and await self.edit(name, message):
            return False
        await self.post(name, message)
        return True

    async def edit(self, name: str, message: Message, *, once: bool = False) -> bool:
        """False if someone has deleted the message. It can then be posted anew."""
        try:
            where = {"channel": self.channel, "ts": self.ts(name)}
            await self.slack.send("chat.update", message, once=once, **where)
        except Refused as error:
            if error.code not in _GONE:
                raise
            await self.ledger.write(**{name: ""})
            return False
        return True

    async def delete(self, name: str) -> None:
        if await self.has(name):
            await self.slack.call("chat.delete", channel=self.channel, ts=self.ts(name))

    async def _post(self, name: str, message: Message) -> str:
        # The whole workspace can read metadata, so it holds nothing but these ids.
        metadata = {"event_type": "footnote", "event_payload": {"run": self.job_id, "part": name}}
        where = {"channel": self.channel, "thread_ts": self.thread_ts, "metadata": metadata}
        posted = await self.slack.send("chat.postMessage", message, once=True, **where)
        ts: str = posted["ts"]
        if self.thread_ts and "message" in posted and "thread_ts" not in posted["message"]:
            # Slack puts a reply to a deleted message into the channel itself.
            await self.slack.call("chat.delete", channel=self.channel, ts=ts)
            raise Refused("thread_not_found")
        await self.ledger.write(**{name: ts})
        return ts

    async def _recover(self) -> None:
        after = f"{self.since - 60:.6f}"  # Slack's clock is not ours.
        found = {}
        for message in await self.slack.messages(self.channel, self.thread_ts, after):
            mark = message.get("metadata", {}).get("event_payload", {})
            if mark.get("run") == self.job_id and message.get("user") == self.slack.me.user:
                found[mark["part"]] = message["ts"]
        await self.ledger.write(**found)
        self._unsure = False
