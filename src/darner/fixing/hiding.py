"""Takes the secrets out of records, before a model or a person sees them."""

from collections.abc import Callable
from dataclasses import replace

from darner.records.event import MappedError
from darner.records.patch import Change
from darner.records.tree import decode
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


def with_source_hidden(change: Change, hide: Callable[[str], str]) -> Change:
    """Whole files are searched, since a diff's few lines of a key would match no rule."""

    def hidden(content: bytes | None) -> bytes | None:
        text = decode(content or b"")
        return content if (shown := hide(text)) == text else shown.encode()

    return replace(change, before=hidden(change.before), after=hidden(change.after))
