"""Keeps what the model answered during a scan, so that another try pays for no call twice."""

from dataclasses import replace

from sqlalchemy import delete, select

from darner.issues.events.ids import digest
from darner.records.conversation import Prompt, Reply, Usage
from darner.records.storing import from_document, to_document
from darner.records.times import DAY
from darner.runs.metering import MeteredModel
from darner.store.database import upsert
from darner.store.tables.scans import scan_replies

_KEPT_SECONDS = 7 * DAY


class RememberingModel:
    """A saved reply is found by its whole prompt, since a later try may cover more deploys."""

    def __init__(self, model: MeteredModel) -> None:
        self._model, self._payer = model, model.payer
        self.name, self.worst_cost, self.close = model.name, model.worst_cost, model.close
        own = select(*scan_replies.c["prompt", "reply"]).filter_by(scan_id=self._payer.id)
        stale = scan_replies.c.time < self._payer.instance.now() - _KEPT_SECONDS
        with self._payer.instance.database.write() as connection:
            connection.execute(delete(scan_replies).where(stale))
            self._saved = {row.prompt: row.reply for row in connection.execute(own)}

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        """One that is replayed has no usage: the scan's allowance has been docked for it."""
        said = [turn for turn in prompt.turns if not isinstance(turn, Reply)]
        key, payer = digest(self.name, prompt.instructions, len(prompt.turns), said), self._payer
        if key in self._saved:
            return replace(from_document(self._saved[key], Reply), usage=Usage())
        reply = await self._model.ask(prompt, max_output_tokens)
        row = {"scan_id": payer.id, "prompt": key, "reply": to_document(reply)}
        row |= {"project_id": payer.project_id, "time": payer.instance.now()}
        with payer.instance.database.write() as connection:
            connection.execute(
                upsert(connection, scan_replies).values(row).on_conflict_do_nothing()
            )
        return reply
