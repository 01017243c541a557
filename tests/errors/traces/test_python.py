import subprocess
import sys

import pytest

from darner.errors.reading import events_in_text
from tests.errors.reading import findings, only_event, place, sample, summary


@pytest.fixture
def crash(tmp_path):
    def run(program):
        (tmp_path / "shop.py").write_text(program)
        done = subprocess.run(
            [sys.executable, tmp_path / "shop.py"], capture_output=True, text=True
        )
        return done.stderr.replace(str(tmp_path), "/srv/app")

    return run


def types(event):
    return [raised.type for raised in event.chain]


@pytest.mark.parametrize("version", ["3.6", "3.8", "3.11", "3.13"])
def test_a_logged_chain_is_one_event_in_every_version(version):
    failure, message = findings(sample(f"python/chain-{version}.log")).issues
    assert failure.event_count == 2
    assert types(failure.event) == ["json.decoder.JSONDecodeError", "CartError"]
    assert failure.event.message == "request failed"
    assert place(failure.event)[1:] == (13, "load")
    assert failure.event.chain[0].frames[0].code == "return json.loads(text)"
    assert message.event.message == "mail server is down after 3 tries"
    assert not message.event.is_exception


def test_a_group_is_raised_after_its_members(crash):
    event = only_event(
        crash(
            "def fail():\n"
            "    try: {}['id']\n"
            "    except KeyError as error: raise OSError('wrapped') from error\n"
            "try: fail()\n"
            "except OSError as error:\n"
            "    inner = ExceptionGroup('inner', [ValueError('never raised')])\n"
            "    raise ExceptionGroup('outer', [error, inner]) from None\n"
        )
    )
    assert types(event) == ["KeyError", "OSError", "ExceptionGroup", "ValueError", "ExceptionGroup"]
    assert event.last.message == "outer (2 sub-exceptions)"
    assert event.chain[0].frames[0].line == 2


def test_an_error_raised_while_handling_a_group_is_the_last(crash):
    program = "try: raise ExceptionGroup('all', [KeyError(1)])\nexcept Exception: 1 / 0\n"
    assert types(only_event(crash(program))) == ["KeyError", "ExceptionGroup", "ZeroDivisionError"]


def test_a_cause_that_was_never_raised_is_a_link(crash):
    event = only_event(crash("raise OSError('no disk') from KeyError('sda')"))
    assert [(one.type, one.message) for one in event.chain] == [
        ("KeyError", "'sda'"),
        ("OSError", "no disk"),
    ]


def test_a_traceback_from_a_worker_process_joins_its_chain(crash):
    event = only_event(
        crash(
            "from concurrent.futures import ProcessPoolExecutor\n"
            "def work(): return 1 / 0\n"
            "if __name__ == '__main__': ProcessPoolExecutor(1).submit(work).result()\n"
        )
    )
    assert types(event) == ["ZeroDivisionError", "ZeroDivisionError"]
    assert event.chain[0].frames[-1].function == "work"


def test_a_script_that_does_not_parse_is_its_own_culprit(crash):
    assert summary(crash("\ndef total(cart)\n    pass\n")) == [
        ("SyntaxError", "expected ':'", ("/srv/app/shop.py", 2, None), 1)
    ]


def test_a_threads_crash_is_read(crash):
    text = crash("import threading\nthreading.Thread(target=lambda: [][0]).start()\n")
    assert place(only_event(text)) == ("/srv/app/shop.py", 2, "<lambda>")


def test_a_printed_stack_and_a_warning_are_not_errors(crash):
    text = crash("import traceback, warnings\ntraceback.print_stack()\nwarnings.warn('old')\n")
    assert "shop.py" in text
    assert summary(text) == []


def test_a_message_keeps_the_lines_that_clearly_belong(crash):
    text = crash("raise OSError('duplicate key\\nDETAIL:  Key (id)=(1) exists.')")
    assert (
        only_event(text + "restarting\n").last.message
        == "duplicate key\nDETAIL:  Key (id)=(1) exists."
    )


def test_a_traceback_that_lost_its_indentation_is_read(crash):
    text = crash("def total(cart):\n    return cart['price']\ntotal({})\n")
    assert only_event("\n".join(map(str.strip, text.splitlines()))) == only_event(text)


def test_another_threads_line_inside_a_traceback_is_stepped_over(crash):
    lines = crash("def total(cart):\n    return cart['price']\ntotal({})\n").splitlines()
    for at in range(2, len(lines)):
        mixed = [*lines[:at], "2027-01-02 09:00:00 INFO served /health", *lines[at:]]
        assert summary("\n".join(mixed)) == summary("\n".join(lines))


def test_a_traceback_that_is_cut_short_keeps_its_frames_and_names_the_place(crash):
    found = findings(crash("raise OSError(1)").rsplit("OSError", 1)[0])
    assert place(found.issues[0].event) == ("/srv/app/shop.py", 1, "<module>")
    assert [flaw.place for flaw in found.flaws] == ["line 3"]


def test_lambda_prints_the_exception_first():
    text = (
        "[ERROR] KeyError: 'id'\rTraceback (most recent call last):\r"
        '\xa0\xa0File "/var/task/app.py", line 4, in handle\r\xa0\xa0\xa0\xa0event["id"]\n'
    )
    assert summary(text) == [("KeyError", "'id'", ("/var/task/app.py", 4, "handle"), 1)]


def test_ten_thousand_frames_are_all_read():
    frame = '  File "/srv/app/tree.py", line 2, in depth\n    depth()\n    ^^^^^^^\n'
    text = f"Traceback (most recent call last):\n{frame * 10_000}RecursionError: too deep\n"
    assert len(only_event(text).last.frames) == 10_000


def test_test_output_gives_traces_and_nothing_else():
    text = sample("builds/typescript/tsc.log") + sample("python/chain-3.11.log")
    assert [event.last.type for event in events_in_text(text)] == ["CartError", "CartError"]


def test_loggings_own_failure_is_one_event(crash):
    assert only_event(crash("import logging\nlogging.error('%d', 'x')")).last.type == "TypeError"


def test_a_file_that_ends_at_a_tracebacks_first_line_has_a_flaw():
    found = findings("ERROR saving failed\nTraceback (most recent call last):\n")
    assert (len(found.issues), [flaw.place for flaw in found.flaws]) == (1, ["line 2"])
