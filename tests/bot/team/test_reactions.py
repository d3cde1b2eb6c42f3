"""Rerun, praise and Stop."""

import asyncio

import pytest

from tests.bot.team.steps import FLAG, WINDOW, answered, home, privately, settled
from tests.harness import parts, reply_to, visible
from tests.servers.model import hang


@pytest.mark.parametrize("part", ["answer", "progress"])
async def test_a_rerun_reads_the_new_data_and_says_what_changed(slack, model, bot, data, part):
    question = await slack.mention(WINDOW)
    first = await reply_to(slack, question)
    await settled(slack, bot)
    policy = data / "docs" / "returns.md"
    policy.write_text(policy.read_text().replace("60 days", "45 days"))
    model.script = ["You can return an item within 45 days [doc_returns]."]

    await slack.react(await reply_to(slack, question, part), "repeat")
    second = await reply_to(slack, question, nth=1)

    assert "🔁" in first.plain and "🚩" in first.plain
    assert "45 days of delivery" in model.requests[-1].text
    assert "60" in visible(second).splitlines()[0] and "⚠" not in second.plain


async def test_a_rerun_has_the_context_that_the_question_had(slack, model, bot):
    root = await slack.say("We are talking about Norway.", user=slack.colleague)
    first = await answered(slack, thread_ts=root.ts)
    await answered(slack, "What about Portugal?", thread_ts=root.ts)

    await slack.react(first, "arrows_counterclockwise")
    await reply_to(slack, root, nth=2)

    assert "Norway" in model.requests[-1].text and "Portugal" not in model.requests[-1].text


async def test_people_who_react_at_once_start_one_rerun(slack, model, bot):
    answer = await answered(slack)

    people = (slack.marketer, slack.colleague, slack.admin)
    await asyncio.gather(*(slack.react(answer, "repeat", user=user) for user in people))
    await settled(slack, bot)

    assert len(model.requests) == 2


async def test_reacting_anew_after_a_rerun_starts_another(slack, model, bot):
    answer = await answered(slack)

    for act in (slack.react, slack.unreact, slack.react):
        await act(answer, "repeat")
        await settled(slack, bot)

    assert len(model.requests) == 3


async def test_other_emoji_and_other_messages_do_nothing(slack, model, bot):
    question = await slack.mention(WINDOW)
    answer = await reply_to(slack, question)
    greeting = await reply_to(slack, await slack.mention("help"), "reply")
    await settled(slack, bot)
    before = len(slack.messages)

    for message in (question, greeting):
        await slack.react(message, "repeat")
        await slack.react(message, FLAG)
    await settled(slack, bot)
    await slack.react(answer, "tada")
    await slack.acked()

    assert (len(slack.messages), len(model.requests)) == (before, 1)
    assert await bot.store.flags.open() == []


async def test_a_guests_reaction_to_what_is_no_answer_gets_no_reply(slack, bot):
    greeting = await reply_to(slack, await slack.mention("help"), "reply")

    await slack.react(greeting, "+1", user=slack.guest)
    await settled(slack, bot)

    assert not slack.ephemerals(slack.guest)


async def test_praise_counts_each_person_once_until_it_is_taken_back(slack, bot):
    answer = await answered(slack)

    await slack.react(answer, "+1")
    await slack.react(answer, "thumbsup")
    await slack.react(answer, "+1::skin-tone-3", user=slack.colleague)
    await slack.react(answer, "+1", user=slack.admin)
    await slack.unreact(answer, "+1", user=slack.admin)
    await settled(slack, bot)

    assert "1 answer, 2 :+1:" in (await home(slack, slack.admin)).plain


@pytest.mark.parametrize("who", ["marketer", "admin"])
async def test_only_the_asker_or_an_admin_can_stop_a_run(slack, model, bot, who):
    model.script = [hang()]
    question = await slack.mention(WINDOW)
    progress = await reply_to(slack, question, "progress")

    click = slack.click(progress, "Stop", user=slack.colleague)
    assert "Only the person who asked" in (await privately(slack, slack.colleague, click)).plain
    await slack.click(progress, "Stop", user=getattr(slack, who))
    await slack.wait_for(lambda: "Stopped" in progress.plain)

    assert not progress.buttons and not parts(slack, question, "answer")
