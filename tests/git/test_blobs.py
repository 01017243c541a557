import shutil

import pytest

from darner.git import blobs
from darner.git.program import GitError
from darner.git.repository import Repository
from tests.kit.repos import make_repo


@pytest.fixture
def kept(monkeypatch):
    monkeypatch.setattr(blobs, "_kept", kept := {})
    return kept


def trees_of(folder, files):
    repository = Repository(make_repo(folder, files))
    head = repository.head()
    return repository.tree(head), repository.tree(head)


def test_a_small_file_is_read_once_and_a_large_one_is_not_held(tmp_path, kept):
    files = {"empty": b"", "one": b"1\n", "twin": b"1\n", "large": b"x" * 70_000}
    first, second = trees_of(tmp_path, files)
    assert dict(first.read_many(files)) == files
    shutil.rmtree(tmp_path / ".git")
    assert (second.size("one"), second.read("twin"), second.read("empty")) == (2, b"1\n", b"")
    with pytest.raises(GitError):
        second.read("large")


def test_what_is_held_has_a_bound_that_changes_no_answer(tmp_path, kept):
    files = {f"{number}.txt": b"%d" % number for number in range(700)}
    tree, paths = trees_of(tmp_path, files)[0], list(files)
    assert (dict(tree.read_many(paths)), kept) == (files, {})
    for start in range(0, 700, 70):
        some = paths[start : start + 100]
        assert dict(tree.read_many(some)) == {path: files[path] for path in some}
        assert 0 < len(kept) <= 500
