"""Turns the API's GET operations into tools, and a tool's arguments into an address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from mcp.types import Tool, ToolAnnotations

from darner.records.problem import Problem
from darner.server.mcp.catalog import OFFERED

Schema = dict[str, Any]

_PROJECT = "project_id"
# An agent pays for each row that it reads, and a run's takes about 2 kB.
_PAGE_ROWS = 10
_SEE_SCHEMA = "See the tool's input schema."
_UUID_PATTERN = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
# Anything else in a path, such as a slash or a word, could lead to another route.
_ID = re.compile(rf"{_UUID_PATTERN}|\d+")


@dataclass(frozen=True)
class Read:
    tool: Tool
    path: str
    takes_project: bool

    @property
    def arguments(self) -> Schema:
        known: Schema = self.tool.input_schema["properties"]
        return known

    def address(self, project_id: str, arguments: Mapping[str, Any]) -> str:
        """The API checks the values. A null stands for an argument that is left out."""
        if unknown := sorted(arguments.keys() - self.arguments.keys()):
            known = ", ".join(self.arguments) or "no arguments"
            raise Problem(f"There is no argument {unknown[0][:80]!r}.", f"The tool takes {known}.")
        query = {name: value for name, value in arguments.items() if value is not None}
        if "limit" in self.arguments:
            query.setdefault("limit", _PAGE_ROWS)
        if self.takes_project:
            query[_PROJECT] = project_id
        ids = {name: str(query.pop(name, "")) for name in re.findall(r"{(\w+)}", self.path)}
        for name, value in ids.items():
            if not _ID.fullmatch(value):
                raise Problem(f"{name} must be a whole id.", "Copy one from a list.")
        for name, value in query.items():
            is_list = self.arguments.get(name, {}).get("type") == "array"
            if isinstance(value, dict) or isinstance(value, list) != is_list:
                raise Problem(f"{name} has the wrong type.", _SEE_SCHEMA)
        return f"{self.path.format_map(ids)}?{urlencode(query, doseq=True, errors='replace')}"


def offered_reads(document: Schema) -> dict[str, Read]:
    """By name, from an OpenAPI document."""
    shared = document["components"]["schemas"]
    found = {
        operation["operationId"]: _read(path, operation, shared)
        for path, methods in document["paths"].items()
        if (operation := methods.get("get")) and operation["operationId"] in OFFERED
    }
    return {name: found[name] for name in OFFERED if name in found}


def _read(path: str, operation: Schema, shared: Schema) -> Read:
    parameters = {one["name"]: one for one in operation.get("parameters", ())}
    takes_project = parameters.pop(_PROJECT, None) is not None
    arguments = {name: _plain(one["schema"], shared) for name, one in parameters.items()}
    if "limit" in arguments:
        arguments["limit"]["default"] = _PAGE_ROWS
    schema = {"type": "object", "properties": arguments, "additionalProperties": False}
    if required := [name for name, one in parameters.items() if one["required"]]:
        schema["required"] = required
    tool = Tool(
        name=operation["operationId"],
        description=OFFERED[operation["operationId"]],
        input_schema=schema,
        annotations=ToolAnnotations(read_only_hint=True),
    )
    return Read(tool, path, takes_project)


def _plain(schema: Schema, shared: Schema) -> Schema:
    """The same rule in fewer tokens, and with no `$ref` or `anyOf`, which some clients refuse."""
    plain = {key: value for key, value in schema.items() if key != "title"}
    if reference := plain.pop("$ref", None):
        named = _plain(shared[reference.rpartition("/")[2]], shared)
        # A type's docstring is written for those who read the source.
        named.pop("description", None)
        plain = named | plain
    if forms := [_plain(one, shared) for one in plain.pop("anyOf", ()) if one != {"type": "null"}]:
        plain = _either(forms) | plain
    if "items" in plain:
        plain["items"] = _plain(plain["items"], shared)
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if plain.get("pattern") == _UUID_PATTERN:
        del plain["pattern"]
        plain["format"] = "uuid"
    return plain


def _either(forms: list[Schema]) -> Schema:
    if all("enum" in form and form["type"] == forms[0]["type"] for form in forms):
        return forms[0] | {"enum": [value for form in forms for value in form["enum"]]}
    return forms[0] if len(forms) == 1 else {"anyOf": forms}
