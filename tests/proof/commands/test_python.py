import pytest

from darner.proof.commands.detection import detect_resource
from darner.records.tree import MemoryTree

PYTEST = "def test_it():\n    assert True\n"
UNITTEST = "import unittest\nclass Cart(unittest.TestCase):\n    def test_it(self): pass\n"
MANAGE = 'import django\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")\n'
APPLICATION = '[project]\nname = "shop"\ndependencies = ["flask"]\n'
PACKAGE = f"[build-system]\n{APPLICATION}"
EXTRAS = "[project.optional-dependencies]\n"
UV = "pip install --prefix /env uv"
POETRY = "python -m venv /env/poetry && /env/poetry/bin/pip install poetry"


def detect(files, path="app.py"):
    return detect_resource(MemoryTree(files), path)


SETUPS = {
    "pytest is added when nothing declares it": (
        {"requirements.txt": "flask"},
        ["pip install -r requirements.txt", "pip install pytest"],
    ),
    "a test list wins over a development list": (
        {"requirements-test.txt": "pytest==8 # pinned", "requirements-dev.txt": "sphinx"},
        ["pip install -r requirements-test.txt"],
    ),
    "an included file is not installed twice": (
        {"requirements/base.txt": "PyTest>=8", "requirements/local.txt": "-r base.txt\n"},
        ["pip install -r requirements/local.txt"],
    ),
    "a constraint pins a package and does not install it": (
        {"requirements.txt": "-c pins.txt\nflask", "pins.txt": "flask==3.1\npytest==8"},
        ["pip install -r requirements.txt", "pip install pytest"],
    ),
    "a file may be both a constraint and a requirement": (
        {"requirements.txt": "-r pins.txt\n-c pins.txt", "pins.txt": "pytest==8"},
        ["pip install -r requirements.txt"],
    ),
    "files may include each other": (
        {"requirements.txt": "-r requirements.txt\npytest"},
        ["pip install -r requirements.txt"],
    ),
    "a package is installed editable with its test extra": (
        {"pyproject.toml": f'{PACKAGE}{EXTRAS}tests = ["pytest"]\ndev = ["tox"]'},
        ["pip install -e '.[tests]'"],
    ),
    "a dependency group needs a recent pip": (
        {
            "pyproject.toml": f'{PACKAGE}[dependency-groups]\nrun = ["pytest"]\n'
            'dev = [{include-group = "run"}, {include-group = "dev"}]'
        },
        ["pip install -e .", "pip install 'pip>=25.1'", "pip install --group dev"],
    ),
    "an application is not built": (
        {"pyproject.toml": f'{APPLICATION}{EXTRAS}test = ["pytest"]'},
        [UV, "uv pip install -r pyproject.toml --extra test"],
    ),
    "settings for tools are not a package": (
        {"pyproject.toml": "[tool.black]", "setup.cfg": "[flake8]"},
        ["pip install pytest"],
    ),
    "setup.py is read without running it": (
        {"setup.py": 'T = ["pytest"]\nE = {"testing": T}\nsetup(extras_require=E)'},
        ["pip install -e '.[testing]'"],
    ),
    "setup.cfg has extras": (
        {"setup.py": "setup()", "setup.cfg": "[options.extras_require]\ntest =\n  pytest\n"},
        ["pip install -e '.[test]'"],
    ),
    "tox's conditional lines are left out": (
        {
            "tox.ini": "[testenv]\ndeps =\n -r{toxinidir}/ci.txt\n pytest>=7\n py38: mock\n {[a]b}",
            "ci.txt": "freezegun",
        },
        ["pip install -r ci.txt", "pip install 'pytest>=7'"],
    ),
    "coverage options need their plugin": (
        {"requirements.txt": "pytest", "pytest.ini": "[pytest]\naddopts = --cov=shop"},
        ["pip install -r requirements.txt", "pip install pytest-cov"],
    ),
    "uv installs its lock": (
        {"uv.lock": "", "pyproject.toml": f'{APPLICATION}[dependency-groups]\ntest = ["pytest"]'},
        [UV, "uv sync --frozen --group test"],
    ),
    "uv adds pytest itself": (
        {"uv.lock": "", "pyproject.toml": APPLICATION},
        [UV, "uv sync --frozen", "uv pip install pytest"],
    ),
    "Poetry installs an optional test group": (
        {
            "pyproject.toml": '[tool.poetry]\nname = "my-shop"\n[tool.poetry.group.test]\n'
            'optional = true\ndependencies.pytest = "^8"',
            "my_shop/__init__.py": "",
        },
        [POETRY, "/env/poetry/bin/poetry install --with test"],
    ),
    "Poetry does not install an application": (
        {"pyproject.toml": '[tool.poetry]\nname = "shop"\ndev-dependencies.pytest = "*"'},
        [POETRY, "/env/poetry/bin/poetry install --no-root"],
    ),
    "Pipenv installs its lock": (
        {"Pipfile": '[dev-packages]\npytest = "*"', "Pipfile.lock": "{}"},
        [POETRY.replace("poetry", "pipenv"), "/env/pipenv/bin/pipenv sync --dev"],
    ),
}


@pytest.mark.parametrize(("files", "setup"), SETUPS.values(), ids=SETUPS)
def test_set_up_follows_what_the_project_declares(files, setup):
    assert list(detect({**files, "tests/test_a.py": PYTEST}).setup) == setup


def test_a_uv_workspace_member_gets_the_tools_of_the_top():
    top = '[tool.uv.workspace]\nmembers = ["apps/*"]\n[dependency-groups]\ndev = ["pytest", "ruff"]'
    files = {"pyproject.toml": top, "uv.lock": "", "apps/shop/pyproject.toml": PACKAGE}
    found = detect({**files, "apps/shop/test_a.py": PYTEST}, "apps/shop/a.py")
    assert (found.root, found.lint) == ("apps/shop", ("ruff check .",))
    assert found.setup == (UV, "uv sync --frozen --all-packages")


TESTS = {
    "no tests": ({"app.py": "", "pytest.ini": ""}, None),
    "Django's empty stub": ({"manage.py": MANAGE, "shop/tests.py": "# Create tests"}, None),
    "a package of unittest cases": (
        {"tests/__init__.py": "", "tests/test_a.py": UNITTEST},
        "python -m unittest discover",
    ),
    "a folder of unittest cases": (
        {"tests/test_a.py": UNITTEST},
        "python -m unittest discover -s tests",
    ),
    "cases that unittest would not find": (
        {"tests/test_a.py": UNITTEST, "tests/unit/test_b.py": UNITTEST},
        "python -m pytest",
    ),
    "unittest cases under a declared pytest": (
        {"requirements.txt": "pytest", "test_a.py": UNITTEST},
        "python -m pytest",
    ),
    "Django": ({"manage.py": MANAGE, "shop/tests.py": UNITTEST}, "python manage.py test"),
    "Django in a folder": (
        {"site/manage.py": MANAGE, "site/shop/tests.py": UNITTEST},
        "python site/manage.py test site",
    ),
    "other projects' tests": (
        {
            **dict.fromkeys(["tests/test_a.py", "examples/a/test_a.py", "b/test_b.py"], PYTEST),
            "b/requirements.txt": "",
        },
        "python -m pytest --ignore=b --ignore=examples",
    ),
    "packages with the names of other things": (
        dict.fromkeys(["tests/docs/test_a.py", "shop/templates/tests/test_b.py"], PYTEST)
        | {"shop/__init__.py": ""},
        "python -m pytest",
    ),
}


@pytest.mark.parametrize(("files", "command"), TESTS.values(), ids=TESTS)
def test_the_runner_is_the_one_that_the_tests_are_written_for(files, command):
    assert detect(files).test == ((command,) if command else ())


def test_pytest_in_a_django_project_gets_the_plugin_and_the_settings():
    found = detect({"manage.py": MANAGE, "shop/test_a.py": PYTEST})
    assert found.setup == ("pip install pytest pytest-django",)
    assert found.env == {"DJANGO_SETTINGS_MODULE": "shop.settings"}


def test_a_linter_runs_only_when_set_up_installs_it():
    assert detect({"requirements-dev.txt": "flake8"}).lint == ("flake8",)
    configured = f'{PACKAGE}{EXTRAS}test = ["pytest"]\nlint = ["ruff"]\n[tool.ruff]'
    assert detect({"pyproject.toml": configured}).lint == ()
