import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.workflows.filters import selects_all, selects_some
from tests.kit.workflows import SECRET, job, judge, workflow

STAGES = ("open", "ci", "queue")


def first_stage_held(on, **facts):
    main = workflow(on, a=job(env=SECRET))
    held = [stage for stage in STAGES if judge(main, stage=stage, **facts).jobs]
    assert held == list(STAGES[len(STAGES) - len(held) :])
    return held[0] if held else None


@pytest.mark.parametrize(
    ("on", "stage"),
    [
        *((name, "open") for name in ("pull_request_target", "pull_request_review", "create")),
        *((name, "open") for name in ("issue_comment", "workflow_run", "label", "invented_later")),
        *((name, "open") for name in ("status", "check_suite", "deployment_status", "delete")),
        ({"repository_dispatch": {"types": ["other"]}}, "open"),
        ({"pull_request_target": {"types": ["closed"], "branches": ["other"]}}, "open"),
        ({"pull_request": {"types": "labeled"}}, "open"),
        ({"pull_request": {"types": ["opened", "unlabeled"]}}, "ci"),
        (["push", "pull_request"], "ci"),
        ("merge_group", "queue"),
        (["workflow_dispatch", "workflow_call", "release", "issues"], None),
        ({"schedule": [{"cron": "0 0 * * *"}]}, None),
    ],
)
def test_each_trigger_counts_from_the_stage_that_fires_it(on, stage):
    assert first_stage_held(on) == stage


@pytest.mark.parametrize(
    ("filters", "stage"),
    [
        (None, "ci"),
        ({"paths": ["docs/**"]}, "ci"),
        ({"branches": "main"}, None),
        ({"branches": ["*", "release/**", "darner", "v[0-9]+"]}, None),
        ({"branches": ["*/*"]}, "ci"),
        ({"branches": ["darner/fix-*"]}, "ci"),
        ({"branches": ["**-hotfix"]}, "ci"),
        ({"branches": ["[a-d]arnx?er+/*"]}, "ci"),
        ({"branches": ["{main,darner/*}"]}, "ci"),
        ({"branches": ["!main"]}, "ci"),
        ({"branches": ["**", "!darner/**"]}, "queue"),
        ({"branches": ["!darner/**", "**"]}, "ci"),
        ({"branches": ["**", "!darner/*"]}, "ci"),
        ({"branches": ["gh-readonly-queue/main/*"]}, "queue"),
        ({"branches": ["gh-readonly-queue/other/**"]}, None),
        ({"branches-ignore": ["darner/**"]}, "queue"),
        ({"branches-ignore": ["darner/**", "!darner/a"]}, "ci"),
        ({"branches-ignore": ["**"]}, None),
        ({"branches-ignore": ["main"], "tags": ["v*"]}, "ci"),
        ({"tags": ["**"]}, None),
        ({"tags-ignore": ["v*"]}, None),
    ],
)
def test_a_push_counts_unless_its_filters_leave_the_fix_out(filters, stage):
    assert first_stage_held({"push": filters}) == stage


def test_every_prefix_must_be_left_out():
    on = {"push": {"branches-ignore": ["darner/**"]}}
    assert first_stage_held(on, fix_prefixes=("darner/", "bot/")) == "ci"


REGEX_OF = {"a": "a", "b": "b", "/": "/", "a?": "a?", "b+": "b+", "*a": "[^/]*a", "**/": ".*/"}
patterns = st.tuples(
    st.booleans(), st.lists(st.sampled_from(list(REGEX_OF)), max_size=3), st.booleans()
)


@given(st.lists(patterns, min_size=1, max_size=3), st.text("ab/", min_size=1, max_size=3))
def test_the_answer_for_a_prefix_is_true_of_each_branch(rows, rest):
    selected = False
    for negative, pieces, open_ended in rows:
        if re.fullmatch("".join(map(REGEX_OF.get, pieces)) + ".*" * open_ended, "a/" + rest):
            selected = not negative
    written = ["!" * negative + "".join(pieces) + "**" * end for negative, pieces, end in rows]
    assert selects_all(written, "a/") <= selected <= selects_some(written, "a/")
