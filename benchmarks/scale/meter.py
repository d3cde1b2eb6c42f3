"""Watches a worker from outside while something is done to it."""

import asyncio
import resource
import threading
import time
from collections.abc import Awaitable
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection

from benchmarks.rig import Program

PROBE_SECONDS = 0.02


@dataclass(frozen=True)
class Reading:
    seconds: float
    cpu: float
    stall: float
    """The slowest reply to `/health`. It includes any wait for a core, so it is an upper bound."""
    megabytes: float

    def __str__(self) -> str:
        times = f"{self.seconds:.2f} s, {self.cpu:.2f} s of CPU"
        return f"{times}, longest stall {1000 * self.stall:.0f} ms, {self.megabytes:.0f} MB"


async def metered(work: Awaitable[object], worker: Program, health_port: int) -> Reading:
    """CPU is the worker's, with that of any command that ends meanwhile."""
    done = threading.Event()
    # On a thread, so that the stand-ins' own work on this event loop is not taken for a stall.
    watching = asyncio.create_task(asyncio.to_thread(_watch, worker, health_port, done))
    started, cpu = time.monotonic(), _cpu(worker)
    try:
        await work
    finally:
        done.set()
    return Reading(time.monotonic() - started, _cpu(worker) - cpu, *await watching)


def _cpu(worker: Program) -> float:
    return worker.cpu() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _watch(worker: Program, port: int, done: threading.Event) -> tuple[float, float]:
    stall, peak = 0.0, worker.megabytes()
    while not done.wait(PROBE_SECONDS):
        asked = time.monotonic()
        with suppress(ConnectionRefusedError), closing(HTTPConnection("127.0.0.1", port)) as http:
            http.request("GET", "/health")
            http.getresponse().read()
            stall = max(stall, time.monotonic() - asked)
        peak = max(peak, worker.megabytes())
    return stall, peak
