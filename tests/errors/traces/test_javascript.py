import pytest

from tests.errors.reading import only_event, place, sample, summary

UNDEFINED = "Cannot read properties of undefined (reading 'length')"


@pytest.mark.parametrize("way", ["crash", "console", "pino", "winston"])
def test_a_node_error_reads_the_same_however_it_is_printed(way):
    assert summary(sample(f"node/{way}.log")) == [
        ("TypeError", UNDEFINED, ("/srv/app/shop.js", 2, "total"), 1)
    ]


def test_a_crash_has_the_line_that_threw():
    assert only_event(sample("node/crash.log")).last.frames[-1].code == "return cart.items.length;"


@pytest.mark.parametrize(
    ("way", "types", "line"),
    [
        ("cause", ["TypeError", "RangeError"], 9),
        ("aggregate", ["TypeError", "TypeError", "AggregateError"], 2),
        ("missing", ["Error"], 33),
        ("stackless", ["Error"], 34),
    ],
)
def test_causes_and_errors_of_nodes_own_are_read(way, types, line):
    event = only_event(sample(f"node/{way}.log"))
    assert [raised.type for raised in event.chain] == types
    assert place(event)[:2] == ("/srv/app/shop.js", line)


def test_a_traced_warning_is_not_an_error():
    assert summary(sample("node/warning.log")) == []


@pytest.mark.parametrize("engine", ["spidermonkey", "javascriptcore"])
def test_firefox_and_safari_stacks_are_read(engine):
    event = only_event(sample(f"browser/{engine}.log").replace("/srv/app", "https://shop.test"))
    assert (event.last.type, place(event)) == (
        "TypeError",
        ("https://shop.test/cart.js", 2, "total"),
    )


@pytest.mark.parametrize(
    ("header", "kind", "message"),
    [
        ("TypeError [ERR_INVALID_URL]: Invalid URL", "TypeError", "Invalid URL"),
        ("Uncaught (in promise) NotFound: no order", "NotFound", "no order"),
        ("cart.js:2 Uncaught RangeError: too far", "RangeError", "too far"),
        ('error: relation "x" does not exist', "error", 'relation "x" does not exist'),
        ("09:00:00 ERROR job failed: Error: no order", "Error", "no order"),
        (
            "Error: not equal\nExpected: 1\nReceived: 2",
            "Error",
            "not equal\nExpected: 1\nReceived: 2",
        ),
        ("TypeError: bad\n  1 | // Error: no\n> 2 | total()\n    | ^", "TypeError", "bad"),
        ("lookup failed NotFound [Error]: no order", "NotFound", "no order"),
        ("Error", "Error", ""),
    ],
)
def test_the_type_and_message_are_found_above_the_frames(header, kind, message):
    last = only_event(f"started\n{header}\n    at total (/srv/app/cart.js:2:3)\n").last
    assert (last.type, last.message) == (kind, message)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (
            "async Cart.total [as sum] (C:\\My App\\cart.js:2:3)",
            ("C:\\My App\\cart.js", 2, "Cart.total"),
        ),
        ("new Cart (/app/(shop)/[id]/page.js:2:3)", ("/app/(shop)/[id]/page.js", 2, "new Cart")),
        ("/app/(shop front)/page.js:2:3", ("/app/(shop front)/page.js", 2, None)),
        ("eval (eval at run (/app/run.js:2:3), <anonymous>:1:1)", ("/app/run.js", 2, "eval")),
        (
            "total (http://localhost:3000/a.js?t=1:2:3)",
            ("http://localhost:3000/a.js?t=1", 2, "total"),
        ),
    ],
)
def test_every_form_of_frame_is_read(frame, expected):
    text = f"Error: no\n    at Array.map (<anonymous>)\n    at {frame}\n    at run (node:vm:1:1)"
    assert place(only_event(text)) == expected


@pytest.mark.parametrize(
    "text", ["next sync\n  at 09:30:00", "redis@10.0.0.1:6379:0", "https://shop.test/a.js:80"]
)
def test_text_that_only_resembles_a_frame_is_ignored(text):
    assert summary(text) == []


def test_an_error_inside_a_printed_object_is_read():
    text = "{\n  job: 7,\n  err: RangeError: no\n      at run (/app/a.js:2:3)\n}\n"
    assert place(only_event(text)) == ("/app/a.js", 2, "run")


def test_a_thrown_string_is_placed_at_its_throw():
    text = '/app/a.js:1\nthrow "no"\n^\nno\n(Use `node --trace-uncaught ...` to show where)\n'
    assert summary(text) == [(None, "no", ("/app/a.js", 1, None), 1)]


def test_an_uncaught_class_of_any_name_keeps_a_message_of_several_lines():
    text = "/a.js:3\nthrow quota\n^\n\nQuota: over\nthe limit\n    at spend (/a.js:3:1)\n"
    assert summary(text) == [("Quota", "over\nthe limit", ("/a.js", 3, "spend"), 1)]


def test_the_note_on_an_emitted_error_is_not_its_message():
    text = "Error: no file\nEmitted 'error' event on ReadStream instance at:\n    at f (/a.js:3:1)"
    assert only_event(text).last.message == "no file"


def test_safaris_console_is_read():
    text = "[Error] TypeError: no cart\n\ttotal (app.js:3:10)\n\tGlobal Code (app.js:9)\n"
    assert summary(text) == [("TypeError", "no cart", ("app.js", 3, "total"), 1)]
