"""A call that may change data waits for an admin, and is then made at most once.

A run that asks for approval ends there, so it holds no worker. The decision starts another, whose
id follows from the first's: whichever of Approve, Decline and the hour's end comes first decides.
"""

import time

from agent.answer import Answer, Question, Step
from agent.tools.tool import OUTCOME_UNKNOWN
from agent.tools.toolbox import IN_DOUBT, doubt_about
from bot.jobs.attempt import Attempt
from bot.jobs.services import Services
from bot.jobs.visit import Visit
from bot.slack import render
from bot.slack.access import Denied
from bot.slack.client import Refused
from bot.slack.render.blocks import context
from bot.store.base import load
from bot.store.ledger import Ledger
from bot.store.runs import Decision, Request, Run, run_id_of

WAIT_SECONDS = 3600

INTERRUPTED = f"This call was interrupted, so {OUTCOME_UNKNOWN}: it may have taken effect."
FAILED = "The approved call failed."


async def decide(visit: Visit) -> None:
    visit.require_admin()
    run = await visit.run(visit.did.value)
    decision = Decision(verdict="approved" if visit.did.name == "approve" else "declined")
    if visit.did.at > float(visit.did.ts) + WAIT_SECONDS:
        decision = Decision(verdict="expired")
    sequel = _sequel(run, decision.model_copy(update={"by": visit.person.id}), visit.did.ts)
    await visit.services.start(sequel)
    first = await visit.services.store.runs.get(sequel.id)
    if first and first.request.decision != sequel.decision:
        raise Denied("That has been decided already.")


async def expire(services: Services, run_id: str) -> None:
    if run := await services.store.runs.get(run_id):
        await services.start(_sequel(run, Decision(verdict="expired"), run.buttons_ts))


async def resume(attempt: Attempt, question: Question, decision: Decision) -> Question:
    """The question with the steps that were done, and the decided call as the last of them."""
    paused = await _paused(attempt)
    if IN_DOUBT in paused.notice:  # An earlier call's doubt goes on to the answer at the end.
        await attempt.ledger.write(doubted="1")
    question = question.model_copy(update={"steps": paused.steps})
    step = await _decided_step(attempt, question, paused, decision)
    for done in (*paused.steps, step):
        attempt.progress.see(done)
    return question.model_copy(update={"steps": (*paused.steps, step)})


def doubt(attempt: Attempt) -> str:
    """What the asker must be told, whatever the model writes, if a call did not succeed."""
    return IN_DOUBT if "doubted" in attempt.ledger else _trouble(attempt.ledger)


async def settle(attempt: Attempt) -> None:
    """Put the decision and what came of it in the place of the buttons, however the run ends."""
    request = attempt.request
    if not request.decision or not (call := (await _paused(attempt)).pending):
        return
    verdict, by = request.decision.verdict, request.decision.by
    outcome = "Expired." if verdict == "expired" else f"{verdict.capitalize()} by <@{by}>."
    outcome = f"{outcome} {_trouble(attempt.ledger)}".strip()
    shown = render.approval(call, request.follows)[-1].blocks
    blocks = [*(block for block in shown if block["type"] != "actions"), context(outcome)]
    try:
        await attempt.services.slack.send(
            "chat.update", render.pack(blocks)[0], channel=request.channel, ts=request.ts
        )
    except Refused as error:
        if error.code != "message_not_found":
            raise


def _trouble(ledger: Ledger) -> str:
    if "step" not in ledger:
        return IN_DOUBT if "called" in ledger else ""
    step = load(Step, ledger.entries["step"])
    return (doubt_about(step) or FAILED) if step.status == "failed" else ""


async def _decided_step(
    attempt: Attempt, question: Question, paused: Answer, decision: Decision
) -> Step:
    ledger, call = attempt.ledger, paused.pending
    assert call
    if "step" in ledger:
        return load(Step, ledger.entries["step"])
    if decision.verdict == "declined":
        return question.not_made(call)
    if "called" in ledger:
        return question.not_made(call, INTERRUPTED)
    await ledger.write(called="1")
    step = await attempt.services.agent.carry_out(question, call)
    await ledger.write(step=attempt.services.store.runs.dump(step))
    return step


async def _paused(attempt: Attempt) -> Answer:
    run = await attempt.services.store.runs.get(attempt.request.follows)
    assert run and run.answer
    return run.answer


def _sequel(run: Run, decision: Decision, buttons_ts: str) -> Request:
    return run.request.model_copy(
        update={
            "id": run_id_of(run.request.id, "decided"),
            "at": time.time(),
            "origin": "approval",
            "ts": buttons_ts,
            "attachments": (),
            "follows": run.request.id,
            "decision": decision,
        }
    )
