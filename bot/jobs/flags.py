"""From a flagged answer to an eval case."""

import asyncio
import re

from agent.evals import Case
from agent.sources import Source
from bot.jobs import home
from bot.jobs.visit import Visit
from bot.slack.access import Denied
from bot.slack.client import Refused
from bot.slack.render import feedback
from bot.store.flags import Flag, Vote
from bot.store.runs import Run

CLOSED = "That flag has been withdrawn or dealt with."
_SOURCE_ID = re.compile(r"\b(?:doc|cmp)_[\w-]+")
_STEM = re.compile(r"\b(?!polic|guide|page|docum|artic)\w{4,5}")
_CAMPAIGN = "SELECT id FROM facts WHERE lower(?) IN (lower(campaign), lower(id)) LIMIT 1"


async def vote(visit: Visit, run: Run, vote: Vote) -> None:
    services, flag = visit.services, await _flag_of(visit, run)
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
    view = feedback.form(await _editable_flag(visit))
    try:
        await visit.services.slack.call("views.open", trigger_id=visit.did.trigger_id, view=view)
    except Refused as error:  # Slack allows three seconds after a click.
        raise Denied("I was too slow to open the form. Please click again.") from error


async def save_form(visit: Visit) -> None:
    flag = (await _editable_flag(visit)).model_copy(update=feedback.form_values(visit.did.fields))
    if not await visit.services.store.flags.amend(flag):
        raise Denied(CLOSED)
    if visit.person.is_admin:  # The form may have been opened from the Home tab.
        await home.publish(visit)


async def show_open(visit: Visit) -> None:
    flags = await visit.services.store.flags.open()
    await visit.tell(feedback.listing(flags, admin=visit.person.is_admin))


async def make_case(visit: Visit) -> None:
    visit.require_admin()
    store = visit.services.store
    if not (flag := await store.flags.get(visit.did.value)):
        await _show_what_is_left(visit, CLOSED)
        return
    source_id = flag.source and await _source_named(visit, flag.source)
    case = Case.model_validate(
        {
            "question": flag.question,
            "must_cite": source_id,
            "must_include": flag.facts,
            "private": flag.private,
        }
    )
    await store.evals.save_case(case)
    await store.flags.close(flag.id)
    done = feedback.saved(case, "" if source_id else flag.source)
    await _show_what_is_left(visit, done)
    if flag.source and not source_id and not visit.did.from_ephemeral:
        await visit.tell(done)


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


async def _editable_flag(visit: Visit) -> Flag:
    flag = await visit.services.store.flags.get(visit.did.value)
    if flag is None:
        raise Denied(CLOSED)
    if flag.user != visit.person.id:
        visit.require_admin()
    return flag


async def _flag_of(visit: Visit, run: Run) -> Flag:
    services, did = visit.services, visit.did
    thread = await services.store.threads.as_found_by(run.request.id)
    # A case has no thread, so a follow-up takes the question before it along.
    earlier = [each.question for each in await services.store.threads.history(thread)][-1:]
    # The channel may have been made private since it was answered in.
    _, public = await services.access.admit(did.user, did.channel, fresh=False)
    return Flag(
        run=run.request.id,
        user=did.user,
        at=did.at,
        question="\nFollow-up: ".join([*earlier, run.request.text]),
        private=run.private or not public,
        link=services.slack.permalink(did.channel, did.ts, run.thread_ts),
        had_files=bool(thread.files),
    )


async def _source_named(visit: Visit, words: str) -> str:
    """The id of the source that someone named by its id, title or address, if there is one."""
    agent = visit.services.agent
    data = await agent.library.current(agent.cache)
    name = given[0] if (given := _SOURCE_ID.search(words)) else words
    campaigns = await asyncio.to_thread(data.campaigns.sql, _CAMPAIGN, [name])
    if campaigns:
        return str(campaigns[0]["id"])
    if given:
        return name if name in data.docs else ""
    hits = await asyncio.to_thread(data.docs.search, words, one_per_document=True)
    return next((hit.id for hit in hits if _is_called(hit, words)), "")


def _is_called(document: Source, words: str) -> bool:
    """People say "the returns page" for "Returns and refunds"."""
    said, title = (set(_STEM.findall(text.casefold())) for text in (words, document.title))
    return words.casefold() in (document.title.casefold(), document.url) or bool(said & title)
