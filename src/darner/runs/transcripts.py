"""Keeps what a run said to its model and what came back, for as long as events are kept."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import delete, insert, select

from darner.models.interface import Model
from darner.policy.patches.credentials import named_values, without_likely_credentials
from darner.projects.fields import Moment
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records.conversation import Prompt, Reply, ToolCall, Usage
from darner.records.excerpts import hidden_excerpt
from darner.records.refusals import Unavailable
from darner.records.skips import SkipCode
from darner.records.statuses import WORKING, RunStatus
from darner.records.times import DAY
from darner.redaction.exact import hide_values
from darner.redaction.redactor import Redactor
from darner.runs.claim import Claim, Lost
from darner.store.columns import new_id
from darner.store.tables.runs import runs
from darner.store.tables.transcripts import transcripts

MAX_CHARACTERS = 30_000


class Exchange(BaseModel):
    time: Moment
    speaker: str = Field(description="The conversation, such as `fixer`.")
    sent: str = Field(description="What was new since the model's last reply.")
    reply: str | None = Field(description="Null until the run's fix is cleared of credentials.")
    usage: Usage


@dataclass(frozen=True)
class TranscribedModel:
    model: Model
    claim: Claim
    redactor: Redactor
    _searched: set[str] = field(default_factory=set)
    _values: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.model.name

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return self.model.worst_cost(input_tokens, output_tokens)

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        reply = await self.model.ask(prompt, max_output_tokens)
        said = [reply.text, *map(call_text, reply.calls)]
        self._learn([*said, *(turn.text for turn in prompt.turns)])
        news = takewhile(lambda turn: not isinstance(turn, Reply), reversed(prompt.turns))
        exchange = {
            "speaker": prompt.speaker,
            "sent": self._kept([turn.text for turn in news][::-1]),
            "reply": self._kept(said),
            "usage": vars(reply.usage),
        }
        row = {"run_id": self.claim.run.id, "id": new_id(), "time": self.claim.instance.now()}
        # The answer is paid for, and matters more than its record.
        with suppress(Unavailable, Lost), self.claim.write() as connection:
            connection.execute(insert(transcripts).values(exchange=exchange, **row))
        return reply

    async def close(self) -> None:
        await self.model.close()

    def _learn(self, texts: list[str]) -> None:
        """The model reads some values that a transcript hides, and can repeat them with no name."""
        for text in set(texts) - self._searched:
            self._searched.add(text)
            self._values.update(named_values(text, self.redactor))

    def _kept(self, parts: list[str]) -> str:
        text = "\n\n".join(filter(None, parts))
        return hidden_excerpt(text, self._hidden, MAX_CHARACTERS, head=0.7)

    def _hidden(self, text: str) -> str:
        """Only a run's last draft can withhold its replies, and a cancelled run has none."""
        return hide_values(without_likely_credentials(self.redactor.text(text)), self._values)


def call_text(call: ToolCall) -> str:
    """With its strings unescaped: easier to read, and a secret looks as the redactor knows it."""
    try:
        return "\n".join([f"{call.name}:", *_outline(json.loads(call.arguments), "  ")])
    except (ValueError, RecursionError):
        return f"{call.name}: {call.arguments}"


def _outline(value: Any, indent: str) -> list[str]:
    if not isinstance(value, dict | list):
        return [f"{indent}{value}"]
    lines = []
    for name, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if isinstance(item, dict | list):
            lines += [f"{indent}{name}:", *_outline(item, indent + "  ")] if item else []
        else:
            gap = "\n" if "\n" in str(item) else " "
            lines.append(f"{indent}{name}:{gap}{item}")
    return lines


def transcript_of(instance: Instance, run_id: str) -> list[Exchange]:
    """Oldest first. What may quote the fix is shown only when the fix itself may be."""
    with instance.database.read() as connection:
        run = connection.execute(select(runs).filter_by(id=run_id)).one()
        own = select(transcripts).filter_by(run_id=run_id).order_by("time", "id")
        rows = connection.execute(own).all()
    hide = redactor_for(instance, run.project_id).text
    is_unchecked = run.status in WORKING or (run.status == RunStatus.QUEUED and not run.fix_summary)
    is_withheld = is_unchecked or run.pull_request_skipped == SkipCode.POSSIBLE_CREDENTIAL
    return [
        Exchange(
            time=row.time,
            speaker=row.exchange["speaker"],
            sent="" if is_withheld and number else hide(row.exchange["sent"]),
            reply=None if is_withheld else hide(row.exchange["reply"]),
            usage=row.exchange["usage"],
        )
        for number, row in enumerate(rows)
    ]


def forget_transcripts(instance: Instance) -> None:
    """Periodic."""
    oldest = instance.now() - instance.configuration.event_days * DAY
    with instance.database.write() as connection:
        connection.execute(delete(transcripts).where(transcripts.c.time < oldest))
