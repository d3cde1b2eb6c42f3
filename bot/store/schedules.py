"""Digests' schedules. They stay until someone removes them."""

from datetime import datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim
from pydantic import BaseModel

from bot.store.base import EVENT_KEPT, Records, key, load, text


class Schedule(BaseModel, frozen=True):
    id: str
    question: str
    cron: str
    words: str
    """The cron expression as a person says it."""
    zone: str
    owner: str
    channel: str

    def next_after(self, moment: float) -> datetime:
        """An hour that the clocks skip or repeat still comes exactly once."""
        times = CronSim(self.cron, datetime.fromtimestamp(moment, ZoneInfo(self.zone)))
        # From within a repeated hour, the next time on the wall clock may be one that is past.
        return next(time for time in times if time.timestamp() > moment)

    def repeats(self, other: Self) -> bool:
        """Whether it is a second schedule for the very same post."""
        mine, theirs = ((s.question.casefold(), s.cron, s.zone, s.channel) for s in (self, other))
        return self.id != other.id and mine == theirs


class Schedules(Records):
    async def propose(self, schedule: Schedule) -> None:
        await self.redis.set(key("proposal", schedule.id), self.dump(schedule), ex=EVENT_KEPT)

    async def proposal(self, schedule_id: str) -> Schedule | None:
        stored = await self.redis.get(key("proposal", schedule_id))
        return load(Schedule, stored) if stored else None

    async def add(self, schedule: Schedule, now: float) -> None:
        async with self.redis.pipeline() as pipe:
            pipe.hset(key("schedules"), schedule.id, self.dump(schedule))
            pipe.zadd(key("due"), {schedule.id: schedule.next_after(now).timestamp()}, nx=True)
            await pipe.execute()

    async def remove(self, schedule_id: str) -> None:
        async with self.redis.pipeline() as pipe:
            pipe.hdel(key("schedules"), schedule_id)
            pipe.zrem(key("due"), schedule_id)
            pipe.delete(key("proposal", schedule_id))
            await pipe.execute()

    async def get(self, schedule_id: str) -> Schedule | None:
        stored = await self.redis.hget(key("schedules"), schedule_id)
        return load(Schedule, stored) if stored else None

    async def all(self) -> list[Schedule]:
        return [load(Schedule, stored) for stored in await self.redis.hvals(key("schedules"))]

    async def due(self, now: float) -> list[tuple[Schedule, float]]:
        """Each schedule whose time has come, and that time."""
        due: list[Any] = await self.redis.zrangebyscore(key("due"), 0, now, withscores=True)
        return [(found, at) for id, at in due if (found := await self.get(text(id)))]

    async def advance(self, schedule: Schedule, now: float) -> None:
        following = {schedule.id: schedule.next_after(now).timestamp()}
        await self.redis.zadd(key("due"), following, xx=True, gt=True)
