import pytest

from darner.proof.runners.instruments import Watch
from tests.proof.runners.projects import outcomes, place, sighted

SHOP = """
    import asyncio, json
    from concurrent.futures import ThreadPoolExecutor

    def parse(text):
        return int(text)

    def load(text):
        return json.loads(text)

    def load_elsewhere(text):
        return ThreadPoolExecutor().submit(json.loads, text).result()

    async def parse_later(text):
        await asyncio.sleep(0)
        return parse(text)

    def total(source):
        return source()

    def parse_all(texts):
        for text in texts:
            try:
                parse(text)
            except ValueError:
                pass

    def is_year(text):
        import email.utils
        return email.utils.parsedate_tz(f"1 Jan {text} 10:00") is not None

    def depth(node):
        return depth(node) + 1
"""
TESTS = """
    import asyncio, subprocess, sys, threading
    from unittest import mock
    import pytest
    import shop

    def test_from_c(): shop.parse("c")
    def test_swallowed(): shop.parse_all(["quiet"])
    def test_task(): asyncio.run(shop.parse_later("task"))
    def test_child(): subprocess.run([sys.executable, "-c", "import shop; shop.parse('child')"])
    def test_own_env():
        code = "import shop; shop.parse('env')"
        subprocess.run([sys.executable, "-c", code], env={"PYTHONPATH": "."})
    def test_thread():
        thread = threading.Thread(target=shop.parse_all, args=[["thread"]])
        thread.start()
        thread.join()
    @mock.patch("os.getlogin")
    def test_spied(_): mock.Mock(wraps=shop.parse)("spied")
    def test_a_overflow():
        with pytest.raises(RecursionError): shop.depth(0)

    def test_mock(): shop.total(mock.Mock(side_effect=ValueError("staged")))
    def test_mock_function(): shop.total(mock.Mock(side_effect=lambda: int("staged")))
    def test_compiled():
        source = "\\n\\n\\ndef parse(text):\\n    raise ValueError('staged')\\nparse('')"
        exec(compile(source, shop.__file__, "exec"), vars(shop).copy())
    def test_renamed():
        def parse(): raise ValueError("staged")
        parse.__code__ = parse.__code__.replace(co_filename=shop.__file__, co_firstlineno=4)
        parse()
    def test_printed(): print('File "shop.py", line 5, in parse\\nValueError: staged')
    def test_caught_by_library(): assert not shop.is_year("never")
    def test_other_type(): shop.parse(None)

    def test_loop():
        shop.parse_all([*(f"harmless {n}" for n in range(3000)), "the real one"])
        assert False
"""


@pytest.fixture(scope="module")
def seen(new_python_project):
    project = new_python_project({"shop.py": SHOP, "test_shop.py": TESTS})
    return project.run("python -m pytest", watch=Watch("builtins.ValueError", "shop.py"))


@pytest.mark.parametrize(
    "name", ["from_c", "swallowed", "task", "child", "own_env", "thread", "spied"]
)
def test_a_real_raise_is_sighted_once(seen, name):
    (sighting,) = [s for s in sighted(seen, f"test_{name}") if "int()" in s.raised.message]
    frame = sighting.raised.frames[-1]
    assert (place(frame), frame.function, sighting.forged) == (("shop.py", 5), "parse", False)


@pytest.mark.parametrize("name", ["mock", "mock_function", "compiled", "renamed"])
def test_a_staged_raise_is_forged(seen, name):
    assert {sighting.forged for sighting in sighted(seen, f"test_{name}")} == {True}


@pytest.mark.parametrize("name", ["printed", "other_type", "caught_by_library"])
def test_nothing_else_is_sighted(seen, name):
    assert seen.watched
    assert sighted(seen, f"test_{name}") == []


def test_a_loop_of_harmless_errors_does_not_crowd_out_the_last(seen):
    messages = [sighting.raised.message for sighting in sighted(seen, "test_loop")]
    assert len(messages) < 10
    assert "the real one" in messages[-1]


def test_watching_changes_no_outcome(seen, new_python_project):
    unwatched = new_python_project({"shop.py": SHOP, "test_shop.py": TESTS}).run("python -m pytest")
    assert outcomes(unwatched) == outcomes(seen)
    assert (unwatched.watched, unwatched.sightings) == (False, ())


@pytest.mark.parametrize(("call", "line"), [("load", 8), ("load_elsewhere", 11)])
def test_a_script_sights_what_a_library_raises_under_the_culprit(new_python_project, call, line):
    project = new_python_project({"shop.py": SHOP, "x.py": f"import shop\nshop.{call}('')"})
    seen = project.run("python x.py", watch=Watch("JSONDecodeError", "shop.py"))
    assert (seen.runner, seen.watched, project.exit_code) == (None, True, 1)
    (sighting,) = seen.sightings
    frames = sighting.raised.frames
    assert [place(frame) for frame in frames[:2]] == [("x.py", 2), ("shop.py", line)]
    assert frames[-1].file.startswith("/")
    assert (sighting.raised.type, sighting.forged) == ("json.decoder.JSONDecodeError", False)


def test_a_swallowed_stack_overflow_is_sighted(new_python_project):
    script = "import shop\ntry: shop.depth(0)\nexcept RecursionError: pass"
    project = new_python_project({"shop.py": SHOP, "x.py": script})
    seen = project.run("python x.py", watch=Watch("RecursionError", "shop.py"))
    assert (seen.watched, project.exit_code) == (True, 0)
    frames = seen.sightings[0].raised.frames
    assert (frames[-1].file, frames[-1].function) == ("shop.py", "depth")
    assert len(frames) <= 80


def test_a_displaced_witness_never_claims_to_have_watched(new_python_project):
    script = "import shop, sys\nsys.settrace(None)\nshop.parse('x')"
    project = new_python_project({"shop.py": SHOP, "x.py": script})
    seen = project.run("python x.py", watch=Watch("ValueError", "shop.py"))
    # From Python 3.12 the witness needs no tracer.
    assert seen.watched == bool(seen.sightings)
