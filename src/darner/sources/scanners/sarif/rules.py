"""A run's rules, and what they say of how bad a result is."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from darner.errors.formats.values import Record, as_list
from darner.records.review import Severity
from darner.sources.scanners.sarif.documents import dig, parts_of, words

_LEVELS = {
    "error": Severity.MAJOR,
    "warning": Severity.MINOR,
    "note": Severity.NIT,
    "none": Severity.NIT,
}
# The bands of CVSS.
_BANDS = ((9, Severity.CRITICAL), (7, Severity.MAJOR), (4, Severity.MINOR), (0, Severity.NIT))
_NAMED_SCORES = {"critical": 9.0, "high": 7.0, "medium": 4.0, "low": 0.1}
_SECURITY = (
    *("secur", "vulnerab", "cwe-", "cve-", "owasp", "bandit", "inject", "xss", "csrf", "ssrf"),
    *("travers", "unsanit", "taint", "password", "credential", "secret", "crypt", "deseriali"),
    *("eval(", "-eval"),
)
_QUALITY = {"best-practice", "correctness", "maintainability", "quality", "reliability", "style"}
# Semgrep writes a rule's category in no tag, but the ids of its published rules hold it.
_QUALITY_ID = re.compile(r"\.(?:best-practice|correctness|maintainability)\.")
# Their rules have no tags, and those about security say so in their names.
_LINTERS = {"eslint", "flake8", "mypy", "pylint", "ruff"}
_MOST_TAGS = 100


@dataclass(frozen=True)
class Rule:
    id: str = ""
    level: str = ""
    score: float | None = None
    names_security: bool = False
    names_quality: bool = False
    help: str = ""
    # Where a message's id is looked up: the rule's own strings, then its tool's.
    strings: tuple[Any, ...] = field(default=(), repr=False)


class Rulebook:
    """CodeQL keeps its rules in the tool's extensions, and others in its driver."""

    def __init__(self, run: Record) -> None:
        parts = parts_of(run)
        self._listed = [[_rule(one, part) for one in as_list(part.get("rules"))] for part in parts]
        self._by_id = {one.id: one for rules in reversed(self._listed) for one in rules if one.id}
        self._unlisted = Rule(strings=(parts[0].get("globalMessageStrings"),))
        self._levels = {
            self.find(dig(one, "descriptor")).id: words(one, "configuration", "level")
            for invocation in as_list(run.get("invocations"))
            for one in as_list(dig(invocation, "ruleConfigurationOverrides"))
        }

    def find(self, reference: Any) -> Rule:
        name, part = words(reference, "id", most=200), dig(reference, "toolComponent", "index")
        rules = dig(self._listed, part + 1 if type(part) is int else 0)
        indexed: Rule | None = dig(rules, dig(reference, "index"))
        # A result's id may add one step to its rule's.
        parent = name.rpartition("/")[0]
        if indexed and (not name or indexed.id in (name, parent)):
            return indexed
        return self._by_id.get(name) or self._by_id.get(parent) or self._unlisted

    def severity(self, result: Record, rule: Rule) -> Severity:
        if score := score_of(result) or rule.score:
            return next(severity for least, severity in _BANDS if score >= least)
        overridden = self._levels.get(rule.id) if rule.id else None
        level = words(result, "level") or overridden or rule.level
        return _LEVELS.get(level.lower(), Severity.MINOR)


def score_of(holder: Any) -> float | None:
    given = dig(holder, "properties", "security-severity")
    if isinstance(given, str | int | float):
        with suppress(ValueError, OverflowError):
            named = isinstance(given, str) and _NAMED_SCORES.get(given.lower())
            return score if 0 < (score := named or float(given)) <= 10 else None
    return None


def is_about_security(result: Record, rule: Rule, *texts: str) -> bool:
    said = " ".join([*texts, *_tags(result)])
    return bool(rule.names_security or score_of(result) or _speaks_of_security(said))


def is_only_about_quality(tool: str, rule: Rule) -> bool:
    """Of a result that says nothing of security. Silence alone does not clear it."""
    return rule.names_quality or tool.lower() in _LINTERS


def _speaks_of_security(text: str) -> bool:
    return any(map(text.lower().__contains__, _SECURITY))


def _rule(given: Any, part: Record) -> Rule:
    tags, score = _tags(given), score_of(given)
    names = (("id",), ("name",), ("shortDescription", "text"), ("properties", "kind"))
    said = " ".join([*tags, *(words(given, *steps, most=300) for steps in names)])
    rule_id = words(given, "id", most=200)
    return Rule(
        id=rule_id,
        level=words(given, "defaultConfiguration", "level"),
        score=score,
        names_security=bool(score or _speaks_of_security(said)),
        names_quality=not _QUALITY.isdisjoint(tags) or bool(_QUALITY_ID.search(rule_id)),
        help=words(given, "fullDescription", "text") or words(given, "help", "text"),
        strings=(dig(given, "messageStrings"), dig(part, "globalMessageStrings")),
    )


def _tags(holder: Any) -> list[str]:
    tags = as_list(dig(holder, "properties", "tags"))[:_MOST_TAGS]
    return [words(tag, most=200).lower() for tag in tags]
