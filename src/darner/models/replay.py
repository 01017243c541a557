"""Stands in for a model in the demo, with answers that one gave to the demo's prompts."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from darner.models.choice import RECORDING, ModelChoice
from darner.models.transcript import Transcript
from darner.records.conversation import Prompt, Reply, ToolCall
from darner.records.failures import FailureCode, RunFailure


@dataclass(frozen=True)
class Replay:
    """`answers` has each speaker's tool calls, in order. It reports no usage, having none."""

    answers: dict[str, list[dict[str, Any]]]
    transcript: Transcript | None
    name: str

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


def recording_in(file: Path) -> ModelChoice:
    return ModelChoice(RECORDING, "recorded answers", file.as_uri())


def open_replay(choice: ModelChoice, transcript: Transcript | None) -> Replay:
    answers = json.loads(Path(unquote(urlsplit(choice.url).path)).read_bytes())
    return Replay(answers, transcript, choice.name)
