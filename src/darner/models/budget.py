"""Keeps a run's model calls within its limits, by reserving each one's worst case first."""

import asyncio
from bisect import bisect_left
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from darner.models.interface import Model, is_priced
from darner.models.tokens import most_input_tokens
from darner.records.conversation import Prompt, Reply, Usage
from darner.records.defaults import (
    RUN_COST_USD,
    RUN_UNPRICED_TOKENS,
)
from darner.records.failures import FailureCode, RunFailure
from darner.records.plurals import counted

MAX_OUTPUT_TOKENS = 16_000
MIN_OUTPUT_TOKENS = 2_000
DEFAULT_TOKENS = 1_000_000


@dataclass(frozen=True)
class Allowance:
    """`tokens` counts input and output together. A step is one call."""

    cost_usd: float = RUN_COST_USD
    tokens: int | None = None
    steps: int = 40


class Budget:
    """For the calls of one run, on one event loop.

    `usage` is what the answered calls used. `unconfirmed` is the worst case of those that
    ended with no answer and may have been billed; it counts against the limits too.
    """

    def __init__(self, model: Model, allowance: Allowance) -> None:
        self._model = model
        self._allowance = allowance
        self.is_priced = is_priced(model)
        default = DEFAULT_TOKENS if self.is_priced else RUN_UNPRICED_TOKENS
        self.max_tokens = default if allowance.tokens is None else allowance.tokens
        self._reserved: list[Usage] = []
        self._settled = asyncio.Event()
        self.usage = Usage()
        self.unconfirmed = Usage()

    async def ask(self, prompt: Prompt, send: Callable[[int], Awaitable[Reply]]) -> Reply:
        """Calls `send` with the most output tokens that the run can afford."""
        worst = await self._reserve(most_input_tokens(prompt))
        try:
            reply = await send(worst.output_tokens)
        except BaseException as error:
            self.unconfirmed += Usage(calls=1) if _was_free(error) else worst
            raise
        finally:
            self._reserved.remove(worst)
            self._settled.set()
        # A reply is a step even when it reports no usage.
        self.usage += reply.usage + Usage(calls=0 if reply.usage.calls else 1)
        return reply

    async def _reserve(self, input_tokens: int) -> Usage:
        def worst(output_tokens: int) -> Usage:
            cost = self._model.worst_cost(input_tokens, output_tokens)
            return Usage(1, input_tokens, 0, output_tokens, cost)

        while limit := self._limit_passed_by(worst(MIN_OUTPUT_TOKENS)):
            if not self._reserved:
                detail = f"The next call to the model could pass the limit of {limit}."
                raise RunFailure(FailureCode.BUDGET_EXHAUSTED, detail)
            self._settled.clear()
            await self._settled.wait()
        caps = range(MIN_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS + 1)
        affordable = bisect_left(
            caps, True, key=lambda cap: bool(self._limit_passed_by(worst(cap)))
        )
        self._reserved.append(worst(caps[affordable - 1]))
        return self._reserved[-1]

    def _limit_passed_by(self, call: Usage) -> str | None:
        parts = [self.usage, self.unconfirmed, *self._reserved, call]
        total, allowed = sum(parts, Usage()), self._allowance
        if total.calls > allowed.steps:
            return counted(allowed.steps, "step")
        if sum(part.cost_usd or 0.0 for part in parts) > allowed.cost_usd:
            return f"${allowed.cost_usd:g}"
        if total.tokens > self.max_tokens:
            return f"{self.max_tokens:,} tokens"
        return None


def _was_free(error: BaseException) -> bool:
    return isinstance(error, RunFailure) and error.turned_away
