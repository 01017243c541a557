"""The server here is a stand-in on loopback, written from Sentry's documented API."""

import json
from http.server import BaseHTTPRequestHandler

import pytest

from darner.cli.local.error_input import load_error
from darner.records.problem import Problem
from darner.sources.sentry.addresses import issue_address
from tests.kit.loopback import Loopback

LATEST = "/api/0/organizations/shop/issues/42/events/latest/"
LINK = {"type": "Lost", "stacktrace": {"frames": [{"filename": "a.py", "lineNo": 2}]}}
EVENT = json.dumps(
    {"eventID": "a1", "entries": [{"type": "exception", "data": {"values": [LINK]}}]}
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        status, body = self.server.answers.get(self.path, (404, ""))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def sentry(monkeypatch):
    with Loopback(Handler) as server:
        server.seen, server.answers = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("SENTRY_URL", server.url)
        monkeypatch.setenv("SENTRY_AUTH_TOKEN", "made-up")
        yield server


@pytest.mark.parametrize(
    ("page", "route"),
    [
        ("/organizations/shop/issues/42/?project=1", LATEST),
        ("/shop/issues/42", "/api/0/issues/42/events/latest/"),
        (f"/organizations/shop/issues/42/events/{'a' * 32}/", LATEST.replace("latest", "a" * 32)),
    ],
)
def test_an_issues_event_is_read_with_the_token(sentry, page, route):
    sentry.answers[route] = (200, EVENT)
    assert load_error(sentry.url + page).last.type == "Lost"
    assert sentry.seen[-1] == (route, "Bearer made-up")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((401, ""), "Check SENTRY_AUTH_TOKEN"),
        ((403, ""), "event:read"),
        ((302, ""), "redirects"),
        ((200, "<html>"), "Cannot read the answer"),
    ],
)
def test_a_refusal_names_its_remedy_and_no_redirect_is_followed(sentry, answer, words):
    sentry.answers[LATEST] = answer
    with pytest.raises(Problem, match=words):
        load_error(f"{sentry.url}/organizations/shop/issues/42/")
    assert [path for path, _ in sentry.seen] == [LATEST]


@pytest.mark.parametrize("missing", ["SENTRY_URL", "SENTRY_AUTH_TOKEN"])
def test_nothing_is_sent_without_both_settings(sentry, monkeypatch, missing):
    monkeypatch.delenv(missing)
    with pytest.raises(Problem, match=missing):
        load_error(f"{sentry.url}/organizations/shop/issues/42/")
    assert sentry.seen == []


@pytest.mark.parametrize(
    ("url", "server", "api"),
    [
        ("https://shop.sentry.io/issues/42/?project=1", None, "https://shop.sentry.io"),
        ("https://sentry.io/organizations/shop/issues/42/", None, "https://sentry.io"),
        (
            "https://a.test/sentry/organizations/shop/issues/42/",
            "https://a.test/sentry/",
            "https://a.test/sentry",
        ),
    ],
)
def test_a_page_gives_its_api_address(url, server, api):
    address = issue_address(url, server)
    assert f"{address.server}/api/{address.paths[0]}" == api + LATEST


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("https://sentry.io.example.test/organizations/shop/issues/42/", None),
        ("https://sentry.io@example.test/organizations/shop/issues/42/", None),
        ("http://shop.sentry.io/issues/42/", None),
        ("https://shop.sentry.io/issues/42/", "https://a.test"),
        ("https://a.test:8443/organizations/shop/issues/42/", "https://a.test"),
    ],
)
def test_an_address_on_another_host_is_refused(url, server):
    with pytest.raises(Problem, match="goes only to"):
        issue_address(url, server)
