import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.fixing.edits import Edit, apply_edits
from darner.records.patch import Patch
from darner.records.tree import MemoryTree, Mode

TREE = MemoryTree(
    {
        "a.py": "one\ntwo\none more",
        "dos.py": b"\xef\xbb\xbfone\r\ntwo\r\n",
        "latin.py": b"# caf\xe9\none\n",
        "run.sh": "true\n",
        "logo.png": b"\0one",
        "link": "/etc",
        "pkg/b.py": "",
        ".env": "A=1\n",
    },
    {"link": Mode.SYMLINK, "run.sh": Mode.EXECUTABLE},
)


def edited(*edits):
    patch, complaints = apply_edits(TREE, Patch(), edits)
    assert complaints == []
    return {change.path: change.after for change in patch}


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (Edit("a.py", "two", "2"), b"one\n2\none more"),
        (Edit("./a.py", new="end"), b"one\ntwo\none more\nend\n"),
        (Edit("a.py", delete=True), None),
        (Edit("new/c.py", new="x"), b"x\n"),
        (Edit("dos.py", "one\ntwo", "1\n2"), b"\xef\xbb\xbf1\r\n2\r\n"),
        (Edit("dos.py", new="end\n"), b"\xef\xbb\xbfone\r\ntwo\r\nend\r\n"),
        (Edit("latin.py", "one", "1"), b"# caf\xe9\n1\n"),
    ],
)
def test_an_edit_changes_only_what_it_names(edit, after):
    assert list(edited(edit).values()) == [after]


def test_edits_build_on_each_other_and_may_cancel_out():
    assert edited(Edit("a.py", "two", "2"), Edit("a.py", "2", "two")) == {}


def test_a_file_keeps_its_mode():
    [change] = apply_edits(TREE, Patch(), [Edit("run.sh", "true", "false")])[0]
    assert change.mode is Mode.EXECUTABLE


@pytest.mark.parametrize(
    "edit",
    [
        *(Edit(path, new="x") for path in ("../a", "/etc/a", "pkg/../../a", "", "a\n.py", "a\\b")),
        *(Edit(path, new="x") for path in (".git/hooks/pre-commit", "pkg/.GIT/config", ".env")),
        *(Edit(path, new="x") for path in ("link", "link/passwd", "a.py/b", "pkg", "logo.png")),
        Edit("a.py", "one", "ambiguous"),
        Edit("a.py", "three", "absent"),
        Edit("new.py", new="PASSWORD = '[redacted]'"),
        Edit("gone.py", "one", "absent"),
        Edit("gone.py", delete=True),
    ],
    ids=repr,
)
def test_an_edit_that_is_unsafe_or_unclear_changes_nothing(edit):
    patch, [complaint] = apply_edits(TREE, Patch(), [edit])
    assert (patch, complaint[:6]) == (Patch(), "Edit 1")


@given(st.lists(st.sampled_from(["..", ".", "", "a", "link", ".git", "pkg", "\0"]), max_size=5))
def test_no_path_leaves_the_tree(parts):
    patch, _ = apply_edits(TREE, Patch(), [Edit("/".join(parts), new="x")])
    for change in patch:
        steps = change.path.split("/")
        assert set(steps) <= {"a", "link", "pkg"}
        assert steps[0] != "link"
