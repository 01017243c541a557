import logging
import socket
import ssl
import subprocess
import time
from ipaddress import ip_address
from unittest.mock import AsyncMock

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.delivery.notifications import addresses, posting
from darner.delivery.notifications.posting import post, seconds_to_wait
from darner.delivery.notifications.signing import signed_headers
from tests.kit.receivers import receiving


def error_of(url):
    failure = post(httpx.URL(url), b"{}", {}, 0, may_be_private=True)
    return failure and failure.error


def test_a_redirect_is_not_followed(hook, slack):
    hook.answers.append((307, b"", {"Location": slack.url}))
    assert error_of(hook.url) == "It answered 307, and darner follows no redirect."
    assert slack.requests == []


def test_an_answer_that_drips_is_given_up_on(hook, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            handler.wfile.write(b"z")
            time.sleep(0.02)

    monkeypatch.setattr(posting, "SECONDS", 0.3)
    hook.answers.append(drip)
    assert error_of(hook.url) == "It did not answer within 0.3 s."


@pytest.mark.parametrize(("status", "error"), [(200, None), (500, "It answered 500.")])
def test_an_answer_without_end_is_not_read(hook, status, error):
    def pour(handler):
        handler.wfile.write(b"HTTP/1.1 %d Well\r\n\r\n" % status)
        while True:
            handler.wfile.write(b"z" * 2**16)

    hook.answers.append(pour)
    assert error_of(hook.url) == error


def test_no_error_or_log_repeats_the_address(hook, caplog):
    caplog.set_level(logging.DEBUG)
    hook.answers += [(404, f"No page at {hook.path}".encode()), lambda handler: None]
    assert [error_of(hook.url), error_of(hook.url)] == ["It answered 404.", "The connection broke."]
    assert hook.path not in caplog.text


def test_a_port_that_is_closed_is_named_as_such():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        assert error_of(f"http://127.0.0.1:{bound.getsockname()[1]}/") == "It can't be reached."


def test_the_name_is_looked_up_once_and_its_certificate_is_checked(tmp_path, monkeypatch):
    pair = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hooks.test"
    files = "-addext", "subjectAltName=DNS:hooks.test", "-out", pair[0], "-keyout", pair[1]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*pair)
    monkeypatch.setattr(addresses, "resolve", AsyncMock(return_value=[ip_address("127.0.0.1")]))
    with receiving(tls=tls) as hook:
        assert error_of(f"https://hooks.test:{hook.port}/") == "Its certificate is not trusted."
        monkeypatch.setattr(
            posting, "_authorities", lambda: ssl.create_default_context(cafile=pair[0])
        )
        assert error_of(f"https://other.test:{hook.port}/") == "Its certificate is not trusted."
        assert error_of(f"https://hooks.test:{hook.port}/") is None
    assert [one.headers["Host"] for one in hook.requests] == [f"hooks.test:{hook.port}"]


def test_the_servers_proxy_is_used_for_all_but_loopback(hook, slack, monkeypatch):
    monkeypatch.setattr(addresses, "resolve", AsyncMock(return_value=[]))
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{hook.port}")
    monkeypatch.setenv("no_proxy", "direct.test")
    assert error_of("http://hooks.test/in") is None
    assert error_of("http://direct.test/in") == "Its name was not found."
    assert error_of(slack.url) == "It answered 400 (no_text)."
    assert [one.path for one in hook.requests] == ["http://hooks.test/in"]


def test_retry_after_may_be_a_date():
    assert seconds_to_wait("Thu, 01 Jan 1970 00:02:00 GMT", now=30) == 90


@given(st.text() | st.from_regex(r"\d{1,30} Jan \d{1,30} \d{1,30}:00 [+-]\d{1,30}", fullmatch=True))
def test_any_retry_after_gives_a_wait(header):
    assert seconds_to_wait(header, now=0) >= 0


def test_the_signature_covers_the_id_the_time_and_the_body():
    secret = "whsec" + "_" + "a2V5"
    openssl = "openssl dgst -sha256 -hmac key -binary | openssl base64"
    expected = subprocess.check_output(openssl, shell=True, input=b"msg_1.1700000000.{}")
    assert signed_headers(secret, "msg_1", b"{}", 1700000000.9) == {
        "webhook-id": "msg_1",
        "webhook-timestamp": "1700000000",
        "webhook-signature": f"v1,{expected.decode().strip()}",
    }
