"""Workflows for the gate's tests. Each starts harmless, and a test spoils one fact."""

import yaml

from darner.policy.workflows.facts import Facts, Stage
from darner.policy.workflows.verdict import check_workflows
from darner.records.tree import MemoryTree

MAIN = ".github/workflows/main.yml"
OTHER = ".github/workflows/other.yml"
CALLED = ".github/workflows/called.yml"
ACTION = ".github/actions/local/action.yml"
LOCAL = "./.github/actions/local"

LABEL = "github.event.label.name == 'approved'"
SENDER = "github.event.sender.type == 'User'"
GATE = f"{LABEL} && {SENDER}"
NOT_A_FIX = "!startsWith(github.head_ref, 'darner/')"
SECRET = {"TOKEN": "${{ secrets.DEPLOY }}"}
ON_LABEL = {"pull_request_target": {"types": ["labeled"]}}
ABSENT = object()


def _keys(defaults, changes):
    """`runs_on` stands for `runs-on` and `if_` for `if`."""
    merged = {**defaults, **{k.rstrip("_").replace("_", "-"): v for k, v in changes.items()}}
    return {key: value for key, value in merged.items() if value is not ABSENT}


def job(*steps, **changes):
    harmless = {"runs-on": "ubuntu-latest", "permissions": {"contents": "read"}}
    return _keys({**harmless, "steps": list(steps) or [{"run": "make"}]}, changes)


def call(path=CALLED, **changes):
    return _keys({"uses": f"./{path}", "permissions": {"contents": "read"}}, changes)


def uses(action, **inputs):
    return {"uses": action, **({"with": _keys({}, inputs)} if inputs else {})}


def composite(*steps):
    return {"runs": {"using": "composite", "steps": list(steps)}}


def workflow(on="pull_request_target", top=None, **jobs):
    return {"on": on, **(top or {}), "jobs": jobs}


def tree_of(files):
    return MemoryTree(
        {
            path: content
            if isinstance(content, str | bytes)
            else yaml.dump(content, sort_keys=False)
            for path, content in files.items()
        }
    )


def judge(main, files=None, stage="open", **facts):
    return check_workflows(tree_of({MAIN: main, **(files or {})}), Stage(stage), Facts(**facts))


def codes(verdict):
    assert not verdict.unreadable
    return {reason.code for held in verdict.jobs for reason in held.reasons}


def held_jobs(verdict):
    assert not verdict.unreadable
    return {held.job for held in verdict.jobs}
