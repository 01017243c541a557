"""What would keep a fix from opening, found before any model is paid to write one."""

from dataclasses import dataclass

from darner.forges.records import MissingPermission, RepositoryFacts
from darner.git.branches import PREFIX
from darner.policy.workflows.facts import Stage
from darner.publishing.destination import Destination
from darner.publishing.handover import Subject, Terms
from darner.publishing.outcomes import Skipped
from darner.publishing.refusals import ending_in_a_code
from darner.publishing.rivals import rival
from darner.publishing.snapshot import Snapshot
from darner.records.skips import SkipCode

# Without any other, a fix still opens. A rule that needs one holds instead.
_NEEDED = ("contents", "write", "pull_requests", "unarchived", "read:user", "write:issue")


@dataclass(frozen=True)
class Ready:
    private: bool
    production_branch: str


@ending_in_a_code
def preflight(
    to: Destination, subject: Subject, terms: Terms, base: str | None, production_branch: str | None
) -> Ready | Skipped:
    """For a fix that will be made on `base`, or with None, on its branch's tip.

    With no production branch, it goes to the default one.
    """
    now = Snapshot(to, terms, production_branch)
    if lacking := needed_permissions(now.facts):
        detail = f"It lacks {', '.join(permission.name for permission in lacking)}."
        return Skipped(SkipCode.PERMISSION_MISSING, detail, lacking[0].remedy)
    if now.repository.tip(PREFIX):
        detail = f"The repository's branch {PREFIX} keeps git from making {PREFIX}/… branches."
        return Skipped(SkipCode.PUBLISH_FAILED, detail, "Rename that branch.")
    now.require_base(base := base or now.tip)
    return (
        rival(subject, to.forge.open_pull_requests(), now.facts.url)
        or now.gate(Stage.OPEN, {"base": base}).refusal(terms.trust)
        or Ready(now.facts.private, now.branch)
    )


def needed_permissions(facts: RepositoryFacts) -> list[MissingPermission]:
    """Of the permissions that are missing, those that opening a pull request takes."""
    return [missing for missing in facts.missing_permissions if missing.name in _NEEDED]
