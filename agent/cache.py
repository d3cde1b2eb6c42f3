"""Where lookups are kept for a while. The bot supplies Redis."""

from typing import Protocol


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, seconds: int) -> None: ...


class NoCache:
    async def get(self, key: str) -> bytes | None:
        return None

    async def set(self, key: str, value: bytes, seconds: int) -> None:
        return None


class Refreshing:
    """Reads nothing from a cache, but keeps what it learns there: for a rerun."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    async def get(self, key: str) -> bytes | None:
        return None

    async def set(self, key: str, value: bytes, seconds: int) -> None:
        await self._cache.set(key, value, seconds)
