"""Keeps production data, such as a customer's name or an order number, off a pull request."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from urllib.parse import unquote_plus

from darner.policy.wording.masking import NUMBER, STRING, not_in_repository, values_in
from darner.records.event import Event
from darner.records.tree import Tree

_MAX_VALUES = 2000
_MAX_TEXT = 4000
# A shorter value names nobody, and would match line numbers and counts.
_MIN_LENGTH = 3
_NAME = re.compile(r"(?<=[\w:,] )[A-Z][^\W\d_A-Z]+\b")
_URL_PART = re.compile(r"(?<=[/=])[^/?&=#\s]+")
_LANGUAGE_WORD = re.compile(
    r"None(?:Type)?|True|False|true|false|null|nil|undefined|NaN|str|int|float|bool|bytes|list|dict"
    r"|tuple|set|object|string|number|GET|POST|PUT|PATCH|DELETE|\w+(?:Error|Exception)"
)


def runtime_values(event: Event) -> tuple[str, ...]:
    """The data in an event's messages, variables, request and breadcrumbs, most telling first."""
    messages = [*(link.message for link in reversed(event.chain)), event.message]
    frames = [frame for link in reversed(event.chain) for frame in reversed(link.frames)]
    data = strings_in([event.request, *(frame.variables for frame in frames)])
    found = [
        *(value for text in messages for value in _within(text)),
        *(value for text in data for value in (text.strip("'\""), *_within(text))),
        *(value for text in event.breadcrumbs for value in _within(text)),
    ]
    telling = (
        value
        for value in dict.fromkeys(found)
        if _MIN_LENGTH <= len(value) <= 200 and not _LANGUAGE_WORD.fullmatch(value)
    )
    return tuple(telling)[:_MAX_VALUES]


def masker(
    values: Iterable[str], texts: Iterable[str], tree: Tree, nearest: Sequence[str]
) -> Callable[[str], str]:
    """For these texts: a function that masks each of the values that the repository lacks."""
    written = "\n".join(texts)
    unknown = not_in_repository({value for value in values if value in written}, tree, nearest)
    if not unknown:
        return str
    longest_first = sorted(unknown, key=lambda value: (-len(value), value))
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, longest_first))})(?![^\W_])")
    return lambda text: pattern.sub(_mask, text)


def strings_in(value: object) -> Iterator[str]:
    """The texts and numbers at any depth of plain data. Keys are names, and are left out."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)
    elif value is not None:
        yield str(value)


def _within(text: str) -> list[str]:
    text = text[:_MAX_TEXT]
    quoted = values_in(text)
    # A quoted sentence or a record may be repeated only in part.
    inner = {part for value in quoted for part in values_in(value)}
    parts = [form for part in _URL_PART.findall(text) for form in (part, unquote_plus(part))]
    return [*sorted(quoted | inner), *_NAME.findall(text), *parts]


def _mask(found: re.Match[str]) -> str:
    return NUMBER if re.fullmatch(r"[\d.,:/-]+", found[0]) else STRING
