"""Why there is no review, or no fix of its findings."""

from typing import Self

from pydantic import BaseModel

from darner.records.codes import Code


class ReviewCode(Code):
    COMMAND_OFF = (
        "review_command_off",
        "`@darner review` is turned off for this project.",
        "Use `darner review NUMBER`, or have the owner turn the command on in the settings.",
    )
    DARNER_DISABLED = (
        "darner_disabled",
        "darner is turned off for this project.",
        "The owner turns it on with `darner enable`.",
    )
    PULL_NOT_FOUND = (
        "pull_request_not_found",
        "The repository has no pull request with that number.",
        "Give a pull request's number, and not an issue's.",
    )
    PULL_NOT_OPEN = (
        "pull_request_not_open",
        "The pull request is closed or merged.",
        "Reopen it, or open another with the same changes.",
    )
    HEAD_MOVED = (
        "head_moved",
        "The pull request has moved on from the commit of this review.",
        "Ask for a new review.",
    )
    REPOSITORY_CHANGED = (
        "repository_changed",
        "The project is no longer linked, through a forge, to this pull request's repository.",
        "Connect it again with `darner git connect`.",
    )
    REVIEWED_ELSEWHERE = (
        "reviewed_elsewhere",
        "Another project on this repository reviews this commit.",
        "Read that review on the pull request.",
    )
    DAILY_LIMIT = (
        "review_limit",
        "The repository has had all the reviews that it may have in 24 hours.",
        "Ask again later, or have the owner raise the limit in the settings.",
    )
    NO_MODEL = (
        "no_model",
        "The server has no model.",
        "`darner status` says how to give it one.",
    )
    NO_BUDGET = (
        "no_budget",
        "Today's budget for the model is spent.",
        "Ask again after midnight UTC, or raise it with `darner budget set`.",
    )
    NO_MERGE_BASE = (
        "no_merge_base",
        "The pull request shares no history with its base branch.",
        "Rebase it onto that branch.",
    )
    OVER_LIMIT = (
        "scan_over_limit",
        "The scan reached a run's limit on cost or tokens, or its own on time.",
        "Split the pull request, or raise the limit with `darner budget set`.",
    )
    NO_ANSWER = (
        "no_answer",
        "The model would not report on the code.",
        "Use a stronger model, one that can call tools.",
    )
    INTERRUPTED = (
        "review_interrupted",
        "The review was cut off too many times.",
        "Look at the server's log, and ask again.",
    )
    FORGE_TROUBLE = (
        "forge_trouble",
        "darner could not read the pull request, or post the review.",
        "Ask again.",
    )


class FixCode(Code):
    NO_SIGN_OFF = (
        "sign_off_required",
        "Nobody has recorded the security sign-off for review fixes.",
        "The instance's owner records it with `darner findings sign-off`.",
    )
    FIXES_OFF = (
        "review_fixes_off",
        "Review fixes are turned off for this project.",
        "Its owner turns them on in Settings, or with `darner settings set --review-fixes true`.",
    )
    NOT_PUBLISHED = (
        "review_not_published",
        "The review has not been published.",
        "Wait for it, or ask for a new one if it failed.",
    )
    FORK = (
        "pull_request_from_fork",
        "The pull request comes from a fork, whose code darner reads and never runs.",
        "Leave the fix to its author, or push its commits to a branch of this repository.",
    )
    COMMIT_OFF = (
        "commit_not_allowed",
        "This project allows no commits to a pull request's branch.",
        "Choose a stacked pull request, or have the owner allow commits in the settings.",
    )
    RESERVED_BRANCH = (
        "branch_reserved",
        "The pull request's branch is the production branch, or one of darner's own.",
        "Choose a stacked pull request.",
    )
    NOT_MAINTAINER = (
        "maintainer_required",
        "Only a maintainer who is signed in may start a fix.",
        "Ask one of the project's maintainers.",
    )
    NO_FORGE_SIGN_IN = (
        "forge_sign_in_required",
        "darner does not know who you are on the forge.",
        "Attach your forge account in the web app, or have the instance's owner record it.",
    )
    CANNOT_PUSH = (
        "push_access_required",
        "Your forge account can't push to the repository.",
        "Ask for write access.",
    )
    FINDING_NOT_FOUND = (
        "finding_not_found",
        "The review has no finding with that ID.",
        "Copy one from `darner findings list NUMBER`.",
    )
    WITHHELD = (
        "finding_withheld",
        "This finding stays in darner, since a diff or a comment would disclose it.",
        "Fix it yourself, in private.",
    )
    ALREADY_FIXING = (
        "finding_has_fix",
        "A run is fixing this finding, or has delivered its fix.",
        "Follow that run. Close its pull request first if you want another fix.",
    )
    NOTHING_TO_FIX = (
        "nothing_to_fix",
        "No published finding of this review is left to fix.",
        "Ask for a new review once the pull request has changed.",
    )
    BRANCH_BUSY = (
        "fix_in_progress",
        "Another fix of this review is under way, and a commit would move the head under it.",
        "Wait for it to end.",
    )


class Reason(BaseModel):
    code: str
    message: str
    remedy: str

    @classmethod
    def of(cls, code: Code, detail: str = "", remedy: str = "") -> Self:
        message = f"{code.message} {detail}".strip()
        return cls(code=code.value, message=message, remedy=remedy or code.remedy)
