import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.errors.build_logs import is_same_error, placed, read_build_log
from darner.errors.titles import title
from darner.records.tree import MemoryTree

TRACE = 'Traceback (most recent call last):\n  File "make.py", line 2, in main\nKeyError: 1\n'
COMPILER = "./main.go:4:2: undefined: total\n./main.go:5:2: undefined: price\n"


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (f"ERROR cache is cold\n{COMPILER}", "undefined: total"),
        (f"building\n{TRACE}done\n", "KeyError: 1"),
        ("step 1\n\x1b[31msh: helm: not found\x1b[0m\nJob failed\n", "sh: helm: not found"),
        ("step 1\r\nexit status 3\r\n\r\n", "exit status 3"),
        ('{"ok": false}', '{"ok": false}'),
        ("\n", "The log is empty."),
    ],
)
def test_a_failure_is_named_after_its_first_error_or_else_the_logs_end(log, expected):
    assert title(read_build_log(log, str).event) == expected


@given(st.text())
def test_any_log_gives_a_build_event(log):
    event = read_build_log(log, str).event
    assert (event.source, event.is_exception, bool(event.chain)) == ("build", False, True)


def test_the_excerpt_has_the_first_error_and_the_end_and_no_secret():
    noise = "".join(f"step {number}\n" for number in range(20_000))
    log = f"{noise}key is swordfish\n{COMPILER}{noise}gave up\n"
    lines = read_build_log(log, lambda text: text.replace("swordfish", "***")).excerpt.split("\n")
    assert lines[14:16] == ["key is ***", "./main.go:4:2: undefined: total"]
    assert (lines[-1], len(lines) < 60) == ("gave up", True)


def test_an_error_is_the_same_wherever_and_however_its_log_was_saved():
    tree = MemoryTree({"web/src/a.ts": "", "api/src/a.ts": ""})

    def first(log, root=""):
        return placed(read_build_log(log, str).error, tree, root)

    here = first("src/a.ts(4,9): error TS2304: Cannot find name 'x'.\n", "web")
    there = "\ufeff2027-01-02T10:00:00.1Z /ci/web/src/a.ts:7:9 - "
    there += "\x1b[91merror\x1b[0m TS2304: Cannot find name 'x'.\r\n"
    assert is_same_error(here, first(there))
    assert not is_same_error(here, first(there.replace("web", "api")))
    assert not is_same_error(here, first(there.replace("2304", "2552")))
