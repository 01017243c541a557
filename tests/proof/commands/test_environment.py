import json

import pytest

from darner.proof.commands.environment import environment_for
from darner.records.resource import Resource
from darner.records.tree import MemoryTree
from darner.sandbox.interface import Runtime

PACKAGE = '[build-system]\n[project]\nname = "shop"\n'
SRC = {"pyproject.toml": PACKAGE, "src/shop/__init__.py": ""}
FLAT = {"pyproject.toml": PACKAGE, "shop/__init__.py": ""}


def environment(files, *setup, root="", test=("python -m pytest",), path=None, env=None):
    resource = Resource("it", root, setup, test, env=env or {})
    return environment_for(resource, MemoryTree(files), path=path)


def package(**manifest):
    return json.dumps(manifest)


@pytest.mark.parametrize(
    ("files", "test", "runtime"),
    [
        ({".python-version": "3.12.4\n", "api/setup.py": ""}, "pytest", Runtime("python", "3.12")),
        (
            {"api/pyproject.toml": 'project.requires-python = ">=3.10"'},
            "pytest",
            Runtime("python", ">=3.10"),
        ),
        (
            {"api/pyproject.toml": 'tool.poetry.dependencies.python = "^3.9"'},
            "pytest",
            Runtime("python", ">=3.9,<4"),
        ),
        ({"api/.nvmrc": "v20.11.0"}, "npm test", Runtime("node", "20")),
        (
            {"api/.nvmrc": "lts/*", "package.json": package(engines={"node": ">=18"})},
            "npm test",
            Runtime("node", ">=18"),
        ),
        ({"api/go.mod": "module a\n\ngo 1.21.3\n"}, "make test", Runtime("go", ">=1.21")),
        ({"api/package.json": package(name="a")}, "pytest", Runtime("python")),
    ],
)
def test_runtimes_come_from_commands_manifests_and_version_files(files, test, runtime):
    assert environment(files, root="api", test=(test,)).runtimes == (runtime,)


def test_the_path_names_the_runtime_only_when_the_tests_do_not():
    assert environment({}, test=(), path="a.ts").runtimes == (Runtime("node"),)
    assert environment({}, path="a.ts").runtimes == (Runtime("python"),)


def test_inputs_follow_includes_and_leave_out_the_sources():
    files = {"api/dev/a.txt": "-r ../b.txt\n-c c.txt\n-e ../lib", "api/b.txt": "flask>=3"}
    files |= {"api/dev/c.txt": "", "lib/pyproject.toml": PACKAGE, "lib/a.py": "", "api/a.py": ""}
    found = environment(files, "cd api && python3 -m pip install -q -r dev/a.txt 'pytest>=8'")
    assert found.inputs == ("api/b.txt", "api/dev/a.txt", "api/dev/c.txt", "lib/pyproject.toml")


def test_inputs_of_a_workspace_are_all_its_manifests():
    manifests = {
        "a/package.json": package(scripts={"prepare": "husky"}),
        "b/package.json": "{}",
        "package.json": package(workspaces=["a", "b"]),
        "yarn.lock": "",
    }
    files = {**manifests, "c/package.json": "{}", "a/index.js": ""}
    setup = ("npm install --global yarn@1", "cd .. && yarn install --frozen-lockfile")
    assert environment(files, *setup, root="a").inputs == tuple(manifests)


def test_inputs_of_a_uv_workspace_are_all_its_manifests():
    top = 'tool.uv.workspace.members = ["*"]'
    files = {"a/pyproject.toml": PACKAGE, "b/pyproject.toml": PACKAGE, "pyproject.toml": top}
    files["uv.lock"] = ""
    found = environment(files, "pip install --prefix /env uv", "uv sync", root="a")
    assert found.inputs == tuple(files)


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        ({}, "make deps"),
        ({}, "npm ci && npm run build"),
        ({}, "yarn build"),
        ({}, "npm ci --prefix=web"),
        ({}, "pip install $(cat list)"),
        (SRC, "pip install ."),
        (SRC, "uv sync --no-editable"),
        ({"requirements.txt": "./lib"}, "pip install -r requirements.txt"),
        ({"setup.py": "setup(ext_modules=[])"}, "pip install -e ."),
        ({"pyproject.toml": 'build-system.build-backend = "maturin"'}, "pip install -e ."),
        ({"package.json": package(scripts={"postinstall": "tsc"})}, "npm ci"),
        ({"package.json": package(dependencies={"a": "file:../a"})}, "yarn"),
    ],
)
def test_a_set_up_that_may_read_the_sources_depends_on_the_whole_tree(files, setup):
    assert environment(files, setup).inputs is None


@pytest.mark.parametrize(
    ("files", "setup", "folders"),
    [
        (SRC, "pip install -e .", None),
        (SRC, "uv sync", None),
        (SRC, "pip install '.[test]'", "/work/src"),
        (SRC, "pip install pytest", "/work/src"),
        (SRC, "poetry install --no-root", "/work/src"),
        (FLAT, "pip install .", "/work"),
        (FLAT, "make install", "/work"),
        (FLAT, "pip install pytest", None),
        ({"setup.py": 'setup(package_dir={"": "lib"})'}, "pip install .", "/work/lib"),
        ({"lib/setup.py": "setup()"}, "pip install ./lib", "/work/lib"),
        ({"src/__init__.py": "", "src/a.py": ""}, "pip install pytest", None),
        ({"src/types.py": ""}, "pip install pytest", None),
    ],
)
def test_tests_import_the_tree_and_not_an_installed_copy(files, setup, folders):
    assert environment(files, setup).variables.get("PYTHONPATH") == folders


def test_the_resources_own_variables_are_kept():
    found = environment(SRC, env={"TZ": "UTC", "PYTHONPATH": "stubs"})
    assert found.variables == {"TZ": "UTC", "PYTHONPATH": "stubs:/work/src"}
