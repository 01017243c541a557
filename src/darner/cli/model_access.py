"""Opens the chosen model once every check that costs nothing has passed."""

from collections.abc import Callable
from pathlib import Path

from darner.models.choice import ModelChoice
from darner.models.interface import Model
from darner.models.transcript import Transcript


def model_opener(choice: ModelChoice, transcript: Path | None) -> Callable[[], Model]:
    def open_chosen() -> Model:
        from darner.models.providers import open_model

        return open_model(choice, Transcript(transcript) if transcript else None)

    return open_chosen
