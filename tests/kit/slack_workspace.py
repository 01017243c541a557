"""A fake Slack workspace on loopback: its Web API, its events and a real WebSocket."""

import hmac
import json
import threading
from collections import defaultdict, deque
from contextlib import contextmanager, suppress
from itertools import count
from urllib.parse import parse_qsl

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.kit.receivers import Receiver, receiving
from tests.kit.slack import links, parts

BOT_TOKEN, APP_TOKEN = "xox" + "b-made-up-bot", "xap" + "p-made-up-app"
SIGNING_SECRET = "5e" * 16
TEAM, BOT, BUGS, ELSEWHERE = "T1", "UDARNER", "CBUGS", "CRANDOM"
_SCOPES = "app_mentions:read,chat:write,users:read"
_SCOPES += ",channels:read,channels:history,groups:read,groups:history"
_PAGE = 2


def text(words):
    return {"type": "text", "text": words}


def rich(kind, *elements, **fields):
    return {"type": f"rich_text_{kind}", "elements": list(elements), **fields}


class Workspace(Receiver):
    """`mishaps[method]` are answered first. A function among them replaces a call's answer."""

    path = "/api/"

    def __init__(self, port):
        super().__init__(port)
        self.scopes, self.messages, self._times = _SCOPES, [], count(1)
        self.mishaps, self.sockets, self.acknowledged = defaultdict(deque), [], []
        self.channels = {"CGENERAL": "general", ELSEWHERE: "random", BUGS: "bugs"}
        self.private = set()
        self.users = {
            "UANA": {"name": "ana"},
            "UKIM": {"name": "kim"},
            "UGUEST": {"is_restricted": True},
            "UPARTNER": {"team_id": "T2"},
        }

    def write(self, words, user="UANA", thread=None, channel=BUGS, **fields):
        """A message, as it is in the channel's history."""
        message = {"type": "message", "user": user, "text": words, "channel": channel, **fields}
        message["ts"] = f"1800000000.{next(self._times):06}"
        if thread:
            message["thread_ts"] = thread.get("thread_ts", thread["ts"])
        self.messages.append(message)
        return message

    def mention(self, words, **fields):
        typed = rich("section", {"type": "user", "user_id": BOT}, text(f" {words}"))
        blocks = [{"type": "rich_text", "elements": [typed]}]
        return self.write(f"<@{BOT}> {words}", **{"blocks": blocks, **fields})

    def event(self, message):
        return {
            "type": "event_callback",
            "team_id": TEAM,
            "event_id": f"Ev{next(self._times)}",
            "event": message | {"type": "app_mention"},
        }

    def push(self, message):
        """Down the newest socket. Gives the envelope's id."""
        envelope = {"type": "events_api", "envelope_id": f"envelope-{next(self._times)}"}
        self.sockets[-1].send(json.dumps(envelope | {"payload": self.event(message)}))
        return envelope["envelope_id"]

    def replies(self, message):
        thread = message.get("thread_ts", message["ts"])
        return [m for m in self.messages if m["user"] == BOT and m.get("thread_ts") == thread]

    def said(self, message):
        return ["".join(part["text"] for part in parts(one)) for one in self.replies(message)]

    def linked(self, message):
        return [url for one in self.replies(message) for url in links(one)]

    def calls(self, method):
        return sum(request.path == self.path + method for request in self.requests)

    def answer(self, request):
        method = request.path.removeprefix(self.path)
        mishap = self.mishaps[method].popleft() if self.mishaps[method] else None
        if isinstance(mishap, tuple):
            return mishap
        is_json = "json" in request.headers.get("Content-Type", "")
        given = request.json if is_json else dict(parse_qsl(request.body.decode()))
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if request.headers["Authorization"] != f"Bearer {token}":
            mishap = "invalid_auth"
        if isinstance(mishap, str):
            return 200, json.dumps({"ok": False, "error": mishap}).encode(), {}
        answer = {"ok": True, **getattr(self, "_" + method.replace(".", "_"))(given)}
        return mishap or (200, json.dumps(answer).encode(), {"x-oauth-scopes": self.scopes})

    def hold(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self.sockets.append(socket)
        with suppress(ConnectionClosed):
            for message in socket:
                self.acknowledged.append(json.loads(message)["envelope_id"])
        self.sockets.remove(socket)

    def _auth_test(self, _):
        site = {"team_id": TEAM, "team": "Northwind", "url": "https://northwind.slack.test/"}
        return {**site, "user_id": BOT, "user": "darner", "bot_id": "B1"}

    def _apps_connections_open(self, _):
        return {"url": self.socket_url}

    def _users_info(self, given):
        return {"user": {"id": given["user"], "team_id": TEAM, **self.users[given["user"]]}}

    def _users_conversations(self, given):
        every = self.channels.items()
        listed = [{"id": k, "name": v, "is_private": k in self.private} for k, v in every]
        return _page("channels", listed, given)

    def _conversations_replies(self, given):
        since, until = given.get("oldest", "0"), given.get("latest", "9")
        hidden = () if given.get("include_all_metadata") in ("1", "true") else ("metadata",)
        thread = [
            {name: value for name, value in one.items() if name not in hidden}
            for one in self.messages
            if one["ts"] == given["ts"]
            or (one.get("thread_ts") == given["ts"] and since < one["ts"] < until)
        ]
        return _page("messages", thread, given)

    def _chat_postMessage(self, given):
        return {"ts": self.write(given.pop("text"), BOT, bot_id="B1", **given)["ts"]}


def _page(field, items, given):
    end = (start := int(given.get("cursor", 0))) + _PAGE
    cursor = str(end) if end < len(items) else ""
    return {field: items[start:end], "response_metadata": {"next_cursor": cursor}}


def signed(payload, time, secret=SIGNING_SECRET):
    """The arguments of a POST."""
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    digest = hmac.digest(secret.encode(), b"v0:%d:%s" % (time, body), "sha256").hex()
    headers = {"X-Slack-Request-Timestamp": str(int(time)), "X-Slack-Signature": f"v0={digest}"}
    return {"content": body, "headers": headers}


@contextmanager
def fake_workspace():
    with receiving(Workspace) as workspace, serve(workspace.hold, "127.0.0.1", 0) as server:
        workspace.socket_url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/link/?ticket=1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield workspace
