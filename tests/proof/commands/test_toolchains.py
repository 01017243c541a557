"""Detected commands, run for real: each project's test passes, and fails once its source breaks."""

import asyncio
import json

import pytest

from darner.proof.commands.detection import detect_resource
from darner.proof.commands.environment import environment_for
from darner.proof.commands.scripts import split_checks
from darner.records.patch import Change, Patch
from darner.records.resource import Resource
from darner.records.tree import MemoryTree
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Job, Limits

PYTHON = {
    "src/shop/__init__.py": "import six\n\nANSWER = 42\n",
    "tests/test_shop.py": "import shop\n\ndef test_answer():\n    assert shop.ANSWER == 42\n",
}
APPLICATION = (
    '[project]\nname = "shop"\nversion = "1"\ndescription = ""\n'
    'requires-python = ">=3.11"\ndependencies = ["six==1.16.0"]\n'
)
PACKAGE = (
    f'{APPLICATION}[build-system]\nrequires = ["flit_core==3.12.0"]\n'
    'build-backend = "flit_core.buildapi"\n'
)
GROUP = '[dependency-groups]\ntest = ["pytest==8.3.5"]\n'
POETRY = (
    '[tool.poetry]\nname = "shop"\nversion = "1"\n'
    '[tool.poetry.dependencies]\npython = "^3.11"\nsix = "1.16.0"\n'
    '[tool.poetry.group.dev.dependencies]\npytest = "8.3.5"\n'
)


def node(folder="", **manifest):
    package = {
        "name": "shop",
        "scripts": {"test": "uvu test"},
        "devDependencies": {"uvu": "0.5.6"},
    }
    test = """const { test } = require("uvu");
        test("answer", () => require("assert").equal(require("../shop"), 42));
        test.run();"""
    return {
        f"{folder}package.json": json.dumps(package | manifest),
        f"{folder}shop.js": "module.exports = 42;",
        f"{folder}test/shop.js": test,
    }


NPM_WORKSPACE = {"package.json": '{"private": true, "workspaces": ["apps/*"]}'}
PNPM_WORKSPACE = {"package.json": "{}", "pnpm-workspace.yaml": "packages: ['apps/*']"}

# The files, then the lock file and the commands that write it.
PROJECTS = {
    "pip": ({**PYTHON, "requirements.txt": "six==1.16.0"}, None),
    "pip with groups": ({**PYTHON, "pyproject.toml": PACKAGE + GROUP}, None),
    "no build system": ({**PYTHON, "pyproject.toml": APPLICATION + GROUP}, None),
    "uv": (
        {**PYTHON, "pyproject.toml": PACKAGE + GROUP},
        ("uv.lock", "pip install uv && uv lock"),
    ),
    "Poetry": (
        {**PYTHON, "pyproject.toml": POETRY},
        ("poetry.lock", "pip install poetry && poetry lock"),
    ),
    "Pipenv": ({**PYTHON, "Pipfile": '[packages]\nsix = "==1.16.0"\n'}, None),
    "npm": (NPM_WORKSPACE | node("apps/shop/"), ("package-lock.json", "npm install")),
    "pnpm": (PNPM_WORKSPACE | node("apps/shop/"), ("pnpm-lock.yaml", "npx --yes pnpm@9 install")),
    "Yarn 1": (node(), ("yarn.lock", "npx --yes yarn@1 install")),
    "Yarn 4": (
        node(packageManager="yarn@4.5.3", scripts={"test": "uvu test && npm audit"})
        | {".yarnrc.yml": "pnpEnableEsmLoader: true"},
        ("yarn.lock", "npx --yes @yarnpkg/cli-dist@4.5.3 install --no-immutable"),
    ),
    "Go": (
        {
            "shop.go": "package shop\n\nconst Answer = 42\n",
            "go.mod": "module shop\n\ngo 1.19\n",
            "shop_test.go": 'package shop\n\nimport "testing"\n\n'
            "func TestAnswer(t *testing.T) { if Answer != 42 { t.Fail() } }\n",
        },
        None,
    ),
}


async def run(sandbox, tree, resource, patch=None):
    environment = environment_for(resource, tree)
    prepared = await sandbox.prepare(tree, environment, Limits())
    assert prepared.ok, prepared.results[-1].output
    job = Job(tree, environment, resource.test, patch or Patch(), resource.services)
    (result,) = await sandbox.run(job)
    return result


def passes_and_then_fails(cache, tree, resource, source):
    sandbox = open_sandbox(cache)
    before = tree.read(source)
    broken = Patch.of([Change(source, before, before.replace(b"42", b"410"))])
    passing = asyncio.run(run(sandbox, tree, resource))
    assert passing.exit_code == 0, passing.output
    failing = asyncio.run(run(sandbox, tree, resource, broken))
    assert failing.exit_code == 1, failing.output
    assert "answer" in failing.output.lower()


@pytest.mark.parametrize(("files", "lock"), PROJECTS.values(), ids=PROJECTS)
def test_detected_commands_test_the_patched_tree(cache, files, lock):
    if lock:
        name, command = lock
        locking = Resource("lock", setup=(command,), test=(f"cat {name}",))
        written = asyncio.run(run(open_sandbox(cache), MemoryTree(files), locking))
        files = {**files, name: written.output}
    tree = MemoryTree(files)
    source = next(path for path in files if "= 42" in files[path] and "test" not in path)
    passes_and_then_fails(cache, tree, split_checks(detect_resource(tree, source), tree), source)


def test_a_copy_that_set_up_installed_does_not_hide_the_patch(cache):
    tree = MemoryTree({**PYTHON, "pyproject.toml": PACKAGE})
    resource = Resource("shop", setup=("pip install . pytest==8.3.5",), test=("pytest",))
    passes_and_then_fails(cache, tree, resource, "src/shop/__init__.py")
