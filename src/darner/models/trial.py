"""Tries a model with one tiny call."""

import asyncio

from darner.models.choice import ModelChoice
from darner.models.providers import open_model
from darner.records.conversation import Prompt, Said, Tool, Usage
from darner.records.failures import RunFailure
from darner.records.problem import Problem

_SECONDS = 120
_OUTPUT_TOKENS = 1000
_SCHEMA = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}
_READY = Tool("ready", "Say that you are ready.", _SCHEMA)
_PROMPT = Prompt("doctor", "You call tools when asked.", (_READY,), (Said("Call `ready`."),))


async def try_model(choice: ModelChoice) -> Usage:
    """Raises a Problem unless the model answers, and calls the tool that it is asked to."""
    model = await asyncio.to_thread(open_model, choice)
    try:
        async with asyncio.timeout(_SECONDS):
            reply = await model.ask(_PROMPT, _OUTPUT_TOKENS)
    except RunFailure as failure:
        raise Problem(f"{failure.code.message} {failure.detail}", failure.code.remedy) from None
    except TimeoutError:
        silence = f"{model.name} gave no answer in {_SECONDS} s."
        raise Problem(silence, "Check the address and the server's load.") from None
    finally:
        await model.close()
    if not any(call.name == _READY.name for call in reply.calls):
        raise Problem(
            f"{model.name} answers, but calls no tool.",
            "Use a model that supports tools, and turn them on in its server.",
        )
    return reply.usage
