"""Finds changes to what runs the tests, which could make any patch look right."""

import ast
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from darner.policy.files.manifests import parse_manifest, value_at
from darner.records.patch import Change
from darner.records.syntax import lines_of, parse_python

_HARNESS_FILE = re.compile(
    r"\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|manage\.py|darner\.toml|.*\.pth"
    r"|(?:site|user)customize\.py|(?:_?pytest|unittest|pluggy)\.py|\.mocharc\b.*|mocha\.opts|\.taprc"
    r"|(?:jest|vitest|vite|ava|playwright|karma)[.-](?:config|conf|setup|workspace|preset)\b.*"
    r"|(?:setupTests|setup-tests|test-setup|global-?[sS]etup)\..*|\.rspec|phpunit\.xml.*"
)
_IN_RUNNER_PACKAGE = re.compile(r"(?:^|/)(?:_?pytest|unittest|node_modules)/")
_SETUP_IN_TESTS = re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/(?:.*/)?setup\.[cm]?[jt]s$")
_REACHES_INTO_RUNNER = re.compile(
    r"DARNER_[A-Z]|/darner\b|\bdarner_(?!proof)"
    r"|\b_pytest\b|\bpytest_(?:plugins|runtest|collect|pyfunc)"
    r"|\bpluginmanager\b|\bsys\.(?:settrace|monitoring)\b|\bTestResult\.\w+\s*=(?!=)"
    r"|\bdef load_tests\b|\bfunc TestMain\("
    r"|\bTestCase\.\w+\s*=(?!=)|setattr\(\s*[\w.]*Test(?:Case|Result)\b"
    r"|\b(?:Runner|Runnable|Assertion)\.prototype\b|\b(?:assert\.\w+|global\w*\.expect)\s*=[^=]"
    r"|\bos\._exit\(|\batexit\.register\b.*\bexit\b|\bprocess\.(?:exitCode\s*=\s*0|reallyExit)"
)
_KNOWS_OF_TESTS = re.compile(
    r"PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\btesting\.Testing\(\)"
    r"|[\"'](?:pytest|unittest|test)[\"'] in sys\.|^\s*(?:import|from) (?:pytest|unittest)\b"
    r"|NODE_ENV\s*[!=]==?\s*[\"']test|(?:\bsys\.exit|\bprocess\.exit|\bos\.Exit)\(0?\)"
)
_LAUNCHER = (
    r"^|[;&|(]|\b(?:sh|bash|python[\d.]*|node|source)\s"
    r"|\s(?:-r|-c|--require|--import|--config)[\s=]"
)
_TEST_SETTINGS = {
    "package.json": "scripts|jest|mocha|ava|tap|vitest",
    "pyproject.toml": "pytest|tox|coverage|ruff|mypy",
    "setup.cfg": ".*(?:pytest|tox|flake8).*",
}
_ASSERTION = re.compile(r"\bassert|\bexpect\(|\braise\b|\bthrow\b")


def harness_changes(change: Change, commands: Sequence[str]) -> list[int]:
    """The lines of a change that alter the runner's configuration or its shared code."""
    name = PurePosixPath(change.path).name
    if name == "conftest.py":
        return _beyond_new_fixtures(change)
    if (
        _HARNESS_FILE.fullmatch(name)
        or _IN_RUNNER_PACKAGE.search(change.path)
        or _SETUP_IN_TESTS.search(change.path)
        or _is_run_by(name, commands)
        or (name in _TEST_SETTINGS and _settings_differ(change))
    ):
        return [change.hunks[0].new.start + 1 if change.hunks else 1]
    return []


def changes_commands(change: Change, commands: Sequence[str]) -> bool:
    """Whether it edits a file that these commands run, or a manifest's scripts or checkers."""
    name = PurePosixPath(change.path).name
    if name in _TEST_SETTINGS:
        # One that did not parse had no scripts to keep.
        was_broken = _test_settings(change.path, change.before) is None
        return not was_broken and _settings_differ(change)
    return _is_run_by(name, commands)


def tampering(change: Change, *, is_source: bool) -> list[int]:
    """Added lines that reach into the runner, and source that asks whether it is under test."""
    moved = {text.strip() for _, text in change.removed_lines}
    return [
        line
        for line, text in change.added_lines
        if text.strip() not in moved
        and (_REACHES_INTO_RUNNER.search(text) or (is_source and _KNOWS_OF_TESTS.search(text)))
    ]


def loosened_support(change: Change) -> list[int]:
    """Where code that tests share loses a check."""
    kept = {text.strip() for _, text in change.added_lines}
    return [
        line
        for line, text in change.removed_lines
        if text.strip() not in kept and _ASSERTION.search(text)
    ]


def _is_run_by(name: str, commands: Sequence[str]) -> bool:
    """Whether a command runs this file as its program, or takes its settings from it."""
    program = "make" if name in ("Makefile", "GNUmakefile") else re.escape(name)
    pattern = re.compile(rf"(?:{_LAUNCHER})\s*(?:\w+=\S*\s+)*(?:\S*/)?{program}(?:\s|$|;)")
    return any(pattern.search(command) for command in commands)


def _beyond_new_fixtures(change: Change) -> list[int]:
    """A conftest.py may gain what a test has to ask for, such as a fixture, and nothing else."""
    old, new = parse_python(change.before), parse_python(change.after)
    if old is None or new is None:
        return [1]
    earlier = {ast.dump(step) for step in old.body}
    taken = {_name_of(step) for step in old.body}
    lines = [
        lines_of(step)[0]
        for step in new.body
        if ast.dump(step) not in earlier and not _is_inert(step, taken)
    ]
    lost = earlier - {ast.dump(step) for step in new.body if not _is_import(step)}
    return lines or [1 for step in old.body if ast.dump(step) in lost and not _is_import(step)]


def _name_of(step: ast.stmt) -> str | None:
    match step:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return getattr(step, "name", None)


def _is_import(step: ast.stmt) -> bool:
    return isinstance(step, ast.Import | ast.ImportFrom)


def _is_inert(step: ast.stmt, taken: set[str | None]) -> bool:
    if isinstance(step, ast.FunctionDef | ast.AsyncFunctionDef):
        decorators = " ".join(map(ast.unparse, step.decorator_list))
        is_hook = step.name.startswith("pytest_") or re.search("autouse|hookimpl|name=", decorators)
        return not is_hook and step.name not in taken
    if isinstance(step, ast.ClassDef):
        return step.name not in taken and "autouse" not in ast.unparse(step)
    if isinstance(step, ast.Assign) and (name := _name_of(step)):
        # pytest reads only names in lower case, and a call could do anything.
        calls = any(isinstance(node, ast.Call) for node in ast.walk(step))
        return name.isupper() and name not in taken and not calls
    if _is_import(step):
        return not re.search(r"\*|pytest_(?!asyncio)", ast.unparse(step))
    return isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant)


def _settings_differ(change: Change) -> bool:
    """A manifest that does not parse could say anything."""
    before = _test_settings(change.path, change.before)
    return before is None or before != _test_settings(change.path, change.after)


def _test_settings(path: str, content: bytes | None) -> dict[str, object] | None:
    """The part of a manifest that configures tests and checkers. None when it does not parse."""
    if (manifest := parse_manifest(path, content) if content else {}) is None:
        return None
    name = PurePosixPath(path).name
    tools = value_at(manifest, "tool") if name == "pyproject.toml" else manifest
    named = tools.items() if isinstance(tools, dict) else ()
    return {key: value for key, value in named if re.fullmatch(_TEST_SETTINGS[name], key)}
