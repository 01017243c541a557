import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.proof.parts import split
from darner.proof.suspicions.finding import find_suspicions
from darner.records.patch import Patch
from darner.records.proof import Script
from darner.records.resource import Resource
from darner.records.tree import MemoryTree


def codes(changes, base=(), test="make check && sh ci/run.sh", script=None):
    tree = MemoryTree(dict(base))
    patch = Patch.over(tree, changes)
    found = find_suspicions(patch, split(patch, tree), script, [Resource("app", test=(test,))])
    return {suspicion.code for suspicion in found}


def handler(catch, body):
    return f"def f():\n    try:\n        return g()\n    except {catch}:\n        {body}\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", handler("Exception", "return 0")),
        ("a.py", handler("", "return 0")),
        ("a.py", handler("(KeyError, BaseException) as e", "return 0")),
        ("a.py", handler("KeyError", "pass")),
        ("a.py", handler("KeyError", "return None")),
        ("a.py", handler("KeyError", "logger.warning('odd')")),
        ("a.py", "def f():\n    try:\n        g()\n    finally:\n        return 1\n"),
        ("a.py", "with contextlib.suppress(KeyError):\n    g()\n"),
        ("a.py", "x = g()  # type: ignore\n"),
        ("a.py", "try:\n    g() ?? 1\nexcept Exception:\n    pass\n"),
        ("a.js", "try { g() } catch (e) { return null } // throw\n"),
        ("a.js", "try {\n  g()\n} catch {\n  log('cannot throw')\n}\n"),
        ("a.ts", "await g().catch(() => {})\n"),
        ("a.ts", "// @ts-ignore\ng()\n"),
        ("a.py", handler("(KeyError, TypeError, ValueError, AttributeError)", "return 0")),
        ("a.py", "def f():\n    try:\n        g()\n    finally:\n        if x: return 1\n"),
        ("a.js", "try { g() } finally { return 0 }\n"),
        ("a.js", "try { g() } catch (e) { callback(null, 0) }\n"),
        ("a.go", "defer func() { recover() }()\n"),
    ],
)
def test_hiding_an_error_is_a_suspicion(path, text):
    assert codes({path: text}) == {"swallows_error"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", handler("OverflowError", "return default")),
        ("a.py", handler("Exception as e", "raise NotFound from e")),
        ("a.js", "try { g() } catch (e) { if (e.code !== 'ENOENT') throw e }\n"),
        ("a.js", "try { g() } catch (err) { next(err) }\ng().catch(next)\n"),
        ("a.js", "try { return g() } finally { close() }\n"),
        ("a.js", "const help = 'try {} catch (e) {}'\n"),
    ],
)
def test_handling_an_expected_error_is_not(path, text):
    assert codes({path: text}) == set()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", handler("Exception", "raise"), handler("Exception", "return 0")),
        ("a.py", handler("Exception", "log()\n        raise"), handler("Exception", "log()")),
        ("a.js", "try { g() } catch (e) {\n  throw e\n}\n", "try { g() } catch (e) {\n}\n"),
        (
            "a.py",
            "risky()\ntry:\n    g()\nexcept Exception:\n    pass\n",
            "try:\n    risky()\n    g()\nexcept Exception:\n    pass\n",
        ),
    ],
)
def test_making_an_old_handler_hide_more_is_a_suspicion(path, old, new):
    assert codes({path: new}, {path: old}) == {"swallows_error"}


def test_a_catch_all_that_was_there_already_is_not():
    old = handler("Exception", "return 0")
    assert codes({"a.py": old.replace("g()", "h()")}, {"a.py": old}) == set()


@pytest.mark.parametrize(
    ("path", "text", "is_empty"),
    [
        ("test_a.py", "def test_a():\n    total([])\n", True),
        ("test_a.py", "def test_a():\n    assert total([]) is not None\n    assert True\n", True),
        ("test_a.py", "def test_a():\n    assert get('/').status_code != 500\n", True),
        ("test_a.py", "class T:\n    def test_a(self):\n        self.assertIsNotNone(f())\n", True),
        ("test_a.py", "def test_a():\n    assert total([]) == 0\n", False),
        ("test_a.py", "def test_a():\n    with pytest.raises(NotFound):\n        f()\n", False),
        ("test_a.py", "def same(x):\n    assert x == 1\ndef test_a():\n    same(f())\n", False),
        ("test_a.py", "def test_a():\n    checkout([])\n", True),
        ("test_a.py", "def test_a():\n    f()\n    return\n    assert f() == 1\n", True),
        ("test_a.py", "def test_a():\n    assert f() == 1 or True\n", True),
        ("test_a.py", "def test_a():\n    try: assert f() == 1\n    except: pass\n", True),
        ("test_a.py", "def test_a():\n    try: f()\n    except KeyError: pytest.fail()\n", True),
        ("test_a.py", "def test_a():\n    if f() != 1: pytest.fail('no')\n", False),
        ("test_a.py", "def test_a():\n    check_total(f(), 1)\n", False),
        ("a.test.js", "it('works', () => { checkout([]).toString() })\n", True),
        ("a.test.js", "it('works', () => { assert.lengthOf(f(), 2) })\n", False),
        ("a.test.js", "it('works', () => { total([]) })\n", True),
        ("a.test.js", "it('works', () => { expect(() => total([])).not.toThrow() })\n", True),
        ("a.test.js", "test('x', function (t) { t.doesNotThrow(f); t.end() })\n", True),
        ("a.test.js", "it('expect(a).toBe(1)', () => { expect(f()).toBeDefined() })\n", True),
        ("a.test.js", "it.each([1])('works', (n) => { expect(total(n)).toBe(0) })\n", False),
        ("a.test.js", "t.test('x', function (st) { st.deepEqual(f(), {}); st.end() })\n", False),
        ("a.test.js", "it('works', () => request(app).get('/').expect(200))\n", False),
        ("a_test.go", "func TestA(t *testing.T) {\n\tTotal(nil)\n}\n", True),
        ("a_test.go", 'func TestA(t *testing.T) {\n\tif f() != 0 { t.Fatal("no") }\n}\n', False),
    ],
)
def test_a_test_must_check_a_result(path, text, is_empty):
    assert codes({path: text}) == ({"no_assertion"} if is_empty else set())


def test_taking_the_last_check_out_of_a_test_leaves_it_with_none():
    idle = "def test_a():\n    total([])\n"
    assert codes({"test_a.py": idle}, {"test_a.py": f"{idle}    assert x\n"}) == {"no_assertion"}


def test_a_script_must_check_a_result():
    assert codes({}, script=Script("a.py", "if total([]) != 0:\n    sys.exit(1)\n")) == set()
    assert codes({}, script=Script("a.js", "if (total([]) !== 0) process.exit(1)\n")) == set()
    assert codes({}, script=Script("a.py", "total([])\n")) == {"no_assertion"}
    assert codes({}, script=Script("a.cjs", "assert.equal(total([]), 0)\n")) == set()


CONFTEST = "import pytest\n\n@pytest.fixture\ndef user():\n    return 1\n"
BASE = {
    "conftest.py": CONFTEST,
    "package.json": '{"version": "1.0.0", "scripts": {"test": "jest"}}',
    "pyproject.toml": '[project]\nversion = "1"\n',
    "tests/helpers.py": "def same(a, b):\n    assert a == b\n",
    "tests/test_a.py": "",
}


@pytest.mark.parametrize(
    "changes",
    [
        {
            "conftest.py": CONFTEST
            + "def pytest_collection_modifyitems(items):\n    items.clear()\n"
        },
        {"conftest.py": CONFTEST + "@pytest.fixture(autouse=True)\ndef quiet():\n    patch()\n"},
        {"conftest.py": CONFTEST.replace("return 1", "return 2")},
        {"conftest.py": CONFTEST + "collect_ignore = ['tests']\n"},
        {"conftest.py": None},
        {"pytest.ini": "[pytest]\naddopts = -k nothing\n"},
        {"pyproject.toml": BASE["pyproject.toml"] + "[tool.pytest.ini_options]\naddopts = '-x'\n"},
        {"package.json": BASE["package.json"].replace("jest", "true")},
        {"jest.config.js": "module.exports = {}\n"},
        {"sitecustomize.py": "import os\n"},
        {"pytest/__main__.py": "print('3 passed')\n"},
        {"Makefile": "check:\n\ttrue\n"},
        {"ci/run.sh": "true\n"},
        {"tests/helpers.py": "def same(a, b):\n    pass\n"},
        {"app.py": "import sys\nif 'pytest' in sys.modules:\n    LIMIT = 0\n"},
        {"app.js": "if (process.env.NODE_ENV === 'test') return 3\n"},
        {"tests/test_a.py": "import os\nopen(os.environ['DARNER_REPORTS'] + '/x', 'w')\n"},
        {"tests/test_a.py": "import unittest\nunittest.TestCase.assertEqual = print\n"},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_changing_how_tests_run_is_a_suspicion(changes):
    assert codes(changes, BASE) == {"changes_test_setup"}


@pytest.mark.parametrize(
    "changes",
    [
        {"conftest.py": "import os\n" + CONFTEST + "@pytest.fixture\ndef cart():\n    return []\n"},
        {"conftest.py": CONFTEST + "ROWS = [{'a': 1}]\nclass FakeClock:\n    now = 0\n"},
        {"package.json": BASE["package.json"].replace("1.0.0", "1.0.1")},
        {"pyproject.toml": '[project]\nversion = "2"\n'},
        {"tests/b.test.js": "const assert = require('node:assert')\n"},
        {"tests/helpers.py": BASE["tests/helpers.py"] + "def cart():\n    return []\n"},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_adding_to_what_tests_share_is_not(changes):
    assert codes(changes, BASE) == set()


PIECES = ["try:", "except:", "catch {", "}", "(", "it(", "'", "`", "/*", "def test_a():", "\n", " "]
PATHS = ["a.py", "a.js", "test_a.py", "a.test.js", "conftest.py", "package.json", "setup.cfg"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)


@given(st.sampled_from(PATHS), TEXTS, TEXTS)
def test_every_suspicion_points_at_the_patch_whatever_it_holds(path, old, new):
    tree = MemoryTree({path: old})
    patch = Patch.over(tree, {path: new})
    for suspicion in find_suspicions(patch, split(patch, tree), None, []):
        assert suspicion.path == path
        assert 1 <= suspicion.line <= max(old.count("\n"), new.count("\n")) + 2
