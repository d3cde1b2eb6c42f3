"""Runs queries in capped children, with people taking turns."""

from functools import partial

from agent import limits
from agent.sandbox import Children, OutOfMemory, OutOfTime, Turns
from agent.sql.request import BadSql, Database, Result

_children = Children(limits.SQL_BYTES)


class SqlRunner:
    def __init__(self, seconds: float = limits.SQL_SECONDS) -> None:
        self._seconds = seconds
        self._turns = Turns()

    async def select(self, database: Database, sql: str, *, who: str) -> Result:
        """Raises `BadSql`."""
        if len(sql) > limits.SQL_CHARS:
            raise BadSql(f"A query may have {limits.SQL_CHARS:,} characters.")
        return await self._turns.take(who, partial(self._in_a_child, database, sql))

    def _in_a_child(self, database: Database, sql: str) -> Result:
        try:
            with _children.borrow() as child:
                return child.call(self._seconds, _select, database, sql)
        except OutOfTime:
            why = f"It was stopped after {self._seconds:g} seconds."
        except OutOfMemory:
            why = f"It needed more than {limits.SQL_BYTES // limits.MEGABYTE:,} MB."
        raise BadSql(f"{why} Filter or add up the rows before joining them.")


def _select(database: Database, sql: str) -> Result:
    from agent.sql import engine  # So that only the child loads DuckDB for it.

    return engine.select(database, sql)
