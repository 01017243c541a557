"""Listens on loopback, and hands each request to the part that answers it."""

import json
from contextlib import contextmanager, suppress
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler

from tests.kit.github import git_http, graph, registration
from tests.kit.github.messages import Answer, Refusal, Request
from tests.kit.github.openapi import Mismatch
from tests.kit.github.rest import checks, dispatch
from tests.kit.loopback import Loopback


@contextmanager
def listening(hub):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self):
            path, _, query = self.path.partition("?")
            request = Request(self.command, path, query, self.headers, _body(self))
            hub.exchanges.append((request, answer := _answer(hub, request)))
            _send(self, answer, hub.now())

        do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with Loopback(Handler) as listener:
        yield f"http://127.0.0.1:{listener.server_port}"


def _answer(hub, request):
    try:
        if request.path.startswith(checks.STORED_LOGS):
            return checks.stored_log(hub, request)
        return hub.intercept(request) or _part_for(request).answer(hub, request)
    except Refusal as refusal:
        return refusal.answer
    except Exception as fault:
        hub.mismatches.append(fault)
        return Answer(400, {"message": f"The fake GitHub raised {fault!r}"})


def _part_for(request):
    if request.path == "/api/graphql":
        return graph
    if request.path.startswith("/api/v3/"):
        return dispatch
    if git_http.PATH.fullmatch(request.path):
        return git_http
    if registration.PATH.fullmatch(request.path):
        return registration
    raise Mismatch(f"Nothing is served at {request.path}")


def _body(handler):
    if handler.headers.get("Transfer-Encoding") != "chunked":
        length = int(handler.headers.get("Content-Length", 0))
        if len(body := handler.rfile.read(length)) < length:
            raise ConnectionResetError
        return body
    chunks = []
    while size := int(handler.rfile.readline() or b"0", 16):
        chunks.append(handler.rfile.read(size))
        handler.rfile.readline()
    handler.rfile.readline()
    return b"".join(chunks)


def _send(handler, answer, now):
    body = answer.body
    if not isinstance(body, bytes):
        body = b"" if body is None else json.dumps(body).encode()
    headers = {
        "Content-Type": "application/json; charset=utf-8",
        "Content-Length": len(body),
        "Date": format_datetime(now, usegmt=True),
    }
    handler.send_response_only(answer.status)
    for name, value in (headers | answer.headers).items():
        handler.send_header(name, str(value))
    handler.end_headers()
    handler.wfile.write(body)
