"""Which of Aikido's repositories is the project's, and which of its issues want a fix."""

from collections.abc import Sequence

from darner.projects.links import Link
from darner.records.diagnosis import Category
from darner.records.excerpts import some_of
from darner.records.finding import Finding
from darner.records.refusals import Conflict
from darner.sources.scanners.addresses import has_same_name, is_same_repository
from darner.sources.scanners.aikido.answers import AikidoIssue, AikidoRepository
from darner.sources.scanners.aikido.client import Advice
from darner.sources.scanners.fates import Fate

CODE = "sast"
# Aikido's clock and darner's may differ.
_SKEW_SECONDS = 300


def own_repository(
    listed: Sequence[AikidoRepository], link: Link, chosen: int | None
) -> AikidoRepository:
    """A person chooses one that Aikido knows by no address, or by a mirror's."""
    if chosen is None:
        own = [one for one in listed if is_same_repository(one.url, link.url)]
    else:
        named = (one for one in listed if one.id == chosen)
        own = [one for one in named if not one.url or has_same_name(one.url, link.url)]
    if not own:
        names = some_of([f"{one.name[:60]} ({one.id})" for one in listed]) or "none"
        raise Conflict(
            f"Aikido's repository {chosen} is not {link.full_name}."
            if chosen
            else f"The workspace has no repository at {link.url}.",
            f"Add it in Aikido, or give the ID of one that is scanned locally. It has: {names}.",
        )
    branch = link.production_branch
    if found := next((one for one in own if one.branch in (branch, "")), None):
        return found
    raise Conflict(
        f"Aikido scans {own[0].branch[:100]}, and the project's production branch is {branch}.",
        "Make them the same.",
    )


def set_aside(issue: AikidoIssue, repository_id: int, bound_at: float) -> Fate | None:
    """None for a new code issue of the bound repository."""
    if issue.repository_id != repository_id:
        return Fate.OTHER_REPOSITORY
    if issue.kind != CODE:
        return Fate.NOT_CODE
    # One that was snoozed or ignored at the binding is old when it wakes.
    is_old = issue.detected_at is not None and issue.detected_at < bound_at - _SKEW_SECONDS
    return Fate.NOT_NEW if is_old else None


def finding_of(issue: AikidoIssue, advice: Advice, server: str) -> Finding:
    title = issue.rule or issue.rule_id or "A code issue in Aikido"
    told = (advice.description, advice.how_to_fix, ", ".join(issue.weaknesses))
    return Finding(
        rule=issue.rule_id or CODE,
        title=title,
        explanation="\n\n".join(filter(None, told)) or title,
        path=issue.path,
        line=issue.line,
        end_line=issue.end_line,
        severity=issue.severity,
        category=Category.SECURITY,
        security_impact=True,
        scanner="Aikido",
        key=f"{server} {issue.id}",
    )
