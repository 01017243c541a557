"""Picks the production error out of the exceptions that a run raised."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from darner.errors.messages import normalise_message, same_type
from darner.errors.reading import events_in_text
from darner.policy.files.tests import is_test, is_test_support
from darner.proof.check import Check
from darner.proof.messages import same_but_for_data
from darner.proof.runners.instruments import Watch
from darner.proof.runners.observation import Sighting
from darner.records.event import Frame, MappedError, Raised
from darner.records.patch import Patch, PatchedTree
from darner.records.syntax import lines_of, parse_python
from darner.records.tree import Tree, read_lines, read_text
from darner.sandbox.interface import WORK

_NAME = re.compile(r"([\w$]+)(?: \[as [^\]]*\])?$")
_OVERFLOW = re.compile(r"maximum (?:recursion depth|call stack size)", re.IGNORECASE)
_RAISES = re.compile(r"\b(?:raise|throw)\b")


@dataclass(frozen=True)
class Quarry:
    """`tests` is what goes over the `base` tree before the fix, a script included."""

    error: MappedError
    base: Tree
    tests: Patch

    @property
    def watch(self) -> Watch:
        return Watch(self.error.raised.type or "", self.error.culprit.path)

    @cached_property
    def test_text(self) -> str:
        return "\n".join(text for change in self.tests for _, text in change.added_lines)

    def lookalikes(self, check: Check) -> list[Sighting]:
        """Raises that have the production error's type and message, wherever they came from."""
        return [s for s in self.of_its_type(check) if self._has_its_message(s.raised)]

    def genuine(self, check: Check) -> list[Sighting]:
        return [s for s in self.of_its_type(check) if not s.forged and self._is_it(s.raised)]

    def staged(self, check: Check) -> list[Sighting]:
        """Lookalikes that a test raises in so many words, with none of the code on the stack."""
        return [s for s in self.lookalikes(check) if self._is_staged(s.raised)]

    def of_its_type(self, check: Check) -> list[Sighting]:
        sightings = check.seen.sightings if check.seen.watched else self._printed(check)
        return [s for s in sightings if same_type(s.raised.type, self.error.raised.type)]

    def _printed(self, check: Check) -> list[Sighting]:
        """Traces in the output. A test that names the culprit's file may have printed one."""
        names_culprit = PurePosixPath(self.error.culprit.path).name in self.test_text
        return [
            Sighting(raised, names_culprit, None)
            for event in events_in_text(check.seen.output)
            for raised in event.chain
        ]

    def _has_its_message(self, raised: Raised) -> bool:
        return normalise_message(raised.message) == normalise_message(self.error.raised.message)

    def _is_it(self, raised: Raised) -> bool:
        for frame in reversed(raised.frames):
            if self._is_test_code(path_of(frame)):
                return False
            if self._is_its_statement(frame):
                return self._has_its_message(raised) or same_but_for_data(
                    raised.message,
                    self.error.raised.message,
                    test=self.test_text,
                    source=self._source,
                )
            if self._is_its_function(frame):
                return self._has_its_message(raised)
        return False

    def _is_its_statement(self, frame: Frame) -> bool:
        culprit, path = self.error.culprit, path_of(frame)
        if path != culprit.path:
            # Production and the tests may both run a build of the culprit's file.
            is_built = path not in self.base.paths and culprit.frame.file.endswith(f"/{path}")
            return is_built and frame.line is not None and frame.line == culprit.frame.line
        if frame.line is None or culprit.line is None:
            return False
        # Versions of Python blame different lines of one statement.
        module = parse_python(self.base.read(path)) if path.endswith(".py") else None
        return _statement_start(module, frame.line) == _statement_start(module, culprit.line)

    def _is_its_function(self, frame: Frame) -> bool:
        """The function has to do where lines cannot be compared."""
        culprit = self.error.culprit
        if path_of(frame) != culprit.path:
            return False
        if culprit.verified and frame.line and not _OVERFLOW.search(self.error.raised.message):
            return False
        if name := _plain_name(culprit.frame.function):
            return name == _plain_name(frame.function)
        return frame.line is None or culprit.line is None

    def _is_staged(self, raised: Raised) -> bool:
        paths = [path for path in map(path_of, raised.frames) if path in self._tree.paths]
        if not paths or not all(map(self._is_test_code, paths)):
            return False
        path, line = path_of(raised.frames[-1]), raised.frames[-1].line or 0
        lines = read_lines(self._tree, path)[line - 1 : line] if path in paths else []
        return any(map(_RAISES.search, lines))

    def _is_test_code(self, path: str) -> bool:
        tree = self._tree
        return path in self.tests.paths or (
            path in tree.paths and (is_test(path, tree) or is_test_support(path, tree))
        )

    @cached_property
    def _tree(self) -> Tree:
        return PatchedTree(self.base, self.tests)

    @cached_property
    def _source(self) -> str:
        paths = {frame.path for frames in self.error.frames for frame in frames if frame}
        return "\n".join(read_text(self.base, path) for path in paths if path in self.base.paths)


def path_of(frame: Frame) -> str:
    return frame.file.removeprefix("file://").removeprefix(f"{WORK}/")


def _statement_start(module: ast.Module | None, line: int) -> int:
    nodes = ast.walk(module) if module else ()
    starts = [n.lineno for n in nodes if isinstance(n, ast.stmt) and line in lines_of(n)]
    return max(starts, default=line)


def _plain_name(function: str | None) -> str | None:
    """`total` for `Cart.total` and `async Object.total [as sum]`; None when it has no name."""
    if function == "<module>":
        return function
    found = _NAME.search((function or "")[-200:])
    return found[1] if found else None
