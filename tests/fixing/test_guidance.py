import re

from darner.fixing.guidance import Guidance
from darner.fixing.shelf import Shelf
from darner.records.tree import MemoryTree, Mode


def guidance(files, modes=None):
    return Guidance(Shelf(MemoryTree(files, modes), str))


def given(text):
    return re.findall(r'<guidance file="(.*?)">', text)


def test_the_root_comes_first_and_a_folder_when_a_file_under_it_is_read():
    paths = ["AGENTS.md", "CLAUDE.md", "a/AGENTS.md", "a/b/CLAUDE.md", "c/AGENTS.md"]
    files = guidance({path: f"Rules of {path}" for path in paths})
    assert given(files.for_paths()) == paths[:2]
    assert given(files.for_paths(["a/b/x.py"])) == paths[2:4]
    assert files.for_paths(["a/y.py"]) == ""


def test_imports_are_followed_but_never_into_vendored_code_secrets_or_circles():
    root = "@docs/style.md @vendor/x/AGENTS.md @.env `@docs/quoted.md` me@docs/quoted.md @../out"
    others = {name: name for name in ("vendor/x/AGENTS.md", ".env", "docs/quoted.md")}
    files = guidance({"CLAUDE.md": root, "docs/style.md": "@../CLAUDE.md", **others})
    assert given(files.for_paths(["vendor/x/y.py"])) == ["CLAUDE.md", "docs/style.md"]


def test_a_link_or_a_copy_is_given_once():
    files = {"AGENTS.md": "Rules", "CLAUDE.md": "AGENTS.md", "a/AGENTS.md": "Rules"}
    assert given(guidance(files, {"CLAUDE.md": Mode.SYMLINK}).for_paths(["a/x"])) == ["AGENTS.md"]


def test_at_most_32_files_are_read():
    files = guidance({f"{n}/AGENTS.md": f"Rule {n}" for n in range(40)})
    assert len(given(files.for_paths(f"{n}/x" for n in range(40)))) == 32


def test_at_most_32_kib_of_a_file_and_128_kib_in_all_are_read():
    files = guidance({f"{n}/AGENTS.md": mark * 50_000 for n, mark in enumerate("VWXYZ")})
    text = files.for_paths(f"{n}/x" for n in range(5))
    assert [text.count(mark) for mark in "VWXYZ"] == [32 * 1024] * 4 + [0]
