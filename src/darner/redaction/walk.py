"""Visits every string of an event, and says what kind of place it stands in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum, auto
from typing import Any

from darner.records.event import Frame
from darner.redaction.names import Secrecy, secrecy
from darner.redaction.secret import REDACTED

_MAX_DEPTH = 40
# Frames are mapped and errors are grouped by these.
_IDENTIFYING = (
    "file",
    "function",
    "module",
    "type",
    "platform",
    "source",
    "release",
    "environment",
    "id",
    "debug_id",
)


class Holds(Enum):
    IDENTIFIER = auto()
    CODE = auto()
    MESSAGE = auto()
    DATA = auto()


@dataclass(frozen=True, slots=True)
class Place:
    """`inherited` says that the secret name is a container's, and not the value's own."""

    holds: Holds
    secrecy: Secrecy = Secrecy.NONE
    inherited: bool = False

    def under(self, name: object) -> "Place":
        own = secrecy(name) if isinstance(name, str) else Secrecy.NONE
        return Place(Holds.DATA, max(own, self.secrecy), inherited=own < self.secrecy)


Change = Callable[[str, Place], str]


def rewrite(value: Any, change: Change, place: Place, depth: int = 0) -> Any:
    """A copy with each string changed. A number becomes a string only if `change` alters it."""
    if isinstance(value, Enum | bool) or value is None:
        return value
    if isinstance(value, str):
        return change(value, place)
    if depth > _MAX_DEPTH:
        return REDACTED
    if is_dataclass(value) and not isinstance(value, type):
        return _rewrite_record(value, change, depth + 1)
    if isinstance(value, Mapping):
        return _rewrite_mapping(value, change, place, depth + 1)
    if isinstance(value, list | tuple):
        return type(value)(_rewrite_items(value, change, place, depth + 1))
    if place.holds is not Holds.DATA:
        return value
    changed = change(str(value), place)
    if changed == str(value):
        return value
    return int(changed) if changed.isdecimal() else changed


def _rewrite_record(record: Any, change: Change, depth: int) -> Any:
    def place(name: str) -> Place:
        if name in _IDENTIFYING:
            return Place(Holds.IDENTIFIER)
        if name == "breadcrumbs":
            return Place(Holds.DATA)
        return Place(Holds.CODE if isinstance(record, Frame) else Holds.MESSAGE)

    names = [field.name for field in fields(record) if field.init]
    return replace(
        record, **{n: rewrite(getattr(record, n), change, place(n), depth) for n in names}
    )


def _rewrite_mapping(
    mapping: Mapping[Any, Any], change: Change, place: Place, depth: int
) -> dict[Any, Any]:
    copy: dict[Any, Any] = {}
    for key, value in mapping.items():
        # Headers are also written as {"name": "Cookie", "value": "..."}.
        name = mapping.get("name", mapping.get("key")) if key == "value" else key
        new_key = change(key, Place(Holds.DATA)) if isinstance(key, str) else key
        if new_key in copy:
            new_key = f"{new_key} {len(copy)}"
        copy[new_key] = rewrite(value, change, place.under(name), depth)
    return copy


def _rewrite_items(items: Sequence[Any], change: Change, place: Place, depth: int) -> list[Any]:
    if place.holds is Holds.CODE and items and all(isinstance(item, str) for item in items):
        # A private key runs over several lines of context.
        return change("\n".join(items), place).split("\n")
    copy: list[Any] = []
    for previous, item in zip([None, *items], items, strict=False):
        if isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str):
            name = change(item[0], place if place.inherited else Place(place.holds))
            where = place.under(item[0]) if place.holds is Holds.DATA else place
            pair = [name, rewrite(item[1], change, where, depth)]
            copy.append(tuple(pair) if isinstance(item, tuple) else pair)
        else:
            where = place.under(previous) if _is_header_name(previous) else place
            copy.append(rewrite(item, change, where, depth))
    return copy


def _is_header_name(item: object) -> bool:
    """Node's `rawHeaders` is one flat list of names and values."""
    if not isinstance(item, str) or " " in item:
        return False
    return item.lower().startswith(("x-", "authorization", "proxy-", "cookie", "set-cookie"))
