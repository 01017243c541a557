"""Aikido's public API on loopback, as its clients describe it. The real one was never tried."""

import hmac
import json
from base64 import b64encode
from urllib.parse import parse_qsl, urlsplit

import pytest

from darner.sources.scanners.aikido.polling import POLL_SECONDS, poll_aikido
from tests.kit.receivers import Receiver, receiving

CLIENT_ID, SECRET, SIGNING_SECRET = "client-of-the-till", "kept-by-the-till-41", "signs-hooks-77"
CALLS_A_MINUTE = 20
OWN, OTHER = 7, 8


class FakeAikido(Receiver):
    """Set `now` to the instance's clock. With `page_size` None, the export has no pages."""

    path = ""

    def __init__(self, port):
        super().__init__(port)
        self.secret, self.scopes = SECRET, {"issues", "repositories"}
        self.repositories = [{"id": OTHER, "name": "blog", "url": "https://git.test/acme/blog"}]
        self.issues, self.times, self.limited = {}, [], 0
        self.page_size, self.filters = 1000, True

    def scans(self, url, number=OWN, branch="main"):
        self.repositories.append({"id": number, "name": "till", "url": url, "branch": branch})

    def finds(self, **fields):
        number = 100 + len(self.issues)
        self.issues[number] = {
            "id": number,
            "group_id": 1,
            "type": "sast",
            "status": "open",
            "severity": "high",
            "rule": "Unchecked input crashes the total",
            "rule_id": "AIK_py_unchecked_key",
            "affected_file": "till/cart.py",
            "start_line": 2,
            "end_line": 2,
            "cwe_classes": ["CWE-20"],
            "code_repo_id": OWN,
            "first_detected_at": int(self.now()),
            **fields,
        }
        return number

    def answer(self, request):
        self.times.append(self.now())
        if sum(time > self.now() - 60 for time in self.times) > CALLS_A_MINUTE:
            self.limited += 1
            return 429, b"", {"Retry-After": "60"}
        status, body = self._route(request)
        return status, json.dumps(body).encode(), {"Content-Type": "application/json"}

    def _route(self, request):
        address, credential = urlsplit(request.path), request.headers["Authorization"]
        if address.path == "/api/oauth/token":
            basic = "Basic " + b64encode(f"{CLIENT_ID}:{self.secret}".encode()).decode()
            if (credential, request.body) != (basic, b"grant_type=client_credentials"):
                return 401, {"error": "invalid_client"}
            return 200, {"access_token": "an-hour", "expires_in": 3600, "token_type": "bearer"}
        path, query = address.path.removeprefix("/api/public/v1/"), dict(parse_qsl(address.query))
        if credential != "Bearer an-hour":
            return 401, {}
        if path.partition("/")[0] not in self.scopes:
            return 403, {}
        if path == "repositories/code":
            return 200, _page(self.repositories, query, 20)
        if path == "issues/export":
            listed = [one for one in self.issues.values() if self._matches(one, query)]
            return 200, _page(listed, query, self.page_size) if self.page_size else listed
        if path.startswith("issues/groups/") and not path.endswith("/404"):
            return 200, {"description": "A missing key raises.", "how_to_fix": "Give a default."}
        return 404, {}

    def _matches(self, issue, query):
        return not self.filters or (
            query["filter_status"] in ("all", issue["status"])
            and int(query["filter_code_repo_id"]) == issue["code_repo_id"]
            and query.get("filter_issue_type", issue["type"]) == issue["type"]
        )

    def connecting(self, project, **fields):
        """The body that connects a project to it."""
        secrets = {"client_secret": SECRET, "webhook_secret": SIGNING_SECRET}
        return (
            {"project_id": project.id, "client_id": CLIENT_ID, "url": self.url} | secrets | fields
        )

    def hook(self, http, number, age=0, secret=SIGNING_SECRET, sent_as=None):
        event = {"event_type": "issue.open.created", "payload": {"issue_id": number}}
        event["dispatched_at"] = None if age is None else int(self.now() - age)
        body = json.dumps(event, separators=(",", ":")).encode()
        signed = {"X-Aikido-Webhook-Signature": hmac.digest(secret.encode(), body, "sha256").hex()}
        content = sent_as(event) if sent_as else body
        return http.post("/webhooks/aikido", content=content, headers=signed).status_code


def _page(listed, query, most):
    size = min(int(query["per_page"]), most)
    return listed[int(query["page"]) * size :][:size]


@pytest.fixture
def aikido():
    with receiving(FakeAikido) as fake:
        yield fake


def poll(instance, after=POLL_SECONDS):
    instance.now.advance(after)
    poll_aikido(instance)
