"""The agent's cache, in Redis."""

import zlib

from agent.limits import MEGABYTE
from bot.store import base

LARGEST = MEGABYTE


class RedisCache(base.Records):
    async def get(self, key: str) -> bytes | None:
        packed = await self.redis.get(base.key("cache", key))
        return zlib.decompress(packed) if isinstance(packed, bytes) else None

    async def set(self, key: str, value: bytes, seconds: int) -> None:
        if len(value) <= LARGEST:
            await self.redis.set(base.key("cache", key), zlib.compress(value, level=1), ex=seconds)
