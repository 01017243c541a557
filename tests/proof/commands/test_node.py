import json

import pytest

from darner.proof.commands.detection import detect_resource
from darner.records.tree import MemoryTree

GLOBAL = "npm install --global "


def detect(files=(), **manifest):
    tree = MemoryTree({"package.json": json.dumps(manifest), "test/a.js": "", **dict(files)})
    return detect_resource(tree, "index.js")


@pytest.mark.parametrize(
    ("files", "pinned", "setup"),
    [
        ({}, "", ["npm install"]),
        ({"package-lock.json": ""}, "", ["npm ci"]),
        ({"yarn.lock": ""}, "", [GLOBAL + "yarn@1", "yarn install --frozen-lockfile"]),
        (
            {"pnpm-lock.yaml": "lockfileVersion: '6.0'"},
            "",
            [GLOBAL + "pnpm@8", "pnpm install --frozen-lockfile"],
        ),
        ({}, "pnpm@10.4.1+sha512.abc", [GLOBAL + "pnpm@10.4.1", "pnpm install"]),
        (
            {"yarn.lock": ""},
            "yarn@4.5.0",
            [GLOBAL + "@yarnpkg/cli-dist@4.5.0", "yarn install --immutable"],
        ),
        (
            {"yarn.lock": "__metadata:\n  version: 6", ".yarnrc.yml": "yarnPath: .yarn/yarn.cjs"},
            "",
            [GLOBAL + "yarn@1", "yarn install --immutable"],
        ),
    ],
)
def test_the_package_manager_is_the_one_that_the_repository_uses(files, pinned, setup):
    assert list(detect(files, packageManager=pinned, dependencies={"a": "1"}).setup) == setup


def test_a_package_without_dependencies_needs_no_set_up():
    assert detect(scripts={"test": "node --test"}).setup == ()


def test_without_tests_unlocked_tools_are_installed_only_for_code_that_needs_them():
    tools = {"devDependencies": {"eslint": "9"}, "scripts": {"lint": "eslint"}}
    assert (detect(**tools).setup, detect(**tools).lint) == ((), ())
    assert detect({"tsconfig.json": "{}"}, **tools).setup == ("npm install",)


@pytest.mark.parametrize(
    ("folder", "setup"),
    [
        ("apps/web", (GLOBAL + "pnpm@9", "cd ../.. && pnpm install --frozen-lockfile")),
        ("apps/old", ("npm install",)),
    ],
)
def test_a_workspace_member_installs_from_the_top(folder, setup):
    files = {
        "package.json": "{}",
        "pnpm-lock.yaml": "lockfileVersion: '9.0'",
        "pnpm-workspace.yaml": "packages:\n- './apps/*'\n- '!apps/old'",
        f"{folder}/package.json": '{"dependencies": {"a": "1"}}',
    }
    assert detect_resource(MemoryTree(files), f"{folder}/a.js").setup == setup


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": "mocha"}, "npm test"),
        ({"test": 'echo "Error: no test specified" && exit 1'}, None),
        ({"test": "echo start && mocha"}, "npm test"),
        ({"test": "jest --watchAll --coverage"}, "jest --coverage"),
        ({"test": "jest --watchAll=false"}, "npm test"),
        ({"test": "jest --watch", "test:ci": "jest --ci"}, "npm run test:ci"),
        ({"test": "vitest watch"}, "vitest"),
    ],
)
def test_the_test_command_runs_tests_and_ends(scripts, command):
    assert detect(scripts=scripts).test == ((command,) if command else ())


def test_a_test_script_without_test_files_is_no_test_command():
    tree = MemoryTree({"package.json": '{"scripts": {"test": "mocha"}}', "latest.js": ""})
    assert detect_resource(tree, "latest.js").test == ()


def test_without_a_script_the_runner_is_called_directly():
    assert detect(devDependencies={"vitest": "3"}).test == ("vitest run",)
    assert detect({"test/a.js": 'require("node:test")'}).test == ("node --test",)


@pytest.mark.parametrize(
    ("script", "installed", "lint"),
    [
        ("eslint .", {"eslint": "9"}, ("npm run lint",)),
        ("eslint .", {}, ()),
        ("eslint --fix .", {"eslint": "9"}, ()),
    ],
)
def test_the_lint_script_runs_when_it_is_installed_and_only_reads(script, installed, lint):
    assert detect(scripts={"lint": script, "test": "ava"}, devDependencies=installed).lint == lint
