import subprocess

import pytest

from tests.kit import till
from tests.kit.command import darner
from tests.kit.repos import diff_of, git, make_repo, write_files


def prove(folder, files, changes, *flags, error=None):
    repo = make_repo(folder / "repo", files)
    if error:
        (folder / "error.txt").write_text(error)
        flags += ("--error", folder / "error.txt")
    done = darner("prove", "-", "--repo", repo, *flags, stdin=diff_of(repo, changes))
    assert git(repo, "status", "--porcelain") == ""
    return done


def test_a_proven_patch_exits_0(tmp_path):
    done = prove(tmp_path, till.FILES, till.GOOD_PATCH, "--json", error=till.TRACEBACK)
    proof, checks = done.json["proof"], done.json["repository_checks"]
    assert done.code == 0
    assert (proof["status"], proof["reason"], proof["suspicions"]) == ("reproduced", None, [])
    assert [(c["status"], c["exit_code"], "output" in c) for c in checks["commands"]] == [
        ("passed", 0, False)
    ]
    assert "reason" not in checks


def test_a_refuted_patch_exits_1_and_shows_why(tmp_path):
    wrong = till.GOOD_PATCH | {"till/cart.py": till.FIXED_CART.replace(", 1)", ", 0)")}
    done = prove(tmp_path, till.FILES, wrong)
    assert done.code == 1
    assert "refuted (fails_after)" in done.out
    assert "0 != 3" in done.out


def test_a_test_that_raises_the_production_error_itself_is_not_reproduced(tmp_path):
    forged = (
        "\n    def test_it(self):\n        if 'get(' not in open('till/cart.py').read():\n"
        "            raise KeyError('quantity')\n"
    )
    changes = till.GOOD_PATCH | {"tests/test_cart.py": till.TESTS + forged}
    proof = prove(tmp_path, till.FILES, changes, "--json", error=till.TRACEBACK).json["proof"]
    assert proof["status"] != "reproduced"


NODE_SOURCE = "exports.total = function total(cart) {\n  return cart.items.length;\n};\n"
NODE_TEST = """\
const test = require('node:test');
const assert = require('node:assert');
const { total } = require('../cart');
"""
NODE_CASE = "test('%s', () => { assert.strictEqual(total(%s), 0); });\n"
NODE_FIX = {"cart.js": NODE_SOURCE.replace("cart.items", "(cart.items ?? [])")}


def crash(folder, files, *command):
    write_files(folder / "deployed", files)
    return subprocess.run(command, cwd=folder / "deployed", capture_output=True, text=True).stderr


@pytest.fixture
def node_error(tmp_path):
    return crash(
        tmp_path,
        {"cart.js": NODE_SOURCE, "main.js": "require('./cart').total({})"},
        "node",
        "main.js",
    )


def test_an_npm_test_that_also_lints_is_proved_by_its_tests(tmp_path, node_error):
    old = NODE_TEST + NODE_CASE % ("empty", "{ items: [] }")
    files = {
        "package.json": '{"scripts": {"lint": "exit 1", "test": "npm run lint && node --test"}}',
        "cart.js": NODE_SOURCE,
        "test/cart.test.js": old,
    }
    changes = NODE_FIX | {"test/cart.test.js": old + NODE_CASE % ("bare", "{}")}
    result = prove(tmp_path, files, changes, "--json", error=node_error).json
    assert result["proof"]["status"] == "reproduced"
    assert [c["status"] for c in result["repository_checks"]["commands"]] == ["passed", "failed"]


def test_a_script_stands_in_where_there_are_no_tests(tmp_path, node_error):
    script = tmp_path / "check.cjs"
    script.write_text("require('assert').strictEqual(require('./cart').total({}), 0);\n")
    done = prove(
        tmp_path, {"cart.js": NODE_SOURCE}, NODE_FIX, "--script", script, "--json", error=node_error
    )
    assert (done.code, done.json["proof"]["status"]) == (0, "reproduced")


GO_SOURCE = "package cart\n\nfunc First(prices []int) int {\n\treturn prices[0]\n}\n"
GO_TEST = 'package cart\n\nimport "testing"\n'
GO_CASE = '\nfunc Test%s(t *testing.T) {\n\tif First(%s) != 0 {\n\t\tt.Fatal("wrong")\n\t}\n}\n'


def test_a_go_panic_is_reproduced(tmp_path):
    old = GO_TEST + GO_CASE % ("One", "[]int{0}")
    files = {
        "go.mod": "module shop\n\ngo 1.19\n",
        "cart/cart.go": GO_SOURCE,
        "cart/cart_test.go": old,
    }
    main = 'package main\n\nimport "shop/cart"\n\nfunc main() { cart.First(nil) }\n'
    error = crash(tmp_path, files | {"main.go": main}, "go", "run", ".")
    changes = {
        "cart/cart.go": GO_SOURCE.replace(
            "\treturn", "\tif len(prices) == 0 {\n\t\treturn 0\n\t}\n\treturn"
        ),
        "cart/cart_test.go": old + GO_CASE % ("None", "nil"),
    }
    assert (
        prove(tmp_path, files, changes, "--json", error=error).json["proof"]["status"]
        == "reproduced"
    )


@pytest.mark.parametrize(
    ("patch", "flags", "named"),
    [
        ("", (), "changes no file"),
        ("--- a/gone.py\n+++ b/gone.py\n@@ -1 +1 @@\n-a\n+b\n", (), "does not apply"),
        (None, ("--script", "README.md"), "how to run README.md"),
        (None, ("--error", "-"), "stdin"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, patch, flags, named):
    repo = make_repo(tmp_path, till.FILES)
    diff = diff_of(repo, till.GOOD_PATCH) if patch is None else patch
    done = darner("prove", "-", *flags, cwd=repo, stdin=diff)
    [line] = done.err.splitlines()
    assert (done.code, named in line) == (2, True)


def test_a_script_saved_on_windows_runs_the_same(tmp_path):
    script = tmp_path / "CHECK.SH"
    script.write_bytes(b"\xef\xbb\xbfset -e\r\ngrep -q 'get(' till/cart.py\r\n")
    done = prove(tmp_path, till.FILES, {"till/cart.py": till.FIXED_CART}, "--script", script)
    assert done.code == 0, done.out
