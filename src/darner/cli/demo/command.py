"""`darner demo`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.option_groups import Isolation, with_groups
from darner.cli.terminal.output import warn
from darner.records.problem import Problem


@with_groups
def demo(
    *,
    serve: Annotated[
        bool, typer.Option("--serve", help="Run it in a throw-away service, and open the web app.")
    ] = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="Use the recorded answers even if a model is set.")
    ] = False,
    model: options.ModelName = None,
    model_url: options.ModelUrl = None,
    transcript: options.TranscriptFile = None,
    isolation: Isolation,
    json: options.Json = False,
) -> None:
    """Crash a bundled web app under the Sentry SDK, and fix it.

    With no model configured, the model's answers are replayed. Everything else really runs.
    """
    from darner.models.choice import choose_model, is_model_configured
    from darner.models.replay import recording_in

    if serve and transcript:
        raise Problem(
            "With --serve, the transcript is on the run's page.", "Leave out --transcript."
        )
    if replay or not (model or model_url or is_model_configured(os.environ)):
        choice = recording_in(Path(__file__).with_name("answers.json"))
        warn(
            "No model is used: its answers are replayed from a recording."
            " The crash, the sandbox, the tests and the proof really run."
        )
    else:
        choice = choose_model(model, model_url, os.environ)
        warn(f"This uses {choice.name}, which may bill you. --replay is free.")
    if serve:
        from darner.cli.demo.served import serve_demo

        return serve_demo(choice, isolation, as_json=json)
    from darner.cli.demo.local import run_demo

    return run_demo(choice, transcript, isolation, as_json=json)
