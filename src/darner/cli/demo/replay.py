"""Stands in for a model in the demo, with answers that one gave to the demo's prompts."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from darner.models.interface import Model
from darner.models.transcript import Transcript
from darner.records.codes import FailureCode, RunFailure
from darner.records.conversation import Prompt, Reply, ToolCall


@dataclass(frozen=True)
class Replay:
    """`answers` has each speaker's tool calls, in order. It reports no usage, having none."""

    answers: dict[str, list[dict[str, Any]]]
    transcript: Transcript | None
    name: str = "recorded answers"

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        given = sum(isinstance(turn, Reply) for turn in prompt.turns)
        waiting = self.answers.get(prompt.speaker, [])[given:]
        if not waiting:
            raise RunFailure(FailureCode.MODEL_UNAVAILABLE, "The recording has no further answer.")
        if self.transcript:
            self.transcript.record(
                prompt.speaker, "request", msgspec.json.decode(msgspec.json.encode(prompt))
            )
            self.transcript.record(prompt.speaker, "reply", waiting[0])
        call = ToolCall(f"call_{given}", waiting[0]["name"], json.dumps(waiting[0]["arguments"]))
        return Reply(calls=(call,))

    async def close(self) -> None:
        pass


def replay_opener(transcript: Path | None) -> Callable[[], Model]:
    answers = json.loads(Path(__file__).with_name("answers.json").read_bytes())
    return lambda: Replay(answers, Transcript(transcript) if transcript else None)
