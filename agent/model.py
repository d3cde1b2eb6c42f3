"""A conversation with a language model, whatever its provider, and its failures in plain words."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model as Client
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from agent import prompt
from agent.answer import Call, Step, Usage
from agent.tools.tool import Tool


class ModelError(Exception):
    """The message says what happened and what to do, for the person who asked."""


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[Call, ...]
    cut_short: bool
    usage: Usage


@dataclass(frozen=True)
class Model:
    name: str
    client: Client
    key_setting: str
    on_usage: Callable[[Usage], Awaitable[None]] | None = None
    """Told of each call as it ends, so that a run which never finishes is still paid for."""

    def chat(self, opening: str, tools: Sequence[Tool] = ()) -> "Chat":
        return Chat(self, opening, tools)


class Chat:
    """It only appends, since providers bind their reasoning to all that came before it."""

    def __init__(self, model: Model, opening: str, tools: Sequence[Tool]) -> None:
        self._model = model
        self._instructions = prompt.instructions(with_tools=bool(tools))
        self._history: list[messages.ModelMessage] = []
        self._call_ids: list[str] = []
        self._parameters = ModelRequestParameters(function_tools=list(map(_definition, tools)))
        self.say(opening)

    def say(self, text: str) -> None:
        self._append([messages.UserPromptPart(text)])

    def report(self, steps: Sequence[Step]) -> None:
        """Give the results of the last reply's calls, in their order."""
        self._append(
            [
                messages.ToolReturnPart(
                    step.call.tool,
                    prompt.result(step),
                    call_id,
                    outcome="failed" if step.status == "failed" else "success",
                )
                for call_id, step in zip(self._call_ids, steps, strict=True)
            ]
        )

    async def reply(self, seconds: float) -> Reply:
        response = await self._request(seconds)
        usage = _usage(response)
        if self._model.on_usage:
            await self._model.on_usage(usage)
        if response.finish_reason == "content_filter":
            raise ModelError(_REFUSED)
        self._history.append(response)
        self._call_ids = [call.tool_call_id for call in response.tool_calls]
        calls = (Call(tool=c.tool_name, arguments=c.args_as_dict()) for c in response.tool_calls)
        cut_short = response.finish_reason == "length"
        return Reply((response.text or "").strip(), tuple(calls), cut_short, usage)

    def _append(self, parts: Sequence[messages.ModelRequestPart]) -> None:
        self._history.append(messages.ModelRequest(parts, instructions=self._instructions))

    async def _request(self, seconds: float) -> messages.ModelResponse:
        try:
            # The SDKs retry by themselves, and obey even an hour's Retry-After.
            async with asyncio.timeout(seconds):
                return await model_request(
                    self._model.client, self._history, model_request_parameters=self._parameters
                )
        except (TimeoutError, exceptions.AgentRunError) as error:
            raise ModelError(_explain(error, self._model)) from error


def _definition(tool: Tool) -> ToolDefinition:
    return ToolDefinition(
        name=tool.name,
        description=tool.description,
        parameters_json_schema=dict(tool.schema),
        strict=False,
    )


def _usage(response: messages.ModelResponse) -> Usage:
    try:
        dollars = float(response.cost().total_price)
    except (LookupError, ValueError):  # A local model has no price, and may report no usage.
        dollars = 0
    return Usage(
        model_calls=1,
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        dollars=dollars,
    )


_REFUSED = "The model declined to answer this. Try asking it in other words."
_EXPLANATIONS: dict[type[Exception] | tuple[type[Exception], ...], str] = {
    exceptions.ContentFilterError: _REFUSED,
    exceptions.ModelAuthenticationError: (
        "The model provider rejected the API key. An admin should check {key}."
    ),
    exceptions.ModelQuotaExceededError: (
        "The model provider's credit or quota is used up. An admin should add to it, "
        "in the billing of the account that {key} belongs to."
    ),
    exceptions.ModelNotFoundError: (
        "The provider does not know the model {name}. An admin should check FOOTNOTE_MODEL."
    ),
    exceptions.ModelRateLimitError: (
        "The model provider is limiting our requests. Ask again in a minute."
    ),
    exceptions.ModelContextWindowExceededError: (
        "This is more than the model {name} can read at once. Ask a narrower question, "
        "in a new thread."
    ),
    exceptions.ModelRequestRejectedError: (
        "The model provider rejected the request. An admin can see why with footnote doctor."
    ),
    (TimeoutError, exceptions.ModelTimeoutError): (
        "The model did not answer in time. Ask again in a few minutes."
    ),
    exceptions.ModelConnectionError: (
        "The model provider could not be reached. Ask again in a few minutes; "
        "if it lasts, an admin should run footnote doctor."
    ),
    Exception: "The model provider is overloaded or down. Ask again in a few minutes.",
}


def _explain(error: Exception, model: Model) -> str:
    words = next(words for kind, words in _EXPLANATIONS.items() if isinstance(error, kind))
    return words.format(key=model.key_setting, name=model.name)
