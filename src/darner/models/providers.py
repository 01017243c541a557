"""Opens a model. Each SDK takes a second or more to import, so only the chosen one is."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

from darner.models.choice import ENDPOINT, RECORDING, ModelChoice
from darner.models.interface import Model
from darner.models.transcript import Transcript
from darner.records.start_up import uncollected

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai import models
    from pydantic_ai.providers.openai import OpenAIProvider

    from darner.models.remote import RemoteModel


def open_model(choice: ModelChoice, transcript: Transcript | None = None) -> Model:
    """Sends nothing and needs no event loop, so it can run in a thread."""
    if choice.provider == RECORDING:
        from darner.models.replay import open_replay

        return open_replay(choice, transcript)
    return open_remote(choice, transcript)


def open_remote(choice: ModelChoice, transcript: Transcript | None = None) -> "RemoteModel":
    with nullcontext() if "darner.models.remote" in sys.modules else uncollected():
        from darner.models.remote import RemoteModel
        from darner.models.wire import open_client

        client = open_client(choice, transcript)
        build = {"anthropic": _anthropic, "openai": _openai, "google": _google, ENDPOINT: _endpoint}
        return RemoteModel(choice, build[choice.provider](choice, client), client)


# The SDKs' own retries are off throughout: they would repeat a call that may have been billed.
def _anthropic(choice: ModelChoice, client: "AsyncClient") -> "models.Model":
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    sdk = AsyncAnthropic(api_key=choice.key, base_url=choice.url, http_client=client, max_retries=0)
    caching = AnthropicModelSettings(
        anthropic_cache_instructions=True, anthropic_cache_messages=True
    )
    provider = AnthropicProvider(anthropic_client=sdk)
    return AnthropicModel(choice.model, provider=provider, settings=caching)


def _openai(choice: ModelChoice, client: "AsyncClient") -> "models.Model":
    """OpenAI's newer models can reason and call tools at once only in the Responses API."""
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings

    settings = OpenAIResponsesModelSettings(openai_store=False)
    provider = _openai_provider(choice, client)
    return OpenAIResponsesModel(choice.model, provider=provider, settings=settings)


def _endpoint(choice: ModelChoice, client: "AsyncClient") -> "models.Model":
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile

    # Ollama and others ignore `max_completion_tokens`, and OpenAI's models refuse `max_tokens`.
    by_openai = choice.model.startswith(("gpt-5", "gpt-6", "o1", "o3", "o4"))
    profile = OpenAIModelProfile(
        json_schema_transformer=None,
        openai_chat_supports_max_completion_tokens=by_openai,
        openai_chat_function_tools_require_reasoning_off=False,
    )
    return OpenAIChatModel(choice.model, provider=_openai_provider(choice, client), profile=profile)


def _openai_provider(choice: ModelChoice, client: "AsyncClient") -> "OpenAIProvider":
    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    # Given no key, the SDK would take OPENAI_API_KEY.
    key = choice.key or "none"
    sdk = AsyncOpenAI(api_key=key, base_url=choice.url, http_client=client, max_retries=0)
    return OpenAIProvider(openai_client=sdk)


def _google(choice: ModelChoice, client: "AsyncClient") -> "models.Model":
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    once = HttpRetryOptions(attempts=1)
    provider = GoogleProvider(
        api_key=choice.key, base_url=choice.url, http_client=client, retry_options=once
    )
    return GoogleModel(choice.model, provider=provider)
