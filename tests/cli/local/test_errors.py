import io

import pytest

from darner.cli.local.error_input import load_error
from darner.records.problem import Problem
from tests.errors.reading import SAMPLES, sample
from tests.kit.command import darner

TWO_ISSUES = str(SAMPLES / "java/shop.log")


def test_json_has_each_issue_with_its_culprit():
    failure, message = darner("errors", SAMPLES / "python/chain-3.11.log", "--json").json["issues"]
    assert failure["culprit"] == {"file": "/srv/app/chain.py", "function": "load", "line": 13}
    assert (failure["error_type"], failure["event_count"], failure["source"]) == (
        "CartError",
        2,
        "runtime",
    )
    assert (failure["exception"], message["exception"], message["culprit"]) == (True, False, None)


def test_the_list_shows_control_characters_as_text():
    done = darner("errors", "-", stdin="ERROR disk \x07is full\n")
    assert done.out == "  1. disk \\x07is full\n     1 event, no stack trace\n"


def test_a_healthy_log_with_a_bad_record_exits_0_and_names_it():
    done = darner("errors", "-", "--json", stdin='{"level":30,"msg":"ok"}\n{"level":3')
    assert (done.code, done.json["issues"]) == (0, [])
    assert done.err == "darner: standard input, line 2: the JSON is cut short.\n"


def test_an_unreadable_file_is_one_line_and_exit_2():
    done = darner("errors", "-", "--json", stdin='{"exception": {"val')
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert "line 1: the JSON is cut short" in done.err


def test_source_maps_restore_the_culprit():
    folder = SAMPLES / "sourcemap"
    assert "cart.js.map" in darner("errors", folder / "crash.log").err
    done = darner("errors", folder / "crash.log", "--source-maps", folder)
    assert ("cart.ts:4 in totalPrice" in done.out, done.err) == (True, "")


def test_a_lone_trace_is_chosen_over_messages():
    assert load_error(str(SAMPLES / "python/chain-3.11.log")).last.type == "CartError"


def test_several_issues_are_listed_and_one_is_picked(capsys):
    with pytest.raises(Problem, match="--issue N"):
        load_error(TWO_ISSUES)
    assert "  2. java.lang.IllegalStateException: bad order:" in capsys.readouterr().err
    assert load_error(TWO_ISSUES, pick=2).last.type == "java.lang.IllegalStateException"
    with pytest.raises(Problem, match="no issue 3"):
        load_error(TWO_ISSUES, pick=3)


def test_a_person_is_asked_until_the_answer_is_in_the_list(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("9\n2\n"))
    assert load_error(TWO_ISSUES, interactive=True).last.type == "java.lang.IllegalStateException"


def leaky_log(secret):
    message = f"{'long ' * 27}refused {secret}"
    return (
        f"Error: {message}\n    at pay (https://a.test/pay.js?token={secret}:1:9) {{\n"
        f"  [cause]: Error: {message}\n      at send (/app/send.js:4:2)\n}}\n"
        f"TypeError: postgres://shop:{secret}@db/shop\n    at open (/app/db.js:4:2)\n"
    )


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize("is_known", [False, True])
def test_no_secret_is_shown_whole_or_in_part(options, is_known):
    secret = "Zq8mTw3Lx9Vb2Kd7" if is_known else "AK" + "IA" + "Q7ZM3KD5XW2LTB6V"
    env = {"SHOP_PASSWORD": secret} if is_known else {}
    done = darner("errors", "-", *options, stdin=leaky_log(secret), env=env)
    assert "refused [redacted]" in done.out
    assert secret[:8] not in done.out + done.err


def test_the_list_to_pick_from_is_redacted_and_the_event_is_not(tmp_path, capsys):
    secret = "AK" + "IA" + "Q7ZM3KD5XW2LTB6V"
    (log := tmp_path / "app.log").write_text(leaky_log(secret))
    with pytest.raises(Problem, match="2 issues"):
        load_error(str(log))
    shown = capsys.readouterr().err
    assert ("[redacted]" in shown, secret[:8] in shown) == (True, False)
    assert secret in load_error(str(log), pick=1).last.message


def test_a_file_with_no_trace_is_a_problem(tmp_path):
    (tmp_path / "app.log").write_text(sample("node/warning.log") + "ERROR disk is full\n")
    with pytest.raises(Problem, match="No stack trace"):
        load_error(str(tmp_path / "app.log"))


def test_a_minified_frame_is_reported(capsys):
    load_error(str(SAMPLES / "sourcemap/crash.log"))
    assert "still minified, for want of cart.js.map" in capsys.readouterr().err
