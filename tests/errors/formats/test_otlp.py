import gzip

from tests.errors.reading import SAMPLES, only_event, place, sample, summary

SHARE = ("ZeroDivisionError", "division by zero", ("/srv/app/send.py", 26, "share"), 1)


def test_an_exception_recorded_on_every_enclosing_span_counts_once():
    body = (SAMPLES / "otlp/traces.pb").read_bytes()
    assert body.count(b"exception.stacktrace") == 2
    assert summary(body) == summary(gzip.compress(body)) == [SHARE]
    event = only_event(body)
    assert (event.release, event.environment) == ("1.4.0", "staging")
    assert event.request == {"method": "GET", "url": "/share"}


def test_logs_give_exceptions_and_error_messages():
    body = (SAMPLES / "otlp/logs.pb").read_bytes()
    assert summary(body) == [SHARE, (None, "mail server is down", None, 1)]


def test_the_traces_own_type_wins_over_the_code_that_node_sends():
    event = only_event(sample("otlp/traces.json"))
    assert (event.last.type, place(event)) == ("Error", ("/srv/app/send.js", 6, "receipt"))


def test_a_collectors_file_has_one_request_to_a_line():
    request = sample("otlp/traces.json").strip()
    assert [count for *_, count in summary(f"{request}\n{request}\n")] == [2]
