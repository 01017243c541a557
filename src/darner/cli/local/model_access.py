"""Starts the chosen model early, and opens it once every check that costs nothing has passed."""

import os
from collections.abc import Callable
from pathlib import Path

from darner.models.background import BackgroundModel
from darner.models.choice import choose_model
from darner.models.interface import Model
from darner.models.transcript import Transcript
from darner.records.problem import Problem


def model_opener(name: str | None, url: str | None, transcript: Path | None) -> Callable[[], Model]:
    """A bad choice is reported on opening, so that a fault in the input is named first."""
    try:
        model: BackgroundModel | Problem = BackgroundModel(choose_model(name, url, os.environ))
    except Problem as problem:
        model = problem

    def open_chosen() -> Model:
        if isinstance(model, Problem):
            raise model
        model.transcript = Transcript(transcript) if transcript else None
        return model

    return open_chosen
