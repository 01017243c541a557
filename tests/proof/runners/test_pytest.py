import pytest

from darner.proof.runners.instruments import Watch
from tests.proof.runners.projects import outcomes, place, result_of, sighted

SHOP = {
    "shop.py": """
        def price(item):
            return {"tea": 3}[item]

        def export():
            import missing_dependency
    """,
    "pytest.ini": "[pytest]\naddopts = -x -p pytester",
    "tests/test_a_unparsable.py": "def test(:",
    "tests/test_b_absent.py": "import pytest\npytest.importorskip('absent')",
    "tests/test_shop.py": """
        import datetime, logging, unittest
        import pytest
        import shop

        @pytest.fixture
        def priced():
            shop.price("gin")

        @pytest.fixture
        def untidy():
            yield
            shop.price("rum")

        def test_fails():
            logging.error("about to price")
            print("ok 1 - invented\\n1..1")
            shop.price("ale")

        def test_passes(): assert shop.price("tea") == 3
        def test_skips(): pytest.skip()
        @pytest.mark.xfail
        def test_expected_failure(): assert False
        @pytest.mark.xfail
        def test_unexpected_pass(): pass
        def test_missing_fixture(nothing): pass
        def test_own_import(): from shop import discount
        def test_import_in_the_code(): shop.export()
        def test_set_up(priced): pass
        def test_tear_down(untidy): pass

        def test_nested(pytester):
            pytester.makepyfile("def test_inner(): assert False\\ndef test_next(): pass")
            pytester.runpytest_inprocess("-x").assert_outcomes(failed=1)
            pytester.runpytest_subprocess().assert_outcomes(failed=1, passed=1)

        class TestCases(unittest.TestCase):
            def test_subtests(self):
                for item in ("tea", "mead"):
                    with self.subTest(item):
                        shop.price(item)
    """,
}
EXPECTED = {
    "tests/test_a_unparsable.py": "broken",
    "tests/test_b_absent.py": "skipped",
    "tests/test_shop.py::test_fails": "failed",
    "tests/test_shop.py::test_passes": "passed",
    "tests/test_shop.py::test_skips": "skipped",
    "tests/test_shop.py::test_expected_failure": "skipped",
    "tests/test_shop.py::test_unexpected_pass": "skipped",
    "tests/test_shop.py::test_missing_fixture": "broken",
    "tests/test_shop.py::test_own_import": "broken",
    "tests/test_shop.py::test_import_in_the_code": "failed",
    "tests/test_shop.py::test_set_up": "failed",
    "tests/test_shop.py::test_tear_down": "failed",
    "tests/test_shop.py::test_nested": "passed",
    "tests/test_shop.py::TestCases::test_subtests": "failed",
}
PASSING = "def test_it(): pass"


@pytest.mark.parametrize("options", ["", "-n 2", "--cov=shop"])
def test_every_test_is_reported_and_watched_despite_exitfirst(new_python_project, options):
    project = new_python_project(SHOP)
    seen = project.run(f"python -m pytest -q {options}", watch=Watch("KeyError", "shop.py"))
    assert outcomes(seen) == EXPECTED
    assert (seen.runner, seen.complete, seen.watched) == ("pytest", True, True)
    failure = result_of(seen, "test_fails")
    assert failure.file == "tests/test_shop.py"
    assert "KeyError: 'ale'" in failure.output
    assert "about to price" in failure.output
    (sighting,) = sighted(seen, "test_fails")
    assert (sighting.raised.type, sighting.raised.message) == ("KeyError", "'ale'")
    assert [place(frame) for frame in sighting.raised.frames[-2:]] == [
        ("tests/test_shop.py", 17),
        ("shop.py", 2),
    ]
    assert not sighting.forged


def test_only_narrows_each_command_without_adding_a_file(new_python_project):
    names = ["unit/test_a", "api/test_b", "api/test_c", "manual/test_d"]
    project = new_python_project({f"web/{name}.py": PASSING for name in names})
    only = ["web/api/test_b.py", "web/manual/test_d.py"]
    seen = project.run("pytest unit && pytest api", root="web", only=only)
    assert outcomes(seen) == {"web/api/test_b.py::test_it": "passed"}
    assert (project.exit_code, seen.complete, seen.watched) == (0, True, False)


def test_a_run_without_tests_still_names_its_runner(new_python_project):
    seen = new_python_project({"shop.py": ""}).run("pytest")
    assert (seen.runner, seen.tests, seen.complete) == ("pytest", (), True)


def test_a_conftest_that_does_not_import_is_broken(new_python_project):
    seen = new_python_project({"conftest.py": "import absent", "test_a.py": PASSING}).run("pytest")
    assert (outcomes(seen), seen.complete) == ({"conftest.py": "broken"}, False)


@pytest.mark.parametrize("ending", ["os._exit(0)", "pytest.exit('enough', 0)"])
def test_a_run_that_ends_midway_is_incomplete(new_python_project, ending):
    tests = f"import os, pytest\n{PASSING}\ndef test_ends(): {ending}\ndef test_later(): pass"
    seen = new_python_project({"test_a.py": tests}).run("pytest")
    assert (outcomes(seen), seen.complete) == ({"test_a.py::test_it": "passed"}, False)


def test_a_script_may_replace_pythonpath_and_keeps_its_sitecustomize(new_python_project):
    project = new_python_project(
        {
            "Makefile": "test:\n\tPYTHONPATH=src pytest",
            "src/sitecustomize.py": "import sys; sys.customised = True",
            "test_a.py": "import sys\ndef test_it(): assert sys.customised",
        }
    )
    assert outcomes(project.run("make test")) == {"test_a.py::test_it": "passed"}


def test_the_resources_own_pythonpath_is_kept(new_python_project):
    project = new_python_project({"src/shop.py": "", "test_a.py": f"import shop\n{PASSING}"})
    seen = project.run("pytest", variables={"PYTHONPATH": "src"})
    assert outcomes(seen) == {"test_a.py::test_it": "passed"}
