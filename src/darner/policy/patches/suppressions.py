"""Changes that make a failing build pass by hiding its error."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from darner.policy.files.kinds import LOCK_FILES, is_dependency_file, is_documentation
from darner.policy.files.languages import language_of
from darner.policy.files.manifests import parse_json, value_at
from darner.policy.files.paths import PathSet
from darner.policy.patches.lost_types import lost_types
from darner.records.patch import Change, Patch
from darner.records.tree import decode

_DIRECTIVE = re.compile(
    r"""@ts-(?:ignore|nocheck|expect-error) | (?:es|ox|ts|style)lint[-:]disable | /\*\ ?eslint\b
    | (?:biome|prettier|deno-lint|svelte|vue)-ignore | \$Flow(?:FixMe|ExpectedError)
    | \b(?:vite|webpack|turbopack)-?[iI]gnore | ignoreBuildErrors | ignoreDuringBuilds
    | \b(?i:noqa)\b | \b(?:type|ty|pyre|pyrefly)[:-]\ ?(?:ignore|disable|fixme)\b
    | \#\ ?(?:mypy|pyright):
    | \bpylint:\ ?(?:disable|skip) | \bfmt:\ ?(?:off|skip) | \bno_type_check\b
    | \bnolint\b | \blint:(?:file-)?ignore | (?:go:|\+)build\  | \#!?\[allow\( | @Suppress
    | rubocop:disable | \#pragma\ \w+\ (?:disable|diagnostic\ ignored)
    | \|\|\ ?(?:true\b|:|exit\ 0) | \bset\ \+e\b | \bcontinue-on-error\b""",
    re.VERBOSE,
)
_SHELL_ONLY = "||"

_TSCONFIG = PathSet("tsconfig*.json jsconfig*.json")
_LINT_SETTINGS = PathSet(
    ".eslintrc* eslint.config.* .eslintignore biome.json* .oxlintrc* tslint.json .stylelint* "
    "stylelint.config.* .prettierignore ruff.toml .ruff.toml .flake8 mypy.ini .mypy.ini "
    "pyrightconfig.json .pylintrc pylintrc .golangci.* clippy.toml .rubocop*.yml"
)
_WHAT_IS_CHECKED = ("include", "exclude", "files", "references", "extends")
_CHECK_OPTION = re.compile(
    r"strict|alwaysStrict|no[A-Z]|exactOptional|useUnknown|checkJs|forceConsistent|isolated"
    r"|verbatim|erasable"
)
_LENIENT_OPTION = re.compile(r"skip|suppress|allowU|noCheck|noResolve|ignoreDeprecations")
_STRING_OR_NOISE = re.compile(
    r'("(?>(?:\\.|[^"\\])*)"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[}\]])', re.S
)

# `"name": "^1.2"`, `name==1.2`, `name = "1.2"` and `name v1.2`.
_REQUIREMENT = re.compile(
    r"(?<![\w@./-])(?P<name>[@A-Za-z][\w@./-]*+)(?:\[[\w, -]*+\])?[\"']?"
    r"(?P<how>[ :=\"'<>~^!v]{1,8}+)(?P<version>\d{1,9}(?:\.\d{1,9}){0,5})(?P<rest>[^\"'#;]{0,40})"
)
_FORCES_VERSION = re.compile(r'"(?:overrides|resolutions)"|^replace\b|override-dependencies')


@dataclass(frozen=True)
class Suppression:
    path: str
    line: int | None
    what: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.what}" if self.line else f"{self.path} {self.what}"


def suppressions(patch: Patch, *, may_pin: bool = False) -> list[Suppression]:
    """`may_pin` is for a set-up that fails, where an older version can be the only one there is."""
    written = {change.path.lower() for change in patch if change.after is not None}
    found = []
    for change in patch:
        if is_documentation(change.path) or change.path in LOCK_FILES:
            continue
        if change.before and not (change.after or b"").strip():
            # A name in the wrong case builds on macOS and not on Linux.
            if change.after is not None or change.path.lower() not in written:
                found.append(Suppression(change.path, None, "is deleted, moved or emptied"))
            continue
        found += [*_markers(change), *_settings(change)]
        if is_dependency_file(change.path) and not may_pin:
            found += _pins(change)
    return found


def _markers(change: Change) -> Iterator[Suppression]:
    """Those that a line had before it was edited are not new."""
    removed = Counter(marker for _, marker in _marked(change, change.before, change.removed_lines))
    for line, marker in _marked(change, change.after, change.added_lines):
        removed[marker] -= 1
        if removed[marker] < 0:
            yield Suppression(change.path, line, f"adds `{marker}`")


def _marked(
    change: Change, content: bytes | None, lines: list[tuple[int, str]]
) -> Iterator[tuple[int, str]]:
    language = language_of(change.path)
    for number, text in lines:
        for found in _DIRECTIVE.findall(" ".join(text.split())):
            if language in (None, "shell") or not found.startswith(_SHELL_ONLY):
                yield number, found.strip()
    numbers = dict(lines)
    yield from (found for found in lost_types(change.path, content) if found[0] in numbers)


def _settings(change: Change) -> Iterator[Suppression]:
    if change.path in _LINT_SETTINGS:
        yield Suppression(change.path, None, "changes the linter's rules")
    if change.path not in _TSCONFIG:
        return
    old, new = _tsconfig(change.before), _tsconfig(change.after)
    if old is None or new is None:
        return
    if any(old.get(key) != new.get(key) for key in _WHAT_IS_CHECKED):
        yield Suppression(change.path, None, "changes which files are checked")
    before, after = _options(old), _options(new)
    for name in sorted({*before, *after}):
        was, now = before.get(name), after.get(name)
        if _LENIENT_OPTION.match(name):
            is_loosened = bool(now) and now != was
        else:
            is_loosened = bool(_CHECK_OPTION.match(name)) and now is not True and now != was
        if is_loosened:
            yield Suppression(change.path, None, f"loosens `{name[:60]}`")


def _tsconfig(content: bytes | None) -> dict[str, Any] | None:
    """It may have comments and trailing commas. None when it does not parse."""
    text = decode(content or b"{}")
    # The second pass finds a comma that stood before a comment.
    for _ in range(2):
        text = _STRING_OR_NOISE.sub(lambda found: found[1] or "", text)
    return parse_json(text)


def _options(settings: dict[str, Any]) -> dict[str, Any]:
    return found if isinstance(found := value_at(settings, "compilerOptions"), dict) else {}


def _pins(change: Change) -> Iterator[Suppression]:
    earlier = {
        found["name"]: found for found in _REQUIREMENT.finditer(decode(change.before or b""))
    }
    was_forced = _FORCES_VERSION.search("\n".join(text for _, text in change.removed_lines))
    for line, text in change.added_lines:
        if _FORCES_VERSION.search(text) and not was_forced:
            yield Suppression(change.path, line, "forces a dependency's version")
        for now in _REQUIREMENT.finditer(text):
            if _is_pinned_back(earlier.get(now["name"]), now):
                yield Suppression(change.path, line, f"pins back {now['name'][:60]}")


def _is_pinned_back(was: re.Match[str] | None, now: re.Match[str]) -> bool:
    if was is None:
        return "<" in now["how"]
    if "<" in now[0] and "<" not in was[0]:
        return True
    old, new = ([int(part) for part in each["version"].split(".")] for each in (was, now))
    old, new = old + [0] * len(new), new + [0] * len(old)
    return new < old or (new == old and _is_range(was["how"]) and not _is_range(now["how"]))


def _is_range(operator: str) -> bool:
    return any(sign in operator for sign in ">~^")
