"""The scripted model is only of use if a real client gets on with it, and a wrong one does not."""

import asyncio

import pytest
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelRequest, ToolReturnPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.tools import ToolDefinition

from tests.servers.model import FORMATS, ModelServer, call, cut_off, error, hang

SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}}
TOOLS = ModelRequestParameters(
    function_tools=[ToolDefinition(name="search", parameters_json_schema=SCHEMA)]
)
SETTINGS = {"openai_store": False, "max_tokens": 1024}
QUESTION = ModelRequest([UserPromptPart("How long?")], instructions="Be brief.")


@pytest.fixture
def client(monkeypatch):
    def connect(server, format):
        for name, value in server.env(format).items():
            monkeypatch.setenv(name, value)
        model = infer_model(server.env(format)["FOOTNOTE_MODEL"])
        return lambda *messages: model_request(
            model, messages, model_settings=SETTINGS, model_request_parameters=TOOLS
        )

    return connect


def result_for(response):
    return ModelRequest(
        [ToolReturnPart("search", "60 days", response.tool_calls[0].tool_call_id)],
        instructions="Be brief.",
    )


@pytest.mark.parametrize("format", FORMATS)
async def test_a_tool_call_makes_the_round_trip(client, format):
    async with ModelServer([call("search", query="returns"), "Sixty days."]) as server:
        ask = client(server, format)
        first = await ask(QUESTION)
        second = await ask(QUESTION, first, result_for(first))
    assert first.tool_calls[0].args_as_dict() == {"query": "returns"}
    assert second.text == "Sixty days."
    assert second.usage.input_tokens > first.usage.input_tokens > 0
    request = server.requests[-1]
    assert (request.format, request.system, request.tools) == (format, "Be brief.", ["search"])
    assert (request.text, request.last) == ("How long?\n60 days", "60 days")


async def test_thinking_is_bound_to_what_came_before(client):
    async with ModelServer([call("search", query="returns")]) as server:
        ask = client(server, "anthropic")
        first = await ask(QUESTION)
        with pytest.raises(ModelHTTPError, match="signature"):
            await ask(ModelRequest([UserPromptPart("Changed")]), first, result_for(first))


@pytest.mark.parametrize("format", FORMATS)
async def test_failures_reach_the_client_as_the_vendor_sends_them(client, format):
    script = [error("rate_limit", retry_after=0.001), cut_off("Six"), error("bad_key"), hang()]
    async with ModelServer(script) as server:
        ask = client(server, format)
        assert (await ask(QUESTION)).finish_reason == "length"
        with pytest.raises(ModelHTTPError, match="401"):
            await ask(QUESTION)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(ask(QUESTION), 0.1)
