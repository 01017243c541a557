"""Writes docs/codes.md from the codes' own definitions."""

import pkgutil
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "codes.md"

# Each heading, where its codes show, and their definition under `darner`.
SECTIONS = (
    ("Holds", "`hold_reasons`: the fix may open, and a person merges it", "records.holds:HoldCode"),
    ("Merge stops", "`merge.reason`: darner leaves the fix to you", "records.stops:MergeStop"),
    ("Merge waits", "`merge.message`: it goes on by itself", "records.stops:WaitCode"),
    (
        "Merge obstacles",
        "`darner status`: each would hold every fix",
        "delivery.merging.obstacles:Obstacle",
    ),
    ("Proof", "`proof.status`", "records.proof:ProofStatus"),
    ("Why a proof did not hold", "`proof.reason`", "records.proof:ProofReason"),
    ("Suspicions", "`proof.suspicions`", "records.proof:SuspicionCode"),
    ("Repository checks", "`repository_checks.status`", "records.proof:ChecksStatus"),
    ("Patch violations", "`violations`", "records.holds:ViolationCode"),
    ("Why a review of a fix stopped", "`review.stopped`", "records.review:StopCode"),
    ("Failures and waits of a run", "`failure.code`", "records.failures:FailureCode"),
    ("Why no pull request opened", "`pull_request_skipped`", "records.skips:SkipCode"),
    ("Drafts", "`pull_request.draft_reason`", "publishing.outcomes:DraftReason"),
    ("Why no run starts", "an issue's `why_no_run`", "runs.reasons:NoRunCode"),
    ("What blocks a project", "`darner status`", "projects.binding:BlockerCode"),
    ("Why no code could be read", "`source_unavailable`", "records.source:SourceCode"),
    ("Why a deployment is not verified", "`darner deploy`", "records.deployment:Doubt"),
    ("Why a merged fix is not live", "`deploy_wait`", "records.lineage:DeployWait"),
    ("Held lineages", "`lineage.hold_reason`", "records.lineage:LineageHold"),
    ("Why a scan waits", "`waiting_reason`", "sources.quality.states:WaitingReason"),
    ("Why a pull request is not reviewed", "`darner review`", "sources.review.codes:ReviewCode"),
    ("Why a finding is not fixed", "`darner findings fix`", "sources.review.codes:FixCode"),
    ("What became of a scanner's result", "`darner sarif`", "sources.scanners.fates:Fate"),
    ("Other refusals", "an API error's `code`", "records.refusals:RefusalCode"),
)


def page() -> str:
    lines = [
        "# Holds and codes",
        "",
        "Codes are stable names for scripts. `scripts/write_codes.py` writes this page from their "
        "definitions. The [workflow gate](workflow-gate.md) has codes of its own.",
    ]
    for heading, place, definition in SECTIONS:
        codes = list(pkgutil.resolve_name(f"darner.{definition}"))
        width = 3 if any(code.remedy for code in codes) else 2
        rows = [("Code", "Meaning", "What to do"), ("---",) * 3]
        rows += [
            (f"`{code}`", code.message or "The forge's own words say.", code.remedy)
            for code in codes
        ]
        lines += ["", f"## {heading}", "", f"In {place}.", ""]
        cells = ([cell.replace("|", r"\|") for cell in row[:width]] for row in rows)
        lines += [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
