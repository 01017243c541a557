"""Reports the tests of unittest's text runner, which Django also uses."""

from __future__ import annotations

import re
import sys
from typing import Any, Iterator

from . import running
from .report import ONLY, failed_to_import, tree_path, write, write_result

_SHARED_SET_UP = re.compile(r"setUp(?:Class|Module) \((.+)\)")
_TRACEBACK_FILE = re.compile(r'File "(.+?)", line')

_reporting = False


def attach(unittest: Any) -> None:
    _name_running_tests(unittest.TestCase)
    _adjust_loading(unittest)
    run = unittest.TextTestRunner.run

    def run_and_report(runner: Any, suite: Any) -> Any:
        global _reporting
        if _reporting or running.test is not None:
            return run(runner, suite)
        write("tests", kind="start", runner="unittest", watched=running.is_watched())
        runner.failfast = False
        if hasattr(suite, "failfast"):  # Django's parallel suite has its own.
            suite.failfast = False
        make_result = runner._makeResult
        runner._makeResult = lambda: _Reporter(suite).listen_to(make_result())
        _reporting = True
        try:
            result = run(runner, suite)
        finally:
            _reporting = False
            del runner._makeResult
        write("tests", kind="end", complete=not result.shouldStop)
        if ONLY:
            # An empty run exits with 5, and the wanted files may belong to a command after `&&`.
            result.testsRun = result.testsRun or 1
        return result

    unittest.TextTestRunner.run = run_and_report


def _name_running_tests(case_class: Any) -> None:
    run = case_class.run

    def run_named(case: Any, result: Any = None) -> Any:
        if running.test is not None:
            return run(case, result)
        with running.during(case.id()):
            return run(case, result)

    case_class.run = run_named


def _adjust_loading(unittest: Any) -> None:
    loader_class = unittest.TestLoader
    matches, load = loader_class._match_path, loader_class.loadTestsFromName

    def matches_wanted(loader: Any, name: str, path: str, pattern: str) -> bool:
        wanted = not ONLY or running.test is not None or tree_path(path) in ONLY
        return wanted and matches(loader, name, path, pattern)

    def load_or_fail(loader: Any, name: str, module: Any = None) -> Any:
        # unittest survives only an ImportError in a module that the command names.
        try:
            return load(loader, name, module)
        except Exception:
            if running.test is not None:
                raise
            return unittest.loader._make_failed_import_test(name, loader.suiteClass)[0]

    loader_class._match_path, loader_class.loadTestsFromName = matches_wanted, load_or_fail


def _cases(suite: Any) -> Iterator[Any]:
    if hasattr(suite, "id"):
        yield suite
    elif hasattr(suite, "__iter__"):
        for member in suite:
            yield from _cases(member)


def _file_of(case: Any) -> str | None:
    file = getattr(sys.modules.get(type(case).__module__), "__file__", None)
    return tree_path(file) if file else None


class _Reporter:
    """Folds what a result object is told between `startTest` and `stopTest` into one result."""

    def __init__(self, suite: Any) -> None:
        self._known = [
            (case.id(), _file_of(case), f"{type(case).__module__}.{type(case).__qualname__}.")
            for case in _cases(suite)
        ]
        self._case: Any = None
        self._outcomes: list[str] = []
        self._texts: list[str] = []

    def listen_to(self, result: Any) -> Any:
        self._result = result
        listeners = {
            "startTest": self._start,
            "stopTest": self._stop,
            "addError": self._fail,
            "addFailure": self._fail,
            "addSubTest": lambda case, _, error: self._fail(case, error) if error else None,
            "addSuccess": lambda case: self._add(case, "passed"),
            "addSkip": lambda case, _: self._add(case, "skipped"),
            "addExpectedFailure": lambda case, _: self._add(case, "skipped"),
            "addUnexpectedSuccess": lambda case: self._add(case, "failed", "Unexpected success"),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, _both(getattr(result, name), listener))
        return result

    def _start(self, case: Any) -> None:
        self._case, self._outcomes, self._texts = case, [], []

    def _stop(self, case: Any) -> None:
        if self._outcomes:
            write_result(case.id(), _file_of(case), self._outcomes, "\n".join(self._texts))
        self._start(None)

    def _fail(self, case: Any, error: Any) -> None:
        running.failed = True
        text = self._result._exc_info_to_string(error, case)
        if type(case).__name__ == "_FailedTest":
            file = next(filter(None, map(tree_path, _TRACEBACK_FILE.findall(text))), None)
            write_result(file or case.id(), file, ["broken"], text)
        else:
            broken = failed_to_import(error[1], error[2], _file_of(case))
            self._add(case, "broken" if broken else "failed", text)

    def _add(self, case: Any, outcome: str, text: str = "") -> None:
        if self._case is not None:
            self._outcomes.append(outcome)
            self._texts += filter(None, [text])
            return
        # A class's or a module's set-up decides for all its tests, which then never start.
        shared = _SHARED_SET_UP.fullmatch(case.id())
        prefix = f"{shared[1]}." if shared else "?"
        tests = [(test, file) for test, file, owner in self._known if owner.startswith(prefix)]
        for test, file in tests or [(case.id(), _file_of(case))]:
            write_result(test, file, [outcome], text)


def _both(method: Any, listener: Any) -> Any:
    def call_both(*arguments: Any, **options: Any) -> Any:
        returned = method(*arguments, **options)
        listener(*arguments, *options.values())
        return returned

    return call_both
