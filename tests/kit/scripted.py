"""The real pipeline, with a model that says what a test tells it to."""

import asyncio
import json
from functools import cache

from darner.fixing.pipeline import run_task
from darner.fixing.workplace import Workplace
from darner.models.budget import Allowance, Budget
from darner.records.conversation import Reply, ToolCall, Usage
from darner.records.task import Task
from darner.records.tree import MemoryTree
from darner.redaction.redactor import Redactor
from tests.conftest import CACHE
from tests.kit import till
from tests.kit.workshops import workshop_for

SECRET = "correct-horse-battery"


@cache
def redactor():
    return Redactor([SECRET], cache=CACHE)


class ScriptedModel:
    """Each speaker has a list of steps, of which the last repeats.

    A step is a tool call, a list of them, plain text, an exception, or seconds of silence.
    A reviewer's steps are looked up by its full name, by `round-N`, then by `reviewer`.
    """

    name = "scripted"

    def __init__(self, *fixer, **others):
        self._steps = {"fixer": fixer, "reviewer": [till.report()]}
        self._steps |= {name.replace("_", "-"): steps for name, steps in others.items()}
        self.prompts = []

    def worst_cost(self, input_tokens, output_tokens):
        return None

    async def ask(self, prompt, max_output_tokens):
        self.prompts.append(prompt)
        names = (prompt.speaker, f"round-{prompt.speaker[-1]}", "reviewer")
        steps = next(self._steps[name] for name in names if name in self._steps)
        turn = sum(isinstance(each, Reply) for each in prompt.turns)
        step, usage = steps[min(turn, len(steps) - 1)], Usage(1, 100, 0, 10, None)
        if isinstance(step, Exception):
            raise step
        if isinstance(step, int):
            await asyncio.sleep(step)
        if isinstance(step, str | int):
            return Reply(str(step), usage=usage)
        calls = [
            ToolCall(f"{turn}-{n}", call["name"], _as_text(call["arguments"]))
            for n, call in enumerate(step if isinstance(step, list) else [step])
        ]
        return Reply(calls=tuple(calls), usage=usage)

    async def close(self):
        pass

    def heard(self, speaker="fixer"):
        """All that a speaker was told, turn by turn."""
        last = [prompt for prompt in self.prompts if prompt.speaker == speaker][-1]
        return [turn.text for turn in last.turns if not isinstance(turn, Reply)]


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def run_with(model, folder, *, files=(), resource=till.UNITTEST, task=None, allowance=None, **more):
    tree = MemoryTree(
        {path: text for path, text in (till.FILES | dict(files)).items() if text is not None}
    )
    workshop = workshop_for(tree, resource, folder)
    if deployed := more.pop("deployed", None):
        more["deployed"] = workshop.at(MemoryTree(deployed))
    budget = Budget(model, allowance or Allowance())
    place = Workplace(workshop, resource, model, budget, redactor(), **more)
    return asyncio.run(run_task(task or Task("error", till.production_error(tree)), place))
