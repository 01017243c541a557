"""A pytest plugin that reports each test. Under xdist, only the controller writes."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import Any, Generator

import pytest

from . import running
from .report import ONLY, failed_to_import, tree_path, write, write_result

_INTERRUPTED, _INTERNAL_ERROR, _NO_TESTS = 2, 3, 5


def attach(config: Any) -> None:
    if running.test is not None:
        return
    config.pluginmanager.register(_Observer(config))
    if ONLY:
        takes_pathlib = int(pytest.__version__.split(".")[0]) >= 7
        config.pluginmanager.register(_Narrower() if takes_pathlib else _OldNarrower())
    if "PYTEST_XDIST_WORKER" not in os.environ:
        config.pluginmanager.register(_Reporter(config))


def _identify(config: Any, node_id: str) -> tuple[str, str | None]:
    """A node's id with its file counted from the top of the tree, and that file."""
    path, separator, name = node_id.partition("::")
    root = getattr(config, "rootpath", None) or config.rootdir
    file = tree_path(os.path.join(root, path))
    return f"{file or path}{separator}{name}" or ".", file


class _Observer:
    """Runs wherever tests do."""

    def __init__(self, config: Any) -> None:
        self._config = config

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        config.option.maxfail = 0
        config.option.stepwise = False
        config.option.continue_on_collection_errors = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        with running.during(_identify(self._config, collector.nodeid)[0]):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        with running.during(_identify(self._config, item.nodeid)[0]):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if call.excinfo:
            running.failed |= report.failed
            file = _identify(self._config, item.nodeid)[1]
            report.darner_broken = call.excinfo.typename == "FixtureLookupError" or (
                failed_to_import(call.excinfo.value, call.excinfo.tb, file)
            )


def _is_unwanted(path: Any) -> bool | None:
    """None leaves the decision to pytest and the other plugins."""
    place = tree_path(path)
    if place is None or place in ONLY or place.endswith("__init__.py"):
        return None
    return None if any(file.startswith(f"{place}/") for file in ONLY) else True


class _Narrower:
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        return _is_unwanted(collection_path)


class _OldNarrower:
    def pytest_ignore_collect(self, path: Any) -> bool | None:
        return _is_unwanted(path)


class _Reporter:
    def __init__(self, config: Any) -> None:
        self._config = config
        self._reports: dict[str, list[Any]] = defaultdict(list)
        self._uncollected: set[str] = set()
        self._cut_short = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        write("tests", kind="start", runner="pytest", watched=running.is_watched())
        if ONLY or running.is_watched():
            # pytest-cov reads its options here, and such a run says nothing about coverage.
            early_config.known_args_namespace.cov_fail_under = 0
        raised = (yield).excinfo
        if raised and raised[0].__name__ == "ConftestImportFailure":
            file = tree_path(raised[1].path)
            write_result(file or "conftest.py", file, ["broken"], str(raised[1]))

    def pytest_collectreport(self, report: Any) -> None:
        # Each xdist worker collects every file.
        if not report.passed and report.nodeid not in self._uncollected:
            self._uncollected.add(report.nodeid)
            outcome, output = ("broken", report.longreprtext) if report.failed else ("skipped", "")
            write_result(*_identify(self._config, report.nodeid), [outcome], output)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self._reports.pop(report.nodeid, None)
            return
        self._reports[report.nodeid].append(report)
        worker_died = report.when == "???"
        self._cut_short |= worker_died
        if report.when == "teardown" or worker_died:
            self._write_test(report.nodeid, self._reports.pop(report.nodeid))

    def _write_test(self, node_id: str, reports: list[Any]) -> None:
        outcomes = [_outcome(report) for report in reports]
        if not any(report.when == "call" for report in reports):
            outcomes.append("skipped")
        texts = [report.longreprtext for report in reports if report.failed]
        if texts:
            texts += [f"--- {title} ---\n{text}" for title, text in reports[-1].sections]
        write_result(*_identify(self._config, node_id), outcomes, "\n".join(texts))

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        stopped = session.shouldstop or session.shouldfail or self._reports or self._cut_short
        complete = not stopped and exitstatus not in (_INTERRUPTED, _INTERNAL_ERROR)
        write("tests", kind="end", complete=complete)
        if ONLY and exitstatus == _NO_TESTS:
            session.exitstatus = 0  # The wanted files may belong to a command after `&&`.


def _outcome(report: Any) -> str:
    if report.failed:
        return "broken" if getattr(report, "darner_broken", False) else "failed"
    return "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"
