"""The demo in the terminal. The app and its fix stay in a temporary folder."""

import tempfile
from io import BytesIO
from pathlib import Path

from darner.cli.demo.shop import crash_shop, make_shop
from darner.cli.local.assignment import of_error
from darner.cli.local.checkout import Checkout
from darner.cli.local.run import LocalRun, finish
from darner.cli.option_groups import Commands, Isolation, Spending
from darner.cli.secrets import own_redactor
from darner.errors.reading import read_events
from darner.models.choice import RECORDING, ModelChoice
from darner.models.providers import open_model
from darner.models.transcript import Transcript
from darner.records.event import Event


def run_demo(
    choice: ModelChoice, transcript: Path | None, isolation: Isolation, *, as_json: bool
) -> None:
    redactor = own_redactor()
    checkout = Checkout(make_shop(Path(tempfile.mkdtemp(prefix="darner-demo-"))), Commands())
    sent = crash_shop(checkout, isolation, redactor)[0]
    error = checkout.locate(next(e for e in read_events(BytesIO(sent)) if isinstance(e, Event)))
    run = LocalRun(checkout, isolation, redactor, Spending()).fix(
        of_error(checkout, error),
        lambda: open_model(choice, Transcript(transcript) if transcript else None),
    )
    folder = str(checkout.repository.folder)
    run["notes"] += [f"The app and its fix are in {folder}"]
    finish(run | {"replayed": choice.provider == RECORDING, "repository": folder}, as_json=as_json)
