import pytest

from darner.policy.patches.weakening import weakening_signs
from tests.kit.patches import patch_and_tree

FILES = {
    "test_pay.py": """\
import pytest

@pytest.mark.parametrize("n", [
    1,
    2,
])
def test_pays(n):
    till = open_till()
    assert till.pay(n) == {
        "paid": n,
    }

def test_refuses():
    with pytest.raises(ValueError):
        pay(-1)
""",
    "pay.test.js": """\
it('pays', async () => {
  await request(app)
    .expect(200);
  expect(total())
    .toBe(3);
});
""",
    "pay_test.go": """\
func TestPay(t *testing.T) {
\tif got := Pay(); got != 3 {
\t\tt.Fatal(got)
\t}
}
""",
    "conftest.py": "import pytest\n",
    "__snapshots__/pay.snap": "exports[`pays 1`] = `\n3\n`;\n",
    "tests/expected.json": '{"paid": 3}\n',
}


def signs(after):
    found = weakening_signs(*patch_and_tree(FILES, after))
    return [(sign.kind, sign.line) for sign in found]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("test_pay.py", "test_refuses", "check_refuses", [("test_removed", 13)]),
        ("test_pay.py", "def test_r", "@pytest.mark.xfail\ndef test_r", [("skip_added", 13)]),
        ("test_pay.py", "    till =", "    return\n    till =", [("skip_added", 8)]),
        ("test_pay.py", '"paid": n', '"paid": ANY', [("assertion_changed", 9)]),
        ("test_pay.py", "    2,\n", "", [("assertion_changed", 5)]),
        ("test_pay.py", "ValueError", "Exception", [("assertion_changed", 14)]),
        ("pay.test.js", "it(", "it.skip(", [("skip_added", 1)]),
        ("pay.test.js", "it(", "xit(", [("skip_added", 1)]),
        ("pay.test.js", "it(", "it.only(", [("focus_added", 1)]),
        ("pay.test.js", "it(", "fit(", [("focus_added", 1)]),
        ("pay.test.js", "'pays'", "'works'", [("test_removed", 1)]),
        ("pay.test.js", "toBe(3)", "toBeDefined()", [("assertion_changed", 4)]),
        ("pay.test.js", "    .expect(200)", "// .expect(200)", [("assertion_changed", 3)]),
        ("pay_test.go", "!= 3", "< 0", [("assertion_changed", 2)]),
        ("pay_test.go", "\tif", '\tt.Skip("later")\n\tif', [("skip_added", 2)]),
        ("conftest.py", "\n", "\ncollect_ignore = ['test_pay.py']\n", [("skip_added", 2)]),
        ("__snapshots__/pay.snap", "3\n", "3\n4\n", [("assertion_changed", 3)]),
        ("tests/expected.json", "3", "4", [("assertion_changed", 1)]),
    ],
)
def test_each_way_to_weaken_a_test_is_a_sign(path, old, new, expected):
    assert signs({path: FILES[path].replace(old, new)}) == expected


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_pay.py", "    2,\n", "    2,\n    0,\n"),
        ("test_pay.py", "def test_r", "def test_new():\n    assert fit('it.only')\n\ndef test_r"),
        ("test_pay.py", '{\n        "paid": n,\n    }', "{'paid': n}"),
        ("test_pay.py", "import pytest", "import os\nimport pytest"),
        ("pay.test.js", "  expect(t", "  query.skip(2); // it.skip\n  expect(t"),
        ("__snapshots__/pay.snap", "`;\n", "`;\n\nexports[`new 1`] = `4`;\n"),
    ],
)
def test_adding_to_a_test_or_reformatting_it_is_no_sign(path, old, new):
    assert signs({path: FILES[path].replace(old, new)}) == []


def test_a_file_may_move_but_not_out_of_the_tests():
    content = FILES["test_pay.py"]
    assert signs({"test_pay.py": None, "tests/test_pay.py": content}) == []
    assert signs({"test_pay.py": None, "old_pay.py": content}) == [("test_removed", 1)]
    assert signs({"test_pay.py": None}) == [("test_removed", 1)]


def test_a_focus_in_a_new_file_is_a_sign():
    assert signs({"new.test.js": "describe.only('x', f);\n"}) == [("focus_added", 1)]
