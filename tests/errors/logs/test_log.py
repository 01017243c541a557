import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darner.errors.flaw import Unreadable
from darner.errors.logs.sieve import sift
from tests.errors.reading import LOGS, SAMPLES, findings, only_event, place, sample, summary

HEALTHY = "2027-01-02 09:00:00 INFO served /health\n"
SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "gzip": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_how_a_file_was_saved_changes_nothing(way):
    for name in [*LOGS, "node/sentry.envelope", "otlp/traces.json"]:
        text = sample(name).replace("checkout failed", "结账失败 größe")
        assert summary(SAVED_AS[way](text)) == summary(text), name


@pytest.mark.parametrize("name", LOGS)
def test_a_sample_reads_the_same_deep_in_a_long_log(name):
    # The sample straddles two chunks.
    before = HEALTHY * (2**19 // len(HEALTHY) - 3)
    assert summary(before + sample(name) + HEALTHY * 200) == summary(sample(name))


def test_no_trace_is_lost_or_split_when_they_are_dense():
    assert [count for *_, count in summary(sample("python/chain-3.11.log") * 200)] == [400, 200]


@pytest.mark.parametrize("way", ["structlog", "json-logger", "loguru", "loguru-json"])
def test_pythons_loggers_give_the_same_issues(way):
    assert summary(sample(f"python/{way}.log")) == [
        ("ZeroDivisionError", "division by zero", ("/srv/app/structured.py", 10, "share"), 1),
        (None, "mail server is down", None, 1),
    ]


@pytest.mark.parametrize(
    ("record", "kind", "expected"),
    [
        (
            {
                "errorType": "KeyError",
                "errorMessage": "no",
                "stackTrace": ['  File "a.py", line 2, in f\n'],
            },
            "KeyError",
            ("a.py", 2, "f"),
        ),
        (
            {
                "level": "error",
                "msg": "no",
                "stacktrace": "main.f\n\t/app/a.go:2\nmain.main\n\t/app/a.go:9",
            },
            None,
            ("/app/a.go", 2, "main.f"),
        ),
        (
            {
                "level": 400,
                "context": {"exception": {"class": "Lost", "message": "no", "file": "a.php:2"}},
            },
            "Lost",
            ("a.php", 2, None),
        ),
    ],
)
def test_a_trace_in_pieces_is_put_together(record, kind, expected):
    event = only_event(json.dumps(record))
    assert (event.last.type, event.last.message, place(event)) == (kind, "no", expected)


def test_a_bad_record_is_named_and_hides_no_other():
    good = sample("node/pino.log")
    found = findings(f'{{"level":50,"msg":"cut\n{good}{{"a": nope}}\n{good}{{"n": NaN}}\n')
    assert [issue.event_count for issue in found.issues] == [2]
    assert [str(flaw) for flaw in found.flaws] == [
        "line 1: the JSON is cut short",
        "line 3: the JSON is broken at column 7 (Expecting value)",
    ]


def test_a_flaw_deep_in_a_long_log_has_its_line():
    found = findings(HEALTHY * 30_000 + '{"level":"error","msg\n' + HEALTHY * 30_000 + '{"lev')
    assert [flaw.place for flaw in found.flaws] == ["line 30001", "line 60002"]


def test_a_list_of_records_is_read_up_to_where_it_is_cut():
    text = json.dumps([json.loads(sample("node/pino.log"))] * 3, indent=2)
    found = findings(text[:-30])
    assert [issue.event_count for issue in found.issues] == [2]
    assert [flaw.cause for flaw in found.flaws] == ["the JSON is cut short"]


def test_a_cut_gzip_file_gives_what_it_has():
    found = findings(gzip.compress((sample("node/crash.log") + HEALTHY * 9000).encode())[:-200])
    assert len(found.issues) == 1
    assert "gzip" in found.flaws[0].cause


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "byte 0: this is binary data"),
        (b'{\n  "name": "shop"\n}\n', "line 1: this is JSON, but not a log"),
        (b'{\n  "exception": {\n    "values": [', "line 3: the JSON is cut short"),
        (b'{"exception": {"values": [', "line 1: the JSON is cut short"),
        ((SAMPLES / "otlp/traces.pb").read_bytes()[:-9], "protobuf is cut short"),
    ],
)
def test_a_file_with_nothing_readable_is_refused(content, words):
    with pytest.raises(Unreadable, match=words):
        findings(content)


def test_memory_does_not_grow_with_the_log():
    content = (HEALTHY * 5000 + sample("node/crash.log")).encode() * 100
    tracemalloc.start()
    found = findings(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.issues[0].event_count == 100
    assert peak < len(content) / 4


@settings(max_examples=50)
@given(st.lists(st.lists(st.tuples(st.booleans(), st.integers(0, 5000)), max_size=6), max_size=5))
def test_the_sieve_keeps_every_cue_once_and_numbers_its_lines(shape):
    chunks = ["".join(f"{'ERROR' * cue} {'x' * size}\n" for cue, size in chunk) for chunk in shape]
    lines = "".join(chunks).splitlines()
    kept = [pair for first, text in sift(chunks) for pair in enumerate(text.splitlines(), first)]
    assert kept == sorted(set(kept))
    assert set(kept) <= set(enumerate(lines, 1))
    assert {pair for pair in enumerate(lines, 1) if "ERROR" in pair[1]} <= set(kept)
