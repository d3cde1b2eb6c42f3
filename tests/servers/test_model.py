"""The scripted model is only of use if a real client gets on with it, and a wrong one does not."""

import asyncio
import json
import logging
from dataclasses import replace

import aiohttp
import pytest
from anthropic.types import RawMessageStreamEvent
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError
from pydantic_ai.messages import (
    ModelRequest,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.tools import ToolDefinition

from tests.servers.model import (
    FORMATS,
    KEY,
    ModelServer,
    Reply,
    broken,
    call,
    calls,
    cut_off,
    error,
    hang,
    objections,
    paced,
    refusal,
)
from tests.servers.wire import WIRES

SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}}
TOOLS = ModelRequestParameters(
    function_tools=[ToolDefinition(name="search", parameters_json_schema=SCHEMA)]
)
REVIEW = ModelRequestParameters(
    function_tools=[ToolDefinition(name="report_problems", parameters_json_schema=SCHEMA)]
)
LONG = "Sixty days from delivery, or ninety for members."
SETTINGS = {"openai_store": False, "max_tokens": 1024}
QUESTION = ModelRequest([UserPromptPart("How long?")], instructions="Be brief.")


@pytest.fixture
def client(monkeypatch):
    def connect(server, format, send=model_request, tools=TOOLS):
        for name, value in server.env(format).items():
            monkeypatch.setenv(name, value)
        model = infer_model(server.env(format)["FOOTNOTE_MODEL"])
        return lambda *messages: send(
            model, messages, model_settings=SETTINGS, model_request_parameters=tools
        )

    return connect


async def texts(stream):
    async for event in stream:
        match event:
            case PartStartEvent(part=TextPart(content=text)) if text:
                yield text
            case PartDeltaEvent(delta=TextPartDelta(content_delta=text)) if text:
                yield text


async def streamed(*arguments, **options):
    async with model_request_stream(*arguments, **options) as stream:
        async for _ in stream:
            pass
    return stream.get()


async def post(server, format, **fields):
    """The status and the data lines, for what the real client cannot send or does not show."""
    messages = [{"role": "user", "content": "How long?"}]
    body = {
        "anthropic": {"messages": messages, "max_tokens": 1024},
        "responses": {"input": messages, "store": False},
        "chat": {"messages": messages},
    }[format] | {"model": "scripted", **fields}
    headers = {"Authorization": f"Bearer {KEY}", "anthropic-version": "2023-06-01"}
    url = server.url + WIRES[format].path
    async with aiohttp.request("POST", url, json=body, headers=headers) as response:
        lines = (await response.text()).splitlines()
    return response.status, [line[6:] for line in lines if line.startswith("data: ")]


def result_for(response):
    return ModelRequest(
        [ToolReturnPart("search", "60 days", response.tool_calls[0].tool_call_id)],
        instructions="Be brief.",
    )


@pytest.mark.parametrize("send", [model_request, streamed])
@pytest.mark.parametrize("format", FORMATS)
async def test_a_tool_call_makes_the_round_trip(client, format, send):
    async with ModelServer([call("search", query=LONG), "Sixty days."]) as server:
        ask = client(server, format, send)
        first = await ask(QUESTION)
        second = await ask(QUESTION, first, result_for(first))
    assert first.tool_calls[0].args_as_dict() == {"query": LONG}
    assert second.text == "Sixty days."
    assert second.usage.input_tokens > first.usage.input_tokens > 0
    assert second.usage.output_tokens == Reply("Sixty days.").tokens
    assert second.finish_reason == "stop"
    request = server.requests[-1]
    assert request.streamed == (send is streamed)
    assert (request.format, request.system, request.tools) == (format, "Be brief.", ["search"])
    assert (request.text, request.last) == ("How long?\n60 days", "60 days")


@pytest.mark.parametrize("send", [model_request, streamed])
async def test_thinking_is_bound_to_what_came_before(client, send):
    async with ModelServer([call("search", query="returns")]) as server:
        ask = client(server, "anthropic", send)
        first = await ask(QUESTION)
        with pytest.raises(ModelHTTPError, match="signature"):
            await ask(ModelRequest([UserPromptPart("Changed")]), first, result_for(first))


@pytest.mark.parametrize("send", [model_request, streamed])
@pytest.mark.parametrize("format", FORMATS)
async def test_failures_reach_the_client_as_the_vendor_sends_them(client, format, send):
    script = [error("rate_limit", retry_after=0.001), cut_off("Six"), error("bad_key"), hang()]
    async with ModelServer(script) as server:
        ask = client(server, format, send)
        assert (await ask(QUESTION)).finish_reason == "length"
        with pytest.raises(ModelHTTPError, match="401"):
            await ask(QUESTION)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(ask(QUESTION), 0.1)


@pytest.mark.parametrize("format", FORMATS)
async def test_text_and_several_calls_are_streamed_in_pieces(client, format):
    reply = replace(calls(call("search", query=LONG), call("search")), text=LONG)
    async with (
        ModelServer([reply]) as server,
        client(server, format, model_request_stream)(QUESTION) as stream,
    ):
        assert [text async for text in texts(stream)] == [LONG[:20], LONG[20:40], LONG[40:]]
    assert [each.args_as_dict() for each in stream.get().tool_calls] == [{"query": LONG}, {}]


@pytest.mark.parametrize("format", FORMATS)
async def test_events_fit_the_types_of_the_vendors_sdk(format):
    types = {
        "anthropic": RawMessageStreamEvent,
        "responses": ResponseStreamEvent,
        "chat": ChatCompletionChunk,
    }
    script = [
        replace(call("search", query=LONG), text=LONG, commentary="Hm."),
        refusal(),
        cut_off("Six"),
    ]
    async with ModelServer(script) as server:
        for _ in script:
            _, lines = await post(server, format, stream=True)
            events = [
                json.loads(line) for line in lines if line not in ("[DONE]", '{"type": "ping"}')
            ]
            assert TypeAdapter(list[types[format]]).validate_python(events)
            if format == "responses":
                assert [event["sequence_number"] for event in events] == list(range(len(events)))


async def test_chat_streams_usage_only_when_asked():
    options = {"include_usage": True}
    async with ModelServer([LONG]) as server:
        _, plain = await post(server, "chat", stream=True)
        _, counted = await post(server, "chat", stream=True, stream_options=options)
        status, _ = await post(server, "chat", stream_options=options)
    assert not any("usage" in line for line in plain)
    assert json.loads(counted[-2])["usage"]["total_tokens"] > 0
    assert plain[-1] == counted[-1] == "[DONE]"
    assert status == 400


@pytest.mark.parametrize("text", ["", LONG])
@pytest.mark.parametrize("format", FORMATS)
async def test_a_refusal_is_streamed(client, format, text):
    async with ModelServer([refusal(text)]) as server:
        response = await client(server, format, streamed)(QUESTION)
    assert response.finish_reason == "content_filter"
    assert text in (response.text or response.provider_details.get("refusal", ""))


@pytest.mark.parametrize("format", FORMATS)
async def test_a_paced_stream_waits_at_each_pause(client, format):
    go, heard = asyncio.Event(), []

    async def pause():
        await go.wait()
        heard.append("pause")

    async with (
        ModelServer([paced(LONG, pause, " Ask", " us.")]) as server,
        client(server, format, model_request_stream)(QUESTION) as stream,
    ):
        async for text in texts(stream):
            heard.append(text)
            go.set()
    assert heard == [LONG, "pause", " Ask", " us."]


@pytest.mark.parametrize("send", [model_request, streamed])
@pytest.mark.parametrize("pieces", [(), ("Six", "ty")])
async def test_a_pause_is_always_awaited_and_its_fault_is_raised_on_exit(client, send, pieces):
    async def pause():
        raise LookupError("In the pause.")

    with pytest.raises(LookupError, match="In the pause"):
        async with ModelServer([paced(pause, *pieces)]) as server:
            response = await client(server, "anthropic", send)(QUESTION)
    assert (response.text or "") == "".join(pieces)


@pytest.mark.parametrize("text", ["", LONG])
@pytest.mark.parametrize("how", ["error", "drop"])
@pytest.mark.parametrize("format", FORMATS)
async def test_a_broken_stream_fails_after_its_text(client, format, how, text):
    heard = ""
    async with ModelServer([broken(text, how)]) as server:
        with pytest.raises(ModelAPIError):
            async with client(server, format, model_request_stream)(QUESTION) as stream:
                async for piece in texts(stream):
                    heard += piece
    assert (heard, len(server.requests)) == (text, 1)


@pytest.mark.parametrize("format", FORMATS)
async def test_a_stream_that_ends_early_lacks_its_closing_events(client, format):
    async with ModelServer([broken(LONG, "eof")]) as server:
        response = await client(server, format, streamed)(QUESTION)
    assert response.text == LONG
    assert "finish_reason" not in (response.provider_details or {})


@pytest.mark.parametrize("format", FORMATS)
async def test_unstreamed_a_broken_reply_is_an_error_that_the_sdk_retries(client, format):
    async with ModelServer([broken("Six", "drop"), LONG]) as server:
        assert (await client(server, format)(QUESTION)).text == LONG


@pytest.mark.parametrize("send", [model_request, streamed])
@pytest.mark.parametrize("format", FORMATS)
async def test_only_responses_has_commentary(client, format, send):
    async with ModelServer([replace(paced(LONG), commentary="Let me see.")]) as server:
        response = await client(server, format, send)(QUESTION)
    parts = [part for part in response.parts if isinstance(part, TextPart)]
    phases = [(part.content, (part.provider_details or {}).get("phase")) for part in parts]
    both = [("Let me see.", "commentary"), (LONG, "final_answer")]
    assert phases == (both if format == "responses" else [(LONG, None)])


@pytest.mark.parametrize("waiting", [True, False])
@pytest.mark.parametrize("format", FORMATS)
async def test_a_client_may_leave_in_the_middle_of_a_stream(client, caplog, format, waiting):
    reply = paced("Six", asyncio.Event().wait, "ty") if waiting else paced(*[LONG * 200] * 1000)
    async with ModelServer([reply, LONG]) as server:
        async with client(server, format, model_request_stream)(QUESTION) as stream:
            await anext(texts(stream))
        assert (await client(server, format, streamed)(QUESTION)).text == LONG
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize("send", [model_request, streamed])
@pytest.mark.parametrize("format", FORMATS)
async def test_reviews_have_a_script_of_their_own(client, format, send):
    async with ModelServer(["First.", "Second."]) as server:
        review = client(server, format, send, REVIEW)
        content = await review(QUESTION)
        server.reviewer = lambda request: objections((request.last, "No source."))
        critical = await review(QUESTION)
        assert (await client(server, format, send)(QUESTION)).text == "First."
    assert content.tool_calls[0].args_as_dict() == {"problems": []}
    problem = {"text": "How long?", "why": "No source."}
    assert critical.tool_calls[0].args_as_dict() == {"problems": [problem]}
    assert (len(server.reviews), len(server.requests)) == (2, 1)
