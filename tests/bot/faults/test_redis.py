"""Redis goes away, and the queue library's traps."""

import asyncio
import signal
import time

from tests.bot.faults.deployment import RETURNS


async def test_a_restart_loses_no_run_and_new_questions_do_not_wait_for_old_ones(world):
    """The second half fails if the retry policy no longer reaches the queue's private pool."""
    await world.start_all("bot", "worker")
    slow, release_slow = await world.ask_and_hold("Outlasts the restart")
    ending, release_ending = await world.ask_and_hold("Ends while Redis is down")

    world.redis.kill()
    release_ending.set()
    during = await world.ask("Arrives while Redis is down")
    await asyncio.sleep(1)
    world.redis.start()
    after = await world.ask("Arrives afterwards")
    await world.reply_to(after)

    release_slow.set()
    await world.assert_answered_once(slow, ending, during, after)
    assert set(world.researched.values()) == {1}


async def test_in_a_long_outage_an_event_is_not_acked_and_slacks_retry_is_answered_once(world):
    slack = world.slack
    slack.events.retry_delays = ()
    listener, _ = await world.start_all("bot", "worker")
    slow, release_slow = await world.ask_and_hold("Outlasts the outage")
    ending, release_ending = await world.ask_and_hold("Ends in the outage")
    await slack.acked()

    world.redis.kill()
    release_ending.set()
    question = await world.ask("Arrives in the outage")
    await world.until(lambda: listener.said("ConnectionError"))
    await asyncio.sleep(1)  # By now the worker's commands have given up too.
    world.redis.start()

    assert not slack.delivery(question).acked and not world.parts(question, "")
    slack.deliveries[:] = [slack.delivery(question)]
    await slack.redeliver(question)
    await world.until(lambda: world.parts(question), 30)
    release_slow.set()
    del slack.deliveries[0]
    await world.assert_answered_once(slow, ending, question)


async def test_an_idle_worker_stops_when_told_even_with_redis_down(world):
    worker = await world.start("worker")
    world.redis.kill()
    await world.until(lambda: worker.said("Redis"))

    worker.signal(signal.SIGTERM)

    assert await asyncio.wait_for(worker.process.wait(), 60) == 0


async def test_hundreds_of_questions_at_once_each_run_once(world):
    """More than redis-py's default pool holds, and for longer than a lease."""
    await world.start_all("bot", "worker", "worker")
    release = asyncio.Event()

    async def reply(request):
        await release.wait()
        return RETURNS

    people = [world.slack.add_user(f"Marketer {n}") for n in range(3)]
    questions = [await world.ask(f"Number {n}", reply, user=people[n % 3]) for n in range(250)]
    await world.until(lambda: len(world.researched) == len(questions))
    await asyncio.sleep(questions[0].posted_at + 17 - time.monotonic())
    release.set()

    await world.assert_answered_once(*questions)
    assert set(world.researched.values()) == {1}
