import json

import pytest

from darner.proof.commands.choice import choose_resource, choose_resources
from darner.proof.commands.settings import Settings, parse_settings
from darner.records.problem import Problem
from darner.records.resource import Resource
from darner.records.tree import MemoryTree

TREE = MemoryTree(
    {
        "api/requirements.txt": "pytest\nruff",
        "api/test_a.py": "def test_a(): pass",
        "web/package.json": json.dumps({"scripts": {"test": "xo && ava"}}),
        "web/test.js": "",
    }
)
API = Resource(
    "api", "api", ("pip install -r requirements.txt",), ("python -m pytest",), ("ruff check .",)
)


def choose(path, toml="", **flags):
    return choose_resource(TREE, path, parse_settings(toml.encode(), TREE), Settings(**flags))


def every(toml="", **flags):
    return choose_resources(TREE, parse_settings(toml.encode(), TREE), Settings(**flags))


def test_with_nothing_given_the_commands_are_detected_and_split():
    assert every() == [API, Resource("web", "web", test=("ava",), lint=("xo",))]
    assert choose("api/a.py") == API


def test_flags_win_over_the_file_and_the_file_over_detection():
    toml = '[resources.shop]\nroot = "api"\ntest = "pytest a"\nlint = "mypy"'
    found = choose("api/a.py", toml, lint=("pyright",))
    assert found == Resource("shop", "api", API.setup, ("pytest a",), ("pyright",))


def test_an_empty_list_means_none():
    assert choose("api/a.py", "[resources.api]\ntest = []").test == ()
    found = choose("web/a.js", "[resources.web]\nlint = []")
    assert (found.test, found.lint) == (("ava",), ())


def test_a_detected_linter_goes_with_the_set_up_that_installed_it():
    assert choose("api/a.py", '[resources.api]\nsetup = "make"').lint == ()


def test_flags_without_a_resource_run_at_the_top_and_so_does_the_rest():
    found = choose("api/a.py", test=("pytest api",))
    assert (found.root, found.test) == ("", ("pytest api",))
    assert found.setup == ("cd api && pip install -r requirements.txt",)


def test_commands_for_the_whole_repository_make_one_resource():
    toml = 'setup = "make"\ntest = "make test"'
    expected = Resource("root", "", ("make",), ("make test",))
    assert [choose("api/a.py", toml)] == [choose("web/a.js", toml)] == every(toml) == [expected]


def test_an_image_alone_moves_nothing():
    found = every(image="node:22")
    assert [(each.root, each.image) for each in found] == [("api", "node:22"), ("web", "node:22")]


def test_a_given_test_command_is_split_too():
    found = choose("web/a.js", test=("cd web && npm test",))
    assert (found.test, found.lint) == (("cd web && ava",), ("cd web && xo",))


def test_the_deepest_root_holds_a_file_and_the_language_settles_a_tie():
    toml = '[resources.py]\ntest = "pytest"\n[resources.js]\ntest = "jest"\n[resources.api]'
    paths = ["a.py", "a.js", "api/a.js", "api2/a.js"]
    assert [choose(path, toml).name for path in paths] == ["py", "js", "api", "js"]


def test_a_file_outside_every_listed_resource_is_detected():
    assert choose("api/a.py", "[resources.web]") == API


def test_a_name_wins_over_the_path():
    assert choose("web/a.js", name="api") == API
    assert every('[resources.shop]\nroot = "api"\n[resources.web]', name="shop")[0].root == "api"


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(Problem, match=r"no resource named mail\. Choose from api, web"):
        choose("a.py", name="mail")
