"""Who may use the bot, and where. Every path asks here, and when unsure the answer is no."""

import asyncio
import json
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agent.cache import Cache
from bot.settings import Settings
from bot.slack.client import Payload, Refused, Slack

REMEMBERED_SECONDS = 60

NOT_FOR_YOU = "Sorry, I can only help full members of this workspace."
NOT_SHARED = (
    "I don't answer in conversations that are shared with another organisation. "
    "Ask me in one of your own channels, or in a direct message."
)
NOT_HERE = "I'm not set up to answer here. An admin can tell you which channels I work in."
UNSURE = (
    "I couldn't confirm who can read this conversation, so I won't answer here. "
    "Invite me to the channel, or ask an admin to run footnote doctor."
)
_PERSON = (
    *("team_id", "tz", "is_admin", "is_owner", "is_bot", "deleted", "enterprise_user"),
    *("is_stranger", "is_restricted", "is_ultra_restricted"),
)
_CHANNEL = ("is_ext_shared", "is_pending_ext_shared", "is_private", "is_im", "is_mpim")


class Denied(Exception):
    """The message is the short refusal. It is empty for a bot, which gets no reply."""


@dataclass(frozen=True)
class Person:
    id: str
    is_admin: bool
    zone: ZoneInfo

    def today(self) -> date:
        return datetime.now(self.zone).date()


@dataclass(frozen=True)
class Access:
    slack: Slack
    settings: Settings
    cache: Cache

    async def admit(
        self, user: str, channel: str, *, shared: bool = False, fresh: bool = True
    ) -> tuple[Person, bool]:
        """The person, and whether the channel is public. Raises `Denied`.

        Only an event that itself says whether its channel is `shared` can do without `fresh`.
        """
        try:
            person, place = await asyncio.gather(
                self._look_up("users.info", "user", user, _PERSON, fresh),
                self._look_up("conversations.info", "channel", channel, _CHANNEL, fresh),
            )
        except Refused as error:
            raise Denied(UNSURE) from error
        self._check_person(user, person)
        if channel:
            self._check_channel(channel, place, shared)
        public = not any(place.get(kind) for kind in ("is_private", "is_im", "is_mpim"))
        return Person(user, self._is_admin(user, person), _zone(person["tz"])), public

    async def admit_channel(self, channel: str) -> None:
        """For a channel that the settings name, which no outsider may be in."""
        place = await self._look_up("conversations.info", "channel", channel, _CHANNEL, True)
        self._refuse_shared(channel, place, False)

    def _check_person(self, user: str, person: Payload) -> None:
        if person["is_bot"] or person["deleted"]:
            raise Denied("")
        if user not in self.settings.footnote_allow_people and not self._is_member(person):
            raise Denied(NOT_FOR_YOU)

    def _check_channel(self, channel: str, place: Payload, shared: bool) -> None:
        self._refuse_shared(channel, place, shared)
        if (only := self.settings.footnote_only_channels) and channel not in only:
            raise Denied(NOT_HERE)

    def _refuse_shared(self, channel: str, place: Payload, shared: bool) -> None:
        shared = shared or place["is_ext_shared"] or place["is_pending_ext_shared"]
        if shared and channel not in self.settings.footnote_allow_channels:
            raise Denied(NOT_SHARED)

    def _is_member(self, person: Payload) -> bool:
        me = self.slack.me
        enterprise = (person["enterprise_user"] or {}).get("enterprise_id")
        inside = person["team_id"] == me.team or (me.enterprise and enterprise == me.enterprise)
        marks = ("is_stranger", "is_restricted", "is_ultra_restricted")
        return bool(inside) and not any(person[mark] for mark in marks)

    def _is_admin(self, user: str, person: Payload) -> bool:
        if self.settings.footnote_admins:
            return user in self.settings.footnote_admins
        # Someone who was let in may well be an admin, of their own organisation.
        return self._is_member(person) and bool(person["is_admin"] or person["is_owner"])

    async def _look_up(
        self, method: str, kind: str, id: str, fields: tuple[str, ...], fresh: bool
    ) -> Payload:
        if not id:
            return {}
        if not fresh and (kept := await self.cache.get(f"{kind}:{id}")):
            return dict(json.loads(kept))
        described = (await self.slack.call(method, **{kind: id}))[kind]
        facts = {name: described.get(name) for name in fields}
        await self.cache.set(f"{kind}:{id}", json.dumps(facts).encode(), REMEMBERED_SECONDS)
        return facts


def _zone(name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name or "UTC")
    except ZoneInfoNotFoundError:
        return ZoneInfo("UTC")
