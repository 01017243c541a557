import asyncio
import json

import pytest
from sqlalchemy import select

from darner.records.conversation import Prompt, Reply, Said, ToolCall
from darner.records.failures import FailureCode
from darner.redaction.redactor import Redactor
from darner.runs.cancelling import cancel_runs
from darner.runs.claim import begin_attempt
from darner.runs.transcripts import TranscribedModel, transcript_of
from darner.store.tables.transcripts import transcripts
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
    model = TranscribedModel(Writing(code), begin_attempt(instance, run_id, 0), Redactor())
    reply = asyncio.run(model.ask(Prompt("fixer", "", (), (Said(f"Sent back:\n{code}"),)), 100))
    assert VALUE in reply.calls[0].arguments
    with instance.database.write() as connection:
        cancel_runs(connection, project.id, FailureCode.CANCELLED, instance.now())
    [exchange] = transcript_of(instance, run_id)
    assert exchange.reply.startswith("Here is the fix.")
    for text in (exchange.sent, exchange.reply):
        assert ("[redacted]" in text, VALUE in text) == (True, False)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('password = "testpass123"', "testpass123"),
        ('login(password="correct horse battery")', "correct horse battery"),
        ("password: sunshine", "sunshine"),
        (f'token = "abcd" + "{VALUE}"', VALUE),
    ],
)
def test_what_is_hidden_beside_its_name_is_hidden_without_it(instance, line, value):
    """The line was sent by an earlier attempt, whose reply came from the journal."""
    run_id = make_run(instance, make_project(instance), status="fixing")
    model = TranscribedModel(Writing(value), begin_attempt(instance, run_id, 0), Redactor())
    turns = Said(f"{line}\ntoken = next_token"), Reply("I see.", ()), Said("Keep next_token.")
    asyncio.run(model.ask(Prompt("fixer", "", (), turns), 100))
    with instance.database.read() as connection:
        kept = connection.scalar(select(transcripts.c.exchange))
    assert kept["reply"].endswith("new: [redacted]") and kept["sent"] == "Keep next_token."
