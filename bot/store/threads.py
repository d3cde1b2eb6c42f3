"""What the bot remembers of a thread. Every key here names the thread or one of its runs."""

from collections.abc import Sequence

from pydantic import BaseModel

from agent import limits
from agent.answer import Answer, Exchange
from bot.store.base import THREAD_KEPT, Records, key, load
from bot.store.files import StoredFile
from bot.store.runs import Request, run_key


class Thread(BaseModel, frozen=True):
    runs: tuple[str, ...] = ()
    """The latest runs that gave an answer, oldest first."""
    counts: dict[str, int] = {}
    context: str = ""
    """What others have said, up to the message `read_to`."""
    read_to: str = ""
    files: tuple[StoredFile, ...] = ()


class Threads(Records):
    async def get(self, channel: str, thread_ts: str) -> Thread:
        stored = await self.redis.get(key("thread", channel, thread_ts))
        return load(Thread, stored) if stored else Thread()

    async def as_found_by(self, run_id: str) -> Thread:
        """The thread as it stood for a run, which is what a rerun starts from."""
        stored = await self.redis.hget(run_key(run_id), "thread")
        return load(Thread, stored) if stored else Thread()

    async def history(self, thread: Thread) -> tuple[Exchange, ...]:
        stored = await self.redis.mget(list(map(_exchange_key, thread.runs))) if thread.runs else []
        return tuple(load(Exchange, exchange) for exchange in stored if exchange)

    async def save(self, channel: str, thread_ts: str, thread: Thread) -> None:
        await self.redis.set(key("thread", channel, thread_ts), self.dump(thread), ex=THREAD_KEPT)

    async def remember(self, request: Request, thread_ts: str, answer: Answer) -> None:
        """Only the run at the head of a thread's line may call this, or `save`."""
        thread = await self.get(request.channel, thread_ts)
        thread = thread.model_copy(update={"counts": thread.counts | answer.counts})
        if answer.outcome != "needs_approval":
            exchange = self.dump(_exchange(request, answer))
            await self.redis.set(_exchange_key(request.id), exchange, ex=THREAD_KEPT)
            thread = thread.model_copy(update={"runs": _with(thread.runs, request.id)})
        await self.save(request.channel, thread_ts, thread)


def _exchange_key(run_id: str) -> str:
    return key("exchange", run_id)


def _with(runs: Sequence[str], run_id: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*runs, run_id]))[-limits.THREAD_EXCHANGES :]


def _exchange(request: Request, answer: Answer) -> Exchange:
    sources = list(answer.sources)
    if any(source.kind == "calc" for source in sources):  # Its operands must stay traceable.
        sources += [source for step in answer.steps for source in step.sources]
    return Exchange(
        question=request.text,
        answer=answer.text or "(none)",
        sources=tuple(source.model_copy(update={"rest": ()}) for source in sources),
    )
