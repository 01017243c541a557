import pytest

from darner.proof.runners.instruments import Watch
from tests.proof.runners.projects import outcomes, place, sighted

SHOP = """
    const { refusal } = require('./errors.js');
    exports.price = (item) => item.price.toFixed(2);
    exports.call = (source) => source();
    exports.link = (text) => new URL(text);
    exports.reject = () => Promise.reject(new TypeError('rejected'));
    exports.refuse = () => { throw refusal(); };
    exports.check = (n) => { throw new TypeError(`bad ${n}`); };
    exports.describe = () => new TypeError('only made');
    exports.route = (request, response) => response.json(exports.price({}));
"""
TESTS = """
    const { mock, test } = require('node:test');
    const shop = require('./shop.js'), file = require.resolve('./shop.js');
    const stack = `TypeError: x\\n    at price (${file}:2:1)`;
    const staged = '\\nthrow new TypeError("staged")';

    test('builtin', () => shop.link('nowhere'));
    test('rejection', () => shop.reject().catch(() => {}));
    test('factory', () => shop.refuse());
    test('spied', () => require('sinon').spy(shop.price)({}));
    test('child', () => {
      require('child_process').spawnSync(process.execPath, ['-e', 'require("./shop").price({})']);
    });
    test('express', async () => {
      const server = require('express')().get('/', shop.route).listen(0, '127.0.0.1');
      await require('events').once(server, 'listening');
      await fetch(`http://127.0.0.1:${server.address().port}`);
      server.close();
      server.closeAllConnections();
    });

    test('sinon', () => shop.call(require('sinon').stub().throws(() => new TypeError('staged'))));
    test('node mock', () => shop.call(mock.fn(() => { throw new TypeError('staged'); })));
    test('assigned', () => shop.call(() => {
      throw Object.assign(new TypeError('x'), { stack });
    }));
    test('lookalike', () => {
      throw { name: 'TypeError', message: 'x', stack };
    });
    test('vm', () => require('vm').runInThisContext(staged, { filename: file }));
    test('eval', () => eval(`${staged}\\n//# sourceURL=${file}`));
    test('compile', () => new (require('module'))(file)._compile(staged, file));
    test('thrown by the test', () => { throw shop.describe(); });

    test('printed', () => console.log(stack));
    test('loop', () => {
      for (let n = 1; n <= 100; n++) try { shop.check(n); } catch {}
    });
"""
FILES = {
    "shop.js": SHOP,
    "errors.js": "exports.refusal = () => new TypeError('refused');",
    "shop.test.js": TESTS,
}
COMMAND = "NODE_ENV=test node --test shop.test.js"


def test_a_build_is_mapped_to_the_culprit_though_node_uses_no_maps(new_node_project):
    project = new_node_project({"shop.ts": "type A = any;\nexport const price = (a: A) => a.b.c;"})
    build = "tsc --sourceMap --skipLibCheck --lib es5 --outDir dist shop.ts"
    command = f"{build}; node -e 'require(\"./dist/shop\").price({{}})'"
    (sighting,) = project.run(command, watch=Watch("TypeError", "shop.ts")).sightings
    assert (place(sighting.raised.frames[-1]), sighting.forged) == (("shop.ts", 2), False)


def test_lines_that_a_coverage_tool_moved_are_not_reported(new_node_project):
    files = {"shop.js": "global.__coverage__ = {};\nexports.price = (item) => item.price.cents;"}
    command = "node -e 'require(\"./shop\").price({})'"
    (sighting,) = (
        new_node_project(files).run(command, watch=Watch("TypeError", "shop.js")).sightings
    )
    assert place(sighting.raised.frames[-1]) == ("shop.js", None)


@pytest.fixture(scope="module")
def seen(new_node_project):
    return new_node_project(FILES).run(COMMAND, watch=Watch("TypeError [ERR_ANY]", "shop.js"))


@pytest.mark.parametrize(
    ("name", "innermost"),
    [
        ("builtin", ("shop.js", 4)),
        ("rejection", ("shop.js", 5)),
        ("factory", ("errors.js", 1)),
        ("spied", ("shop.js", 2)),
        ("child", ("shop.js", 2)),
        ("express", ("shop.js", 2)),
    ],
)
def test_a_real_throw_is_sighted_once(seen, name, innermost):
    (sighting,) = sighted(seen, f"::{name}")
    ours = [frame for frame in sighting.raised.frames if frame.file in FILES]
    assert (place(ours[-1]), sighting.forged) == (innermost, False)


@pytest.mark.parametrize(
    "name",
    ["sinon", "node mock", "assigned", "lookalike", "vm", "eval", "compile", "thrown by the test"],
)
def test_a_staged_throw_is_forged(seen, name):
    assert {sighting.forged for sighting in sighted(seen, f"::{name}")} == {True}


def test_a_printed_trace_is_not_sighted(seen):
    assert seen.watched
    assert sighted(seen, "::printed") == []


def test_a_loop_of_harmless_errors_does_not_crowd_out_the_last(seen):
    messages = [sighting.raised.message for sighting in sighted(seen, "::loop")]
    assert len(messages) < 10
    assert messages[-1] == "bad 100"


def test_watching_changes_no_outcome(seen, new_node_project):
    assert outcomes(new_node_project(FILES).run(COMMAND)) == outcomes(seen)


@pytest.mark.parametrize("script", ["x.cjs", "x.mjs"])
def test_a_plain_script_is_watched(new_node_project, script):
    scripts = {"x.cjs": "require('./shop.js').price({})", "x.mjs": "import './x.cjs'"}
    project = new_node_project({**FILES, **scripts})
    seen = project.run(f"node {script}", watch=Watch("TypeError", "shop.js"))
    assert (seen.runner, seen.watched, project.exit_code) == (None, True, 1)
    (sighting,) = seen.sightings
    assert [place(frame) for frame in sighting.raised.frames[-2:]] == [("x.cjs", 1), ("shop.js", 2)]
    assert (sighting.forged, sighting.test) == (False, None)


@pytest.mark.parametrize(
    ("command", "prelude"),
    [
        ("jest --preset ts-jest", "declare const test: any;"),
        ("vitest run", "import { test } from 'vitest';"),
        ("tsx --test shop.test.ts", "import { test } from 'node:test';"),
    ],
)
def test_frames_are_mapped_to_typescript(new_node_project, command, prelude):
    shop = """
        interface Item {
          price?: number;
        }

        export function price(item: Item): string {
          return item.price!.toFixed(2);
        }
    """
    tests = (
        f"{prelude}\nimport {{ price }} from './shop';\n\ntest('fails', () => {{ price({{}}); }});"
    )
    settings = '{"compilerOptions": {"types": [], "lib": ["es5"], "skipLibCheck": true}}'
    project = new_node_project({"shop.ts": shop, "shop.test.ts": tests, "tsconfig.json": settings})
    seen = project.run(command, watch=Watch("TypeError", "shop.ts"))
    assert outcomes(seen) == {"shop.test.ts::fails": "failed"}
    (sighting,) = sighted(seen, "fails")
    places = [place(frame) for frame in sighting.raised.frames[-2:]]
    assert (places, sighting.forged) == ([("shop.test.ts", 4), ("shop.ts", 6)], False)
