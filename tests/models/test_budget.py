import asyncio
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.models.budget import MAX_OUTPUT_TOKENS, MIN_OUTPUT_TOKENS, Allowance, Budget
from darner.models.choice import PROVIDERS, choose_model
from darner.models.providers import open_model
from darner.models.tokens import most_input_tokens
from darner.records.conversation import Prompt, Reply, Said, Usage
from darner.records.failures import ContextOverflow, FailureCode, RunFailure


@dataclass
class Priced:
    """Ten cents for a thousand output tokens, and one for input."""

    known: bool = True

    def worst_cost(self, input_tokens, output_tokens):
        return (input_tokens + 10 * output_tokens) / 100_000 if self.known else None


def prompt(*turns):
    return Prompt("fixer", "", (), turns or (Said("Hello"),))


def answering(model, caps, sent=10, written=10):
    async def send(cap):
        caps.append(cap)
        await asyncio.sleep(0)
        used = min(written, cap)
        return Reply("ok", usage=Usage(1, sent, 0, used, model.worst_cost(sent, used)))

    return send


def test_the_output_cap_shrinks_to_what_is_left_and_then_the_run_stops():
    model, caps = Priced(), []
    budget = Budget(model, Allowance(cost_usd=2.0))

    async def spend():
        for _ in range(5):
            await budget.ask(prompt(), answering(model, caps, written=10**6))

    with pytest.raises(RunFailure, match=r"limit of \$2\.") as caught:
        asyncio.run(spend())
    assert caught.value.code == "budget_exhausted"
    assert caps[0] == MAX_OUTPUT_TOKENS > caps[1] > MIN_OUTPUT_TOKENS
    assert (len(caps), budget.usage.calls) == (2, 2)
    assert 1.98 < budget.usage.cost_usd <= 2


@pytest.mark.parametrize(
    ("allowance", "calls", "limit"),
    [(Allowance(steps=3), 3, "3 steps"), (Allowance(tokens=25_000), 3, "25,000 tokens")],
)
def test_steps_and_tokens_bound_an_unpriced_model(allowance, calls, limit):
    model, caps = Priced(known=False), []
    budget = Budget(model, allowance)

    async def spend():
        for _ in range(10):
            await budget.ask(prompt(), answering(model, caps, written=8000))

    with pytest.raises(RunFailure, match=limit):
        asyncio.run(spend())
    assert (len(caps), budget.usage.cost_usd) == (calls, None)


def test_a_reply_without_usage_is_still_a_step():
    async def send(_):
        return Reply("ok")

    budget = Budget(Priced(), Allowance(steps=1))
    asyncio.run(budget.ask(prompt(), send))
    with pytest.raises(RunFailure, match="step"):
        asyncio.run(budget.ask(prompt(), send))


def test_a_call_that_does_not_fit_waits_for_the_one_in_flight():
    model, order = Priced(), []
    budget = Budget(model, Allowance(cost_usd=1.0))

    async def send(cap):
        order.append("sent")
        reply = await answering(model, [])(cap)
        order.append("answered")
        return reply

    async def both():
        await asyncio.gather(budget.ask(prompt(), send), budget.ask(prompt(), send))

    asyncio.run(both())
    assert order == ["sent", "answered", "sent", "answered"]


@pytest.mark.parametrize(
    ("error", "billable"),
    [
        (RunFailure(FailureCode.MODEL_UNAVAILABLE), True),
        (asyncio.CancelledError(), True),
        (ContextOverflow(FailureCode.MODEL_REQUEST_REJECTED), False),
    ],
)
def test_a_call_that_may_have_been_billed_keeps_its_reservation(error, billable):
    model, caps = Priced(), []
    budget = Budget(model, Allowance(cost_usd=2.0))

    async def fail(_):
        raise error

    async def fail_then_ask():
        with pytest.raises(type(error)):
            await budget.ask(prompt(), fail)
        await budget.ask(prompt(), answering(model, caps))

    asyncio.run(fail_then_ask())
    assert (caps[0] < MAX_OUTPUT_TOKENS) == (budget.unconfirmed.cost_usd > 0) == billable
    assert budget.usage.calls == 1


@given(
    st.floats(0, 5),
    st.integers(0, 100_000),
    st.lists(st.tuples(st.integers(0, 30_000), st.integers(0, 20_000)), max_size=8),
)
def test_concurrent_calls_never_spend_past_a_limit(cost, tokens, calls):
    """Each call is as dear as it can be: a token for every byte."""
    model = Priced()
    budget = Budget(model, Allowance(cost, tokens, steps=5))

    async def all_at_once():
        asks = (
            budget.ask(prompt(Said("é" * size)), answering(model, [], 2 * size, written))
            for size, written in calls
        )
        return await asyncio.gather(*asks, return_exceptions=True)

    results = asyncio.run(all_at_once())
    assert all(isinstance(result, Reply | RunFailure) for result in results)
    assert budget.usage.calls == sum(isinstance(result, Reply) for result in results) <= 5
    assert budget.usage.cost_usd <= cost
    assert budget.usage.input_tokens + budget.usage.output_tokens <= tokens


def test_what_the_provider_has_counted_is_not_bounded_by_its_size_again():
    counted = Reply("ok", usage=Usage(1, 25_000, 0, 500))
    turns = [Said("word" * 25_000), counted, Said("word" * 100)]
    assert 25_900 < most_input_tokens(prompt(*turns)) < 28_000
    assert most_input_tokens(prompt(turns[0], Reply("ok"), turns[2])) > 100_400


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_default_allowance_covers_a_normal_run_on_each_default_model(provider):
    model = open_model(choose_model(None, None, {PROVIDERS[provider].key_variables[0]: "k"}))
    budget, caps = Budget(model, Allowance()), []

    def ask():
        return budget.ask(prompt(Said("word" * 15_000)), answering(model, caps, 15_000, 4000))

    async def two_rounds():
        for _ in range(2):
            await ask()
            await ask()
            await asyncio.gather(ask(), ask())

    asyncio.run(two_rounds())
    assert caps == [MAX_OUTPUT_TOKENS] * 8
    assert 0 < budget.usage.cost_usd < 1
