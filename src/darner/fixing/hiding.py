"""Takes the secrets out of records, before a model or a person sees them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from darner.proof.views import Json
from darner.records.event import MappedError
from darner.records.patch import Change
from darner.records.tree import decode
from darner.redaction.redactor import Redactor

HIDDEN = "Hidden: this field matched a secret."
_PATH_FIELDS = ("path", "paths", "file", "files", "changed_files")
# What a reviewer or a rule says of a file may quote its path.
ABOUT_A_PATH = ("explanation", "question")
_SEQUENCES = (list, tuple)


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


def hide_fields(value: Any, redactor: Redactor, name: str = "") -> Any:
    """A text with a secret in it is hidden whole, since the rest may give the secret away."""
    texts = _texts_in(value)
    # One search of them all costs a tenth of a search of each.
    has_any = redactor.holds_secret("\n".join(texts))
    secret = set(filter(redactor.holds_secret, texts)) if has_any else set()

    def is_bad_path(text: str) -> bool:
        return text in secret or not text.isprintable()

    def names_bad_path(record: Json) -> bool:
        return any(map(is_bad_path, _texts_in([record.get(one) for one in _PATH_FIELDS])))

    def shown(text: str, field: str, record: Json) -> str:
        if field in _PATH_FIELDS:
            return "" if is_bad_path(text) else text
        is_hidden = text in secret or (field in ABOUT_A_PATH and names_bad_path(record))
        return HIDDEN if is_hidden else text

    return with_texts_changed({name: value}, shown)[name]


def _texts_in(value: Any) -> set[str]:
    texts, found = set(), [value]
    for one in found:
        if isinstance(one, str):
            texts.add(one)
        elif isinstance(one, dict):
            found += one.values()
        elif isinstance(one, _SEQUENCES):
            found += one
    return texts


def with_texts_changed(record: Json, change: Callable[[str, str, Json], str]) -> Json:
    """`change` gets each text at any depth, its field's name, and the record that has the field."""
    return {field: _changed(value, field, record, change) for field, value in record.items()}


# As a closure that calls itself, it would keep each record until the next search for garbage.
def _changed(value: Any, field: str, record: Json, change: Callable[[str, str, Json], str]) -> Any:
    if isinstance(value, str):
        return change(value, field, record)
    if isinstance(value, dict):
        return with_texts_changed(value, change)
    if isinstance(value, _SEQUENCES):
        return [_changed(one, field, record, change) for one in value]
    return value
