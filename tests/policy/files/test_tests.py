import pytest

from darner.policy.files.tests import is_test, is_test_support
from darner.records.tree import MemoryTree

EMPTY = MemoryTree({})
NEXT = MemoryTree({"web/package.json": '{"dependencies": {"next": "15"}}'})

TESTS = """
    a.test.ts a.spec.rb a.it.js a.e2e.tsx a_test.exs tests.py test_pay.py pay_spec.rb test_pay.rb
    PayTest.java PayTests.java PayTest.kt PayTests.cs test-pay.mjs pay-test.tsx lib/test.js
    tests/pay.rs spec/pay.rb e2e/pay.ts __tests__/dateUtils.js src/helpers/__tests__/date.ts
    tests/test_helpers.py test/support/db.test.js pay/pay_test.go spec/pay_spec.cr pay_test.nim
"""
SUPPORT = """
    conftest.py tests/conftest.py tests/__init__.py tests/factories.py tests/settings.py
    test/setup.js tests/test-utils.js src/test-utils.ts __tests__/testHelpers.js src/setupTests.ts
    test/pay-helpers.js test/helpers/db.js spec/support/db.rb spec/rails_helper.rb test/pay.go
    tests/data/a.json test/fixtures/a.test.js src/__mocks__/api.ts pay/testdata/a_test.go
    src/__snapshots__/a.test.js.snap src/orders.test.json pay/fixtures/a.json src/_wip.test.ts
    e2e/playwright.config.ts test/types.d.ts
"""
NEITHER = """
    latest.js contest.py a.check.ts Contest.java pay/test.go internal/spec/parse.go README.it.md
    locales/app.it.json openapi.spec.yaml league/fixtures/views.py src/helpers/date.ts pay/_core.py
"""


@pytest.mark.parametrize("path", TESTS.split())
def test_a_usual_name_or_place_makes_a_test(path):
    assert (is_test(path, EMPTY), is_test_support(path, EMPTY)) == (True, False)


@pytest.mark.parametrize("path", SUPPORT.split())
def test_what_only_serves_tests_is_support(path):
    assert (is_test(path, EMPTY), is_test_support(path, EMPTY)) == (False, True)


@pytest.mark.parametrize("path", NEITHER.split())
def test_application_files_are_neither(path):
    assert (is_test(path, EMPTY), is_test_support(path, EMPTY)) == (False, False)


@pytest.mark.parametrize("path", ["web/app/test/page.tsx", "web/src/pages/e2e/mocks/index.tsx"])
def test_a_served_route_is_application_code(path):
    assert not is_test(path, NEXT)
    assert not is_test_support(path, NEXT)


@pytest.mark.parametrize("path", ["web/app/a.test.tsx", "web/app/__tests__/a.tsx", "app/test/a.js"])
def test_routes_may_have_tests_and_other_projects_have_no_routes(path):
    assert is_test(path, NEXT)


def test_a_script_named_after_a_changed_file_is_its_test():
    path = "src/__tests__/utils.ts"
    assert is_test(path, EMPTY, [path, "src/utils.ts"])
    assert not is_test(path, EMPTY, [path, "src/pay.ts"])
