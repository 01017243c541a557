"""Sorts a file's results: those that are set aside, and the rest, worst first."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from darner.records.diagnosis import Category
from darner.records.finding import rank
from darner.records.problem import Problem
from darner.records.refusals import Conflict
from darner.records.review import Severity
from darner.sources.scanners.addresses import is_same_repository
from darner.sources.scanners.fates import Fate
from darner.sources.scanners.sarif.paths import in_repository
from darner.sources.scanners.sarif.reading import Result, Run


def is_foreign(run: Run, url: str) -> bool:
    named = [one.url for one in run.origins if one.url]
    return bool(named) and not any(is_same_repository(one, url) for one in named)


def commit_scanned(runs: Sequence[Run], url: str, given: str | None) -> str:
    """`url` is the project's repository."""
    if runs and all(is_foreign(run, url) for run in runs):
        raise Conflict(
            f"The file holds results for another repository than {url}.",
            "Upload it to that repository's project.",
        )
    own = (one for run in runs for one in run.origins if is_same_repository(one.url or url, url))
    named = sorted({commit for commit in (given, *(one.commit for one in own)) if commit})
    if len(named) > 1:
        raise Problem(
            f"The upload names more than one commit: {named[0][:12]} and {named[1][:12]}.",
            "Upload the results of one commit at a time.",
        )
    if not named:
        raise Problem("Nothing names the commit that was scanned.", "Give it with --commit.")
    return named[0]


def sorted_results(
    runs: Sequence[Run],
    url: str,
    paths: Collection[str],
    least: Severity,
    root: str = "",
    checkout: str | None = None,
) -> list[Result]:
    results = []
    for run in runs:
        if is_foreign(run, url):
            results += [replace(one, fate=Fate.OTHER_REPOSITORY) for one in run.results]
            continue
        mapped = in_repository((one.finding.path for one in run.results), paths, root, checkout)
        results += [_judged(one, mapped.get(one.finding.path), least) for one in run.results]
    return sorted(results, key=_worst_first)


def _judged(result: Result, path: str | None, least: Severity) -> Result:
    if path is None:
        return replace(result, fate=result.fate or Fate.NOT_IN_REPOSITORY)
    slight = Fate.TOO_SLIGHT if rank(result.finding.severity) < rank(least) else None
    return Result(replace(result.finding, path=path), result.fate or slight)


def _worst_first(result: Result) -> tuple[object, ...]:
    one = result.finding
    weight = -rank(one.severity), one.category is not Category.SECURITY
    return *weight, one.path, one.line or 0, one.rule, one.scanner
