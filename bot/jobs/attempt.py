"""One worker's try at one run."""

from dataclasses import dataclass
from typing import Self

from bot.jobs.services import Services
from bot.slack.outbox import Outbox
from bot.slack.progress import Progress
from bot.store.ledger import Ledger
from bot.store.runs import Request, Run


@dataclass(frozen=True)
class Attempt:
    services: Services
    run: Run
    """As earlier attempts left it."""
    ledger: Ledger
    outbox: Outbox
    progress: Progress

    @classmethod
    def begin(cls, services: Services, ledger: Ledger) -> Self:
        run = Run.of(ledger.entries)
        asked = run.request
        outbox = Outbox(services.slack, ledger, asked.id, asked.channel, asked.at, run.thread_ts)
        return cls(services, run, ledger, outbox, Progress(outbox, services.store.meters))

    @property
    def request(self) -> Request:
        return self.run.request
