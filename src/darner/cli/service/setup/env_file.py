"""Finds the secrets in a .env file."""

from collections.abc import Mapping
from io import StringIO

from dotenv.parser import parse_stream

from darner.records.problem import Problem
from darner.records.tree import decode
from darner.redaction.environment import secret_values
from darner.redaction.shapes import is_opaque


def read_variables(name: str, content: bytes) -> dict[str, str]:
    """`$OTHER` is not expanded. An error never repeats a line, which may hold a value."""
    text = decode(content)
    if {"\0", "\ufffd"} & set(text):
        raise Problem(f"{name} is not UTF-8 text.", "Save it as UTF-8.")
    variables = {}
    for entry in parse_stream(StringIO(text, newline=None)):
        if entry.error or (entry.key and entry.value is None):
            source, line = entry.original
            line += source[: len(source) - len(source.lstrip())].count("\n")
            raise Problem(f"Line {line} of {name} is not NAME=VALUE.", "Correct it or remove it.")
        if entry.key:
            variables[entry.key] = entry.value or ""
    return variables


def secrets_among(variables: Mapping[str, str]) -> dict[str, str]:
    """By name or by look. Hiding a value such as `production` would garble code and logs."""
    return {
        name: value
        for name, value in variables.items()
        if secret_values({name: value}) or is_opaque(value)
    }
