import pytest

from tests.errors.reading import findings, only_event, place, sample, summary


@pytest.mark.parametrize(
    ("name", "message", "expected"),
    [
        ("typescript/tsc", "Type 'string' is not assignable", ("price.ts", 1)),
        ("typescript/tsc-pretty", "Type 'string' is not assignable", ("price.ts", 1)),
        ("unresolved/esbuild", "Could not resolve", ("main.js", 2)),
        ("unresolved/vite", "Could not resolve", ("main.js", 2)),
        ("unresolved/webpack", "Can't resolve", ("./main.js", 2)),
        ("unresolved/rollup", "Could not resolve", ("main.js", None)),
        ("unexported/esbuild", "No matching export", ("main.js", 2)),
        ("unexported/vite", '"total" is not exported', ("main.js", 2)),
        ("unexported/rollup", '"total" is not exported', ("main.js", 2)),
        ("go/go", "undefined: price", ("./main.go", 4)),
        ("rust/rustc", "mismatched types", ("main.rs", 2)),
        ("java/javac", "incompatible types", ("Shop.java", 2)),
        ("c/gcc", "undeclared", ("main.c", 2)),
        ("pip/setup", "README.rst", ("setup.py", 3)),
        ("pip/version", "the requirement shop==9.9", ()),
    ],
)
def test_a_failed_build_is_one_issue_at_its_first_error(name, message, expected):
    event = only_event(sample(f"builds/{name}.log") + "ERROR: the step exited with 1\n")
    assert event.source == "build"
    assert message in event.last.message
    assert (place(event) or ())[:2] == expected


def test_a_build_that_only_warns_has_no_issue():
    assert summary(sample("builds/unexported/webpack.log")) == []


def test_next_names_the_place_above_the_message():
    text = (
        "Failed to compile.\n\n./app/(shop)/page.tsx:4:7\nType error: 'id' is missing.\n\n> 4 | x"
    )
    assert summary(text) == [
        (None, "Type error: 'id' is missing.", ("./app/(shop)/page.tsx", 4, None), 1)
    ]


@pytest.mark.parametrize(
    ("text", "message", "expected"),
    [
        (
            "[ERROR] COMPILATION ERROR : \n[INFO] ---\n"
            "[ERROR] /app/Shop.java:[3,5] cannot find symbol\n[ERROR] Failed to execute goal",
            "cannot find symbol",
            ("/app/Shop.java", 3, None),
        ),
        (
            "Error: Turbopack build failed with 2 errors:\n./app/page.ts:5:1\nUnexpected eof\n\n"
            "./app/cart.ts:9:1\nExpression expected",
            "Unexpected eof",
            ("./app/page.ts", 5, None),
        ),
        (
            "ERROR: Ignored the following yanked versions: 1.0\n"
            "ERROR: No matching distribution found for shop",
            "No matching distribution found for shop",
            None,
        ),
        (
            "    ERROR: Command errored out with exit status 1:\n"
            "    Traceback (most recent call last):\n"
            '      File "/tmp/shop/setup.py", line 3, in <module>\n'
            f"    ModuleNotFoundError: No module named 'numpy'\n    {'-' * 40}\n"
            "ERROR: Command errored out with exit status 1: python setup.py egg_info",
            "No module named 'numpy'",
            ("/tmp/shop/setup.py", 3, "<module>"),
        ),
    ],
    ids=["Maven", "Turbopack", "pip with a remark", "pip 21"],
)
def test_a_tools_own_headings_are_not_issues(text, message, expected):
    event = only_event(text)
    assert (event.source, event.last.message, place(event)) == ("build", message, expected)


def test_a_crash_after_a_failed_build_is_still_an_issue():
    found = findings(sample("builds/go/go.log") + sample("node/crash.log"))
    assert {issue.event.source for issue in found.issues} == {"build", "runtime"}
