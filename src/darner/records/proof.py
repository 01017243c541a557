"""What running a patch showed."""

from dataclasses import dataclass
from typing import Literal

from darner.records.build import BuildGoal
from darner.records.codes import Code
from darner.records.skips import SkipCode


class ProofStatus(Code):
    REPRODUCED = (
        "reproduced",
        "The test fails with the production error before the fix, and passes after it.",
    )
    FAILS_BEFORE = ("fails_before", "The test fails before the fix, and passes after it.")
    REFUTED = ("refuted", "Running the patch showed that it does not hold.")
    UNPROVEN = ("unproven", "The patch could not be put to the test.")


class ProofReason(Code):
    PASSES_BEFORE = (
        "passes_before",
        "The test does not fail without the fix.",
        "Make the test send the input that failed in production.",
    )
    BROKEN_TEST = (
        "broken_test",
        "The test never reached the code: it failed to load, was skipped or was not found.",
        "Make it run on the unfixed code, using only names that exist there.",
    )
    FAILS_AFTER = (
        "fails_after",
        "The test does not pass with the fix.",
        "Correct the fix, or the test if it expects the wrong value.",
    )
    BREAKS_CHECKS = (
        "breaks_checks",
        "The patch breaks, removes or skips a check that the base commit has.",
        "Keep each test and its name. Change a test's expectation only if it pins the bug.",
    )
    NO_TEST = (
        "no_test",
        "The patch changes no test, or there is no command to run one.",
        "Add a regression test, or give a script that fails without the fix.",
    )
    SUPPRESSES_ERROR = (
        "suppresses_error",
        "The patch hides the build's error, and does not mend it.",
        "Undo that, and correct the code that the error is about.",
    )
    BUILD_STILL_FAILS = (
        "build_still_fails",
        "The build does not pass with the fix.",
        "Mend each error that it reports.",
    )
    BUILD_PASSES = (
        "build_passes",
        "The build passes in darner's sandbox without the fix, so it cannot show that one works.",
        "Look for what differs where it failed: the command, a version or a variable.",
    )
    OTHER_BUILD_ERROR = (
        "other_build_error",
        "The build fails in darner's sandbox, but not with the error that was reported.",
        "Make `build` in darner.toml work without a network, and generate what it needs.",
    )
    NO_BUILD = (
        "no_build",
        "darner knows no command that builds this code.",
        "Set `build` in darner.toml.",
    )
    DEPENDENCIES_CHANGED = (
        "dependencies_changed",
        "The patch changes dependencies, and set-up runs on the base commit only.",
        "Run the tests yourself.",
    )
    DEPENDENCIES_NOT_INSTALLED = (
        "dependencies_not_installed",
        "Set-up failed.",
        "Run `darner doctor`, and correct the commands in darner.toml.",
    )
    TOOL_UNAVAILABLE = (
        "tool_unavailable",
        "A program that the checks need is missing or did not start.",
        "Run `darner doctor`, and install it in set-up.",
    )
    BASELINE_FAILED = (
        "baseline_failed",
        "The test command already fails on the base commit, and does not say which tests.",
        "Give a command that passes, or one that uses a runner whose results darner reads.",
    )
    RUN_DEADLINE = (
        "run_deadline",
        "The checks ran out of time.",
        "Give a faster test command, or raise --command-seconds.",
    )
    SANDBOX_UNAVAILABLE = (
        "sandbox_unavailable",
        "The sandbox could not run the checks.",
        "Run `darner doctor`.",
    )


class SuspicionCode(Code):
    UNNEEDED_HUNK = (
        "unneeded_hunk",
        "The proof holds without this change.",
        "Cover it with a test, or leave it out.",
    )
    SWALLOWS_ERROR = (
        "swallows_error",
        "This hides errors rather than preventing them.",
        "Fix the cause, or catch only the error that is expected and handle it.",
    )
    NO_ASSERTION = (
        "no_assertion",
        "This test checks no result.",
        "Assert the value that the caller should get.",
    )
    CHANGES_TEST_SETUP = (
        "changes_test_setup",
        "This changes how tests run, so their results cannot vouch for the patch.",
        "Keep what the test needs inside the test's own file.",
    )
    CHANGES_BUILD_SETUP = (
        "changes_build_setup",
        "This changes the build's settings, so a passing build cannot vouch for the patch.",
        "Mend the code instead, unless the settings are what is wrong.",
    )
    BEYOND_THE_BUILD = (
        "beyond_the_build",
        "A passing build does not show that this change does the right thing.",
        "Read it for removed code, a cast, a made-up value, or someone's change undone.",
    )


# With one of these, what the commands said cannot be believed.
MEDDLING = (SuspicionCode.CHANGES_TEST_SETUP, SuspicionCode.CHANGES_BUILD_SETUP)
_BUILD_PROVEN = "The build fails before the fix, and passes after it."


@dataclass(frozen=True)
class Suspicion:
    code: SuspicionCode
    path: str
    line: int | None


@dataclass(frozen=True)
class Script:
    """Stands in for a test where a repository has none. It runs, and is never committed."""

    name: str
    content: str


@dataclass(frozen=True)
class Trial:
    """One run of the regression tests."""

    command: str
    output: str


@dataclass(frozen=True)
class Proof:
    """`detail` speaks of this patch, and `output` is what showed `reason`.

    `tests` are the regression tests. `tree` is the base tree that the proof is pinned to.
    `build` is set when a build stands in for the test. With `adds_feature`, the test may fail
    for want of what the patch adds.
    """

    status: ProofStatus
    reason: ProofReason | None = None
    detail: str = ""
    output: str = ""
    suspicions: tuple[Suspicion, ...] = ()
    tests: tuple[str, ...] = ()
    before: Trial | None = None
    after: Trial | None = None
    tree: str = ""
    build: BuildGoal | None = None
    adds_feature: bool = False

    @property
    def summary(self) -> str:
        """The status in a sentence."""
        is_built = self.build and self.status is ProofStatus.FAILS_BEFORE
        return _BUILD_PROVEN if is_built else self.status.message

    @property
    def proven(self) -> bool:
        return self.status in (ProofStatus.REPRODUCED, ProofStatus.FAILS_BEFORE) and not any(
            suspicion.code in MEDDLING for suspicion in self.suspicions
        )


class ChecksStatus(Code):
    PASSED = ("passed", "The repository's checks pass with the patch.")
    FAILED = ("failed", "A check of the repository fails with the patch.")
    NO_CHECKS_FOUND = ("no_checks_found", "The repository has no checks to run.")
    NOT_RUN = ("not_run", "The repository's checks were not run with the patch.")


@dataclass(frozen=True)
class CommandCheck:
    """`output` is the end of what a command printed, kept unless it passed."""

    command: str
    status: Literal["passed", "failed", "timed_out"]
    exit_code: int | None
    seconds: float
    root: str = ""
    tests: int | None = None
    output: str | None = None


@dataclass(frozen=True)
class RepositoryChecks:
    """`broken` are the tests and commands that the patch is to blame for, with what befell them."""

    status: ChecksStatus
    reason: ProofReason | None = None
    commands: tuple[CommandCheck, ...] = ()
    broken: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    already_failing: int = 0

    @property
    def message(self) -> str:
        if self.status is ChecksStatus.FAILED and not self.broken:
            return "Checks that fail on the base commit still fail. The patch breaks none."
        return " ".join(code.message for code in (self.status, self.reason) if code)


@dataclass(frozen=True)
class Verdict:
    proof: Proof
    checks: RepositoryChecks


@dataclass(frozen=True)
class BuildTrial:
    """Either the `log` of the failure in the sandbox, or a `verdict` on why there is none."""

    goal: BuildGoal
    log: str = ""
    verdict: Verdict | None = None
    skip: SkipCode | None = None
