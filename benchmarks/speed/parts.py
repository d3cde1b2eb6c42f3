"""The measurements. Each part is run on one bot at a time, and returns its figures by name."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

from benchmarks.rig import Program, Rig
from tests.servers.wire.common import tokens

MODEL_SECONDS = 1.0
KINDS = ("policy", "campaign", "two documents", "another period")
BURST = 50

Figures = dict[str, float]


@dataclass(frozen=True)
class Bench:
    rig: Rig
    programs: dict[str, Program]
    repeats: int
    in_flight: int


async def idle(bench: Bench) -> Figures:
    """Memory once everything is loaded, which takes a few questions."""
    figures = {f"{name} MB": program.megabytes() for name, program in bench.programs.items()}
    waits = []
    for _ in range(bench.repeats):
        started = time.monotonic()
        await bench.rig.command("--help")
        waits.append(time.monotonic() - started)
    return figures | {"help": median(waits)}


async def single(bench: Bench) -> Figures:
    """One question at a time, of each kind."""
    rig, figures = bench.rig, {}
    rig.model.delay = MODEL_SECONDS
    for kind in KINDS:
        rig.model.requests.clear()
        rig.model.reviews.clear()
        timings = await rig.ask_in_turn(rig.shop.question(kind) for _ in range(bench.repeats))
        sizes = [tokens(len(str(each.body))) for each in rig.model.requests + rig.model.reviews]
        figures[f"{kind} answer"] = median(timing.answer for timing in timings)
        figures[f"{kind} calls"] = len(sizes) / bench.repeats
        figures[f"{kind} tokens"] = sum(sizes) / bench.repeats
    return figures


async def instant(bench: Bench) -> Figures:
    """One question at a time, with a model that takes no time."""
    rig, count = bench.rig, 20 * bench.repeats
    rig.model.delay = 0
    with _cost(bench, count) as cost:
        timings = await rig.ask_in_turn(rig.shop.plain_questions(count))
    moments = ("ack", "first_word", "answer")
    return cost | {name: median(getattr(timing, name) for timing in timings) for name in moments}


async def burst(bench: Bench) -> Figures:
    """Simultaneous mentions, each by another person in another channel."""
    rig, lasts = bench.rig, []
    rig.model.delay = MODEL_SECONDS
    with _cost(bench, BURST * bench.repeats) as cost:
        for _ in range(bench.repeats):
            timings = await rig.ask_at_once(rig.shop.plain_questions(BURST))
            lasts.append(max(timing.answer for timing in timings))
            await rig.settled()
    return cost | {"last": median(lasts)}


async def flood(bench: Bench) -> Figures:
    """The model holds its replies until it has every question, so all are in flight together."""
    rig, worker = bench.rig, bench.programs["worker"]
    everyone = asyncio.Event()

    async def script(request):
        if len(rig.model.requests) >= bench.in_flight:
            everyone.set()
        await everyone.wait()
        return rig.shop.script(request)

    rig.model.requests.clear()
    rig.model.script, rig.model.delay = script, MODEL_SECONDS
    asking = asyncio.create_task(rig.ask_at_once(rig.shop.plain_questions(bench.in_flight)))
    peak = 0.0
    while not asking.done():
        peak = max(peak, worker.megabytes())
        await asyncio.wait([asking], timeout=0.05)
    rig.model.script = rig.shop.script
    await rig.settled()
    waits = [timing.answer for timing in asking.result()]
    return {"answered": len(waits), "last": max(waits), "MB": peak}


@contextmanager
def _cost(bench: Bench, questions: int) -> Iterator[Figures]:
    """What each of those questions used. Weighing the store is work, so it is not metered."""
    stored, cost = _stored_bytes(bench), {}
    before = _meters(bench)
    yield cost
    cost |= {name: (used - before[name]) / questions for name, used in _meters(bench).items()}
    cost["Redis bytes"] = (_stored_bytes(bench) - stored) / questions


def _meters(bench: Bench) -> Figures:
    redis = bench.rig.redis.client
    info, polls = redis.info(), redis.info("commandstats").get("cmdstat_zcard", {"calls": 0})
    return {
        **{f"{name} CPU": program.cpu() for name, program in bench.programs.items()},
        "stand-ins CPU": time.process_time(),
        "Redis CPU": info["used_cpu_sys"] + info["used_cpu_user"],
        "Redis commands": info["total_commands_processed"] - polls["calls"],
        "Slack calls": len(bench.rig.slack.calls),
    }


def _stored_bytes(bench: Bench) -> int:
    redis = bench.rig.redis.client
    return sum(redis.memory_usage(key) or 0 for key in redis.scan_iter(count=1000))
