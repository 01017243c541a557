"""Why a run that finished hands over no fix."""

from darner.records.codes import Code
from darner.records.failures import FailureCode


class SkipCode(Code):
    """Why a run that finished hands over no fix."""

    DIAGNOSE_ONLY = (
        "diagnose_only",
        "The project's autonomy stops at a diagnosis.",
        "For fixes, run `darner settings set --autonomy open_pr`.",
    )
    SOURCE_UNAVAILABLE = (
        "source_unavailable",
        "darner could not read, or could not prove a fix on, the code that threw the error.",
        "Read the diagnosis, and the run's `source_unavailable`.",
    )
    FORGE_REQUIRED = (
        "forge_required",
        "The repository is on no forge that darner is connected to, so the fix stays on the run.",
        "Apply the run's diff with `git apply`.",
    )
    NOT_FIXABLE = (
        "not_fixable",
        "No change to this repository fixes the error.",
        "Read the diagnosis.",
    )
    LOW_CONFIDENCE = (
        "low_confidence",
        "The diagnosis is too uncertain to build a fix on.",
        "Read the diagnosis. An event with frame variables often settles it.",
    )
    NO_PATCH = ("no_patch", "The fix changes no file.", "Read the diagnosis.")
    ALREADY_FIXED = (
        "already_fixed",
        "The error reproduces on the deployed commit, and the newer code no longer has it.",
        "Deploy the newer commit.",
    )
    NOT_REPRODUCED = (
        "not_reproduced",
        "Nothing that darner ran or read shows this problem in the code, so it made no fix.",
        "Read the proof for what darner ran.",
    )
    POSSIBLE_CREDENTIAL = (
        "possible_credential",
        "The fix adds something that looks like a credential, so it was not kept.",
        "Make the change yourself from the diagnosis.",
    )
    POSSIBLE_PERSONAL_DATA = (
        "possible_personal_data",
        "The fix adds an email address to a public repository, so it was not kept.",
        "Make the change yourself from the diagnosis.",
    )
    PATCH_REJECTED = (
        "patch_rejected",
        "The fix breaks a rule on what a patch may change.",
        "Read the violations, then make the change yourself.",
    )
    PUBLISH_FAILED = (
        "publish_failed",
        "The fix could not be committed, or its pull request was refused.",
        "Apply its diff yourself with `git apply`.",
    )
    UNGATED_WORKFLOWS = (
        "ungated_workflows",
        "A workflow could run the fix with privileges before a person approves it.",
        "Run `darner check workflows` for the edits that clear it, or trust the jobs.",
    )
    CONVENTION_UNSATISFIABLE = (
        "convention_unsatisfiable",
        "No title can meet the repository's commit convention.",
        "Relax the convention, or apply the fix yourself.",
    )
    PULL_REQUEST_OPEN = (
        "pull_request_open",
        "darner already has a pull request for this issue.",
        "Review it, or close it and run again.",
    )
    ALREADY_ADDRESSED = (
        "already_addressed",
        "Someone's open pull request already addresses this issue.",
        "Review that one, or close it and run again.",
    )
    PULL_REQUEST_CLOSED = (
        "pull_request_closed",
        "The pull request is no longer open.",
        "Start a new run if the error remains.",
    )
    PERMISSION_MISSING = (
        "permission_missing",
        "darner lacks a permission on the repository.",
        "Grant it; `darner doctor` names what is missing.",
    )
    ACCESS_LOST = (
        "access_lost",
        "darner can no longer reach the repository with its credential.",
        "Renew the token, or install the app on the repository again.",
    )
    REPOSITORY_CHANGED = (
        "repository_changed",
        "The repository is not the one that the fix was written for.",
        "Start a new run.",
    )
    BASE_MOVED = (
        "base_moved",
        "The production branch no longer holds the code that the fix was proved on.",
        "Start a new run on the branch as it stands.",
    )
    SHADOW = (
        "shadow",
        "The project's publication is shadow, so the fix stays on the run.",
        "To open fixes, run `darner settings set --publication approval`.",
    )
    DECLINED = ("declined", "A person rejected the fix.", "Start a new run for another.")
    APPROVAL_EXPIRED = (
        "approval_expired",
        "Nobody approved the fix in time.",
        "Offer it again with `darner runs publish`.",
    )
    REVISION_UNPROVEN = (
        "revision_unproven",
        "The revision is not proven, and the fix that it would replace is.",
        "Apply the run's diff yourself, or ask again in other words.",
    )
    REVIEW_UNRESOLVED = (
        "review_unresolved",
        "The fix did not pass darner's review, and this kind of fix goes out only if it does.",
        "Read the review, then finish the run's diff yourself.",
    )
    REVIEW_FIXES_OFF = (
        "review_fixes_off",
        "Fixes of review findings were turned off, or their sign-off was withdrawn.",
        "Apply the run's diff yourself, or have them turned on and ask again.",
    )
    DUPLICATE_IN_REPOSITORY = (
        "duplicate_in_repository",
        "Another project on the repository has a pull request open for the same finding.",
        "Review that one.",
    )
    SECURITY_FINDING = (
        "security_finding",
        FailureCode.SECURITY_FINDING.message,
        FailureCode.SECURITY_FINDING.remedy,
    )
    HEAD_MOVED = (
        "head_moved",
        "The pull request's head has moved since the review.",
        "Review it again, then ask for the fix.",
    )
    LINEAGE_CAP = (
        "lineage_cap",
        "The run follows up earlier fixes, whose lineage has opened all that it may.",
        "Read the lineage's pull requests together, and fix the rest yourself.",
    )
    LINEAGE_HELD = (
        "lineage_held",
        "The run follows up earlier fixes, and their lineage is held.",
        "Make the change yourself from the diagnosis.",
    )
    LINEAGE_WAITING = (
        "lineage_waiting",
        "A recent fix may have caused the error, and darner waits to see what follows from that.",
        "A new run starts by itself. `darner runs start` starts one now.",
    )
    LINEAGE_COVERED = (
        "lineage_covered",
        "The fix that caused the error has been mended, and the error has not been seen since.",
        "darner resolves the issue if it stays quiet for 14 days, and runs again if it does not.",
    )
    REVERT_CONFLICTS = (
        "revert_conflicts",
        "The fix cannot be reverted cleanly, since its lines have changed.",
        "Revert it yourself, or take the follow-up's fix.",
    )
    REVERT_NOT_REVISED = (
        "revert_not_revised",
        "The pull request is a revert, which no model changes.",
        "Push the change to its branch yourself.",
    )
    BRANCH_MOVED = (
        "branch_moved",
        "The fix's branch has commits that are not darner's, and darner overwrites none.",
        "Apply the fix to that branch yourself.",
    )
