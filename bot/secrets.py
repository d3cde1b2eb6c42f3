"""Keeps secrets out of Slack, the logs and the run log, wherever they turn up."""

import json
import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from agent.connectors import SETTINGS

SHORTEST = 8
"""A shorter value is a placeholder such as `none`, and hiding it would garble ordinary words."""
_SECRET_NAME = re.compile(r"(TOKEN|SECRET|KEY|PASSWORD)$")
_OUR_NAME = re.compile(r"(SLACK|ANTHROPIC|OPENAI|TAVILY|FOOTNOTE|REDIS|HF)_")
_LISTED = re.compile(r"[^,\s]+")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/\s]+)@")


class Secrets:
    def __init__(self, env: Mapping[str, str] = {}) -> None:
        self._values: list[str] = []
        ours = {name: value for name, value in env.items() if _OUR_NAME.match(name)}
        self.add(value for name, value in ours.items() if _SECRET_NAME.search(name))
        self.add(
            part for s in SETTINGS if s.secret for part in _LISTED.findall(ours.get(s.name, ""))
        )
        self.add(password for value in ours.values() for password in _URL_PASSWORD.findall(value))

    def add(self, values: Iterable[str]) -> None:
        spellings = {form for v in values for form in (v, unquote(v), json.dumps(v)[1:-1])}
        known = {*self._values, *(form for form in spellings if len(form) >= SHORTEST)}
        self._values = sorted(known, key=len, reverse=True)

    def hide(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, "(secret)")
        return text
