import asyncio
import json

import pytest

from darner.records.conversation import Prompt, Reply, Said, ToolCall
from darner.records.failures import FailureCode
from darner.redaction.redactor import Redactor
from darner.runs.cancelling import cancel_runs
from darner.runs.claim import begin_attempt
from darner.runs.transcripts import TranscribedModel, transcript_of
from tests.kit.instances import make_project, make_run

VALUE = "Zq81vXk2pp"


class Writing:
    def __init__(self, code):
        self.call = ToolCall("1", "submit", json.dumps({"edits": [{"new": code}]}))

    async def ask(self, _prompt, _max_output_tokens):
        return Reply("Here is the fix.", (self.call,))


@pytest.mark.parametrize(
    "code",
    [
        f'password = "{VALUE}"',
        f'var token string = "{VALUE}"',
        f'password = (\n    "{VALUE}"\n)',
        f'token = "abcd" + "{VALUE}"',
    ],
)
def test_a_draft_that_was_never_judged_shows_no_likely_credential(instance, code):
    project = make_project(instance)
    run_id = make_run(instance, project, status="fixing")
    model = TranscribedModel(Writing(code), begin_attempt(instance, run_id, 0), Redactor().text)
    reply = asyncio.run(model.ask(Prompt("fixer", "", (), (Said(f"Sent back:\n{code}"),)), 100))
    assert VALUE in reply.calls[0].arguments
    with instance.database.write() as connection:
        cancel_runs(connection, project.id, FailureCode.CANCELLED, instance.now())
    [exchange] = transcript_of(instance, run_id)
    assert exchange.reply.startswith("Here is the fix.")
    for text in (exchange.sent, exchange.reply):
        assert ("[redacted]" in text, VALUE in text) == (True, False)
