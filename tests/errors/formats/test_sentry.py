import json

import pytest
import sentry_sdk
from sentry_sdk.transport import Transport

from darner.errors.flaw import Unreadable
from tests.errors.reading import findings, only_event, place, sample, summary


def total(cart):
    return cart["price"]


def envelope_of(report):
    """What the real SDK sends."""
    sent = []

    class Kept(Transport):
        def capture_envelope(self, envelope):
            sent.append(envelope.serialize())

    client = sentry_sdk.Client(
        "http://key@127.0.0.1/1",
        transport=Kept,
        default_integrations=False,
        release="1.4.0",
    )
    with sentry_sdk.isolation_scope() as scope:
        scope.set_client(client)
        report(scope)
    return b"".join(sent)


def fail(scope):
    try:
        total({"name": "mug"})
    except KeyError as error:
        scope.capture_exception(error)


def test_an_event_has_variables_context_breadcrumbs_and_its_request():
    request = {
        "method": "POST",
        "query_string": "a=1",
        "data": {"n": 2},
        "headers": [["Host", "shop"]],
    }

    def report(scope):
        scope.add_breadcrumb(
            category="http", data={"method": "GET", "url": "/a", "status_code": 404}
        )
        scope.add_event_processor(lambda event, hint: {**event, "request": request})
        scope.add_attachment(bytes=b'\xff\n{"type":"event"}\n{}', filename="dump.bin")
        fail(scope)

    event = only_event(envelope_of(report))
    frame = event.last.frames[-1]
    assert (event.last.type, event.release, frame.function) == ("KeyError", "1.4.0", "total")
    assert (frame.code, frame.before[-1]) == ('return cart["price"]', "def total(cart):")
    assert frame.variables == {"cart": {"name": "'mug'"}}
    assert event.breadcrumbs == ("http: GET /a 404",)
    assert event.request == {
        "method": "POST",
        "query": "a=1",
        "body": {"n": 2},
        "headers": {"Host": "shop"},
    }
    assert event.id and event.time


def test_a_message_is_no_exception():
    event = only_event(envelope_of(lambda scope: scope.capture_message("disk is full", "error")))
    assert (event.last.message, event.is_exception) == ("disk is full", False)


def test_nodes_chain_ends_with_the_last_raised():
    event = only_event(sample("node/sentry.envelope"))
    assert [raised.type for raised in event.chain] == ["TypeError", "RangeError"]


def test_an_edited_item_is_read_though_its_length_is_wrong():
    envelope = envelope_of(fail)
    for edited in (envelope.replace(b"mug", b"m"), envelope.replace(b"mug", b"a large mug")):
        assert [count for *_, count in summary(edited + envelope)] == [2]


def test_a_cut_envelope_names_the_item_and_keeps_the_good_ones():
    envelope = envelope_of(fail)
    with pytest.raises(Unreadable, match=r"item 1 at byte \d+: the JSON is cut short"):
        findings(envelope[:-40])
    found = findings(envelope + envelope[:-40])
    assert (len(found.issues), found.flaws[0].place[:6]) == (1, "item 2")


LINK = {
    "type": "Lost",
    "value": "no",
    "stacktrace": {"frames": [{"filename": "a.js", "lineno": "2"}]},
}


@pytest.mark.parametrize(
    "event",
    [
        {"exception": [LINK]},
        {"exception": LINK},
        {"exception": {"values": [None, LINK]}, "request": "odd", "breadcrumbs": 7, "release": 1.4},
        {"exception": [{"type": "Lost", "value": "no"}], "stacktrace": LINK["stacktrace"]},
        {
            "exception": [{"type": "Lost", "value": "no"}],
            "threads": [{"id": 1}, {"crashed": True, "stacktrace": LINK["stacktrace"]}],
        },
        {"action": "triggered", "data": {"event": {"exception": [LINK]}}},
        {"exception": [LINK], "extra": {"half": "\ud83d", "ratio": float("nan")}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_every_shape_of_event_is_read(event, indent):
    assert summary(json.dumps(event, indent=indent)) == [("Lost", "no", ("a.js", 2, None), 1)]


def test_a_template_is_filled_in_and_groups_its_messages():
    events = [{"logentry": {"message": "%s is down", "params": [name]}} for name in ("mail", "db")]
    assert summary("\n".join(map(json.dumps, events))) == [(None, "db is down", None, 2)]


def test_a_malformed_event_is_refused_by_the_fields_name():
    with pytest.raises(Unreadable, match=r"\$\.exception\[0\]\.stacktrace"):
        findings('{"exception": [{"type": "Lost", "stacktrace": 7}]}')


def test_the_rest_apis_shape_is_read():
    frame = {
        "absPath": "/app/a.py",
        "lineNo": 2,
        "context": [[1, "def f():"], [2, "  g()"], [3, ""]],
    }
    entries = [
        {
            "type": "exception",
            "data": {"values": [{"type": "Lost", "stacktrace": {"frames": [frame]}}]},
        },
        {"type": "request", "data": {"url": "/a", "query": [["n", "1"], ["n", "2"]]}},
    ]
    tags = [{"key": "environment", "value": "staging"}]
    event = only_event(json.dumps({"eventID": "a1", "entries": entries, "tags": tags}))
    assert place(event) == ("/app/a.py", 2, None)
    assert (event.last.frames[0].code, event.last.frames[0].before) == ("g()", ("def f():",))
    assert (event.environment, event.request) == (
        "staging",
        {"url": "/a", "query": {"n": ["1", "2"]}},
    )


def test_a_trace_inside_a_message_is_read():
    trace = sample("node/crash.log")
    assert summary(envelope_of(lambda scope: scope.capture_message(trace))) == summary(trace)


def test_a_log_record_with_an_event_id_is_not_a_sentry_event():
    assert summary('{"level": "info", "message": "tap", "event_id": 7, "platform": "ios"}') == []


@pytest.mark.parametrize("wrapping", ["It fails:\n\n```json\n{}\n```\n", "// copied\n{}"])
def test_an_indented_event_is_found_inside_other_text(wrapping):
    event = json.dumps({"exception": [LINK]}, indent=2)
    assert summary(wrapping.format(event)) == summary(event) != []
    assert findings(wrapping.format(event[:-30])).flaws
