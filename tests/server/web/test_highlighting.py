import html
import re

from hypothesis import given
from hypothesis import strategies as st

from darner.git.diffs import write_diff
from darner.records.patch import Patch
from darner.records.tree import MemoryTree
from darner.server.web.highlighting import diff_files, source_lines

PIECES = (
    "def f():",
    "<b>",
    '"""',
    "# c",
    "-- a",
    "++ b",
    "diff --git a/x b/x",
    "@@ -1 +1 @@",
    "&lt;",
)
lines = st.lists(
    st.lists(st.sampled_from((*PIECES, " ", "\t")), max_size=3).map("".join), max_size=12
)
paths = st.sampled_from(["a.py", "my file.js", "b/x b/y.html", "Makefile", "notes"])


def plain(markup):
    assert set(re.findall(r"<(\w+)", markup)) <= {"span"}
    return html.unescape(re.sub(r"<[^>]*>", "", str(markup)))


@given(lines, paths)
def test_colouring_keeps_every_character(code, path):
    assert [plain(line.text) for line in source_lines(code, path)] == code


@given(lines, lines, paths)
def test_each_line_of_a_diff_has_its_place_in_both_files(old, new, path):
    before, after = ("".join(f"{line}\n" for line in side) for side in (old, [*new, "end"]))
    [file] = diff_files(write_diff(Patch.over(MemoryTree({path: before}), {path: after})))
    assert file.path == path
    assert file.added - file.removed == len(new) + 1 - len(old)
    for line in file.lines:
        assert line.old is None or plain(line.text) == old[line.old - 1]
        assert line.new is None or plain(line.text) == [*new, "end"][line.new - 1]


def test_code_is_coloured_by_its_files_name():
    assert '<span class="k">def</span>' in source_lines(["def f():"], "a.py")[0].text


def test_a_word_on_a_withheld_file_is_not_lost():
    note = '# The changes to "a.py" are withheld: they matched a secret.'
    assert [line.text for file in diff_files(f"{note}\n") for line in file.lines] == [note]
