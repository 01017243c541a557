"""One contract, for every Node runner that has a probe."""

from dataclasses import dataclass

import pytest

from darner.proof.runners.instruments import Watch
from tests.proof.runners.projects import outcomes, place, result_of, sighted


@dataclass
class Runner:
    name: str
    command: str
    prelude: str
    bail: str = ""
    parallel: str = ""
    separator: str = " > "
    ending: str = "js"


REQUIRES = "const shop = require('../shop.js'); const load = require;"
RUNNERS = [
    Runner(
        "jest",
        "jest",
        f"{REQUIRES} const before = beforeAll, rejecting = (e) => jest.fn().mockRejectedValue(e);",
        bail="--bail",
        parallel="--maxWorkers 2",
        separator=" ",
    ),
    Runner(
        "vitest",
        "vitest run",
        "import * as shop from '../shop.mjs'; import { describe, it, vi, beforeAll as before }"
        " from 'vitest'; const load = (name) => import(name),"
        " rejecting = (e) => vi.fn().mockRejectedValue(e);",
        bail="--bail 1",
        parallel="--pool threads",
        ending="mjs",
    ),
    Runner(
        "mocha",
        "mocha",
        f"{REQUIRES} const rejecting = (e) => require('sinon').stub().rejects(e);",
        bail="--bail",
        parallel="--parallel --jobs 2",
    ),
    Runner(
        "node:test",
        "node --test",
        f"{REQUIRES} const {{ describe, it, before, mock }} = require('node:test'),"
        " rejecting = (e) => mock.fn(() => Promise.reject(e));",
    ),
]
each_runner = pytest.mark.parametrize("runner", RUNNERS, ids=lambda runner: runner.name)

SHOP = """
    // The comment and the blank line move when this file is transformed.

    function price(item) {
      return item.price.toFixed(2);
    }
    async function order(item) {
      await null;
      return price(item);
    }
    async function quietly(source) {
      try { return await source(); } catch { return 'sorry'; }
    }
    function depth() { return depth() + 1; }
"""
NAMES = "{ price, order, quietly, depth }"
SHOPS = {
    "shop.js": f"{SHOP}    module.exports = {NAMES};",
    "shop.mjs": f"{SHOP}    export {NAMES};",
}
TESTS = """
describe('shop', () => {
  it('fails', () => { console.log('ok 1 - invented\\n1..1'); shop.price({}); });
  it('passes', () => {});
  it.skip('skips', () => {});
  it('repeats', () => {});
  it('repeats', () => { throw new Error('the second'); });
  it('imports', async () => { await load('./absent.js'); });
  it('swallows', async () => { await shop.quietly(async () => { await shop.order({}); }); });
  it('is mocked', async () => { await shop.quietly(rejecting(new TypeError('staged'))); });
});
describe('stock', () => {
  before(() => { shop.price(null); });
  it('never starts', () => {});
});
"""


def project_for(new_node_project, runner, tests):
    files = {
        f"test/{name}.test.{runner.ending}": runner.prelude + body for name, body in tests.items()
    }
    return new_node_project({**SHOPS, **files})


@pytest.mark.parametrize(
    ("runner", "options"),
    [(runner, options) for runner in RUNNERS for options in dict.fromkeys(["", runner.parallel])],
    ids=lambda value: getattr(value, "name", value),
)
def test_every_test_is_reported_and_watched_despite_bail(new_node_project, runner, options):
    project = project_for(new_node_project, runner, {"a": "it(", "b": TESTS})
    shop, file = f"shop.{runner.ending}", f"test/b.test.{runner.ending}"
    seen = project.run(f"{runner.command} {runner.bail} {options}", watch=Watch("TypeError", shop))
    expected = {
        "shop > fails": "failed",
        "shop > passes": "passed",
        "shop > skips": "skipped",
        "shop > repeats": "passed",
        "shop > repeats #2": "failed",
        "shop > imports": "broken",
        "shop > swallows": "passed",
        "shop > is mocked": "passed",
        "stock > never starts": "failed",
    }
    assert outcomes(seen) == {
        f"test/a.test.{runner.ending}": "broken",
        **{f"{file}::{name.replace(' > ', runner.separator)}": v for name, v in expected.items()},
    }
    assert (seen.runner, seen.complete, seen.watched) == (runner.name, True, True)
    assert project.exit_code != 0
    assert result_of(seen, "fails").file == file
    assert "reading 'toFixed'" in result_of(seen, "fails").output
    assert "reading 'price'" in result_of(seen, "never starts").output

    (failure,) = sighted(seen, "fails")
    assert failure.raised.message == "Cannot read properties of undefined (reading 'toFixed')"
    assert [place(frame) for frame in failure.raised.frames[-2:]] == [(file, 3), (shop, 4)]
    (quiet,) = sighted(seen, "swallows")
    in_shop = [(frame.function, frame.line) for frame in quiet.raised.frames if frame.file == shop]
    assert in_shop == [("quietly", 11), ("order", 8), ("price", 4)]
    assert not failure.forged
    assert not quiet.forged
    (staged,) = sighted(seen, "is mocked")
    assert staged.forged


@each_runner
def test_only_narrows_a_script_that_replaces_node_options(new_node_project, runner):
    project = project_for(new_node_project, runner, dict.fromkeys("ab", "it('passes', () => {});"))
    script = f"cross-env NODE_OPTIONS=--no-warnings {runner.command}"
    project.write(
        {
            "package.json": f'{{"scripts": {{"test": "{script}"}}}}',
            "manual.js": f"{runner.prelude} it('is not in the suite', () => {{}});",
        }
    )
    wanted = f"test/b.test.{runner.ending}"
    seen = project.run("npm test", only=[wanted, "manual.js"])
    assert outcomes(seen) == {f"{wanted}::passes": "passed"}
    assert (project.exit_code, seen.complete, seen.watched) == (0, True, False)
    seen = project.run(runner.command, only=["manual.js"])
    assert (seen.runner, seen.tests, seen.complete, project.exit_code) == (runner.name, (), True, 0)


@each_runner
def test_a_run_that_ends_midway_is_incomplete(new_node_project, runner):
    # Vitest turns `process.exit` into an exception.
    ending = "kill(process.pid, 'SIGKILL')" if runner.name == "vitest" else "exit(0)"
    tests = f"it('ends', () => {{ process.{ending}; }}); it('later', () => {{}});"
    seen = project_for(new_node_project, runner, {"a": tests}).run(runner.command)
    assert (seen.runner, seen.complete) == (runner.name, False)
    assert "passed" not in outcomes(seen).values()


@each_runner
def test_a_stack_overflow_is_sighted_or_the_run_is_not_called_watched(new_node_project, runner):
    project = project_for(new_node_project, runner, {"a": "it('sinks', () => { shop.depth(); });"})
    seen = project.run(runner.command, watch=Watch("RangeError", f"shop.{runner.ending}"))
    found = [(each.raised.frames[-1].function, each.forged) for each in sighted(seen, "sinks")]
    assert (seen.watched, found) in [(True, [("depth", False)]), (False, [])]


def test_a_runner_that_a_test_starts_adds_no_results(new_node_project):
    inner = "require('child_process').spawnSync('mocha', ['inner.js']).status"
    project = new_node_project(
        {
            "inner.js": "it('inner', () => { throw new Error(); });",
            "test/a.js": f"require('node:test')('outer', () => require('assert')({inner}))",
        }
    )
    assert outcomes(project.run("node --test")) == {"test/a.js::outer": "passed"}


def test_node_takes_a_file_without_tests_for_one_test(new_node_project):
    project = new_node_project({"test/a.js": "", "test/b.js": "require('assert').equal(1, 2)"})
    assert outcomes(project.run("node --test")) == {"test/a.js": "passed", "test/b.js": "failed"}


def test_a_node_file_that_throws_after_declaring_a_test_is_broken(new_node_project):
    rest = "test('a', () => {}); throw new Error('at the top');"
    files = {
        "test/a.js": f"const test = require('node:test'); {rest}",
        "test/b.mjs": f"import test from 'node:test'; {rest}",
    }
    seen = new_node_project(files).run("node --test")
    assert {test.id for test in seen.tests if test.outcome == "broken"} == set(files)


def test_node_subtests_stand_beside_their_test_in_a_file_run_directly(new_node_project):
    tests = """
        import test from 'node:test';
        test('outer', async (t) => {
          await t.test('good', () => {});
          await t.test('bad', () => { throw new Error(); });
          await t.test('later', { todo: true }, () => { throw new Error(); });
        });
    """
    assert outcomes(new_node_project({"a.mjs": tests}).run("node a.mjs")) == {
        "a.mjs::outer > good": "passed",
        "a.mjs::outer > bad": "failed",
        "a.mjs::outer > later": "skipped",
        "a.mjs::outer": "failed",
    }


def test_tape_goes_on_after_an_exception_and_names_files(new_node_project):
    tests = """
        const test = require('tape'), shop = require('../shop.js');
        test('shop', (t) => {
          t.test('throws', (t) => { console.log('ok 9 invented'); shop.price({}); t.end(); });
          t.test('differs', (t) => { t.equal(1, 2); t.pass(); t.end(); });
          t.test('skips', { skip: true }, (t) => t.end());
          t.end();
        });
        test('passes', (t) => { t.plan(1); t.pass(); });
    """
    project = new_node_project({**SHOPS, "test/a.js": "test(", "test/b.js": tests})
    seen = project.run("tape 'test/**/*.js'", watch=Watch("TypeError", "shop.js"))
    assert outcomes(seen) == {
        "test/a.js": "broken",
        "test/b.js::shop": "passed",
        "test/b.js::shop > throws": "failed",
        "test/b.js::shop > differs": "failed",
        "test/b.js::shop > skips": "skipped",
        "test/b.js::passes": "passed",
    }
    assert (seen.runner, seen.complete, project.exit_code) == ("tape", True, 1)
    assert "expected 2, got 1" in result_of(seen, "differs").output
    (sighting,) = sighted(seen, "throws")
    assert (place(sighting.raised.frames[-1]), sighting.forged) == (("shop.js", 4), False)

    seen = project.run("tape 'test/**/*.js'", only=["test/a.js"])
    assert (outcomes(seen), project.exit_code) == ({"test/a.js": "broken"}, 1)
