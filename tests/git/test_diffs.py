import quopri
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darner.git.diffs import lines_shown, read_diff, write_diff
from darner.git.repository import Repository
from darner.records.patch import Patch
from darner.records.problem import Problem
from darner.records.tree import Mode
from tests.kit.repos import commit, diff_of, git, make_repo, write_files

OLD = "def total(cart):\n\n    n = len(cart)\n    return sum(cart) / n\n\n"
NEW = "def total(cart):\n\n    n = len(cart) or 1  # café\n    return sum(cart) / n\n\n"
FILES = {"shop/cart.py": OLD, "dos/café.py": OLD.replace("\n", "\r\n"), "bare.txt": "one\ntwo"}
AFTER = {
    "shop/cart.py": NEW,
    "dos/café.py": NEW.replace("\n", "\r\n"),
    "bare.txt": "one\nthree",
    "shop/added.py": "x = 1\n",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("repo"), FILES)


def read(repo, diff):
    repository = Repository(repo)
    return read_diff(repository, repository.head(), diff.encode() if type(diff) is str else diff)


def result(repo, diff):
    return {change.path: change.after and change.after.decode() for change in read(repo, diff)}


def refusal(repo, diff):
    with pytest.raises(Problem) as raised:
        read(repo, diff)
    return str(raised.value)


def as_crlf(text):
    return text.replace("\r\n", "\n").replace("\n", "\r\n")


SAVED = {
    "as git wrote it": lambda diff: diff,
    "with a byte-order mark": lambda diff: diff.encode("utf-8-sig"),
    "with CRLF": as_crlf,
    "with a CR added to every line": lambda diff: diff.replace("\n", "\r\n"),
    "with LF": lambda diff: diff.replace("\r\n", "\n"),
    "by PowerShell": lambda diff: as_crlf(diff).encode("utf-16"),
    "without a last newline": lambda diff: diff.rstrip("\n"),
    "with trailing space trimmed": lambda d: "\n".join(map(str.rstrip, d.split("\n"))).rstrip(),
    "in a Markdown fence": lambda diff: f"Try this:\n\n```diff\n{diff}```\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_diff_reads_the_same_however_it_was_saved(repo, how):
    assert result(repo, SAVED[how](diff_of(repo, AFTER))) == AFTER


@pytest.mark.parametrize("option", ["--no-prefix", "-U0", "-U10", "--src-prefix=i/"])
def test_git_options_do_not_change_the_result(tmp_path, option):
    repo = make_repo(tmp_path, FILES)
    after = {**AFTER, "shop/cart.py": OLD.replace("    n =", "    check(cart)\n    n =")}
    write_files(repo, after)
    git(repo, "add", "--all")
    assert result(repo, git(repo, "diff", "--cached", option)) == after


def test_a_new_file_keeps_its_folder_without_a_prefix(repo):
    diff = "--- /dev/null\n+++ shop/new.py\n@@ -0,0 +1 @@\n+x = 1\n"
    assert result(repo, diff) == {"shop/new.py": "x = 1\n"}


def test_a_series_of_mails_applies_in_order(tmp_path):
    repo = make_repo(tmp_path, FILES)
    commit(repo, {"shop/cart.py": OLD + "first\n"}, "One\n\n--- not a header\n")
    commit(repo, AFTER, "Two")
    mails = git(repo, "format-patch", "--stdout", "-2")
    git(repo, "reset", "--hard", "HEAD~2")
    assert result(repo, mails) == AFTER
    assert result(repo, as_crlf(mails)) == AFTER


def test_a_quoted_printable_mail_is_decoded(repo):
    body = quopri.encodestring(diff_of(repo, {"shop/cart.py": NEW}).encode())
    mail = b"Subject: [PATCH] Fix\nContent-Transfer-Encoding: quoted-printable\n\n" + body
    assert result(repo, mail) == {"shop/cart.py": NEW}


@pytest.mark.parametrize(
    "arguments",
    [
        ["-u", "shop/cart.py.orig", "shop/cart.py"],
        ["-u", "./shop/cart.py.orig", "./shop/cart.py"],
        ["-ruN", "before", "after"],
    ],
)
def test_the_diff_program_is_understood(repo, tmp_path, arguments):
    old, new = ("shop/cart.py.orig", "before/shop/cart.py"), ("shop/cart.py", "after/shop/cart.py")
    write_files(tmp_path, {**dict.fromkeys(old, OLD), **dict.fromkeys(new, NEW)})
    diff = subprocess.run(["diff", *arguments], cwd=tmp_path, capture_output=True).stdout
    assert result(repo, diff) == {"shop/cart.py": NEW}


def test_renames_empty_files_binaries_and_modes_are_read(repo):
    files = {"bare.txt": None, "moved.txt": "one\ntwo", "empty": "", "logo": b"\0\1\2"}
    mode = "diff --git a/shop/cart.py b/shop/cart.py\nold mode 100644\nnew mode 100755\n"
    changes = {change.path: change for change in read(repo, diff_of(repo, files) + mode)}
    assert [changes[path].after for path in files] == [None, b"one\ntwo", b"", b"\0\1\2"]
    assert changes["shop/cart.py"].mode is Mode.EXECUTABLE


@pytest.mark.parametrize("diff", [b"", b"\r\n \n", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_is_an_empty_patch(repo, diff):
    assert not read(repo, diff)


@pytest.mark.parametrize(
    "path", ["b/../up", "/tmp/absolute", "b/.git/config", "b/x/.GIT/y", "b/git~1/z", "b/x/../../y"]
)
def test_a_path_outside_the_tree_is_refused(repo, path):
    assert "outside the tree" in refusal(repo, f"--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+x\n")


@pytest.mark.parametrize("path", ["../up", ".git/config"])
def test_a_rename_out_of_the_tree_is_refused(repo, path):
    diff = f"diff --git a/bare.txt b/{path}\nrename from bare.txt\nrename to {path}\n"
    assert "outside the tree" in refusal(repo, diff)


def test_a_file_below_a_new_symlink_is_refused(repo):
    link = "diff --git a/out b/out\nnew file mode 120000\n--- /dev/null\n+++ b/out\n"
    below = "diff --git a/out/x b/out/x\nnew file mode 100644\n--- /dev/null\n+++ b/out/x\n"
    diff = f"{link}@@ -0,0 +1 @@\n+..\n\\ No newline at end of file\n{below}@@ -0,0 +1 @@\n+x\n"
    assert "symbolic link" in refusal(repo, diff)


SUBMODULE = (
    "diff --git a/lib b/lib\nnew file mode 160000\n--- /dev/null\n+++ b/lib\n"
    f"@@ -0,0 +1 @@\n+Subproject commit {'1' * 40}\n"
)


@pytest.mark.parametrize(
    ("diff", "cause"),
    [
        ("Traceback (most recent call last):\n", "not a unified diff"),
        (b"\x89PNG\0\xff", "not a unified diff"),
        ("--- a/bare.txt\n+++ b/bare.txt\n@@ -1 +1 @@\n-uno\n+dos\n", "does not apply: bare.txt"),
        ("--- a/gone\n+++ b/gone\n@@ -1 +1 @@\n-a\n+b\n", "does not apply: gone"),
        ("--- a/bare.txt\n+++ b/bare.txt\n@@ -1,2 +1,9 @@\n one\n+", "does not apply"),
        ("--- a/bare.txt\n+++ b/bare.txt\n@@ -1 +1 @@\n-zero\n+one\n", "already in HEAD"),
        ("Binary files a/logo and b/logo differ\n", "--binary"),
        ("Only in after: new.py\n", "-ruN"),
        ("\x1b[1mdiff --git a/x b/x\x1b[m\n", "--no-color"),
        (SUBMODULE, "submodule lib"),
    ],
)
def test_a_refusal_names_its_cause(repo, diff, cause):
    assert cause in refusal(repo, diff)


def test_reading_changes_nothing_in_the_repository(repo):
    diff = "--- /dev/null\n+++ b/unseen\n@@ -0,0 +1 @@\n+never stored\n"
    before = {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()}
    assert read(repo, diff)
    assert {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()} == before


PIECES = ["x", "é", "\n", "\r\n", " ", "-- ", "++ ", "@@ -1 +1 @@", "\\", "Only in a: b\n"]


@settings(max_examples=30)
@given(
    st.dictionaries(
        st.sampled_from([*FILES, "a/new file", "b/é"]),
        st.none() | st.lists(st.sampled_from(PIECES)).map("".join),
    )
)
def test_a_written_diff_reads_back_as_the_same_patch(repo, files):
    patch = Patch.over(Repository(repo).tree("HEAD"), files)
    assert read(repo, write_diff(patch)) == patch


def test_a_forge_shows_only_the_lines_around_a_change_in_a_renamed_file(tmp_path):
    text = "".join(f"line {number}\n" for number in range(1, 31))
    repository = Repository(make_repo(tmp_path, {"old.py": text, "same.py": "x\n"}))
    base = repository.head()
    changes = {"old.py": None, "né*.py": text.replace("line 10\n", "ten\n"), "née.py": "a\nb\n"}
    head = commit(tmp_path, changes)
    assert lines_shown(repository, base, head, "né*.py") == set(range(7, 14))
    assert lines_shown(repository, base, head, "née.py") == {1, 2}
    assert lines_shown(repository, base, head, "same.py") == set()
