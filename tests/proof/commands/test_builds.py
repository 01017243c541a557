import json

import pytest

from darner.proof.commands.builds import build_first
from darner.records.resource import Resource
from darner.records.tree import MemoryTree

READS_DIST = {"test/a.test.js": "require('../dist/a')"}
BUILT = "npm run build && npm test"


@pytest.mark.parametrize(
    ("scripts", "setup", "files", "expected"),
    [
        ({"build": "tsc"}, "npm ci", READS_DIST, BUILT),
        ({}, "npm ci && npx tsc -p .", READS_DIST, "npx tsc -p . && npm test"),
        ({"build": "tsc", "test": "mocha dist/test"}, "npm ci", {}, BUILT),
        ({"build": "tsc"}, "npm ci", {"test/a.test.js": "require('..')"}, BUILT),
        ({"build": "tsc"}, "npm ci", {"test/a.test.js": "require('../src/a')"}, "npm test"),
        ({"build": "tsc"}, "npm ci", READS_DIST | {"dist/a.js": ""}, "npm test"),
        ({"build": "tsc", "pretest": "npm run build"}, "npm ci", READS_DIST, "npm test"),
        ({}, "npm ci", READS_DIST, "npm test"),
    ],
)
def test_output_that_the_tests_read_is_built_with_the_fix(scripts, setup, files, expected):
    package = {"main": "dist/index.js", "scripts": {"test": "mocha", **scripts}}
    tree = MemoryTree({"package.json": json.dumps(package), **files})
    resource = Resource("app", setup=(setup,), test=("npm test",))
    assert build_first(resource, tree).test == (expected,)
