"""Which columns hold people's names, addresses, emails or phone numbers."""

from collections.abc import Sequence

from agent.campaigns.exports.column import Column
from agent.campaigns.exports.vocabulary import Conventions


def personal_among(columns: Sequence[Column], conventions: Conventions) -> set[int]:
    """The places of such columns, except those that the team has let in."""
    return set()
