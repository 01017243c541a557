import pytest

from tests.kit.command import darner
from tests.kit.repos import commit, git, make_repo

PATH = ".github/workflows/preview.yml"
PREVIEW = """\
on: pull_request_target
jobs:
  preview:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main
"""


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", {PATH: PREVIEW, ".travis.yml": ""})


def check(repo, *arguments):
    return darner("check", "workflows", "--repo", repo, *arguments)


def test_a_person_sees_the_job_its_line_the_reason_and_the_edit(repo):
    done = check(repo)
    assert done.code == 1
    for part in (f"{PATH}:3: job preview", "[default_token]", "+       contents: read", "Travis"):
        assert part in done.out


def test_an_edit_in_the_json_can_be_applied(repo):
    report = check(repo, "--json").json
    [held] = report["jobs"]
    assert (report["held"], report["outside_ci"]) == (True, [".travis.yml"])
    assert (held["path"], held["job"], held["trigger"]) == (PATH, "preview", "pull_request_target")
    [edit] = held["advice"][0]["edits"]
    before, after = PREVIEW[: edit["offset"]], PREVIEW[edit["offset"] + len(edit["old"]) :]
    commit(repo, {edit["path"]: before + edit["new"] + after})
    assert check(repo).code == 0


def test_git_applies_the_diff_and_the_hold_is_gone(repo, tmp_path):
    (tmp_path / "edits.patch").write_text(check(repo, "--diff").out)
    git(repo, "apply", tmp_path / "edits.patch")
    assert check(repo).code == 1
    commit(repo, {})
    assert check(repo).code == 0


def test_the_diff_says_which_jobs_it_leaves_holding(repo):
    assert check(repo, "--diff").err == ""
    commit(repo, {PATH: "on: issue_comment\njobs: {greet: {runs-on: own}}\n"})
    done = check(repo, "--diff")
    assert (done.code, done.out) == (1, "")
    assert f"{PATH}:greet" in done.err


def test_the_branch_and_the_forge_reach_the_rules(repo):
    [held] = check(repo, "--json", "--branch", "trunk", "--forge", "gitea").json["jobs"]
    assert {"untrusted_checkout", "own_runner"} < {reason["code"] for reason in held["reasons"]}


def test_an_unreadable_workflow_is_named_with_its_line(repo):
    commit(repo, {PATH: "on: push\njobs: a: b\n"})
    assert f"{PATH}:2: the file is not valid YAML" in check(repo).out
    assert check(repo, "--json").json["unreadable"] == [PATH]


def test_text_from_a_workflow_cannot_drive_the_terminal(repo):
    commit(repo, {PATH: PREVIEW.replace("preview:", '"a\\e[2J":')})
    assert "job a\\x1b[2J" in check(repo).out


def test_a_folder_that_is_no_repository_is_bad_input(tmp_path):
    done = check(tmp_path, "--json")
    assert (done.code, done.out) == (2, "")
