from io import StringIO

import pytest
from rich.console import Console

from darner.errors.frames import culprit
from tests.errors.reading import findings, only_event

MESSAGE = "the hall has no seat plan, " * 6 + "so nothing is booked"


def seat(plan):
    return plan["row"]


def book():
    try:
        seat({})
    except KeyError as error:
        raise LookupError(MESSAGE) from error


def drawn(width=80, colour=False, **options):
    console = Console(file=StringIO(), width=width, force_terminal=colour)
    try:
        book()
    except LookupError:
        console.print_exception(width=width, **options)
    return console.file.getvalue()


@pytest.mark.parametrize("width", [40, 80, 200])
@pytest.mark.parametrize("options", [{}, {"show_locals": True}, {"colour": True}])
def test_a_chain_is_read_at_any_width(width, options):
    event = only_event(drawn(width, **options) + "2027-01-02 09:00:00 [info] next\n")
    assert [(link.type, link.message) for link in event.chain] == [
        ("KeyError", "'row'"),
        ("LookupError", MESSAGE),
    ]
    frame = event.chain[0].frames[-1]
    assert (frame.file, frame.line, frame.function, frame.code) == (
        __file__,
        seat.__code__.co_firstlineno + 1,
        "seat",
        'return plan["row"]',
    )


@pytest.mark.parametrize("word_wrap", [False, True])
def test_part_of_a_line_is_not_given_as_its_code(word_wrap):
    frame = culprit(only_event(drawn(40, word_wrap=word_wrap)))
    assert (frame.function, frame.code) == ("book", None)


def test_a_box_deep_in_a_long_log_is_read():
    healthy = "2027-01-02 09:00:00 INFO all is well\n" * 10_000
    assert only_event(healthy + drawn() + healthy).last.message == MESSAGE


def test_a_box_that_is_cut_short_is_a_flaw():
    found = findings("\n".join(drawn().splitlines()[:6]))
    assert [flaw.place for flaw in found.flaws] == ["line 6"]
