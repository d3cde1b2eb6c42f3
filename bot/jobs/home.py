"""The App Home tab."""

import asyncio

from agent.campaigns.query import coverage
from agent.connectors import configured
from agent.library import Data
from agent.wording import counted
from bot.jobs.visit import Visit
from bot.slack.client import Slack
from bot.slack.render import escape, home
from bot.slack.render.blocks import Block, section

USAGE_DAYS = 30
NO_EXPORTS = "No campaign exports yet. Attach one to a question, and an admin can keep it."


async def publish(visit: Visit) -> None:
    services, person, store = visit.services, visit.person, visit.services.store
    schedules = [s for s in await store.schedules.all() if person.is_admin or s.owner == person.id]
    data = await services.agent.library.current(services.agent.cache)
    lines = await _data_lines(visit, data)
    overlaps = home.overlaps(data.campaigns.undecided, await store.settlements.all())
    blocks = [
        *home.welcome(),
        *home.data(lines, await store.files.uploads(), admin=person.is_admin),
        *(overlaps if person.is_admin else ()),
        *home.schedules(schedules, viewer=person.id),
    ]
    if person.is_admin:
        today, budget = (
            await store.meters.dollars_today(),
            services.settings.footnote_dollars_per_day,
        )
        blocks += home.usage(await store.meters.totals(USAGE_DAYS), USAGE_DAYS, today, budget)
        blocks += home.review(await store.flags.open(), await store.evals.cases())
    await _show(services.slack, person.id, home.fitted(blocks))


async def publish_refusal(slack: Slack, user: str, words: str) -> None:
    await _show(slack, user, [section(escape(words))])


async def _data_lines(visit: Visit, data: Data) -> list[str]:
    agent, store = visit.services.agent, visit.services.store
    states = await store.files.syncs()
    names = [connector.name for connector in configured(visit.services.settings.env)]
    lines = [
        counted(len(data.docs), "document"),
        *(await asyncio.to_thread(coverage, data.campaigns) or [NO_EXPORTS]),
        *(["The shop's API is asked live."] if agent.library.shop else []),
        *(states[name].describe() for name in names if name in states),
        *data.caveats,
        *(f"{skipped.name} is left out. {skipped.why}" for skipped in data.docs.skipped),
    ]
    return list(dict.fromkeys(lines))


async def _show(slack: Slack, user: str, blocks: list[Block]) -> None:
    await slack.call("views.publish", user_id=user, view={"type": "home", "blocks": blocks})
