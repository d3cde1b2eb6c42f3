"""The state of one question's research: its steps, evidence and spending."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from agent import limits
from agent.answer import Answer, Call, Question, Step, Usage
from agent.checks import Report, annotate, check, cited_ids
from agent.sources import Source
from agent.tools.context import Context
from agent.tools.tool import BadCall, ToolError
from agent.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Draft:
    text: str
    report: Report
    cut_short: bool


class Run:
    def __init__(
        self,
        question: Question,
        context: Context,
        toolbox: Toolbox,
        limits: limits.RunLimits,
        caveats: Sequence[str] = (),
    ) -> None:
        self.question = question
        self.toolbox = toolbox
        self.limits = limits
        self.usage = Usage()
        self.steps = list(question.steps)
        self.remembered = _still_current(question, context)
        self._context = context
        self._caveats = tuple(caveats)
        self._started = time.monotonic()
        for source in (*self.remembered, *self._found()):
            context.evidence.add(source)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def limit_reached(self) -> str | None:
        if self.usage.model_calls >= self.limits.turns:
            return f"{self.limits.turns} turns"
        return self.overspent()

    def overspent(self) -> str | None:
        if self.seconds >= self.limits.seconds:
            return f"{self.limits.seconds:g} seconds"
        if self.usage.dollars >= self.limits.dollars:
            return f"${self.limits.dollars:,.2f}"
        return None

    def has_made(self, call: Call) -> bool:
        return any(step.call == call for step in self.steps)

    async def carry_out(self, calls: Sequence[Call]) -> AsyncIterator[Step]:
        """Run calls side by side, and yield each step as it starts and as it ends."""
        started = [self._start(call) for call in calls]
        for step in started:
            yield step
        tasks = [asyncio.create_task(self._finish(step, n)) for n, step in enumerate(started)]
        try:
            for task in asyncio.as_completed(tasks):
                yield await task
        finally:
            for unfinished in tasks:
                unfinished.cancel()

    async def check(self, text: str, cut_short: bool) -> Draft:
        asked, evidence, today = self._context.asked, self._context.evidence, self.question.today
        report = await asyncio.to_thread(check, text, evidence, question=asked, today=today)
        return Draft(text, report, cut_short)

    def answer(self, draft: Draft | None = None, **facts: Any) -> Answer:
        text = annotate(draft.text, draft.report) if draft else ""
        cited = [source for id in cited_ids(text) for source in self._context.evidence.get(id)]
        return Answer(
            text=text,
            written=draft.text if draft else "",
            report=draft.report if draft else Report(),
            sources=tuple(cited),
            consulted=() if cited else tuple(self._found()),
            caveats=self._caveats,
            steps=tuple(self.steps),
            counts=self._context.evidence.counts,
            usage=self.usage,
            seconds=self.seconds,
            **facts,
        )

    def _found(self) -> Iterable[Source]:
        return (source for step in self.steps for source in step.sources)

    def _start(self, call: Call) -> Step:
        step = Step(number=len(self.steps), call=call, label=self.toolbox.label(call))
        self.steps.append(step)
        return step

    async def _finish(self, step: Step, place_in_turn: int) -> Step:
        started = time.monotonic()
        outcome: dict[str, object]
        try:
            self._refuse_excess(step, place_in_turn)
            found = await self.toolbox.run(step.call, self._context, self.limits.tool_seconds)
        except ToolError as error:
            outcome = {
                "status": "failed",
                "note": str(error),
                "miscalled": isinstance(error, BadCall),
            }
        else:
            sources = tuple(map(self._context.evidence.add, found.sources))
            outcome = {"status": "done", "note": found.note, "sources": sources}
        step = step.model_copy(update=outcome | {"seconds": time.monotonic() - started})
        self.steps[step.number] = step
        return step

    def _refuse_excess(self, step: Step, place_in_turn: int) -> None:
        if place_in_turn >= limits.CALLS_PER_TURN:
            raise BadCall(f"A turn may have {limits.CALLS_PER_TURN} calls. This one was not run.")
        if any(earlier.call == step.call for earlier in self.steps[: step.number]):
            raise BadCall("This very call was made before. Use its result.")


def _still_current(question: Question, context: Context) -> list[Source]:
    """What earlier answers cited, less what came from data that has changed since."""

    def is_current(source: Source) -> bool:
        if source.kind == "doc":
            return bool(source.version) and source.version == context.docs.version_of(source.id)
        return source.version in (None, context.campaigns.version)

    current: list[Source] = []
    for exchange in question.history:
        current += [s for s in exchange.sources if is_current(s) and s not in current]
    return current
