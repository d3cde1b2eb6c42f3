"""Runs queries in capped children, a few at a time, with people taking turns."""

import asyncio
from functools import partial
from weakref import WeakValueDictionary

from agent import limits
from agent.sandbox import Children, OutOfMemory, OutOfTime
from agent.sql.request import BadSql, Database, Result

AT_ONCE = 2

_children = Children(limits.SQL_BYTES)


class SqlRunner:
    def __init__(self, seconds: float = limits.SQL_SECONDS) -> None:
        self._seconds = seconds
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def select(self, database: Database, sql: str, *, who: str, most_rows: int) -> Result:
        """Raises `BadSql`. Cancelling it ends the child.

        One person has one query in the line at a time, so nobody waits behind a dozen of theirs.
        """
        if len(sql) > limits.SQL_CHARS:
            raise BadSql(f"A query may have {limits.SQL_CHARS:,} characters.")
        async with self._turns.setdefault(who, asyncio.Lock()), self._slots:
            with _children.borrow() as child:
                call = partial(child.call, self._seconds, _select, database, sql, most_rows)
                try:
                    return await asyncio.to_thread(call)
                except asyncio.CancelledError:
                    child.kill()
                    raise
                except OutOfTime:
                    why = f"It was stopped after {self._seconds:g} seconds."
                except OutOfMemory:
                    why = f"It needed more than {limits.SQL_BYTES // limits.MEGABYTE:,} MB."
        raise BadSql(f"{why} Filter or add up the rows before joining them.")


def _select(database: Database, sql: str, most_rows: int) -> Result:
    from agent.sql import engine  # In the child.

    return engine.select(database, sql, most_rows)
