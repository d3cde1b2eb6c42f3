"""Questions that are asked on a schedule."""

import time

from bot.jobs.services import Services
from bot.jobs.timetable import read_timetable
from bot.jobs.visit import Visit
from bot.presentation.text import shorten
from bot.slack.access import Denied, Person
from bot.slack.render import Message, escape, pack, plain
from bot.slack.render.blocks import actions, button, section
from bot.store.runs import Ending, Request, run_id_of
from bot.store.schedules import Schedule

QUOTED_CHARS = 300

TITLE_CHARS = 100


async def propose(services: Services, request: Request, person: Person) -> Ending | None:
    """If the message asks for a schedule, keep that until its owner confirms it."""
    try:
        timetable = read_timetable(request.text)
    except ValueError as error:
        return Ending(kind="help", text=str(error))
    if timetable is None:
        return None
    schedule = Schedule(
        id=request.id,
        question=timetable.question,
        cron=timetable.cron,
        words=timetable.words,
        zone=person.zone.key,
        owner=person.id,
        channel=request.channel,
    )
    await services.store.schedules.propose(schedule)
    return Ending(kind="schedule", text=f"Shall I post {_terms(schedule)}")


def proposal(words: str, schedule_id: str) -> Message:
    confirm = button("Schedule it", "confirm_schedule", schedule_id, "primary")
    cancel = button("Cancel", "remove_schedule", schedule_id)
    return pack([section(escape(words)), actions(confirm, cancel)])[0]


async def confirm(visit: Visit) -> None:
    schedules = visit.services.store.schedules
    schedule = await _managed(visit)
    if any(map(schedule.repeats, await schedules.all())):
        await visit.rewrite(plain(f"That is scheduled here already, {schedule.words}."))
        return
    await schedules.add(schedule, time.time())
    remove = button("Remove", "remove_schedule", schedule.id, "danger")
    words = escape(f"Scheduled: I'll post {_terms(schedule, '.')}")
    await visit.rewrite(pack([section(words), actions(remove)])[0])


async def remove(visit: Visit) -> None:
    schedule = await _managed(visit)
    await visit.services.store.schedules.remove(schedule.id)
    if visit.did.channel:
        question = shorten(schedule.question, QUOTED_CHARS)
        await visit.rewrite(plain(f"I won't post “{question}” {schedule.words}."))


async def start_due(services: Services, now: float) -> None:
    """Every worker may do this at once: a digest's id follows from its schedule and its time."""
    for schedule, due in await services.store.schedules.due(now):
        request = Request(
            id=run_id_of(schedule.id, str(due)),
            text=schedule.question,
            at=now,
            origin="digest",
            user=schedule.owner,
            channel=schedule.channel,
        )
        await services.start(request)
        await services.store.schedules.advance(schedule, now)


def introduced(request: Request, words: str) -> str:
    """A digest's message answers nothing in the channel, so it says what it is about."""
    if request.origin != "digest":
        return words
    return f"Scheduled: {shorten(request.text, TITLE_CHARS)}\n{words}"


async def _managed(visit: Visit) -> Schedule:
    schedules, schedule_id = visit.services.store.schedules, visit.did.value
    schedule = await schedules.get(schedule_id) or await schedules.proposal(schedule_id)
    if schedule is None:
        raise Denied("That schedule is gone. Ask me for it again if you want it.")
    if visit.person.id != schedule.owner and not visit.person.is_admin:
        raise Denied("Only the person who asked for it, or an admin, can change this schedule.")
    return schedule


def _terms(schedule: Schedule, mark: str = "?") -> str:
    first = schedule.next_after(time.time())
    return (
        f"“{shorten(schedule.question, QUOTED_CHARS)}” here {schedule.words} "
        f"({schedule.zone}){mark} "
        f"The first is on {first:%A}, {first.day} {first:%B}."
    )
