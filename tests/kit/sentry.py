"""A Sentry or GlitchTip on loopback, written from their sources. It keeps the traps they have."""

import json
import re
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from tests.kit.loopback import Loopback
from tests.kit.model_server import HttpError

ORGANIZATION, PROJECT, PROJECT_ID = "acme", "shop", "7"
TOKEN = "made-up-" + "tangerine-walrus"
NOT_FOUND = HttpError(404, {"detail": "Not found"})


@dataclass
class Group:
    id: str
    title: str
    status: str = "unresolved"
    category: str = "error"
    events: list = field(default_factory=list)
    # Events past retention, which only the issue's own count remembers.
    expired: int = 0
    activity: list = field(default_factory=list)
    notes: list = field(default_factory=list)


@dataclass
class Fault:
    """For the next `times` calls that match. `answer` may be a function, which is run first."""

    pattern: str
    answer: object
    times: float
    after_acting: bool


def stamp(time):
    return datetime.fromtimestamp(time, UTC).isoformat().replace("+00:00", "Z")


class FakeSentry:
    """`requests` holds each call as `METHOD PATH?QUERY`. `link_host` is where paging links lead."""

    def __init__(self, product, now):
        self.product, self.now = product, now
        self.token, self.scopes = TOKEN, ["event:read", "event:write", "project:read"]
        self.groups, self.merged, self.requests, self.faults = {}, {}, [], []
        self.page_size, self.link_host, self.url = 100, None, ""

    @property
    def page(self):
        if self.product == "sentry":
            return f"{self.url}/organizations/{ORGANIZATION}/projects/{PROJECT}/"
        return f"{self.url}/{ORGANIZATION}/issues?project={PROJECT_ID}"

    def occur(self, id, environment="production", times=1, ago=0, message="'total'", **event):
        group = self.groups.setdefault(str(id), Group(str(id), f"KeyError: {message}"))
        for _ in range(times):
            group.events.append(
                {"id": uuid.uuid4().hex, "time": self.now() - ago, "message": message}
                | {"environment": environment, "release": None, "variables": {}, **event}
            )
        group.events.sort(key=lambda one: one["time"])
        if group.status == "resolved":
            self.set_status(id, "unresolved", "set_regression")
        return group

    def set_status(self, id, status, kind=None):
        group = self.groups[str(id)]
        group.status = status
        group.activity.append({"type": kind or f"set_{status}", "dateCreated": stamp(self.now())})

    def merge(self, id, into):
        survivor = self.groups[str(into)]
        survivor.events += self.groups.pop(str(id)).events
        survivor.events.sort(key=lambda one: one["time"])
        self.merged[str(id)] = str(into)

    def fail(self, pattern, answer, times=1, after_acting=False):
        self.faults.append(Fault(pattern, answer, times, after_acting))

    def limit(self, pattern, seconds):
        self.fail(pattern, HttpError(429, {"detail": "Slow down"}, {"Retry-After": str(seconds)}))

    def calls(self, pattern):
        return [request for request in self.requests if re.search(pattern, request)]

    def answer(self, method, target, authorization, body):
        self.requests.append(asked := f"{method} {target}")
        url = urlsplit(target)
        query = parse_qs(url.query, keep_blank_values=True)
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, asked):
                fault.times -= 1
                if fault.after_acting:
                    self._route(method, url.path, query, body)
                if not callable(fault.answer):
                    return fault.answer
                fault.answer()
        is_known = authorization == f"Bearer {self.token}"
        if url.path == "/api/0/" and (is_known or self.product == "glitchtip"):
            return {"version": "0", "auth": {"scopes": self.scopes} if is_known else None}
        if url.path == "/api/settings/":
            return {"version": "5.0"} if self.product == "glitchtip" else NOT_FOUND
        if not is_known:
            return HttpError(401, {"detail": "Invalid token"})
        reads = "project:read" if "/projects/" in url.path else "event:read"
        if (reads if method == "GET" else "event:write") not in self.scopes:
            return HttpError(403, {"detail": "You do not have permission"})
        return self._route(method, url.path, query, body)

    def _route(self, method, path, query, body):
        issues = f"/api/0/organizations/{ORGANIZATION}/issues/"
        if path == f"/api/0/projects/{ORGANIZATION}/{PROJECT}/":
            return {"id": PROJECT_ID, "slug": PROJECT}
        if path == issues:
            return self._list(query)
        is_sentry = self.product == "sentry"
        found = re.fullmatch(rf"{issues if is_sentry else '/api/0/issues/'}(\d+)/(.*)", path)
        id = found and (self.merged.get(found[1], found[1]) if is_sentry else found[1])
        if not (group := self.groups.get(id)):
            return NOT_FOUND
        if found[2] == "":
            if method == "PUT":
                self.set_status(id, body["status"])
            return self._issue(group) | ({"activity": group.activity} if is_sentry else {})
        if found[2] == "comments/":
            if method == "POST":
                group.notes.append(body["text"] if is_sentry else body["data"]["text"])
            return [{"data": {"text": note}} for note in group.notes]
        return (self._sentry_part if is_sentry else self._glitchtip_part)(group, found[2], query)

    def _sentry_part(self, group, part, query):
        if part == "tags/environment/values/":
            return [
                {"value": name, **self._figures(events)} for name, events in by_name(group).items()
            ] or NOT_FOUND
        wanted = query.get("environment") or [None] * (query.get("query") == ["!has:environment"])
        events = [one for one in group.events if not wanted or one["environment"] in wanted]
        return self._event(events[-1]) if part == "events/latest/" and events else NOT_FOUND

    def _glitchtip_part(self, group, part, query):
        if part == "tags/":
            values = [{"value": name, "count": len(own)} for name, own in by_name(group).items()]
            return [{"key": "environment", "topValues": values}] if values else []
        if part == "events/":
            return self._paged(group.events, lambda one: one["time"], self._event, query)
        return self._event(group.events[-1]) if part == "events/latest/" else NOT_FOUND

    def _list(self, query):
        is_sentry = self.product == "sentry"
        if query["project"] != [PROJECT_ID]:
            return HttpError(403, {"detail": "No such project"}) if is_sentry else []
        if query.get("sort") not in (None, ["date" if is_sentry else "-last_seen"]):
            return HttpError(400 if is_sentry else 422, {"detail": "Unknown sort"})
        groups, [search] = list(self.groups.values()), query.get("query", [""])
        if ids := query.get("group" if is_sentry else "id"):
            return [self._issue(group) for group in groups if group.id in ids]
        if query.get("environment") == [""]:
            group = self.groups[search.removeprefix("issue.id:")]
            if not (events := [one for one in group.events if not one["environment"]]):
                return NOT_FOUND
            return [self._issue(group) | self._figures(events)]
        assert search == "is:unresolved"
        groups = [group for group in groups if group.status == "unresolved"]
        return self._paged(groups, lambda group: group.events[-1]["time"], self._issue, query)

    def _paged(self, items, time_of, shown, query):
        """Newest first. As on the real ones, a cursor is a time and an offset among its ties."""
        if not re.fullmatch(r"(inf|[\d.]+):\d+", cursor := query.get("cursor", ["inf:0"])[0]):
            return HttpError(400, {"detail": "Invalid cursor"})
        until, skip = float(cursor.split(":")[0]), int(cursor.split(":")[1])
        rest = sorted((one for one in items if time_of(one) <= until), key=time_of, reverse=True)
        end = skip + min(int(query["limit"][0]), self.page_size)
        last = time_of(rest[end]) if len(rest) > end else 0
        following = f"{last}:{sum(time_of(one) == last for one in rest[:end])}"
        address = f"<{self.link_host or self.url}/api/0/?cursor={following}>"
        link = (
            f'{address}; rel="previous"; results="false", {address}; rel="next"; '
            f'results="{str(len(rest) > end).lower()}"; cursor="{following}"'
        )
        headers = {"Link": link if self.product == "sentry" else repr({link})}
        return HttpError(200, [shown(one) for one in rest[skip:end]], headers)

    def _figures(self, events, expired=0):
        first, last = stamp(events[0]["time"]), stamp(events[-1]["time"])
        return {"count": str(len(events) + expired), "firstSeen": first, "lastSeen": last}

    def _issue(self, group):
        whole = self._figures(group.events, group.expired)
        issue = {"id": group.id, "title": group.title, "status": group.status}
        if self.product == "glitchtip":
            return issue | whole | {"permalink": "Not implemented"}
        regressed = group.activity and group.activity[-1]["type"] == "set_regression"
        own = {"lifetime": whole, "issueCategory": group.category}
        own["substatus"] = "regressed" if regressed else None
        return issue | self._figures(group.events) | own

    def _event(self, event):
        frame = {"filename": "shop/cart.py", "lineNo": 13, "function": "load", "inApp": True}
        stack = {"frames": [frame | {"vars": event["variables"]}]}
        raised = {"type": "KeyError", "value": event["message"], "stacktrace": stack}
        entry = {"type": "exception", "data": {"values": [raised]}}
        if event.get("logged"):
            entry = {"type": "message", "data": {"formatted": event["message"]}}
        tags = [{"key": key, "value": event[key]} for key in ("environment", "release")]
        return {
            "eventID": event["id"],
            "dateCreated": stamp(event["time"]),
            "tags": [tag for tag in tags if tag["value"]],
            "entries": [entry],
        }


def by_name(group):
    names = dict.fromkeys(one["environment"] for one in group.events if one["environment"])
    return {name: [one for one in group.events if one["environment"] == name] for name in names}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.fake.answer(
            self.command, self.path, self.headers["Authorization"], sent and json.loads(sent)
        )
        answer = answer if isinstance(answer, HttpError) else HttpError(200, answer)
        if not answer.status:
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_PUT = do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def fake_sentry(now, product="sentry"):
    with Loopback(Handler) as server:
        server.fake = FakeSentry(product, now)
        server.fake.url = f"http://127.0.0.1:{server.server_port}"
        yield server.fake
