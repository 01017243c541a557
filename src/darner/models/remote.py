"""A model behind an HTTP API, reached through pydantic-ai."""

import asyncio
from asyncio import sleep
from dataclasses import replace
from itertools import count

import httpx2
from pydantic_ai import models
from pydantic_ai.messages import ModelResponse
from pydantic_ai.settings import ModelSettings

from darner.models import wire
from darner.models.choice import ModelChoice
from darner.models.failures import REFUSED, as_failure, retry_delay
from darner.models.messages import to_messages, to_parameters, to_reply
from darner.models.priced import PricedModel
from darner.models.tokens import estimated_usage
from darner.records.conversation import Prompt, Reply, Usage
from darner.records.failures import FailureCode, RunFailure


class RemoteModel(PricedModel):
    def __init__(
        self, choice: ModelChoice, model: models.Model, client: httpx2.AsyncClient
    ) -> None:
        super().__init__(choice)
        self._model = model
        self._client = client

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        wire.speaker.set(prompt.speaker)
        response = await self._request(prompt, max_output_tokens)
        if response.finish_reason == "content_filter":
            raise RunFailure(FailureCode.MODEL_REFUSED, REFUSED)
        if not (response.parts or response.finish_reason or response.usage.input_tokens):
            detail = f"{self.choice.url} sent something other than a model's answer."
            raise RunFailure(FailureCode.MODEL_UNAVAILABLE, detail)
        reply = to_reply(response)
        return replace(reply, usage=self._usage(prompt, reply, response))

    async def close(self) -> None:
        await self._client.aclose()

    async def _request(self, prompt: Prompt, max_output_tokens: int) -> ModelResponse:
        messages, parameters = to_messages(prompt), to_parameters(prompt)
        settings = ModelSettings(max_tokens=max_output_tokens)
        retries = count()
        while True:
            try:
                # The client's own timeout starts again with each byte that arrives.
                async with asyncio.timeout(wire.CALL_SECONDS):
                    prepared = self._model.prepare_messages(messages, parameters)
                    return await self._model.request(prepared, settings, parameters)
            # Given a malformed answer, the SDKs raise errors of any type.
            except Exception as error:
                delay = retry_delay(error, next(retries))
                if delay is None:
                    raise as_failure(error, self.choice) from None
            await sleep(delay)

    def _usage(self, prompt: Prompt, reply: Reply, response: ModelResponse) -> Usage:
        reported, estimate = response.usage, estimated_usage(prompt, reply)
        sent = reported.input_tokens if reported.input_tokens > 0 else estimate.input_tokens
        written = reported.output_tokens if reported.output_tokens > 0 else estimate.output_tokens
        read, stored = max(reported.cache_read_tokens, 0), max(reported.cache_write_tokens, 0)
        if self.price is None:
            return Usage(1, sent, read, written, None)
        cost = self.price.of(sent, written, cache_read=read, cache_write=stored)
        return Usage(1, sent, read, written, cost)
