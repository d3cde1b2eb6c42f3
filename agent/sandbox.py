"""Child processes with caps on memory and time, for what a file or a model can make endless."""

import asyncio
import os
import pickle
import resource
import select
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

T = TypeVar("T")

AT_ONCE = 2
IDLE_SECONDS = 60
"""A child ends itself after this long without work, so that an idle worker holds no memory."""
_GRACE_SECONDS = 5
_KEPT_VARIABLES = ("PATH", "TMPDIR", "LANG", "LC_ALL", "TZ")


class OutOfTime(Exception):
    pass


class OutOfMemory(Exception):
    """Or the child ended for another reason, which cannot be told from here."""


class Stopped(BaseException):
    """Nobody waits for the result any more. Like a cancellation, it is no error to be handled."""


@dataclass
class _Job:
    is_stopped: bool = False
    children: list["Child"] = field(default_factory=list)


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


class Child:
    def __init__(self, memory_bytes: int) -> None:
        # It gets none of the settings, so there is no secret in it to read.
        env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        env |= {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(memory_bytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
            start_new_session=True,
        )
        self._rested_since = time.monotonic()
        self._is_killed = False

    @property
    def is_ready(self) -> bool:
        may_be_leaving = time.monotonic() - self._rested_since > IDLE_SECONDS - _GRACE_SECONDS
        return self._process.poll() is None and not (self._is_killed or may_be_leaving)

    def call(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        """Blocks. It raises what the function raises, `OutOfTime` or `OutOfMemory`."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        try:
            pickle.dump((seconds, function, arguments), stdin)
            stdin.flush()
            poll = select.poll()
            poll.register(stdout, select.POLLIN)
            if not poll.poll(1000 * seconds):
                raise OutOfTime
            error, result = pickle.load(stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            error, result = OutOfMemory(), None
        except BaseException:
            self.close()
            raise
        if isinstance(error, OutOfMemory | MemoryError):
            self.close()
            raise Stopped if self._is_killed else OutOfMemory
        self._rested_since = time.monotonic()
        if error:
            raise error
        return cast(T, result)

    def kill(self) -> None:
        """From any thread. A call that is under way then raises."""
        self._is_killed = True
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


@dataclass
class Children:
    """Starting one takes a few tenths of a second, so they are used again."""

    memory_bytes: int
    _resting: list[Child] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def borrow(self) -> Iterator[Child]:
        child, job = self._take(), _job.get() or _Job()
        job.children.append(child)
        try:
            if job.is_stopped:
                raise Stopped
            yield child
        finally:
            job.children.remove(child)
            with self._lock:
                self._resting.append(child)

    def _take(self) -> Child:
        with self._lock:
            while self._resting:
                if (child := self._resting.pop()).is_ready:
                    return child
                child.close()
        return Child(self.memory_bytes)


class Turns:
    """Runs blocking work that uses children: a little at a time, and one piece for each person.

    So nobody waits behind a dozen of another's. Cancelling a piece ends its child.
    """

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._people: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def take(self, who: str, work: Callable[[], T]) -> T:
        job = _Job()

        def as_job() -> T:
            _job.set(job)
            return work()

        async with self._people.setdefault(who, asyncio.Lock()), self._slots:
            try:
                return await asyncio.to_thread(as_job)
            finally:
                job.is_stopped = True
                for child in tuple(job.children):
                    child.kill()


def _serve(memory_bytes: int) -> None:
    with suppress(ValueError, OSError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    while True:
        # The alarm ends this process, also if its parent is no longer there to do so.
        signal.alarm(IDLE_SECONDS)
        seconds, function, arguments = pickle.load(requests)
        signal.alarm(int(seconds) + _GRACE_SECONDS)
        replies.write(_outcome(function, arguments))
        replies.flush()
        del arguments


def _outcome(function: Callable[..., object], arguments: tuple[Any, ...]) -> bytes:
    try:
        return pickle.dumps((None, function(*arguments)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return pickle.dumps((error, None))


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
