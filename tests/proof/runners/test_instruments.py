"""The probes at their real places, in the real sandbox."""

import asyncio

import pytest

from darner.proof.runners.instruments import Watch, instrument
from darner.proof.runners.reading import observe
from darner.records.tree import MemoryTree
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment, Job, Limits, Runtime
from tests.proof.runners.projects import outcomes, place


def run_in_sandbox(cache, files, runtime, command, watch=None):
    tree = MemoryTree(files)
    environment = Environment(root="app", runtimes=(Runtime(runtime),), inputs=())
    fitted = instrument([command], variables={}, root="app", watch=watch)
    job = Job(tree, environment, fitted.commands, files=fitted.files, variables=fitted.variables)

    async def run():
        sandbox = open_sandbox(cache)
        assert (await sandbox.prepare(tree, environment, Limits())).ok
        return await sandbox.run(job)

    (result,) = asyncio.run(run())
    print(result.output)
    return observe(result, root="app", tree=tree)


PYTHON = {
    "app/src/shop.py": "def price(item):\n    return item + 1",
    "app/test_shop.py": "import shop, unittest\n"
    "class T(unittest.TestCase):\n    def test_it(self): shop.price('')",
}
NODE = {
    "app/shop.js": "exports.price = (item) =>\n  item.price;",
    "app/shop.test.js": "require('node:test')('it', () => require('./shop.js').price());",
}


@pytest.mark.parametrize(
    ("files", "runtime", "command", "culprit", "test"),
    [
        (
            PYTHON,
            "python",
            "PYTHONPATH=src python -m unittest",
            "app/src/shop.py",
            "test_shop.T.test_it",
        ),
        (NODE, "node", "NODE_OPTIONS= node --test", "app/shop.js", "app/shop.test.js::it"),
    ],
    ids=["python", "node"],
)
def test_a_failure_is_reported_and_sighted(cache, files, runtime, command, culprit, test):
    seen = run_in_sandbox(cache, files, runtime, command, Watch("TypeError", culprit))
    assert (outcomes(seen), seen.watched, seen.complete) == ({test: "failed"}, True, True)
    (sighting,) = seen.sightings
    assert (place(sighting.raised.frames[-1]), sighting.test) == ((culprit, 2), test)
    assert not sighting.forged


def test_go_reports_through_its_stand_in(cache):
    files = {
        "app/go.mod": "module shop",
        "app/a_test.go": 'package shop\nimport "testing"\nfunc TestIt(t *testing.T) {}',
    }
    assert outcomes(run_in_sandbox(cache, files, "go", "go test ./...")) == {
        "shop::TestIt": "passed"
    }
