import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.tests import changed_tests, deletes_test_file, is_test, is_test_support
from darner.records.tree import MemoryTree
from tests.kit.patches import patch_and_tree

EMPTY = MemoryTree({})
NEXT = MemoryTree({"web/package.json": '{"dependencies": {"next": "15"}}'})
CASE = "it('pays', () => {\n  const till = open('a b');\n  expect(till.pay()).toBe(1);\n});\n"

TESTS = """
    a.test.ts a.spec.rb a.it.js a.e2e.tsx a_test.exs tests.py test_pay.py pay_spec.rb test_pay.rb
    PayTest.java PayTests.java PayTest.kt PayTests.cs test-pay.mjs pay-test.tsx lib/test.js
    tests/pay.rs spec/pay.rb e2e/pay.ts __tests__/dateUtils.js src/helpers/__tests__/date.ts
    tests/test_helpers.py test/support/db.test.js pay/pay_test.go spec/pay_spec.cr pay_test.nim
"""
SUPPORT = """
    conftest.py tests/conftest.py tests/__init__.py tests/factories.py tests/settings.py
    test/setup.js tests/test-utils.js src/test-utils.ts __tests__/testHelpers.js src/setupTests.ts
    test/pay-helpers.js test/helpers/db.js spec/support/db.rb spec/rails_helper.rb test/pay.go
    tests/data/a.json test/fixtures/a.test.js src/__mocks__/api.ts pay/testdata/a_test.go
    src/__snapshots__/a.test.js.snap src/orders.test.json pay/fixtures/a.json src/_wip.test.ts
    e2e/playwright.config.ts test/types.d.ts
"""
NEITHER = """
    latest.js contest.py a.check.ts Contest.java pay/test.go internal/spec/parse.go README.it.md
    locales/app.it.json openapi.spec.yaml league/fixtures/views.py src/helpers/date.ts pay/_core.py
"""


@pytest.mark.parametrize("path", TESTS.split())
def test_a_usual_name_or_place_makes_a_test(path):
    assert (is_test(path, EMPTY), is_test_support(path, EMPTY)) == (True, False)


@pytest.mark.parametrize("path", SUPPORT.split())
def test_what_only_serves_tests_is_support(path):
    assert (is_test(path, EMPTY), is_test_support(path, EMPTY)) == (False, True)


@pytest.mark.parametrize("path", NEITHER.split())
def test_application_files_are_neither(path):
    assert (is_test(path, EMPTY), is_test_support(path, EMPTY)) == (False, False)


@pytest.mark.parametrize("path", ["web/app/test/page.tsx", "web/src/pages/e2e/mocks/index.tsx"])
def test_a_served_route_is_application_code(path):
    assert not is_test(path, NEXT)
    assert not is_test_support(path, NEXT)


@pytest.mark.parametrize("path", ["web/app/a.test.tsx", "web/app/__tests__/a.tsx", "app/test/a.js"])
def test_routes_may_have_tests_and_other_projects_have_no_routes(path):
    assert is_test(path, NEXT)


def test_a_script_named_after_a_changed_file_is_its_test():
    path = "src/__tests__/utils.ts"
    assert is_test(path, EMPTY, [path, "src/utils.ts"])
    assert not is_test(path, EMPTY, [path, "src/pay.ts"])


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
