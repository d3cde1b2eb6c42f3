"""The buttons on a run's own messages."""

import asyncio

from bot.jobs.visit import FORGOTTEN, Visit
from bot.slack.access import Denied
from bot.slack.render import rows_csv


async def stop(visit: Visit) -> None:
    run = await visit.run(visit.did.value)
    if visit.person.id != run.request.user and not visit.person.is_admin:
        raise Denied("Only the person who asked, or an admin, can stop this.")
    await visit.services.store.runs.stop(run.request.id, "stopped")


async def download_rows(visit: Visit) -> None:
    run_id, _, source_id = visit.did.value.partition(":")
    run = await visit.run(run_id)
    sources = (*run.answer.sources, *run.answer.consulted) if run.answer else ()
    if not (source := next((s for s in sources if s.id == source_id and s.rows), None)):
        raise Denied(FORGOTTEN)
    content = await asyncio.to_thread(rows_csv, source)
    name = f"footnote-{source_id}.csv"
    await visit.services.slack.upload(run.request.channel, run.thread_ts, name, content)
