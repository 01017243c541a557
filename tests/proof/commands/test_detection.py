import json

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from darner.proof.commands.detection import detect_resource, detect_resources
from darner.proof.commands.environment import environment_for
from darner.proof.commands.scripts import split_checks
from darner.records.resource import Resource
from darner.records.tree import MemoryTree

PYTEST = "def test_it():\n    assert True\n"
NODE = json.dumps({"name": "web", "scripts": {"test": "jest"}})
MONOREPO = {
    "package.json": json.dumps({"workspaces": ["apps/*"], "scripts": {"test": "turbo run test"}}),
    "apps/web/package.json": NODE,
    "apps/web/src/cart.test.ts": "",
    "apps/web/test/fixtures/app/package.json": NODE,
    "apps/web/dist/package.json": '{"type": "module"}',
    "services/api/requirements.txt": "flask",
    "services/api/tests/test_api.py": PYTEST,
    "services/api/tests/requirements.txt": "pytest",
    "services/mailer/go.mod": "module mailer",
    "docs/requirements.txt": "sphinx",
    "examples/hello/package.json": NODE,
    "vendor/lib/go.mod": "module lib",
    "node_modules/left/package.json": NODE,
}


def test_a_monorepo_has_a_resource_for_each_real_project():
    found = detect_resources(MemoryTree(MONOREPO))
    assert [(each.name, each.root, each.test) for each in found] == [
        ("apps/web", "apps/web", ("npm test",)),
        ("services/api", "services/api", ("python -m pytest",)),
        ("services/mailer", "services/mailer", ()),
    ]


@pytest.mark.parametrize(
    ("path", "root"),
    [
        ("apps/web/src/new/cart.ts", "apps/web"),
        ("apps/web/dist/cart.js", "apps/web"),
        ("apps/web/test/fixtures/app/index.js", "apps/web"),
        ("services/api/tests/test_api.py", "services/api"),
        ("services/api/templates/cart.html", "services/api"),
        ("services/api/static/cart.js", ""),
        ("services/mailer/send.go", "services/mailer"),
        ("examples/hello/index.js", "examples/hello"),
    ],
)
def test_a_file_belongs_to_the_nearest_project_of_its_language(path, root):
    assert detect_resource(MemoryTree(MONOREPO), path).root == root


def test_a_file_gets_the_same_resource_as_the_listing():
    tree = MemoryTree(MONOREPO)
    assert detect_resource(tree, "services/api/app.py") in detect_resources(tree)


def test_two_languages_in_one_folder_are_two_resources():
    files = {"requirements.txt": "", "test_a.py": PYTEST, "package.json": NODE, "a.test.js": ""}
    tree = MemoryTree(files)
    assert [each.name for each in detect_resources(tree)] == ["root", "root-node"]
    assert detect_resource(tree, "a.js").test == ("npm test",)
    assert detect_resource(tree, "a.py").test == ("python -m pytest",)


def test_a_package_json_without_tests_beside_a_tested_project_is_not_listed():
    tree = MemoryTree({"requirements.txt": "", "test_a.py": PYTEST, "package.json": NODE})
    assert [each.name for each in detect_resources(tree)] == ["root"]


def test_a_member_without_tests_is_tested_from_the_top():
    top = json.dumps({"workspaces": ["packages/*"], "scripts": {"test": "jest"}})
    files = {"package.json": top, "packages/a/package.json": '{"name": "a"}'}
    tree = MemoryTree({**files, "packages/a/a.test.js": ""})
    assert [detect_resource(tree, "packages/a/a.js")] == detect_resources(tree)
    assert detect_resources(tree)[0].root == ""


def test_code_without_a_manifest_is_still_tested():
    tree = MemoryTree({"cart.py": "", "test_cart.py": PYTEST})
    expected = Resource("root", setup=("pip install pytest",), test=("python -m pytest",))
    assert detect_resources(tree) == [expected]
    assert detect_resource(tree, "cart.py") == expected


def test_an_unknown_language_has_no_commands():
    tree = MemoryTree({"main.rs": ""})
    assert detect_resources(tree) == []
    assert detect_resource(tree, "main.rs") == Resource("root")


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        ({"go.mod": "module m\n"}, ()),
        ({"go.mod": "module m\nrequire a.test/b v1.0.0\n"}, ("go mod download",)),
        ({"go.mod": "module m\nrequire a.test/b v1.0.0\n", "vendor/modules.txt": ""}, ()),
    ],
)
def test_go_downloads_only_what_it_lacks(files, setup):
    found = detect_resource(MemoryTree({**files, "m_test.go": ""}), "m.go")
    assert (found.setup, found.test) == (setup, ("go test ./...",))


def test_crlf_and_a_byte_order_mark_change_nothing():
    files = {
        **MONOREPO,
        "services/api/tox.ini": "[testenv]\ndeps =\n  freezegun\n  -r more.txt\n",
        "services/api/more.txt": "ruff\npytest\n",
        "services/api/pyproject.toml": "[project]\nname = 'a'\n[build-system]\n",
        "yarn.lock": "__metadata:\n  version: 6\n",
        ".nvmrc": "20\n",
    }
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}

    def everything(tree):
        return [(each, environment_for(each, tree)) for each in detect_resources(tree)]

    assert everything(MemoryTree(saved)) == everything(MemoryTree(files))


KEYS = st.sampled_from(
    [
        *("scripts", "test", "lint", "workspaces", "packages", "dependencies", "packageManager"),
        *("engines", "node", "project", "tool", "poetry", "uv", "group", "workspace", "members"),
        *("optional-dependencies", "dependency-groups", "build-system", "sources", "path", "name"),
    ]
)
VALUES = st.recursive(
    st.one_of(st.integers(0, 9), st.booleans(), KEYS, st.text("ab*[!'\" &-./", max_size=8)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)


@given(st.dictionaries(KEYS, VALUES), st.text("-re .[]\n'=/a", max_size=30))
def test_a_manifest_of_any_shape_gives_resources_inside_the_tree(manifest, text):
    files = {
        "package.json": json.dumps(manifest),
        "pyproject.toml": tomlkit.dumps(manifest),
        **dict.fromkeys(["requirements.txt", "tox.ini", "setup.py", "pnpm-workspace.yaml"], text),
        "test_a.py": PYTEST,
        "a.test.js": "",
    }
    tree = MemoryTree({**files, **{f"a/{path}": content for path, content in files.items()}})
    resources = detect_resources(tree)
    assert {"root", "a"} <= {resource.name for resource in resources}
    for resource in resources:
        inputs = environment_for(split_checks(resource, tree), tree).inputs
        assert set(inputs or ()) <= set(tree.paths)
