"""One conversation with the model: it looks things up until it hands in its answer."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec

from darner.fixing.journal import Journal
from darner.models.budget import Budget
from darner.models.interface import Model
from darner.records.conversation import Prompt, Reply, Said, Tool, ToolCall, ToolResult, Turn

MAX_FUMBLES = 3
MAX_CALLS_PER_REPLY = 12

Arguments = dict[str, Any]
Handler = Callable[[Arguments], Awaitable[str]]


class NoAnswer(Exception):
    """The model would not use its tools, or not in their form."""


@dataclass(frozen=True)
class Line:
    """The way to the model. Every call is paid from the budget, and nothing secret goes out.

    `about` names what is being judged, so that a verdict is never replayed for another patch.
    """

    model: Model
    budget: Budget
    journal: Journal
    hide: Callable[[str], str]
    about: str = ""

    async def ask(self, prompt: Prompt) -> Reply:
        name = f"{prompt.speaker}/{len(prompt.turns)}/{self.about}"

        async def send(max_output_tokens: int) -> Reply:
            call = partial(self.model.ask, prompt, max_output_tokens)
            return await self.journal.step(name, Reply, call)

        return await self.budget.ask(prompt, send)


@dataclass
class Conversation:
    """Turns are only ever added, so each prompt starts with the last and providers can cache it.

    `closing` is the tool that carries the answer. After `patience` replies the model is told to
    use it.
    """

    line: Line
    speaker: str
    instructions: str
    lookups: Mapping[str, tuple[Tool, Handler]]
    closing: Tool
    patience: int
    _turns: list[Turn] = field(default_factory=list)
    _unanswered: ToolCall | None = None

    async def ask(self, text: str) -> Arguments:
        """Say this, and return the arguments of the model's next call to the closing tool."""
        self._say(text, self._unanswered)
        self._unanswered = None
        tools = (*(tool for tool, _ in self.lookups.values()), self.closing)
        fumbles = replies = 0
        while fumbles < MAX_FUMBLES and replies < 2 * self.patience:
            reply = await self.line.ask(
                Prompt(self.speaker, self.instructions, tools, tuple(self._turns))
            )
            self._turns.append(reply)
            replies += 1
            answer, understood = await self._serve(reply)
            if answer is not None:
                return answer
            fumbles = 0 if understood else fumbles + 1
            if reply.cut_short:
                self._say("Your reply hit the length limit. Send less at once.")
            elif not reply.calls or replies >= self.patience:
                self._say(f"Now call `{self.closing.name}` with what you have.")
        raise NoAnswer

    async def _serve(self, reply: Reply) -> tuple[Arguments | None, bool]:
        """Answer each call. Returns the closing call's arguments, and whether any made sense."""
        answer, understood = None, False
        for number, call in enumerate(reply.calls):
            try:
                arguments = _arguments_of(call)
                if call.name == self.closing.name and answer is None:
                    answer, self._unanswered = arguments, call
                elif call.name in self.lookups and number < MAX_CALLS_PER_REPLY:
                    self._say(await self.lookups[call.name][1](arguments), call)
                    understood = True
                else:
                    self._say("Ignored: an unknown tool, or one call too many.", call)
            except (RecursionError, msgspec.DecodeError) as error:
                self._say(f"The arguments do not fit the tool: {error}", call)
        return answer, understood

    def _say(self, text: str, answering: ToolCall | None = None) -> None:
        text = self.line.hide(text)
        self._turns.append(ToolResult(answering, text) if answering else Said(text))


def _arguments_of(call: ToolCall) -> Arguments:
    """JSON can spell half of a surrogate pair, which no file, process or database takes."""
    try:
        given = json.loads(call.arguments or "{}")
    except ValueError as error:  # Also for a number with thousands of digits.
        raise msgspec.DecodeError(str(error)) from None
    encodable = json.dumps(given, ensure_ascii=False).encode(errors="replace")
    return msgspec.convert(json.loads(encodable), Arguments)
