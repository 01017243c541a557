"""Reads a SARIF file's results as findings, at the paths that the scanner saw."""

import re
from dataclasses import dataclass
from typing import Any

from darner.errors.formats.values import Record, as_list, as_number, as_records
from darner.records.deployment import FULL_HASH
from darner.records.diagnosis import Category
from darner.records.finding import Finding
from darner.sources.scanners.fates import Fate
from darner.sources.scanners.sarif.documents import dig, runs_in, words
from darner.sources.scanners.sarif.paths import path_of
from darner.sources.scanners.sarif.rules import (
    Rule,
    Rulebook,
    is_about_security,
    is_only_about_quality,
)

_MOST_ARGUMENTS = 20
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([0-9]{1,3})\}")
# `[text](1)` points at one of the result's other locations.
_LINK = re.compile(r"\[([^\[\]]++)\]\([0-9]{1,6}\)")
_SENTENCE_END = re.compile(r"\.(?<=\w\w\.) (?=[A-Z])")
_LAST_LINE = 10**9


@dataclass(frozen=True)
class Result:
    """`fate` is None while it may yet become an issue."""

    finding: Finding
    fate: Fate | None = None


@dataclass(frozen=True)
class Origin:
    """A repository that a run says it scanned."""

    url: str
    commit: str | None


@dataclass(frozen=True)
class Run:
    tool: str
    origins: list[Origin]
    results: list[Result]


def read_sarif(content: bytes) -> list[Run]:
    return [_run(run) for run in runs_in(content)]


def _run(run: Record) -> Run:
    tool, rulebook = words(run, "tool", "driver", "name", most=60), Rulebook(run)
    origins = [
        Origin(words(one, "repositoryUri"), _commit(words(one, "revisionId")))
        for one in as_records(run.get("versionControlProvenance"))
    ]
    results = [Result(_finding(run, tool, rulebook, one), _fate(one)) for one in run["results"]]
    return Run(tool, origins, results)


def _commit(revision: str) -> str | None:
    return revision.lower() if re.fullmatch(FULL_HASH, revision) else None


def _fate(result: Record) -> Fate | None:
    if words(result, "kind") not in ("", "fail"):
        return Fate.NOT_A_FAILURE
    # One that is still under review counts: a person is already deciding.
    if any(dig(one, "status") != "rejected" for one in as_list(result.get("suppressions"))):
        return Fate.SUPPRESSED
    return Fate.NOT_NEW if words(result, "baselineState") not in ("", "new") else None


def _finding(run: Record, tool: str, rulebook: Rulebook, result: Record) -> Finding:
    named = words(result, "ruleId", most=200) or words(result, "rule", "id", most=200)
    index = dig(result, "rule", "index")
    rule = rulebook.find(
        {
            "id": named,
            "index": result.get("ruleIndex") if index is None else index,
            "toolComponent": dig(result, "rule", "toolComponent"),
        }
    )
    name = named or rule.id or "unnamed"
    message = _message(result.get("message"), rule) or name
    place = dig(result, "locations", 0, "physicalLocation")
    line = _line(dig(place, "region", "startLine"))
    is_security = is_about_security(result, rule, tool, name, message)
    return Finding(
        rule=name,
        title=_SENTENCE_END.split(message.partition("\n")[0], maxsplit=1)[0].removesuffix("."),
        explanation=f"{message}\n\n{rule.help}" if rule.help not in message else message,
        path=path_of(run, dig(place, "artifactLocation") or result.get("analysisTarget")),
        line=line,
        end_line=line and _line(dig(place, "region", "endLine")),
        severity=rulebook.severity(result, rule),
        category=Category.SECURITY if is_security else Category.BUG,
        security_impact=is_security or not is_only_about_quality(tool, rule),
        scanner=tool,
    )


def _line(given: Any) -> int | None:
    number = as_number(given)
    return min(number, _LAST_LINE) if number and number > 0 else None


def _message(message: Any, rule: Rule) -> str:
    looked_up = (words(strings, dig(message, "id"), "text") for strings in rule.strings)
    text = words(message, "text") or next(filter(None, looked_up), "") or words(message, "markdown")

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        return words(message, "arguments", int(found[1])) or found[0]

    # Tools that give no arguments do not double their braces either.
    if dig(message, "arguments"):
        text = _PLACEHOLDER.sub(filled, text, count=_MOST_ARGUMENTS)
    return _LINK.sub(r"\1", text[:2000])
