"""`/agent-eval`, and its `flags`, `history` and `help`."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agent.evals import Case, EvalReport, Result, compare
from bot.evaluation import Evaluation
from bot.jobs import flags
from bot.jobs.visit import Visit
from bot.settings import SetupError
from bot.slack.access import Denied
from bot.slack.client import Refused, Unavailable
from bot.slack.outbox import Outbox
from bot.slack.render import evals
from bot.store.base import load

EDIT_SECONDS = 2
NOT_IN_CHANNEL = "I can't post here. Invite me to this channel, and run the command again."


async def command(visit: Visit) -> None:
    match visit.did.value.strip().casefold():
        case "" | "run":
            await _evaluate(visit)
        case "flags":
            await flags.show_open(visit)
        case "history":
            scores = await visit.services.store.evals.history()
            await visit.tell(evals.history(scores, visit.person.zone))
        case _:
            await visit.tell(evals.usage())


async def _evaluate(visit: Visit) -> None:
    """Each result is written down as it comes, so another worker can finish the eval."""
    services, ledger = visit.services, visit.ledger
    store, outbox = services.store, visit.outbox(visit.did.channel)
    if "report" not in ledger:
        async with _turn(visit):
            report = await _run(visit, outbox)
        last = await store.evals.last()
        before = {"before": store.evals.dump(last)} if last else {}
        await ledger.write(report=store.evals.dump(report), **before)
    report = load(EvalReport, ledger.entries["report"])
    last = load(EvalReport, ledger.entries["before"]) if "before" in ledger else None
    await store.evals.record(report)
    summary, details = evals.report(report, compare(last, report) if last else None)
    await outbox.show("eval", summary)
    outbox.go_into_thread(outbox.ts("eval"))
    for number, message in enumerate(details):
        await outbox.post(f"failures-{number}", message)


@asynccontextmanager
async def _turn(visit: Visit) -> AsyncIterator[None]:
    turns = visit.services.store.evals
    if not await turns.take_turn(visit.did.id):
        raise Denied("An eval is running already. Try again when its report is in.")
    try:
        yield
    finally:
        await visit.ledger.write()  # If another worker has taken over, the turn is theirs.
        await turns.end_turn(visit.did.id)


async def _run(visit: Visit, outbox: Outbox) -> EvalReport:
    services, ledger, store = visit.services, visit.ledger, visit.services.store
    evaluation = Evaluation(services.settings, store, services.agent, visit.person.today())
    results = [load(Result, v) for name, v in ledger.entries.items() if name.startswith("result-")]
    cases = await _begin(evaluation, outbox, results)
    edited = time.monotonic()

    async def note(result: Result) -> None:
        nonlocal edited
        results.append(result)
        await ledger.write(**{f"result-{len(results)}": store.evals.dump(result)}, crashes="1")
        await store.evals.take_turn(visit.did.id)
        if time.monotonic() - edited > EDIT_SECONDS and await store.meters.may_edit():
            edited = time.monotonic()
            with suppress(Unavailable, Refused):
                await outbox.edit("eval", evals.progress(results, len(cases)), once=True)

    return await evaluation.run(cases, note, done=tuple(results))


async def _begin(evaluation: Evaluation, outbox: Outbox, done: list[Result]) -> list[Case]:
    try:
        cases = await evaluation.cases()
    except SetupError as error:
        raise Denied(str(error)) from error
    try:
        await outbox.post("eval", evals.progress(done, len(cases)))
    except Refused as error:
        raise Denied(NOT_IN_CHANNEL) from error
    return cases
