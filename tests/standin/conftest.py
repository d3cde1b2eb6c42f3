import pytest
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from tests.browser import page  # noqa: F401
from tests.servers.slack import FaultyWorkspace


@pytest.fixture
async def slack():
    async with FaultyWorkspace(rate_limits=False, suggestions=["How long is a return?"]) as slack:
        # These tests' apps do not listen to channels, and would leave such events unacked.
        slack.subscriptions -= {"message.channels", "message.groups"}
        yield slack


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.bot_token, base_url=slack.env["SLACK_API_URL"], retry_handlers=[])


@pytest.fixture
async def app(slack, client):
    """A real Bolt app with no listeners yet, connected by Socket Mode."""
    app = AsyncApp(client=client, process_before_response=True)
    handler = AsyncSocketModeHandler(app, slack.app_token, ping_interval=0.1)
    await handler.connect_async()
    await slack.connected()
    yield app
    await handler.close_async()
