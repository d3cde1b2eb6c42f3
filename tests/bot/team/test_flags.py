"""From a flagged answer to a case, and who may see it on the way."""

import pytest

from tests.bot.team import steps
from tests.bot.team.steps import FLAG, answered, command, flag, home, privately, settled
from tests.harness import reply_to, visible

SECRET = "Can we return the Zanzibar order?"


async def test_a_flag_becomes_a_case_that_catches_the_same_mistake(slack, model, bot, data):
    (data / "evals.yaml").unlink()
    model.script = ["Refunds take 5 business days [doc_returns]."]
    form = {"wrong": "That is the refund time.", "right": "60 days", "source": "the returns page"}
    await flag(slack, bot, await answered(slack), **form)

    listing = await command(slack, "flags", slack.admin)
    assert all(words in listing.plain for words in (steps.WINDOW, *form.values()))
    await slack.click(listing, "Make it a case")
    await settled(slack, bot)
    assert "cites doc_returns, says “60 days”" in visible(listing)
    assert "No open flags" in listing.plain

    assert "fact missing (60 days)" in (await steps.evaluated(slack, bot)).plain
    model.script = [steps.RIGHT]
    assert "Fixed since the last run" in (await steps.evaluated(slack, bot)).plain


async def test_a_flag_stands_until_its_last_reaction_is_removed(slack, bot):
    answer = await answered(slack)
    thanks = await flag(slack, bot, answer)
    await slack.react(answer, "-1")
    await settled(slack, bot)
    await slack.unreact(answer, FLAG)
    await settled(slack, bot)
    assert slack.ephemerals() == [thanks]
    assert "1 open flag" in (await command(slack, "flags")).plain

    await slack.unreact(answer, "-1")
    await settled(slack, bot)

    assert "No open flags" in (await command(slack, "flags")).plain
    late = await privately(slack, slack.marketer, slack.click(thanks, "Say what was wrong"))
    assert "withdrawn" in late.plain


async def test_a_channel_hears_of_each_new_flag_once(slack, start):
    review = slack.add_channel("review")
    bot = await start(FOOTNOTE_FLAG_CHANNEL=review.id)
    answer = await answered(slack)

    await flag(slack, bot, answer)
    await slack.react(answer, "-1")
    await settled(slack, bot)

    [news] = review.messages.values()
    assert steps.WINDOW in news.plain and news.links[0].url == slack.permalink(answer)


@pytest.mark.parametrize("place", ["private channel", "direct message", "made private later"])
async def test_a_private_question_reaches_admins_alone(slack, model, start, data, place):
    (data / "evals.yaml").unlink()
    bot = await start(FOOTNOTE_FLAG_CHANNEL=slack.marketing.id)
    room = slack.add_channel("plans", is_private=place == "private channel")
    ask = slack.dm(SECRET) if place == "direct message" else slack.mention(SECRET, channel=room)
    answer = await reply_to(slack, await ask)
    room.is_private = True
    await flag(slack, bot, answer, wrong="Zanzibar is special", right="Zanzibar")

    await command(slack, "flags", slack.colleague)
    assert "Zanzibar" not in (await home(slack, slack.colleague)).plain
    listing = await command(slack, "flags", slack.admin)
    assert SECRET in listing.plain
    await slack.click(listing, "Make it a case")
    await settled(slack, bot)
    for reply in ("Zanzibar may [doc_returns].", steps.RIGHT):
        model.script = [reply]
        report = await steps.evaluated(slack, bot)

    assert "Broke since the last run\n• A private question" in report.plain
    seen = [m for m in slack.messages if m.channel is slack.marketing and m is not listing]
    assert not [m for m in seen if "Zanzibar" in f"{m.text} {m.blocks} {m.metadata}"]


async def test_a_configured_list_replaces_the_workspaces_admins(slack, start):
    bot = await start(FOOTNOTE_ADMINS=slack.colleague.id)
    await flag(slack, bot, await answered(slack))

    assert not (await command(slack, "flags", slack.admin)).buttons
    listing = await command(slack, "flags", slack.colleague)
    await slack.click(listing, "Dismiss")
    await slack.wait_for(lambda: "No open flags" in listing.plain)
    assert await bot.store.evals.cases() == []


async def test_someone_who_is_no_longer_an_admin_cannot_use_old_buttons(slack, bot):
    await flag(slack, bot, await answered(slack))
    listing = await command(slack, "flags", slack.admin)
    slack.admin.is_admin = False

    for label in ("Make it a case", "Edit", "Dismiss"):
        refusal = await privately(slack, slack.admin, slack.click(listing, label))
        assert refusal.plain == "Only an admin can do that."


async def test_an_admin_completes_a_bare_flag_and_manages_its_case_at_home(slack, bot):
    await flag(slack, bot, await answered(slack))
    view = await home(slack, slack.admin)
    assert "the same mistake would pass" in view.plain

    await slack.click(view, "Edit")
    await slack.submit(await slack.wait_for(lambda: slack.modal(slack.admin)), {"right": "60 days"})
    await settled(slack, bot)
    await slack.click(slack.home(slack.admin), "Make it a case")
    await settled(slack, bot)
    assert "A right answer says “60 days”" in slack.home(slack.admin).plain

    await slack.click(slack.home(slack.admin), "remove_case")
    await settled(slack, bot)
    assert "Cases from flags" not in slack.home(slack.admin).plain


async def test_a_source_is_found_by_name_or_id_or_else_said_to_be_unknown(slack, bot):
    names = {
        "Returns and refunds": "cites doc_returns",
        "return policy": "cites doc_returns",
        "[doc_shipping]": "cites doc_shipping",
        "trail pants retargeting": "cites cmp_104",
        "cmp_104": "cites cmp_104",
        "doc_nowhere": "found no source",
        "the lunch menu": "found no source",
    }
    for name, outcome in names.items():
        await flag(slack, bot, await answered(slack), source=name)
        listing = await command(slack, "flags", slack.admin)
        await slack.click(listing, "Make it a case")
        await settled(slack, bot)
        assert outcome in visible(listing), name


async def test_long_flags_keep_their_buttons_and_ping_nobody(slack, bot):
    notes = dict.fromkeys(("wrong", "right", "source"), "<!channel> & " * 38)
    for _ in range(4):
        await flag(slack, bot, await answered(slack, "Returns & more? " * 30), **notes)

    listing = await command(slack, "flags", slack.admin)

    shown = listing.plain.count("See the answer")
    assert len(listing.buttons) == 3 * shown > 0 and f"{4 - shown} not shown" in listing.plain
    assert not listing.pings


async def test_a_form_that_opens_too_late_says_to_click_again(slack, bot):
    thanks = await flag(slack, bot, await answered(slack))
    slack.interactions.trigger_lifetime = 0

    told = await privately(slack, slack.marketer, slack.click(thanks, "Say what was wrong"))

    assert "click again" in told.plain
