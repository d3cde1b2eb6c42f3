"""From a name like `anthropic:claude-opus-5-5` to a client. Only the SDK in use is imported."""

import re
from collections.abc import Mapping

from agent import limits
from agent.model import Model, ModelError

DEFAULTS = {
    "ANTHROPIC_API_KEY": "anthropic:claude-opus-5-5",
    "OPENAI_API_KEY": "openai:gpt-6.2-sol",
}
# Given no URL, the SDKs read the environment themselves, and take an empty variable for one.
ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"
OLLAMA_URL = "http://localhost:11434/v1"
_OPENAIS_OWN = re.compile(r"gpt-\d|o\d")


def connect(name: str | None, env: Mapping[str, str]) -> Model | None:
    """The named model, or the default for the key that is set, or None if there is neither."""
    name = name or next((model for key, model in DEFAULTS.items() if key in env), None)
    if name is None:
        return None
    match name.split(":", 1):
        case ["anthropic", model] if model:
            return _anthropic(name, model, env)
        case ["openai" | "openai-responses" | "openai-chat" | "ollama" as kind, model] if model:
            return _openai(name, kind, model, env)
    raise ModelError(
        f"FOOTNOTE_MODEL is {name!r}. Write it as provider:name, where the provider is "
        "anthropic, openai, openai-responses, openai-chat or ollama."
    )


def _anthropic(name: str, model: str, env: Mapping[str, str]) -> Model | None:
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    url = env.get("ANTHROPIC_BASE_URL")
    if not (key := _key(env.get("ANTHROPIC_API_KEY"), url)):
        return None
    settings = AnthropicModelSettings(
        max_tokens=limits.ANSWER_TOKENS,
        anthropic_cache_instructions=True,
        anthropic_cache_messages=True,
    )
    provider = AnthropicProvider(api_key=key, base_url=url or ANTHROPIC_URL)
    client = AnthropicModel(model, provider=provider, settings=settings)
    return Model(name, client, "ANTHROPIC_API_KEY")


def _openai(name: str, kind: str, model: str, env: Mapping[str, str]) -> Model | None:
    from pydantic_ai.models import openai
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    url = env.get("OPENAI_BASE_URL", OLLAMA_URL if kind == "ollama" else None)
    if not (key := _key(env.get("OPENAI_API_KEY"), url)):
        return None
    make_provider = OllamaProvider if kind == "ollama" else OpenAIProvider
    provider = make_provider(api_key=key, base_url=url or OPENAI_URL)
    settings = openai.OpenAIResponsesModelSettings(max_tokens=limits.ANSWER_TOKENS)
    # OpenAI's models refuse tools on Chat Completions while reasoning, also behind a gateway.
    if kind == "openai-responses" or (kind == "openai" and (not url or _OPENAIS_OWN.match(model))):
        settings.update({"openai_store": False, "openai_prompt_cache_key": "footnote"})
        responses = openai.OpenAIResponsesModel(model, provider=provider, settings=settings)
        return Model(name, responses, "OPENAI_API_KEY")
    chat = openai.OpenAIChatModel(model, provider=provider, settings=settings)
    return Model(name, chat, "OPENAI_API_KEY")


def _key(key: str | None, url: str | None) -> str | None:
    """A server of one's own may need no key, but the SDKs insist on one."""
    return key or ("none" if url else None)
