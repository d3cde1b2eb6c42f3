"""Puts a run's question to the agent, with all that its thread knows, and watches for a stop."""

import asyncio
import logging
from contextlib import suppress

from redis import RedisError

from agent import limits
from agent.answer import Answer, Question
from bot.jobs import approvals
from bot.jobs.attachments import files_of, take_in
from bot.jobs.attempt import Attempt
from bot.slack.access import Person
from bot.slack.client import Payload, Refused
from bot.slack.render import incoming_text
from bot.store.base import load
from bot.store.runs import Ending
from bot.store.threads import Thread

STOP_CHECK_SECONDS = 0.5
ONLY_FILES = "Ask me about it in this thread."
NO_ADMIN_HERE = (
    "That would change something, so an admin must approve it, and none can see this "
    "conversation. Ask me in a channel that an admin is in."
)
LEFT_OUT = "\n(Some messages are left out.)\n"
UNREAD = "(Slack did not let the bot read this thread. Say so if the question depends on it.)"

log = logging.getLogger(__name__)


async def research(attempt: Attempt, person: Person) -> Answer | Ending:
    if attempt.request.origin != "digest" and attempt.request.text:
        attempt.progress.start()
    work = asyncio.create_task(_research(attempt, person))
    try:
        while True:
            done, _ = await asyncio.wait([work], timeout=STOP_CHECK_SECONDS)
            with suppress(RedisError):  # Research needs little of Redis, and can go on without.
                if why := await attempt.ledger.peek("stop"):
                    stopped = {"kind": why, "steps": attempt.progress.steps}
                    return Ending.model_validate(stopped | {"text": approvals.doubt(attempt)})
            if done:
                return work.result()
    finally:
        work.cancel()


async def _research(attempt: Attempt, person: Person) -> Answer | Ending:
    request, store = attempt.request, attempt.services.store
    thread = await _thread(attempt)
    if not request.text:
        return Ending(kind="help", text=ONLY_FILES if thread.files else "")
    question = Question(
        text=request.text,
        today=person.today(),
        asker=person.id,
        history=await store.threads.history(thread),
        counts=thread.counts,
        context=thread.context,
    )
    if request.decision:
        question = await approvals.resume(attempt, question, request.decision)
    events = attempt.services.agent.research(
        question,
        await files_of(store, f"{request.channel}:{request.thread_ts}", thread),
        fresh=request.origin == "rerun",
        attended=request.origin != "digest",
    )
    async for event in events:
        if isinstance(event, Answer):
            if event.pending and request.channel.startswith("D") and not person.is_admin:
                return Ending(kind="refused", text=NO_ADMIN_HERE, steps=event.steps)
            notice = f"{approvals.doubt(attempt)} {event.notice}".strip()
            return event.model_copy(update={"notice": notice})
        attempt.progress.see(event)
    raise AssertionError("Research always ends with an answer")


async def _thread(attempt: Attempt) -> Thread:
    """The thread as this run finds it. That is kept, for other attempts and for reruns."""
    request, threads = attempt.request, attempt.services.store.threads
    if "thread" in attempt.ledger:
        return load(Thread, attempt.ledger.entries["thread"])
    starts_it = request.origin in ("mention", "digest") and request.thread_ts == request.ts
    if starts_it and not (request.attachments or request.quoted):
        return Thread()
    thread = await threads.get(request.channel, request.thread_ts)
    if request.follows:
        found = await threads.as_found_by(request.follows)
        thread = await take_in(attempt, found.model_copy(update={"counts": thread.counts}))
    else:
        thread = await take_in(attempt, await _catch_up(attempt, thread))
        await threads.save(request.channel, request.thread_ts, thread)
    await attempt.ledger.write(thread=threads.dump(thread))
    return thread


async def _catch_up(attempt: Attempt, thread: Thread) -> Thread:
    """Read what people and other bots have said since the last question."""
    request = attempt.request
    try:
        said = await _said_since(attempt, thread) if request.thread_ts != request.ts else []
    except Refused as error:
        log.warning("The thread cannot be read: %s", error.code)
        said, read_to = [UNREAD], thread.read_to
    else:
        read_to = max(thread.read_to, request.ts)
    forwarded = request.quoted and f"Forwarded by the asker: {request.quoted}"
    lines = [thread.context.replace(UNREAD, ""), *said, forwarded]
    context = _shortened("\n".join(filter(None, lines)))
    return thread.model_copy(update={"context": context, "read_to": read_to})


async def _said_since(attempt: Attempt, thread: Thread) -> list[str]:
    request, slack = attempt.request, attempt.services.slack
    return [
        f"{_speaker(message)}: {incoming_text(message, slack.me.user)}"
        for message in await slack.messages(request.channel, request.thread_ts, thread.read_to)
        if message["ts"] < request.ts
        and not (thread.runs and _is_history(message, slack.me.user, request.channel))
    ]


def _is_history(message: Payload, bot: str, channel: str) -> bool:
    """Our messages and the questions put to us reach the model as history, not as context."""
    asks_us = f"<@{bot}" in message.get("text", "") or channel.startswith("D")
    return message.get("user") == bot or (asks_us and not message.get("bot_id"))


def _speaker(message: Payload) -> str:
    return "A bot" if message.get("bot_id") else "A colleague"


def _shortened(context: str) -> str:
    """Keeps how the thread began, which is often what it is about, and how it ends."""
    if len(context) <= limits.THREAD_CONTEXT_CHARS:
        return context
    start = limits.THREAD_CONTEXT_CHARS // 4
    return (
        context[:start] + LEFT_OUT + context[start + len(LEFT_OUT) - limits.THREAD_CONTEXT_CHARS :]
    )
