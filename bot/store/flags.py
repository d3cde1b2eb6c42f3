"""What people think of answers: flags, which wait for an admin, and praise, which is counted."""

import time

from pydantic import BaseModel

from bot.store.base import RUN_KEPT, Records, key, load

# A person may hold several reactions of one kind on an answer, and their events may arrive in any
# order. Each reaction keeps its latest event's time, negative once it is removed.
_VOTE = """
local known = tonumber(redis.call('HGET', KEYS[1], ARGV[1]) or 0)
if math.abs(known) >= math.abs(tonumber(ARGV[2])) then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('EXPIRE', KEYS[1], ARGV[5])
for _, at in ipairs(redis.call('HVALS', KEYS[1])) do
  if tonumber(at) > 0 then
    if tonumber(ARGV[2]) < 0 then return 0 end
    local added = redis.call('HSETNX', KEYS[2], ARGV[3], ARGV[4])
    redis.call('EXPIRE', KEYS[2], ARGV[5])
    return added
  end
end
return -redis.call('HDEL', KEYS[2], ARGV[3])
"""
_AMEND = """
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return 1
"""


class Vote(BaseModel, frozen=True):
    run: str
    user: str
    reaction: str
    """The message and the emoji."""
    at: float
    added: bool


class Flag(BaseModel, frozen=True):
    run: str
    user: str
    at: float
    question: str
    private: bool
    link: str
    wrong: str = ""
    right: str = ""
    source: str = ""
    had_files: bool = False
    """Whether the thread had attachments, which an eval would not see."""

    @property
    def facts(self) -> list[str]:
        return [fact for line in self.right.splitlines() if (fact := line.strip('•"“” \t'))]

    @property
    def id(self) -> str:
        return f"{self.run}:{self.user}"


class Flags(Records):
    async def vote_flag(self, vote: Vote, flag: Flag) -> None:
        await self._vote("flag", vote, key("flags"), self.dump(flag))

    async def vote_praise(self, vote: Vote) -> int:
        """How the count changed: 1, 0 or -1."""
        return await self._vote("praise", vote, key("praise", vote.run), b"")

    async def get(self, flag_id: str) -> Flag | None:
        stored = await self.redis.hget(key("flags"), flag_id)
        return load(Flag, stored) if stored else None

    async def amend(self, flag: Flag) -> bool:
        """False if it has been withdrawn or closed meanwhile."""
        return bool(await self.redis.eval(_AMEND, 1, key("flags"), flag.id, self.dump(flag)))

    async def close(self, flag_id: str) -> None:
        await self.redis.hdel(key("flags"), flag_id)

    async def open(self) -> list[Flag]:
        """Newest first. A flag holds its question, so it is kept no longer than a run."""
        flags = [load(Flag, stored) for stored in await self.redis.hvals(key("flags"))]
        oldest = time.time() - RUN_KEPT.total_seconds()
        if expired := [flag.id for flag in flags if flag.at < oldest]:
            await self.redis.hdel(key("flags"), *expired)
        return sorted((flag for flag in flags if flag.at >= oldest), key=lambda flag: -flag.at)

    async def _vote(self, kind: str, vote: Vote, tally: str, entry: bytes) -> int:
        keys = (key("votes", kind, vote.run, vote.user), tally)
        signed = vote.at if vote.added else -vote.at
        kept = int(RUN_KEPT.total_seconds())
        arguments = (vote.reaction, signed, f"{vote.run}:{vote.user}", entry, kept)
        return int(await self.redis.eval(_VOTE, len(keys), *keys, *arguments))
