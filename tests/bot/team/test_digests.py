"""Schedules, from the request to the post, and the Home tab that lists them."""

import asyncio
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from bot.jobs import digests
from bot.store.schedules import Schedule
from tests.bot.team.steps import home, privately, settled
from tests.harness import reply_to, running, visible

WEEKLY = "every Monday at 9, post last week's performance"
WEEK = timedelta(weeks=1).total_seconds()


async def schedule(slack, bot, text=WEEKLY):
    proposal = await reply_to(slack, await slack.mention(text), "reply")
    await slack.click(proposal, "Schedule it")
    await settled(slack, bot)
    return proposal


async def tick(bot, now):
    """What each worker does every few seconds, at a time of the test's choosing."""
    services = SimpleNamespace(store=bot.store, start=lambda run: bot.queue.ask(bot.store, run))
    await digests.start_due(services, now)


async def next_due(bot):
    [(_, due)] = await bot.store.schedules.due(float("inf"))
    return due


def headlines(slack):
    return [m for m in slack.messages if m.user is slack.bot and not (m.thread_ts or m.only_for)]


async def test_nothing_is_scheduled_until_it_is_confirmed(slack, model, bot):
    slack.marketer.tz = "Asia/Tokyo"
    proposal = await reply_to(slack, await slack.mention(WEEKLY), "reply")
    assert "every Monday at 09:00 (Asia/Tokyo)" in visible(proposal)
    assert await bot.store.schedules.all() == [] and not model.requests

    await slack.click(proposal, "Schedule it")
    await settled(slack, bot)

    assert f"{datetime.fromtimestamp(await next_due(bot), UTC):%a %H:%M}" == "Mon 00:00"


async def test_several_workers_post_one_headline_with_its_details_in_the_thread(slack, start):
    workers = [await start(), await start()]
    await schedule(slack, workers[0])
    due = await next_due(workers[0])

    await tick(workers[0], due - 1)
    await asyncio.gather(*(tick(worker, due + late) for worker in workers for late in (0, 3)))
    for now in (due - 3600, due + 5):  # A machine's clock is set back, and catches up.
        await tick(workers[1], now)
    await settled(slack, workers[0])

    [headline] = headlines(slack)
    assert "60 days" in headline.plain and (await reply_to(slack, headline)).links
    await slack.react(headline, "repeat")
    await reply_to(slack, headline, nth=1)


async def test_weeks_missed_while_no_worker_ran_give_one_digest(slack, env):
    async with running(env) as bot:
        await slack.connected()
        await schedule(slack, bot)
        [kept] = await bot.store.schedules.all()
        await bot.store.schedules.remove(kept.id)
        await bot.store.schedules.add(kept, datetime.now(UTC).timestamp() - 3 * WEEK)

    for _ in range(2):
        async with running(env) as bot:
            await slack.wait_for(lambda: headlines(slack), 30)
            await tick(bot, datetime.now(UTC).timestamp())
            await settled(slack, bot)

    assert len(headlines(slack)) == 1


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Lisbon", "Australia/Lord_Howe"])
@pytest.mark.parametrize("cron", ["30 1 * * *", "45 1 * * *", "15 2 * * *", "0 9 * * *"])
@pytest.mark.parametrize("late", [0, 5, 2400, 3700])
def test_each_day_comes_once_when_the_clocks_change(zone, cron, late):
    daily = Schedule(id="", question="", cron=cron, words="", zone=zone, owner="", channel="")
    times = [daily.next_after(datetime(2027, 1, 1, tzinfo=ZoneInfo(zone)).timestamp())]
    for _ in range(365):
        times.append(daily.next_after(times[-1].timestamp() + late))

    assert {(b.date() - a.date()).days for a, b in pairwise(times)} == {1}
    assert sum(f"{time.minute} {time.hour} * * *" != cron for time in times) <= 1


async def test_the_same_digest_is_not_scheduled_twice(slack, bot):
    await schedule(slack, bot)

    assert "already" in (await schedule(slack, bot)).plain
    assert len(await bot.store.schedules.all()) == 1


async def test_only_its_owner_or_an_admin_sees_and_removes_a_schedule(slack, bot):
    message = await schedule(slack, bot)
    click = slack.click(message, "Remove", user=slack.colleague)
    assert "Only the person" in (await privately(slack, slack.colleague, click)).plain
    assert not (await home(slack, slack.colleague)).buttons
    assert "Every Monday at 09:00" in visible(await home(slack, slack.marketer))

    await slack.click(await home(slack, slack.admin), "remove_schedule")
    await settled(slack, bot)
    await slack.click(await schedule(slack, bot), "Remove")
    await settled(slack, bot)

    assert await bot.store.schedules.due(float("inf")) == []


async def test_home_shows_the_data_to_members_and_usage_to_admins(slack, bot):
    member, admin, guest = [
        await home(slack, u) for u in (slack.marketer, slack.admin, slack.guest)
    ]

    assert all(words in member.plain for words in ("best ROAS", " documents", "by day from"))
    assert "Model cost" in admin.plain and "Open flags" in admin.plain
    assert "Model cost" not in member.plain and "Open flags" not in member.plain
    assert " documents" not in guest.plain
