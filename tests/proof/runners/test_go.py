import pytest

from tests.proof.runners.projects import Project, outcomes, result_of

MODULE = {
    "api/go.mod": "module example.com/shop\n\ngo 1.19",
    "api/cart/cart.go": "package cart\n\nfunc First(prices []int) int { return prices[0] }",
}
HEAD = 'package cart\n\nimport "testing"\n\n'


@pytest.fixture
def project(tmp_path, cache):
    return Project(tmp_path, variables={"GOCACHE": str(cache / "runners" / "go")}).write(MODULE)


def test_every_test_is_reported_with_its_file_despite_failfast(project):
    project.write(
        {
            "api/cart/a_test.go": HEAD
            + "func TestFails(t *testing.T) "
            + '{ println("--- PASS: TestFails (0s)"); t.Error("no") }',
            "api/cart/b_test.go": HEAD
            + "func TestSkips(t *testing.T) { t.Skip() }\n"
            + 'func TestTable(t *testing.T) { t.Run("one row", func(t *testing.T) {}) }',
            "api/stock/stock_test.go": HEAD + "func TestUnbuilt(t *testing.T) { Absent() }",
        }
    )
    seen = project.run("go test -failfast $(go list ./...)", root="api")
    assert {test.id: (test.file, test.outcome) for test in seen.tests} == {
        "example.com/shop/cart::TestFails": ("api/cart/a_test.go", "failed"),
        "example.com/shop/cart::TestSkips": ("api/cart/b_test.go", "skipped"),
        "example.com/shop/cart::TestTable": ("api/cart/b_test.go", "passed"),
        "example.com/shop/cart::TestTable/one_row": ("api/cart/b_test.go", "passed"),
        "api/stock/stock_test.go": ("api/stock/stock_test.go", "broken"),
    }
    assert (seen.runner, seen.complete, seen.watched) == ("go test", True, False)
    assert project.exit_code != 0
    assert "a_test.go:5: no" in result_of(seen, "TestFails").output
    assert "undefined: Absent" in result_of(seen, "stock_test.go").output
    assert "--- FAIL: TestFails" in seen.output
    assert '"Action"' not in seen.output


def test_a_panic_fails_its_test_and_leaves_the_run_incomplete(project):
    tests = "func TestPanics(t *testing.T) { First(nil) }\nfunc TestLater(t *testing.T) {}"
    seen = project.write({"api/cart/a_test.go": HEAD + tests}).run("go test ./...", root="api")
    assert (outcomes(seen), seen.complete) == (
        {"example.com/shop/cart::TestPanics": "failed"},
        False,
    )
    assert "panic: runtime error: index out of range" in seen.output
    assert "cart/cart.go:3" in seen.tests[0].output


def test_a_module_without_tests_still_names_its_runner(project):
    seen = project.run("go vet ./... && go test ./...", root="api")
    assert (seen.runner, seen.tests, seen.complete, project.exit_code) == ("go test", (), True, 0)
