"""Terse JSON Schema for tools. Every character of it is paid for on every call."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}
FLAG: Schema = {"type": "boolean"}


def text(description: str) -> Schema:
    return {**TEXT, "description": description}


def one_of(values: Iterable[str]) -> Schema:
    return {**TEXT, "enum": [str(value) for value in values]}


def many(item: Schema, description: str = "") -> Schema:
    return {"type": "array", "items": item} | ({"description": description} if description else {})


def record(required: str = "", /, **fields: Schema) -> Schema:
    needed = {"required": required.split()} if required else {}
    return {"type": "object", "properties": fields, **needed}
