"""A scripted model on loopback that speaks three wire formats, as strictly as their vendors.

    async with ModelServer([call("search_docs", query="returns"), "60 days [doc_returns]."]) as m:
        settings = m.env("anthropic")

A script is a function of the `Request`, sync or async, or a list of replies that are served in
order, the last one from then on. A reply is a string, a `Reply`, or one of the makers below.
"""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Self

from aiohttp import web

from tests.servers.loopback import serve
from tests.servers.wire import WIRES
from tests.servers.wire.common import KEY, Failure, Invalid, Reply, Request, ToolCall, Wire

__all__ = [
    "FORMATS",
    "KEY",
    "ModelServer",
    "Reply",
    "Request",
    "ToolCall",
    "call",
    "calls",
    "cut_off",
    "error",
    "hang",
    "refusal",
]

FORMATS = tuple(WIRES)

Script = Callable[[Request], Reply | str | Awaitable[Reply | str]] | Sequence[Reply | str]


def call(tool: str, raw: str | None = None, /, **arguments: object) -> Reply:
    """One tool call. `raw` is sent in place of the arguments' JSON, and may be malformed."""
    return Reply(calls=(ToolCall(tool, arguments if raw is None else raw),))


def calls(*replies: Reply) -> Reply:
    """Several tool calls in one turn: `calls(call(...), call(...))`."""
    return Reply(calls=tuple(each for reply in replies for each in reply.calls))


def error(failure: Failure, retry_after: float | None = None) -> Reply:
    """An HTTP error. The SDKs retry some: `retry_after=0.001` spares a test their back-off."""
    return Reply(failure=failure, retry_after=retry_after)


def hang() -> Reply:
    return Reply(hangs=True)


def refusal(text: str = "") -> Reply:
    return Reply(text, stop="refusal")


def cut_off(text: str = "") -> Reply:
    return Reply(text, stop="max_tokens")


class ModelServer:
    def __init__(self, script: Script, delay: float = 0) -> None:
        self.script = script
        self.delay = delay
        self.requests: list[Request] = []
        """Those that reached the script."""
        self.rejected: list[str] = []
        """Why each of the others was turned down, as the vendor would have."""
        self.url = ""
        self._script_errors: list[Exception] = []
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=32 * 2**20)
        for wire in WIRES.values():
            app.router.add_post(wire.path, partial(self._handle, wire))
        self.url = await self._stack.enter_async_context(serve(app))
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stack.aclose()
        # The product survives a server's error, so an assertion in a script would go unseen.
        if self._script_errors:
            raise self._script_errors[0]

    def env(self, format: str = "anthropic") -> dict[str, str]:
        """The settings that point Footnote at this server."""
        return WIRES[format].env(self.url)

    async def _handle(self, wire: Wire, http: web.Request) -> web.Response:
        if not wire.authorised(http.headers):
            self.rejected.append("The key is wrong.")
            return _failed(wire, error("bad_key"))
        try:
            request = wire.read(http.headers, json.loads(await http.read()))
        except (Invalid, LookupError, TypeError, json.JSONDecodeError) as fault:
            self.rejected.append(str(fault) if isinstance(fault, Invalid) else repr(fault))
            return web.json_response(wire.invalid(self.rejected[-1]), status=400)
        reply = await self._reply_to(request)
        if reply.hangs:
            await asyncio.Event().wait()
        await asyncio.sleep(self.delay)
        if reply.failure:
            return _failed(wire, reply)
        return web.json_response(wire.write(request, reply, http.content_length or 0))

    async def _reply_to(self, request: Request) -> Reply:
        self.requests.append(request)
        try:
            if callable(self.script):
                reply = self.script(request)
                reply = await reply if inspect.isawaitable(reply) else reply
            else:
                reply = self.script[min(len(self.requests), len(self.script)) - 1]
        except Exception as fault:
            self._script_errors.append(fault)
            return error("server_error", retry_after=0.001)
        return Reply(reply) if isinstance(reply, str) else reply


def _failed(wire: Wire, reply: Reply) -> web.Response:
    status, body = wire.failure(reply.failure)
    headers = {} if reply.retry_after is None else {"Retry-After": f"{reply.retry_after:g}"}
    return web.json_response(body, status=status, headers=headers)
