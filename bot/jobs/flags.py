"""From a flagged answer to an eval case."""

import asyncio
import re

from agent.evals import Case
from bot.jobs.visit import Visit
from bot.slack.access import Denied
from bot.slack.render import feedback
from bot.store.flags import Flag, Vote
from bot.store.runs import Run

CLOSED = "That flag has been withdrawn or dealt with."
_SOURCE_ID = re.compile(r"\b(?:doc|cmp)_[\w-]+")


async def vote(visit: Visit, run: Run, vote: Vote) -> None:
    services, request = visit.services, run.request
    flag = Flag(
        run=request.id,
        user=vote.user,
        at=vote.at,
        question=await _standalone_question(visit, run),
        private=run.private,
        link=services.slack.permalink(request.channel, visit.did.ts, run.thread_ts),
    )
    await services.store.flags.vote_flag(vote, flag)
    standing = await services.store.flags.get(flag.id)
    if not (vote.added and standing and standing.at == vote.at):
        return
    if "acknowledged" not in visit.ledger:
        await visit.tell(feedback.acknowledgement(flag))
        await visit.ledger.write(acknowledged="1")
    if channel := services.settings.footnote_flag_channel:
        try:
            await services.access.admit_channel(channel)
        except Denied:
            return  # `footnote doctor` says why.
        await visit.outbox(channel).post("news", feedback.news(flag))


async def open_form(visit: Visit) -> None:
    flag = await _own_flag(visit)
    view = feedback.form(flag)
    await visit.services.slack.call("views.open", trigger_id=visit.did.trigger_id, view=view)


async def save_form(visit: Visit) -> None:
    flag = (await _own_flag(visit)).model_copy(update=feedback.form_values(visit.did.fields))
    if not await visit.services.store.flags.amend(flag):
        raise Denied(CLOSED)


async def show_open(visit: Visit) -> None:
    flags = await visit.services.store.flags.open()
    await visit.tell(feedback.listing(flags, admin=visit.person.is_admin))


async def make_case(visit: Visit) -> None:
    visit.require_admin()
    store = visit.services.store
    if not (flag := await store.flags.get(visit.did.value)):
        raise Denied(CLOSED)
    source_id = flag.source and await _source_named(visit, flag.source)
    case = Case.model_validate(
        {
            "question": flag.question,
            "must_cite": source_id,
            "must_include": [fact for fact in flag.right.splitlines() if fact.strip()],
            "private": flag.private,
        }
    )
    await store.evals.save_case(case)
    await store.flags.close(flag.id)
    await _show_what_is_left(visit, feedback.saved(case, "" if source_id else flag.source))


async def dismiss(visit: Visit) -> None:
    visit.require_admin()
    await visit.services.store.flags.close(visit.did.value)
    await _show_what_is_left(visit, "Dismissed.")


async def remove_case(visit: Visit) -> None:
    visit.require_admin()
    await visit.services.store.evals.remove_case(visit.did.value)


async def _show_what_is_left(visit: Visit, done: str) -> None:
    if visit.did.from_ephemeral:
        flags = await visit.services.store.flags.open()
        await visit.rewrite(feedback.listing(flags, admin=True, done=done))


async def _own_flag(visit: Visit) -> Flag:
    flag = await visit.services.store.flags.get(f"{visit.did.value}:{visit.person.id}")
    if flag is None:
        raise Denied(CLOSED)
    return flag


async def _standalone_question(visit: Visit, run: Run) -> str:
    """A case has no thread, so a follow-up takes the question before it along."""
    threads = visit.services.store.threads
    history = await threads.history(await threads.as_found_by(run.request.id))
    if not history:
        return run.request.text
    return f"{history[-1].question}\nFollow-up: {run.request.text}"


async def _source_named(visit: Visit, words: str) -> str:
    """The id of the source that someone named by its id, title or address, if there is one."""
    if given := _SOURCE_ID.search(words):
        return given[0]
    agent = visit.services.agent
    data = await agent.library.current(agent.cache)
    hits = await asyncio.to_thread(data.docs.search, words, one_per_document=True)
    wanted = words.casefold()
    named = (hit.id for hit in hits if wanted in hit.title.casefold() or words == hit.url)
    campaigns = await asyncio.to_thread(
        data.campaigns.sql, "SELECT id FROM facts WHERE lower(campaign) = lower(?) LIMIT 1", [words]
    )
    return str(campaigns[0]["id"]) if campaigns else next(named, "")
