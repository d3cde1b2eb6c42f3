"""Over HTTP, only what Slack has signed, and lately, is taken."""

import json
import time

import httpx
import pytest
from slack_sdk.signature import SignatureVerifier

from tests.bot.safety.scene import QUESTION, ask, told
from tests.harness import running
from tests.servers.redis import free_port
from tests.servers.slack import FaultyWorkspace

SECRET = "signing-secret-for-the-tests"


@pytest.fixture
async def slack():
    url = f"http://127.0.0.1:{free_port()}/slack/events"
    async with FaultyWorkspace(rate_limits=False, request_url=url, signing_secret=SECRET) as slack:
        yield slack


@pytest.fixture
async def http(slack, env):
    url = httpx.URL(slack.events.request_url)
    transport = httpx.AsyncHTTPTransport(retries=8)  # Until the port is open.
    async with (
        running(env | {"PORT": str(url.port)}) as bot,
        httpx.AsyncClient(transport=transport) as client,
    ):
        await client.get(url)
        yield bot, lambda body, headers: client.post(url, content=body, headers=headers)


def signed(body, secret=SECRET, age=0):
    at = str(int(time.time() - age))
    signature = SignatureVerifier(secret).generate_signature(timestamp=at, body=body)
    return {"X-Slack-Request-Timestamp": at, "X-Slack-Signature": signature}


async def test_a_signed_mention_and_command_are_answered(slack, http):
    assert "60 days" in (await ask(slack)).plain

    await slack.command("/agent-eval flags")
    await told(slack, "No open flags")


async def test_unsigned_forged_altered_and_stale_requests_are_rejected(slack, http):
    bot, post = http
    event = {"type": "app_mention", "user": slack.marketer.id, "channel": slack.marketing.id}
    event |= {"text": QUESTION, "ts": (await slack.say(QUESTION)).ts}
    body = json.dumps({"type": "event_callback", "team_id": bot.slack.me.team, "event": event})
    bad = ({}, signed(body, "another"), signed(f"{body} "), signed(body, age=6 * 60))

    for headers in bad:
        response = await post(body, headers | {"Content-Type": "application/json"})
        assert response.status_code == 401

    assert not await bot.store.redis.keys("footnote:run:*")
    assert (await post(body, signed(body) | {"Content-Type": "application/json"})).is_success
    await told(slack, "60 days")
