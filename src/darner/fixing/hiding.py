"""Takes the secrets out of an error that has been matched to a tree."""

from dataclasses import replace

from darner.records.event import MappedError
from darner.redaction.redactor import Redactor


def with_secrets_hidden(error: MappedError, redactor: Redactor) -> MappedError:
    """Frames are matched first, since a hidden line of code would be found in no file."""
    event = redactor.event(error.event)
    frames = tuple(
        tuple(
            found and replace(found, frame=frame)
            for found, frame in zip(link, raised.frames, strict=True)
        )
        for link, raised in zip(error.frames, event.chain, strict=True)
    )
    place = max(n for n, link in enumerate(frames) if any(link))
    culprit = next(found for found in reversed(frames[place]) if found)
    return MappedError(event, frames, event.chain[place], culprit)
