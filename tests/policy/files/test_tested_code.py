import pytest

from darner.policy.files.tested_code import is_tested, needs_test, usual_tests
from darner.records.tree import MemoryTree
from tests.kit.patches import patch_and_tree

JEST = '{"scripts": {"test": "jest"}}'


@pytest.mark.parametrize(
    ("source", "tests"),
    [
        ("lib/a.ts", "lib/a.test.js lib/a-test.ts lib/__tests__/a_test.mjs lib/__tests__/a.tsx"),
        ("pay/a.go", "pay/a_test.go"),
        ("pay/a.py", "pay/test_a.py pay/a_test.py pay/tests/test_a.py"),
        (
            "api/app/jobs/a.rb",
            "api/app/jobs/a_spec.rb api/spec/jobs/a_spec.rb api/test/jobs/a_test.rb",
        ),
    ],
)
def test_the_usual_places_are_searched(source, tests):
    tree = MemoryTree(dict.fromkeys([*tests.split(), "lib/b.test.ts", "pay/test_b.py"], ""))
    assert usual_tests(source, tree) == tests.split()


@pytest.mark.parametrize(
    ("source", "files", "tested"),
    [
        ("pay/a.py", {"other/tests/test_b.py": ""}, True),
        ("pay/a.py", {"b_test.go": ""}, False),
        ("pay/a.py", {"vendor/x/test_b.py": ""}, False),
        ("pay/a.py", {"plugin/setup.cfg": "", "plugin/test_b.py": ""}, False),
        ("pay/a.py", {"pay/pyproject.toml": "", "test_b.py": ""}, False),
        ("pay/a.py", {"pay/pyproject.toml": "", "conftest.py": ""}, True),
        ("pay/a.py", {"requirements-dev.txt": "flask\r\npytest-django==4\r\n"}, True),
        ("pay/a.py", {"requirements/test.txt": "pytest\n"}, True),
        ("pay/a.py", {"requirements.txt": "flask  # no pytest yet\n"}, False),
        ("pay/a.py", {"docs/requirements.txt": "pytest\n"}, False),
        ("web/a.ts", {"package.json": "\ufeff" + JEST}, True),
        ("web/a.ts", {"package.json": JEST, "web/package.json": "{}"}, False),
        ("web/a.ts", {"vitest.config.mts": "", "web/package.json": "{}"}, True),
        ("web/a.ts", {"package.json": '{"devDependencies": {"@playwright/test": "1"}}'}, True),
        ("web/a.ts", {"package.json": '{"scripts": [], "dependencies": 3}'}, False),
        ("web/a.ts", {"package.json": "{"}, False),
    ],
)
def test_a_file_is_tested_when_its_project_is(source, files, tested):
    assert is_tested(source, MemoryTree(files)) is tested


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "pay/settings.py",
        "pay/settings/prod.py",
        "pay/local_settings.py",
        "setup.py",
        "jest.config.ts",
        "conftest.py",
        "test_a.py",
        "tests/helpers/db.py",
        "deploy.yaml",
    ],
)
def test_documents_configuration_and_tests_need_no_test(path):
    assert not needs_test(*patch_and_tree({"pytest.ini": "", path: "a\n"}, {path: "b\n"}))


@pytest.mark.parametrize(
    "path", ["pay/a.py", "pay/settings/views.py", "conftest.py", "a.config.js"]
)
def test_new_code_needs_a_test_whatever_its_name(path):
    assert needs_test(*patch_and_tree({"pytest.ini": ""}, {path: "b\n"}))


@pytest.mark.parametrize("path", ["pay/user_settings.py", "pay/settings_view.py"])
def test_code_about_settings_needs_a_test(path):
    assert needs_test(*patch_and_tree({"pytest.ini": "", path: "a\n"}, {path: "b\n"}))
