"""Reads the job's settings, and writes the records that darner reads back."""

from __future__ import annotations

import json
import os
import posix  # Tests replace the functions of `os` and `io`, but leave these alone.
from typing import Any

PROBES = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_REPORTS = os.environ["DARNER_REPORTS"]
_OUTPUT_CHARS = 16_000
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read_file(path: str) -> bytes:
    descriptor = posix.open(path, posix.O_RDONLY)
    try:
        return posix.read(descriptor, posix.fstat(descriptor).st_size)
    finally:
        posix.close(descriptor)


_settings = json.loads(read_file(f"{PROBES}/settings.json"))
_TREE: str = os.path.realpath(_settings["tree"]) + "/"
ONLY: frozenset[str] = frozenset(_settings["only"])


def tree_path(file: object) -> str | None:
    """The path from the top of the tree, unless the file is outside it or a dependency's."""
    name = str(file)
    if name.startswith("<"):
        return None
    path = os.path.abspath(name)
    inside = path.startswith(_TREE) and "/site-packages/" not in path
    return path[len(_TREE) :] if inside else None


def write(report: str, **record: Any) -> None:
    """Processes share a report: one appending write keeps each line whole."""
    line = (_encode(record) + "\n").encode(errors="replace")
    try:
        flags = posix.O_WRONLY | posix.O_APPEND | posix.O_CREAT
        descriptor = posix.open(f"{_REPORTS}/{report}.jsonl", flags, 0o666)
        try:
            posix.write(descriptor, line)
        finally:
            posix.close(descriptor)
    except OSError:
        pass


def write_result(test: str, file: str | None, outcomes: list[str], output: str = "") -> None:
    """A test's phases and subtests fold into one result, which takes the worst outcome."""
    outcome = min(outcomes, key=["failed", "broken", "skipped", "passed"].index)
    if len(output) > _OUTPUT_CHARS:
        output = f"{output[: _OUTPUT_CHARS // 4]}\n[...]\n{output[-_OUTPUT_CHARS * 3 // 4 :]}"
    write("tests", kind="test", id=test, file=file, outcome=outcome, output=output)


def failed_to_import(error: BaseException | None, traceback: Any, file: str | None) -> bool:
    """Whether an import in the test's own file is all that failed."""
    if not isinstance(error, (ImportError, SyntaxError)):
        return False
    files = []
    while traceback:
        files.append(traceback.tb_frame.f_code.co_filename)
        traceback = traceback.tb_next
    in_tree = [path for path in map(tree_path, files) if path]
    return in_tree[-1:] == [file]
