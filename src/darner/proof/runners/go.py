"""Reads the events of `go test -json`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from darner.proof.runners.observation import Observation, Outcome, TestResult
from darner.records.tree import Tree, decode

_OUTCOMES = {"pass": Outcome.PASSED, "fail": Outcome.FAILED, "skip": Outcome.SKIPPED}
_UNBUILT = re.compile(r"FAIL\t(\S+) \[(?:build|setup) failed\]")
_CRASH = re.compile(r"^(?:panic|fatal error): ", re.MULTILINE)
_MODULE = re.compile(r'^module[ \t]+"?([^\s"]+)', re.MULTILINE)
_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz|Benchmark)\w*)\(", re.MULTILINE)
# What -json adds to the text that plain `go test` prints.
_PROGRESS = re.compile(r"=== [A-Z]+ |\s*--- (?:PASS|SKIP): |PASS$")


class _Event(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""

    @property
    def text(self) -> str:
        return "" if _PROGRESS.match(self.output) else self.output


@dataclass
class _Run:
    """Of one test, or of a package when the test's name is empty."""

    outcome: Outcome | None = None
    lines: list[str] = field(default_factory=list)


def read_go_test(report: bytes, output: str, *, root: str, tree: Tree) -> Observation:
    """`report` is go's stdout. `output` has that too, and the compiler's errors."""
    packages: dict[str, dict[str, _Run]] = defaultdict(lambda: defaultdict(_Run))
    unbuilt: dict[str, None] = {}
    for event in _events(decode(report)):
        if not event.test and (failure := _UNBUILT.match(event.output)):
            unbuilt[failure[1]] = None
        if event.package:
            run = packages[event.package][event.test]
            run.lines.append(event.text)
            # With -count, or after a test printed a verdict of its own, a failure stands.
            if event.action in _OUTCOMES and run.outcome is not Outcome.FAILED:
                run.outcome = _OUTCOMES[event.action]
    printed = list(_events(output))
    build_errors = "".join(event.text for event in printed if not event.package)
    files = _TestFiles(tree, root)
    tests = [
        TestResult(file or package, file or None, Outcome.BROKEN, build_errors)
        for package in unbuilt
        for file in files.of(package) or [""]
    ]
    ran = {package: runs for package, runs in packages.items() if package not in unbuilt}
    for package, runs in ran.items():
        tests += _results(package, runs, files.by_function(package))
    text = "".join(event.text for event in printed)
    complete = not any(map(_died, ran.values()))
    return Observation("go test", tuple(tests), (), False, text, complete)


def _events(output: str) -> Iterator[_Event]:
    decoder = msgspec.json.Decoder(_Event)
    for line in output.removesuffix("\n").split("\n"):
        try:
            yield decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            yield _Event("output", output=f"{line}\n")


def _died(runs: dict[str, _Run]) -> bool:
    if any(run.outcome is None for name, run in runs.items() if not name.startswith("Benchmark")):
        return True
    failed = {name: run for name, run in runs.items() if run.outcome is Outcome.FAILED}
    return list(failed) == [""] or any(_CRASH.search("".join(r.lines)) for r in failed.values())


def _results(package: str, runs: dict[str, _Run], files: dict[str, str]) -> list[TestResult]:
    whole = runs[""]
    results = []
    for name, run in runs.items():
        if name and (run.outcome or not name.startswith("Benchmark")):
            outcome = run.outcome or Outcome.FAILED
            output = "".join(run.lines) if outcome is Outcome.FAILED else ""
            file = files.get(name.partition("/")[0])
            results.append(TestResult(f"{package}::{name}", file, outcome, output))
    if whole.outcome is Outcome.FAILED and all(r.outcome is not Outcome.FAILED for r in results):
        results.append(TestResult(package, None, Outcome.FAILED, "".join(whole.lines)))
    return results


class _TestFiles:
    """Finds a package's `_test.go` files from its import path."""

    def __init__(self, tree: Tree, root: str) -> None:
        self._tree = tree
        self._in_folder: dict[str, list[str]] = defaultdict(list)
        for path in tree.paths:
            if path.endswith("_test.go"):
                self._in_folder[posixpath.dirname(path)].append(path)
        # `go test a_test.go` gives its package this name.
        self._modules = {"command-line-arguments": root}
        manifests = [path for path in tree.paths if posixpath.basename(path) == "go.mod"]
        for path, content in tree.read_many(manifests):
            folder = posixpath.dirname(path)
            if (module := _MODULE.search(decode(content))) and (
                module[1] not in self._modules or folder == root
            ):
                self._modules[module[1]] = folder

    def of(self, package: str) -> list[str]:
        holders = [name for name in self._modules if f"{package}/".startswith(f"{name}/")]
        if not holders:
            return []
        module = max(holders, key=len)
        return self._in_folder[f"{self._modules[module]}{package[len(module) :]}".strip("/")]

    def by_function(self, package: str) -> dict[str, str]:
        return {
            name: path
            for path, content in self._tree.read_many(self.of(package))
            for name in _FUNCTION.findall(decode(content))
        }
