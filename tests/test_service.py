"""From a crash under a real Sentry SDK to a proven fix, with nobody asking."""

import os
import subprocess
import sys

import pytest

from tests.kit import till
from tests.kit.installs import npm_packages
from tests.kit.model_server import model_server
from tests.kit.repos import commit, make_repo
from tests.kit.service import eventually, serving
from tests.kit.working import FILES, fix_the_till, role_of

PYTHON_APP = """\
import sentry_sdk
from till.cart import total

sentry_sdk.init(auto_enabling_integrations=False)
total([{"price": 3}])
"""

NODE_FILES = {
    "package.json": '{"name": "tags", "scripts": {"test": "node --test"}}\n',
    "tags.js": "function countTags(post) {\n  return post.tags.length;\n}\n"
    "module.exports = { countTags };\n",
    "tags.test.js": 'const { test } = require("node:test");\n'
    'const assert = require("node:assert");\n'
    'const { countTags } = require("./tags");\n'
    'test("counts", () => assert.equal(countTags({ tags: ["a"] }), 1));\n',
    "app.js": 'require("@sentry/node").init();\nrequire("./tags").countTags({});\n',
}
NODE_FIX = till.submit(
    {"path": "tags.js", "old": "post.tags.length", "new": "(post.tags ?? []).length"},
    {"path": "tags.test.js", "new": 'test("none", () => assert.equal(countTags({}), 0));\n'},
    title="Count a post without tags",
    evidence=[{"path": "tags.js", "quote": "return post.tags.length;"}],
)


def answer(request):
    if role_of(request) == "fixer" and "countTags" in str(request["messages"]):
        return {"tool_calls": [NODE_FIX]}
    return fix_the_till(request)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    home = tmp_path_factory.mktemp("service") / "home"
    with model_server(answer) as model, serving(home, {"DARNER_MODEL_URL": model.url}) as service:
        yield service


def crash_twice(service, name, folder, command, **env):
    """What `darner show` then prints, and its JSON."""

    def darner(*arguments):
        done = service.darner(*arguments, cwd=folder, env={"DARNER_PROJECT": name})
        assert done.code == 0, done.err
        return done

    def crash():
        sdk = {"SENTRY_DSN": project["dsn"], "SENTRY_RELEASE": release, **env}
        assert subprocess.run(command, cwd=folder, env=os.environ | sdk).returncode == 1

    release = commit(folder, {})
    project = darner("project", "create", name, "--json").json
    darner("git", "connect")
    darner("enable", "--yes")
    crash()
    [issue] = darner("issues", "list", "--json").json["data"]
    assert (issue["event_count"], darner("list", "--json").json["data"]) == (1, [])
    crash()
    [run] = eventually(lambda: darner("list", "--json").json["data"])
    return darner("show", run["id"], "--follow").out, darner("show", run["id"], "--json").json


def test_a_python_app_that_crashes_twice_gets_a_proven_fix(service, tmp_path):
    folder = make_repo(tmp_path, {**FILES, "app.py": PYTHON_APP})
    shown, run = crash_twice(service, "till", folder, [sys.executable, "-B", "app.py"])
    assert (run["proof"]["status"], run["issue"]["event_count"]) == ("reproduced", 2)
    assert run["source_commit"]["origin"] == "client_reported_repository"
    assert till.DIAGNOSIS["title"] in shown
    assert till.MENDED in shown


def test_a_node_app_that_crashes_twice_gets_a_proven_fix(service, tmp_path, cache):
    folder, sdk = make_repo(tmp_path, NODE_FILES), npm_packages(cache, "@sentry/node@11.27.0")
    shown, run = crash_twice(service, "tags", folder, ["node", "app.js"], NODE_PATH=str(sdk))
    assert run["proof"]["status"] == "reproduced"
    assert "(post.tags ?? []).length" in shown
