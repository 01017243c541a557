"""What darner reads of Aikido's issues and repositories."""

from dataclasses import dataclass

from darner.errors.formats.values import Record, as_list, as_number, as_time
from darner.records.review import Severity
from darner.store.columns import storable

_SEVERITIES = {
    "critical": Severity.CRITICAL,
    "high": Severity.MAJOR,
    "medium": Severity.MINOR,
    "low": Severity.NIT,
}
_MAX_TEXT = 8000


@dataclass(frozen=True)
class AikidoRepository:
    """One that is scanned locally has no `url`."""

    id: int
    name: str
    url: str
    branch: str
    awaits_scan: bool = False


@dataclass(frozen=True, kw_only=True)
class AikidoIssue:
    id: int
    group_id: int | None
    repository_id: int | None
    kind: str
    status: str
    detected_at: float | None
    severity: Severity
    rule: str
    rule_id: str
    weaknesses: tuple[str, ...]
    path: str
    line: int | None
    end_line: int | None


def repository_of(number: int, given: Record) -> AikidoRepository:
    name, url, branch = (text_of(given, key) for key in ("name", "url", "branch"))
    # Aikido writes -1 for never.
    return AikidoRepository(number, name, url, branch, given.get("last_scanned_at") == -1)


def issue_of(number: int, given: Record) -> AikidoIssue:
    weaknesses = as_list(given.get("cwe_classes"))[:10]
    return AikidoIssue(
        id=number,
        group_id=_positive(given, "group_id"),
        repository_id=_positive(given, "code_repo_id"),
        kind=text_of(given, "type"),
        status=text_of(given, "status"),
        detected_at=as_time(given.get("first_detected_at")),
        severity=_SEVERITIES.get(text_of(given, "severity"), Severity.MAJOR),
        rule=text_of(given, "rule"),
        rule_id=text_of(given, "rule_id")[:200],
        weaknesses=tuple(storable(one[:20]) for one in weaknesses if isinstance(one, str)),
        path=text_of(given, "affected_file").removeprefix("./").lstrip("/"),
        line=_positive(given, "start_line"),
        end_line=_positive(given, "end_line"),
    )


def text_of(given: Record, key: str) -> str:
    return storable(text[:_MAX_TEXT]).strip() if isinstance(text := given.get(key), str) else ""


def _positive(given: Record, key: str) -> int | None:
    number = as_number(given.get(key))
    return number if number and number > 0 else None
