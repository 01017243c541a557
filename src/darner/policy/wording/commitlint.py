"""Reads a commitlint configuration, in JSON, YAML or JavaScript, without running it."""

import json
import re

from darner.policy.files.documents import first_document
from darner.policy.files.manifests import read_package, value_at
from darner.policy.wording.title_check import TitleCheck
from darner.records.tree import Tree, decode

_SCRIPTS = ("js", "cjs", "mjs", "ts", "cts", "mts")
_FILES = (
    ".commitlintrc",
    *(f".commitlintrc.{ending}" for ending in ("json", "yaml", "yml", *_SCRIPTS)),
    *(f"commitlint.config.{ending}" for ending in _SCRIPTS),
)
_RULES = ("type-enum", "scope-enum", "scope-empty", "header-max-length")
_SCRIPT_TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|(["'`])(?>(?:\\.|(?!\1).)*)\1?|\.\.\.|[\w$.]+|\S"""
)
_OTHER_CONVENTION = re.compile(r"gitmoji|commitlint-config-jira")
_MAX_BYTES = 256 * 1024
_MAX_DEPTH = 6


def commitlint_check(tree: Tree) -> TitleCheck | None:
    """What the configuration at the root asks for, when it asks for Conventional Commits."""
    if (settings := read_package("", tree).get("commitlint")) is not None:
        text, rules = json.dumps(settings), value_at(settings, "rules")
    elif path := next((path for path in _FILES if path in tree.paths), None):
        content = tree.read(path)[:_MAX_BYTES]
        text = decode(content)
        settings = None if path.endswith(_SCRIPTS) else first_document(content)
        rules = value_at(settings, "rules") or _Script(text).rules()
    else:
        return None
    if _OTHER_CONVENTION.search(text):
        return None
    types, scopes, empty, length = (_Rule(value_at(rules, name)) for name in _RULES)
    preset_length = 72 if "config-angular" in text else None
    return TitleCheck(
        types=types.names("always"),
        barred_types=types.names("never"),
        scopes=scopes.names("always"),
        barred_scopes=scopes.names("never"),
        needs_scope=empty.level == 2 and empty.when == "never",
        max_length=length.number() or preset_length,
    )


class _Rule:
    """commitlint writes a rule as [level, when, value]. Level 0 is off, 1 warns and 2 fails."""

    def __init__(self, written: object) -> None:
        level, when, value = [*(written if isinstance(written, list) else ()), None, None, None][:3]
        levels = {"1": 1, "Warning": 1, "2": 2, "Error": 2}
        self.level = levels.get(str(level).rpartition(".")[2], 0)
        self.when = when or "always"
        self.value = (value_at(value, "scopes") or value) if self.level else None

    def names(self, when: str) -> tuple[str, ...]:
        listed = self.value if self.when == when and isinstance(self.value, list) else []
        return tuple(name for name in listed if isinstance(name, str) and name)

    def number(self) -> int | None:
        return int(str(self.value)) if re.fullmatch(r"[0-9]{1,6}", str(self.value)) else None


class _Script:
    """Reads literal arrays, and constants that name them. Anything computed reads as None."""

    def __init__(self, text: str) -> None:
        tokens = (token[0] for token in _SCRIPT_TOKEN.finditer(text))
        self._tokens = [token for token in tokens if not token.startswith(("//", "/*"))]
        self._constants: dict[str, object] = {}

    def rules(self) -> dict[str, object]:
        rules: dict[str, object] = {}
        index, declared = 1, ""
        while index < len(self._tokens):
            name, mark = self._tokens[index - 1].strip("\"'`"), self._tokens[index]
            index += 1
            if mark == "=":
                self._constants[declared or name], index = self._value(index, 0)
                declared = ""
            elif name in ("const", "let", "var"):
                declared = mark
            elif mark == ":" and name in _RULES:
                rules[name], index = self._value(index, 0)
        return rules

    def _value(self, index: int, depth: int) -> tuple[object, int]:
        token = "".join(self._tokens[index : index + 1])
        if token == "[" and depth < _MAX_DEPTH:
            return self._array(index + 1, depth + 1)
        if token.startswith(("'", '"', "`")):
            return token[1:-1], index + 1
        is_plain = token.isdecimal() or "Severity." in token
        return (token if is_plain else self._constants.get(token)), index + 1

    def _array(self, index: int, depth: int) -> tuple[list[object], int]:
        items: list[object] = []
        while index < len(self._tokens) and (token := self._tokens[index]) != "]":
            value, index = self._value(index + (token == "..."), depth)
            items += value[:200] if token == "..." and isinstance(value, list) else [value]
            index = self._next_item(index)
        return items, index + 1

    def _next_item(self, index: int) -> int:
        """Past the rest of an item, such as a call's arguments, and its comma."""
        depth = 0
        while index < len(self._tokens) and (depth or self._tokens[index] not in (",", "]")):
            depth += (self._tokens[index] in "([{") - (self._tokens[index] in ")]}")
            index += 1
        return index + (self._tokens[index : index + 1] == [","])
