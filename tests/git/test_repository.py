import os

import pytest

from darner.git.branches import commit_on_branch, require_room_for_branch
from darner.git.history import identity, recent_commits
from darner.git.releases import released_commit
from darner.git.repository import Repository
from darner.records.patch import Patch
from darner.records.problem import Problem
from darner.records.tree import Mode
from tests.kit.repos import commit, git, make_repo

FILES = {"a.py": "one\n", "sub/naïve name:1.py": "two\r\n", "data.bin": b"\0two\n"}


@pytest.fixture
def repo(tmp_path):
    return Repository.containing(make_repo(tmp_path, FILES) / "sub")


def test_a_tree_reads_the_commit_and_not_the_working_tree(repo):
    (repo.folder / "link").symlink_to("/etc/passwd")
    commit(repo.folder, {})
    (repo.folder / "a.py").write_text("draft")
    tree = repo.tree(repo.head())
    assert sorted(tree.paths) == sorted([*FILES, "link"])
    assert [tree.read(path) for path in FILES] == [b"one\n", b"two\r\n", b"\0two\n"]
    assert (tree.mode("link"), tree.read("link"), tree.size("a.py")) == (
        Mode.SYMLINK,
        b"/etc/passwd",
        4,
    )
    assert tree.containing(["one", "two", "--draft"]) == ["a.py", "sub/naïve name:1.py"]
    assert tree.containing(["two"]) == ["sub/naïve name:1.py"]


def test_a_commit_runs_no_hook_and_needs_no_identity(repo, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    hook = repo.folder / ".git/hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    head = repo.head()
    patch = Patch.over(repo.tree(head), {"a.py": None, "new/b.py": "b\r\n"})
    made = commit_on_branch(repo, head, patch, "Fix it\n", "darner/x", at=1)
    assert git(repo.folder, "diff", "--name-status", head, "darner/x").split() == [
        "D",
        "a.py",
        "A",
        "new/b.py",
    ]
    assert (repo.tree(made).read("new/b.py"), repo.head()) == (b"b\r\n", head)


def test_a_branch_that_exists_is_never_moved(repo):
    head = repo.head()
    with pytest.raises(Problem):
        commit_on_branch(repo, head, Patch.over(repo.tree(head), {"a.py": "x"}), "Fix\n", "main", 1)
    assert repo.head() == head


def test_a_branch_that_blocks_the_prefix_is_found_before_a_run(repo):
    git(repo.folder, "branch", "darner")
    with pytest.raises(Problem, match="git branch -m"):
        require_room_for_branch(repo)


def test_recent_commits_are_those_near_the_line(repo):
    commit(repo.folder, {"a.py": "one\n" + "pad\n" * 60}, "Pad")
    commit(repo.folder, {"a.py": "one\n" + "pad\n" * 60 + "far\n"}, "Far away")
    [entry] = recent_commits(repo, repo.head(), "a.py", 1)
    assert entry.endswith(" Pad")
    assert recent_commits(repo, repo.head(), "a.py", 900) == []


def test_a_repository_keeps_its_identity_and_another_has_its_own(repo, tmp_path_factory):
    other = Repository(make_repo(tmp_path_factory.mktemp("other"), {"a.py": "other\n"}))
    first = identity(repo, repo.head())
    assert identity(repo, commit(repo.folder, {"a.py": "two\n"})) == first
    assert identity(other, other.head()) != first


def test_a_release_names_a_commit_only_if_head_comes_after_it(repo):
    first = repo.head()
    git(repo.folder, "tag", "v1.2")
    head = commit(repo.folder, {"a.py": "two\n"})
    for release in ("shop@1.2", "v1.2", first[:12], f"shop@2.0+{first}"):
        assert released_commit(repo, release, head) == first
    for release in (None, "shop@9", head, ":/Start", "--all", "HEAD~1"):
        assert released_commit(repo, release, head) is None
    assert released_commit(repo, head, first) is None
