import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.proof.commands.scripts import split_checks
from darner.records.resource import Resource
from darner.records.tree import MemoryTree


def split(scripts, command="npm test", lint=(), path="package.json", **manifest):
    tree = MemoryTree({path: json.dumps({"scripts": scripts, **manifest})})
    resource = split_checks(Resource("root", test=(command,), lint=lint), tree)
    return list(resource.test), list(resource.lint)


SPLITS = {
    "a linter in the script": ({"test": "eslint . && mocha"}, ["mocha"], ["eslint ."]),
    "a linter before and an audit after": (
        {
            "pretest": "npm run --silent lint",
            "lint": "./check.sh",
            "test": "npm run unit",
            "unit": "tape 'test/**/*.js'",
            "posttest": "npx npm@'>=10.2' audit --production",
        },
        ["npm run unit"],
        ["npm run --silent lint"],
    ),
    "a build stays in front": (
        {"pretest": "npm run build", "build": "tsc --noEmit && tsc -p .", "test": "jest"},
        ["tsc -p . && jest"],
        ["tsc --noEmit"],
    ),
    "run-s with a pattern": (
        {"test": "run-s -s test:*", "test:types": "tsd", "test:unit": "ava", "test:a:b": "no"},
        ["npm run test:unit"],
        ["npm run test:types"],
    ),
    "variables reach each step": (
        {"test": "cross-env TZ=UTC npm run all", "all": "xo && ava"},
        ["cross-env TZ=UTC ava"],
        ["cross-env TZ=UTC xo"],
    ),
    "quotes and brackets are not cut": (
        {"test": "eclint check $(ls | grep 'a && b') && mocha -g \"c && d\""},
        ['mocha -g "c && d"'],
        ["eclint check $(ls | grep 'a && b')"],
    ),
    "an upload of coverage goes": (
        {"test": "nyc mocha && nyc report | coveralls"},
        ["nyc mocha"],
        [],
    ),
    "an alternative keeps its reach": (
        {"pretest": "rm -r out || true", "test": "standard && tap"},
        ["(rm -r out || true) && tap"],
        ["standard"],
    ),
    "nothing but a linter": ({"test": "eslint ."}, [], ["npm test"]),
}


@pytest.mark.parametrize(("scripts", "test", "lint"), SPLITS.values(), ids=SPLITS)
def test_lint_steps_leave_the_test_command(scripts, test, lint):
    assert split(scripts) == (test, lint)


@pytest.mark.parametrize(
    "scripts",
    [
        {},
        {"pretest": "tsc", "test": "jest", "lint": "eslint ."},
        {"test": "prettier --write generated && jest"},
        {"test": "mocha test/eslint"},
        {"test": "cd app && eslint . && jest"},
        {"test": "jest --coverage | coveralls"},
        {"test": "npm test && npm test"},
    ],
)
def test_a_script_with_nothing_safe_to_move_stays_as_it_is(scripts):
    assert split(scripts) == (["npm test"], [])


def test_arguments_reach_the_runner_and_not_the_hooks():
    scripts = {"test": "xo && jest", "posttest": "rm -r out"}
    assert split(scripts, "npm test -- --ci") == (["jest --ci && rm -r out"], ["xo"])
    assert split(scripts, "yarn test --ci") == (["jest --ci && rm -r out"], ["xo"])


def test_a_call_in_another_package_is_not_read_as_this_one():
    assert split({"test": "xo && jest"}, "npm test -w api") == (["npm test -w api"], [])


def test_a_given_command_may_change_folder_first():
    found = split({"test": "xo && jest"}, "cd web && npm test", path="web/package.json")
    assert found == (["cd web && jest"], ["cd web && xo"])


def test_a_lint_command_is_not_listed_twice():
    scripts = {"pretest": "npm run -s lint", "lint": "xo", "test": "ava"}
    assert split(scripts, lint=("npm run lint",)) == (["ava"], ["npm run lint"])


def test_yarn_berry_has_no_hooks_and_finds_programs_itself():
    scripts = {"pretest": "never", "test": "xo && jest --ci"}
    found = split(scripts, "yarn test", packageManager="yarn@4.5.0")
    assert found == (["yarn exec 'jest --ci'"], ["yarn exec xo"])


@given(st.lists(st.sampled_from(["tsc", "jest", "mocha a", "eslint .", "xo", "npm audit"])))
def test_steps_that_are_not_checks_keep_their_order(steps):
    kept = [step for step in steps if step in ("tsc", "jest", "mocha a")]
    test, lint = split({"test": " && ".join([*steps, "standard", "ava"])})
    assert test == [" && ".join([*kept, "ava"])]
    assert set(lint) == {"standard", *steps} - {*kept, "npm audit"}
