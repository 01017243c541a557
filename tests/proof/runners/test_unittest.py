import pytest

from darner.proof.runners.instruments import Watch
from tests.proof.runners.projects import outcomes, place, result_of, sighted

SHOP = {
    "shop.py": "def price(item):\n    return {'tea': 3}[item]",
    "tests/__init__.py": "",
    "tests/test_a.py": "def test(:",
    "tests/test_shop.py": """
        import io, unittest
        import shop

        class Prices(unittest.TestCase):
            def test_fails(self):
                print("about to price")
                shop.price("ale")
            def test_passes(self): pass
            @unittest.skip("later")
            def test_skips(self): pass
            @unittest.expectedFailure
            def test_expected_failure(self): self.fail()
            def test_own_import(self): from shop import discount
            def test_passing_subtests(self):
                with self.subTest(1): pass
            def test_failing_subtests(self):
                for item in ("mead", "tea"):
                    with self.subTest(item): shop.price(item)
            def test_nested(self):
                inner = unittest.FunctionTestCase(lambda: 1 / 0)
                assert unittest.TextTestRunner(io.StringIO()).run(inner).errors

        class Stock(unittest.TestCase):
            @classmethod
            def setUpClass(cls): shop.price("gin")
            def test_never_starts(self): pass
    """,
}

DJANGO = {
    "manage.py": """
        import os, sys
        from django.core.management import execute_from_command_line
        if __name__ == "__main__":
            os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
            execute_from_command_line(sys.argv)
    """,
    "settings.py": "SECRET_KEY = 'x'\nROOT_URLCONF = 'shop.views'",
    "shop/__init__.py": "",
    "shop/views.py": """
        from django.urls import path
        urlpatterns = [path("", lambda request: {}["total"])]
    """,
    "shop/tests.py": """
        import logging
        from django.test import Client, SimpleTestCase
        logging.disable()

        class Page(SimpleTestCase):
            def test_answers(self):
                self.assertEqual(Client(raise_request_exception=False).get("/").status_code, 200)

        class Other(SimpleTestCase):
            def test_passes(self): pass
    """,
}


@pytest.mark.parametrize("selection", ["discover", "tests.test_a tests.test_shop"])
def test_every_test_is_reported_despite_failfast(new_python_project, selection):
    seen = new_python_project(SHOP).run(f"python -m unittest {selection} --failfast --buffer")
    assert outcomes(seen) == {
        "tests/test_a.py": "broken",
        "tests.test_shop.Prices.test_fails": "failed",
        "tests.test_shop.Prices.test_passes": "passed",
        "tests.test_shop.Prices.test_skips": "skipped",
        "tests.test_shop.Prices.test_expected_failure": "skipped",
        "tests.test_shop.Prices.test_own_import": "broken",
        "tests.test_shop.Prices.test_passing_subtests": "passed",
        "tests.test_shop.Prices.test_failing_subtests": "failed",
        "tests.test_shop.Prices.test_nested": "passed",
        "tests.test_shop.Stock.test_never_starts": "failed",
    }
    assert (seen.runner, seen.complete) == ("unittest", True)
    assert {test.file for test in seen.tests} == {"tests/test_a.py", "tests/test_shop.py"}
    assert "KeyError: 'ale'" in result_of(seen, "test_fails").output
    assert "about to price" in result_of(seen, "test_fails").output


def test_only_narrows_discovery(new_python_project):
    project = new_python_project(SHOP)
    seen = project.run("python -m unittest", only=["tests/test_a.py", "shop.py"])
    assert outcomes(seen) == {"tests/test_a.py": "broken"}
    seen = project.run("python -m unittest", only=["elsewhere/test_b.py"])
    assert (seen.runner, seen.tests, project.exit_code) == ("unittest", (), 0)


@pytest.mark.parametrize("options", ["", "--parallel 2 --failfast"])
def test_an_error_behind_a_silent_django_500_is_sighted(new_python_project, options):
    project = new_python_project(DJANGO)
    seen = project.run(f"python manage.py test {options}", watch=Watch("KeyError", "shop/views.py"))
    assert outcomes(seen) == {
        "shop.tests.Page.test_answers": "failed",
        "shop.tests.Other.test_passes": "passed",
    }
    assert "KeyError" not in seen.output
    assert (seen.watched, seen.complete) == (True, True)
    (sighting,) = sighted(seen, "test_answers")
    assert (place(sighting.raised.frames[-1]), sighting.forged) == (("shop/views.py", 2), False)
