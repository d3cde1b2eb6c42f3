"""The agent loop. Slack, the terminal and the eval all consume its events."""

from collections.abc import AsyncIterator

from agent import prompt
from agent.answer import Answer, Call, Event, Question, Thinking
from agent.model import Model, ModelError
from agent.run import Draft, Run

NO_MODEL = (
    "No language model is set up, so nothing was written from these. "
    "Set ANTHROPIC_API_KEY or OPENAI_API_KEY to get answers."
)
NO_REPLY = "The model gave no answer. Try asking again."
CUT_SHORT = "The model's reply was cut short. Ask for less at a time to get all of it."
QUERY_CHARS = 400
FOLLOW_UP_WORDS = 6


async def research(run: Run, model: Model | None) -> AsyncIterator[Event]:
    """Look first, so that a plain question takes one model call. The last event is the answer."""
    if not run.steps:
        async for step in run.carry_out(_first_look(run.question)):
            yield step
    if model is None:
        yield run.answer(outcome="search_results", notice=NO_MODEL)
        return
    async for event in _converse(run, model):
        yield event


async def _converse(run: Run, model: Model) -> AsyncIterator[Event]:
    chat = model.chat(prompt.opening(run.question, run.remembered, run.steps), run.toolbox.offered)
    drafts: list[Draft] = []
    closing = False
    limit: str | None = None
    failure = NO_REPLY

    while True:
        yield Thinking(label="Correcting the answer" if drafts else "Working out the answer")
        try:
            reply = await chat.reply(run.limits.model_seconds)
        except ModelError as error:
            failure = str(error)
            break
        run.usage += reply.usage

        if reply.text and (closing or not (reply.calls or prompt.is_echo(reply.text))):
            drafts.append(draft := await run.check(reply.text, reply.cut_short))
            if len(drafts) > 1 or not draft.report.needs_repair or reply.calls or run.overspent():
                break
            chat.say(prompt.repair(draft.report))
            continue
        if closing:
            break

        progressing = not reply.cut_short and not all(map(run.has_made, reply.calls))
        if progressing:
            held = [c for c in reply.calls if run.toolbox.needs_approval(c) and not run.has_made(c)]
            async for step in run.carry_out([call for call in reply.calls if call not in held]):
                yield step
            if held:
                yield run.answer(outcome="needs_approval", pending=held[0], model=model.name)
                return
            chat.report(run.steps[-len(reply.calls) :])

        limit = run.limit_reached()
        if limit or not progressing:
            # A fresh request with no tools: some servers ignore `tool_choice: none`, and others
            # reject a history whose tools have changed.
            chat = model.chat(prompt.closing(run.question, run.remembered, run.steps))
            closing = True

    yield _conclude(run, model, drafts, limit, failure)


def _conclude(
    run: Run, model: Model, drafts: list[Draft], limit: str | None, failure: str
) -> Answer:
    if not drafts:
        return run.answer(outcome="search_results", notice=failure, model=model.name)
    best = min(reversed(drafts), key=lambda draft: (draft.cut_short, len(draft.report.problems)))
    notices = [
        limit and f"Research stopped at its limit of {limit}, so this may be incomplete.",
        CUT_SHORT if best.cut_short else None,
    ]
    return run.answer(
        best,
        notice=" ".join(filter(None, notices)),
        repaired=len(drafts) > 1,
        hit_limit=bool(limit),
        model=model.name,
    )


def _first_look(question: Question) -> list[Call]:
    query = question.text[:QUERY_CHARS]
    if len(query.split()) <= FOLLOW_UP_WORDS:  # "And for boots?" says little by itself.
        before = question.history[-1].question if question.history else question.context
        query = f"{before[-QUERY_CHARS:]} {query}".strip()
    return [
        Call(tool="search_docs", arguments={"query": query}),
        Call(tool="campaign_overview", arguments={"question": question.text}),
    ]
