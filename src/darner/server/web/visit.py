"""One request of a browser: who asks, in which project, and the ways to answer."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import urlencode, urlsplit

from fastapi import Depends
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from darner.projects.access import Caller, Right, authorise, may
from darner.projects.instance import Instance
from darner.projects.projects import Project, projects_of
from darner.records.refusals import Unauthenticated
from darner.records.times import MINUTE
from darner.server.web.cookies import Jar
from darner.server.web.forgery import form_token
from darner.server.web.menu import Entry
from darner.server.web.rendering import render
from darner.server.web.sessions import caller_of

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "form-action 'self'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
}


@dataclass
class Guest:
    """`form_targets` are the other origins that this page's forms may be sent, or sent on, to."""

    request: Request
    instance: Instance
    jar: Jar
    form_targets: list[str] = field(default_factory=list, kw_only=True)

    @property
    def root(self) -> str:
        """What comes before every path, where a proxy serves darner in a folder."""
        return urlsplit(self.instance.url).path

    @property
    def is_refresh(self) -> bool:
        return "x-refresh" in self.request.headers

    @property
    def came_from(self) -> str:
        """The path of the page that a form was on."""
        address = self.request.headers.get("referer", "")
        return re.sub(r"^\w+://[^/]*", "", address).removeprefix(self.root)

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        notice = None if self.is_refresh else self.jar.get("notice")
        if notice:
            self.jar.drop("notice")
        body = render(template, **{**self._context(), "notice": notice, **context})
        tag = f'"{hashlib.sha256(body).hexdigest()[:24]}"'
        if status == 200 and self.request.headers.get("if-none-match") == tag:
            return self.answer(Response(status_code=304))
        return self.answer(Response(body, status, {"ETag": tag}, "text/html"))

    def redirect(self, path: str, notice: str = "", tone: str = "good") -> Response:
        """To a path of darner's own. The next page shows the notice once."""
        if notice:
            self.jar.set("notice", {"text": notice[:500], "tone": tone}, MINUTE)
        return self.answer(RedirectResponse(self.root + own_path(path), 303))

    def back(self, notice: str = "", tone: str = "good") -> Response:
        """To the page that the form was on."""
        return self.redirect(self.came_from, notice, tone)

    def answer(self, response: Response) -> Response:
        """Every response passes here, for its cookies and its guards."""
        policy = " ".join((_POLICY, *self.form_targets))
        for name, value in {**_HEADERS, "Content-Security-Policy": policy}.items():
            response.headers.setdefault(name, value)
        self.jar.write_to(response)
        return response

    def link(self, **changes: object) -> str:
        """This page with some of its query changed, from its first row on. None removes a value."""
        query = {**self.request.query_params, "cursor": None, **changes}
        kept = urlencode({name: value for name, value in query.items() if value})
        return self.root + self.request.url.path + f"?{kept}" * bool(kept)

    def _context(self) -> dict[str, Any]:
        theme = self.request.cookies.get("darner_theme")
        return {
            "visit": self,
            "root": self.root,
            "csrf": form_token(self.jar),
            "theme": theme if theme in ("light", "dark") else "",
            "me": None,
            "project": None,
        }


@dataclass
class Visit(Guest):
    caller: Caller
    projects: list[Project]
    project: Project | None = None

    @property
    def project_id(self) -> str:
        assert self.project
        return self.project.id

    @property
    def here(self) -> str:
        """The project's path."""
        return f"/projects/{self.project_id}"

    def enter(self, project_id: str) -> None:
        """For a page whose own path does not name its project."""
        with self.instance.database.read() as connection:
            authorise(connection, self.caller, project_id, Right.READ)
        self.project = next((one for one in self.projects if one.id == project_id), None)

    def may(self, right: str) -> bool:
        return may(self.caller, self.project_id, Right[right.upper()])

    def _context(self) -> dict[str, Any]:
        entries: list[Entry] = self.request.app.state.entries if self.project else []
        shown = [entry for entry in entries if self.caller.operator or not entry.for_operator]
        with self.instance.database.read() as connection:
            counts = {
                one.path: one.count(connection, self.project_id) for one in shown if one.count
            }
        return super()._context() | {
            "me": self.caller,
            "project": self.project,
            "here": self.project and self.root + self.here,
            "menu": shown,
            "menu_counts": counts,
        }


def own_path(path: str) -> str:
    """Anything that a browser would read as another site's address becomes the front page."""
    is_own = path.startswith("/") and not path.startswith("//") and "\\" not in path
    return path if is_own and path.isprintable() else "/"


def guest_of(request: Request) -> Guest:
    instance: Instance = request.state.instance
    return Guest(request, instance, Jar(instance, request))


def signed_in(request: Request) -> Visit | None:
    guest = guest_of(request)
    if not (caller := caller_of(guest.jar, is_activity=not guest.is_refresh)):
        return None
    with guest.instance.database.read() as connection:
        return Visit(request, guest.instance, guest.jar, caller, projects_of(connection, caller))


def _visit(request: Request) -> Visit:
    if not (visit := signed_in(request)):
        raise Unauthenticated("You are not signed in.", "Sign in first.")
    if project_id := request.path_params.get("project_id"):
        visit.enter(project_id if project_id.isprintable() else "")
    return visit


Anyone = Annotated[Guest, Depends(guest_of)]
# A path with `{project_id}` in it gives a visit to that project, which the person may read.
SignedIn = Annotated[Visit, Depends(_visit)]
