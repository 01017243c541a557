"""A model on loopback, which speaks OpenAI's chat format unless it is given another."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from tests.kit.loopback import Loopback


@dataclass
class HttpError:
    """Sent as it is, whatever the status. `body` is JSON or bytes. Status 0 hangs up."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Server:
    """`requests` holds each call's body, and `headers` and `paths` the rest, in the same order."""

    url: str = ""
    requests: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    paths: list = field(default_factory=list)


def chat_completion(request, reply):
    """`reply` may also set `finish_reason`, `refusal` and `usage`. Text arguments go unchanged."""
    calls = [
        {
            "id": f"call_{len(request['messages'])}_{place}",
            "type": "function",
            "function": {"name": call["name"], "arguments": as_text(call["arguments"])},
        }
        for place, call in enumerate(reply.get("tool_calls", []))
    ]
    message = {
        "role": "assistant",
        "content": reply.get("content"),
        "refusal": reply.get("refusal"),
    }
    sent, written = len(json.dumps(request)) // 4, len(json.dumps(reply)) // 4
    usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
    choice = {
        "index": 0,
        "message": {**message, "tool_calls": calls} if calls else message,
        "finish_reason": reply.get("finish_reason", "tool_calls" if calls else "stop"),
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": request["model"],
        "choices": [choice],
        "usage": reply.get("usage", usage),
    }


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


@contextmanager
def model_server(answer, wire_format=chat_completion):
    """`answer(request)` returns `{"content", "tool_calls": [{"name", "arguments"}]}` or HttpError.

    Each call has a thread of its own. If `answer` raises, the call gets a 400, and the
    error is raised again on leaving the block.
    """
    server, lock, faults = Server(), threading.Lock(), []

    def respond(request):
        try:
            reply = answer(request)
            return (
                reply
                if isinstance(reply, HttpError)
                else HttpError(200, wire_format(request, reply))
            )
        except Exception as fault:
            faults.append(fault)
            return HttpError(400, {"error": {"message": f"The test's model raised {fault!r}"}})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                server.requests.append(request)
                server.headers.append({name.lower(): text for name, text in self.headers.items()})
                server.paths.append(self.path)
            with suppress(ConnectionError):
                _send(self, respond(request))

        def log_message(self, *_):
            pass

    with Loopback(Handler) as listener:
        server.url = f"http://127.0.0.1:{listener.server_port}/v1"
        try:
            yield server
        finally:
            if faults:
                raise faults[0]


def _send(handler, response):
    if not response.status:
        return
    body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
    handler.send_response(response.status)
    headers = {"Content-Type": "application/json", "Content-Length": len(body), **response.headers}
    for name, value in headers.items():
        handler.send_header(name, str(value))
    handler.end_headers()
    handler.wfile.write(body)
