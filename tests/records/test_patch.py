from hypothesis import given
from hypothesis import strategies as st

from darner.records.excerpts import excerpt, one_line
from darner.records.patch import Change, Patch, PatchedTree
from darner.records.tree import MemoryTree

CONTENT = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"\n", b"d"])).map(b"".join)
PATH = st.sampled_from(["a", "b", "c/d"])


@given(CONTENT, CONTENT)
def test_undoing_every_hunk_gives_the_old_file(before, after):
    lines = after.splitlines(keepends=True)
    for hunk in reversed(Change("a", before, after).hunks):
        lines[hunk.new.start : hunk.new.stop] = hunk.removed
    assert b"".join(lines) == before


def test_one_hunk_is_undone_and_the_others_stay():
    change = Change("a", b"1\n2\n3\n", b"one\n2\n3\n4\n")
    assert [change.without(hunk).after for hunk in change.hunks] == [
        b"1\n2\n3\n4\n",
        b"one\n2\n3\n",
    ]
    assert (change.added_lines, change.removed_lines) == ([(1, "one"), (4, "4")], [(1, "1")])


@given(st.dictionaries(PATH, CONTENT), st.dictionaries(PATH, st.none() | CONTENT))
def test_a_patched_tree_reads_as_the_files_would(files, changes):
    base = MemoryTree(files)
    patched = PatchedTree(base, Patch.over(base, changes))
    expected = {path: text for path, text in (files | changes).items() if text is not None}
    assert dict(patched.read_many(patched.paths)) == expected
    assert patched.containing(["b"]) == MemoryTree(expected).containing(["b"])


@given(st.text("ab \n"), st.integers(2, 40), st.sampled_from([0, 0.3, 1]))
def test_cut_text_stays_near_its_limit(text, limit, head):
    assert len(excerpt(text, limit, head)) <= limit + 30
    assert len(one_line(text, limit)) <= limit
