import pytest

from darner.cli.printing.runs import status_words


@pytest.mark.parametrize(
    ("status", "reason", "words"),
    [
        ("waiting_for_checks", None, "Waiting for CI"),
        ("waiting_for_checks", "paused", "Paused while merging is off"),
        ("queued", None, "Queued to merge"),
        ("held", None, "Held: yours to merge"),
        ("stopped", "checks_failed", "Stopped: yours to merge"),
    ],
)
def test_a_run_shows_its_merge_while_its_pull_request_is_open(status, reason, words):
    run = {"status": "pr_open", "autonomy": "merge", "merge": {"status": status, "reason": reason}}
    assert status_words(run) == words
    assert status_words(run | {"status": "completed"}) == "Completed"
    assert status_words(run | {"autonomy": "open_pr"}) == "PR open"


@pytest.mark.parametrize(
    ("wait", "words"), [("awaiting_deploy", "Merged: not seen live"), ("settling", "Completed")]
)
def test_a_merged_fix_that_waits_for_a_deploy_says_so(wait, words):
    assert status_words({"status": "completed", "deploy_wait": {"code": wait}}) == words
