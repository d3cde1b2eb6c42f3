"""Delivers events to the app, by Socket Mode or signed HTTP, and retries those it does not ack."""

import asyncio
import json
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from aiohttp import web
from slack_sdk.signature import SignatureVerifier

from bot.demo.markup import Json
from bot.demo.model import APP_ID

MAX_CONNECTIONS = 10


@dataclass(eq=False)
class Delivery:
    kind: str
    """As Socket Mode names them: `events_api`, `interactive` or `slash_commands`."""
    payload: Json
    attempts: int = 0
    acked_at: float | None = None
    response: Json = field(default_factory=dict)
    """What the ack carried."""

    @property
    def acked(self) -> bool:
        return self.acked_at is not None


class Events:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.request_url: str | None = None
        self.signing_secret = ""
        self.ack_timeout = 3.0
        self.retry_delays: tuple[float, ...] = (0, 60, 300)
        self.deliveries: list[Delivery] = []
        self.sockets: deque[web.WebSocketResponse] = deque()
        self._on_change = on_change
        self._tickets: set[str] = set()
        self._acks: dict[str, asyncio.Future[Json]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._http: aiohttp.ClientSession | None = None

    @property
    def reachable(self) -> bool:
        return bool(self.sockets or self.request_url)

    def ticket(self) -> str:
        """Admits one connection."""
        ticket = secrets.token_hex(16)
        self._tickets.add(ticket)
        return ticket

    async def serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        ticket = request.query.get("ticket", "")
        if ticket not in self._tickets or len(self.sockets) >= MAX_CONNECTIONS:
            raise web.HTTPForbidden(text="The ticket is spent, or the app has too many sockets.")
        self._tickets.remove(ticket)
        socket = web.WebSocketResponse(timeout=0.5)
        await socket.prepare(request)
        hello = {"num_connections": len(self.sockets) + 1, "connection_info": {"app_id": APP_ID}}
        await socket.send_json({"type": "hello", **hello})
        self.sockets.append(socket)
        self._on_change()
        try:
            await self._read_acks(socket)
        finally:
            self.sockets.remove(socket)
            self._on_change()
        return socket

    async def _read_acks(self, socket: web.WebSocketResponse) -> None:
        async for frame in socket:
            ack = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
            waiting = self._acks.get(ack.get("envelope_id", ""))
            if waiting and not waiting.done():
                waiting.set_result(ack.get("payload") or {})

    def publish(self, payload: Json, *, attempts: int = 0) -> Delivery:
        """Sends an event in the background, again and again until it is acked."""
        delivery = Delivery("events_api", payload, attempts)
        self.deliveries.append(delivery)
        task = asyncio.create_task(self._persist(delivery))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return delivery

    async def ask(self, kind: str, payload: Json) -> Delivery:
        """Sends a click, a form or a command, and waits for the ack. Slack never retries these."""
        delivery = Delivery(kind, payload)
        self.deliveries.append(delivery)
        await self._attempt(delivery)
        return delivery

    async def _persist(self, delivery: Delivery) -> None:
        await self._attempt(delivery)
        for delay in self.retry_delays:
            if delivery.acked:
                return
            await asyncio.sleep(delay)
            await self._attempt(delivery)

    async def _attempt(self, delivery: Delivery) -> None:
        retry = delivery.attempts
        delivery.attempts += 1
        with suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(self.ack_timeout):
                if self.request_url:
                    delivery.response = await self._post(self.request_url, delivery, retry)
                else:
                    delivery.response = await self._push(delivery, retry)
            delivery.acked_at = time.monotonic()
        self._on_change()

    async def _push(self, delivery: Delivery, retry: int) -> Json:
        envelope_id = secrets.token_hex(16)
        envelope: Json = {
            "envelope_id": envelope_id,
            "type": delivery.kind,
            "payload": delivery.payload,
            "accepts_response_payload": delivery.kind != "events_api",
        }
        if delivery.kind == "events_api":
            envelope |= {"retry_attempt": retry, "retry_reason": "timeout" if retry else ""}
        self._acks[envelope_id] = asyncio.get_running_loop().create_future()
        try:
            # With no live socket the envelope is lost, and the attempt times out.
            with suppress(IndexError, ConnectionError):
                self.sockets.rotate()
                await self.sockets[0].send_json(envelope)
            return await self._acks[envelope_id]
        finally:
            del self._acks[envelope_id]

    async def _post(self, url: str, delivery: Delivery, retry: int) -> Json:
        body, content_type = _encode(delivery)
        now = str(int(time.time()))
        signer = SignatureVerifier(self.signing_secret)
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": signer.generate_signature(timestamp=now, body=body) or "",
        }
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
        self._http = self._http or aiohttp.ClientSession(raise_for_status=True)
        async with self._http.post(url, data=body, headers=headers) as response:
            text = await response.text()
        if text and response.content_type == "application/json":
            return dict(json.loads(text))
        return {"text": text} if text else {}

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        closing = [socket.close() for socket in self.sockets]
        await asyncio.gather(*self._tasks, *closing, return_exceptions=True)
        if self._http:
            await self._http.close()


def _encode(delivery: Delivery) -> tuple[str, str]:
    if delivery.kind == "events_api":
        return json.dumps(delivery.payload), "application/json"
    is_command = delivery.kind == "slash_commands"
    form = delivery.payload if is_command else {"payload": json.dumps(delivery.payload)}
    return urlencode(form), "application/x-www-form-urlencoded"
