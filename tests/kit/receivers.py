"""A server on loopback that takes webhooks."""

import json
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler

from tests.kit.loopback import Loopback


@dataclass
class Received:
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """`answers` come first: each is a status, a body and headers, or a function of the handler."""

    path = "/hooks/Zq81xk2Lw9"

    def __init__(self, port):
        self.port, self.requests, self.answers = port, [], deque()
        self.url = f"http://127.0.0.1:{port}{self.path}"

    def answer(self, request):
        return 204, b"", {}


@contextmanager
def receiving(kind=Receiver, tls=None):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            receiver.requests.append(request := Received(self.path, self.headers, body))
            answer = receiver.answers.popleft() if receiver.answers else receiver.answer(request)
            with suppress(OSError):
                answer(self) if callable(answer) else self.reply(*answer)

        do_GET = do_POST

        def reply(self, status, body=b"", headers=()):
            self.send_response(status)
            for name, value in {"Content-Length": str(len(body)), **dict(headers)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with Loopback(Handler, tls) as server:
        receiver = kind(server.server_port)
        yield receiver
