"""Which slices of its campaigns a table holds, like one country or one device."""

from agent.campaigns.exports.column import Mask
from agent.campaigns.exports.table import Table
from agent.campaigns.exports.vocabulary import plain, vocabulary


def breakdown_of(table: Table, rows: Mask) -> dict[str, frozenset[str]]:
    readable = (c for place, c in enumerate(table.every_column) if place not in table.personal)
    columns = (c for c in readable if plain(c.header) in vocabulary().breakdowns)
    return {plain(column.header): frozenset(map(plain, column.among(rows))) for column in columns}
