import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.errors.build_logs import read_build_log
from darner.errors.titles import title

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
