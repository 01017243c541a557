import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.patches.changed_tests import changed_tests, deletes_test_file
from tests.kit.patches import patch_and_tree

CASE = "it('pays', () => {\n  const till = open('a b');\n  expect(till.pay()).toBe(1);\n});\n"


@pytest.mark.parametrize(
    ("after", "counts"),
    [
        (CASE.replace("toBe(1)", "toBe(2)"), True),
        (CASE.replace("'a b'", "'ab'"), True),
        (CASE + "/* one\n two */\n", True),
        (CASE + "#field = 1;\n", True),
        (CASE + "\n// see `pay`\n/* later */\n", False),
        (CASE.replace("(1);", "( 1 ); // one"), False),
        (CASE.replace("\n", "\r\n").replace("  ", "\t"), False),
        ("// nothing left\n", False),
    ],
)
def test_only_a_change_to_code_changes_a_test(after, counts):
    patch, tree = patch_and_tree({"a.test.js": CASE}, {"a.test.js": after})
    assert changed_tests(patch, tree) == ["a.test.js"] * counts


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("test_a.py", "s = '''\nx\n'''\n"),
        ("a.test.ts", "s = `\nx\n`\n"),
        ("a_spec.rb", "s = <<~TEXT\nx\nTEXT\n"),
        ("a_test.go", "s := `\nx\n`\n"),
    ],
)
def test_a_blank_line_counts_where_a_string_can_run_over_lines(path, code):
    assert changed_tests(*patch_and_tree({path: code}, {path: code.replace("x", "x\n")})) == [path]


@given(
    st.lists(st.tuples(st.integers(0, 4), st.sampled_from(["", " \t", "// it's `x`", "/* y */"])))
)
def test_blanks_and_comments_never_change_a_test(insertions):
    lines = CASE.splitlines()
    for place, text in insertions:
        lines.insert(place, text)
    assert not changed_tests(*patch_and_tree({"a.test.js": CASE}, {"a.test.js": "\n".join(lines)}))


def test_a_moved_test_is_changed_only_when_it_is_also_edited():
    for content, changed in ((CASE + "// moved\n", []), (CASE + "it('x', f);\n", ["b.test.js"])):
        patch, tree = patch_and_tree({"a.test.js": CASE}, {"a.test.js": None, "b.test.js": content})
        assert changed_tests(patch, tree) == changed
        assert not deletes_test_file(patch, tree)


@pytest.mark.parametrize(
    ("also", "deletes"),
    [
        ({}, True),
        ({"b.test.js": "it('other', f);\n"}, True),
        ({"notes.md": ""}, True),
        ({"test/setup.js": None}, True),
        ({"a.js": None, "b.js": "pay();\n"}, True),
        ({"a.js": ""}, False),
        ({"a.js": None}, False),
    ],
)
def test_a_test_file_may_go_only_with_a_source_file(also, deletes):
    before = {"a.test.js": CASE, "a.js": "pay();\n", "notes.md": "x\n", "test/setup.js": "go();\n"}
    assert deletes_test_file(*patch_and_tree(before, {"a.test.js": None, **also})) is deletes


def test_emptying_a_tools_configuration_excuses_no_deleted_test():
    before = {"a.test.js": CASE, "jest.config.js": "module.exports = {};\n"}
    assert deletes_test_file(*patch_and_tree(before, dict.fromkeys(before)))


@pytest.mark.parametrize(("line", "counts"), [("# TODO", False), ("#[Depends('a')]", True)])
def test_in_php_a_hash_starts_a_comment_or_an_attribute(line, counts):
    before, after = {"tests/A.php": "pay();\n"}, {"tests/A.php": f"{line}\npay();\n"}
    assert bool(changed_tests(*patch_and_tree(before, after))) is counts
