"""Calls the server's API."""

import json
import os
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from darner.cli.service.sign_ins import SignIn, checked_token, find_sign_in
from darner.records.hosts import is_loopback
from darner.records.problem import Problem

_EXIT_CODES = {401: 5, 403: 5, 404: 4}


class Refused(Problem):
    """The server said no, or could not be reached, in which case `status` is 0."""

    def __init__(
        self,
        cause: str,
        remedy: str,
        status: int = 0,
        code: str | None = None,
    ) -> None:
        super().__init__(cause, remedy)
        self.status, self.code = status, code
        self.exit_code = _EXIT_CODES.get(status, 1)


class Client:
    """Paths are those under /v1. `project` is a name or an id; a lone project is the default."""

    def __init__(self, project: str | None = None, sign_in: SignIn | None = None) -> None:
        import httpx  # Not at the top, where `darner --help` would wait for it.

        self._project = project
        self.sign_in = sign_in or find_sign_in()
        url, token = self.sign_in.url, self.sign_in.token
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {checked_token(token)}"} if token else {},
            timeout=httpx.Timeout(600, connect=10),
            # Loading certificates takes longer than a call, and a proxy must not see loopback.
            verify=not url.startswith("http://"),
            trust_env=not is_plain_loopback(url),
        )

    @cached_property
    def project_id(self) -> str:
        known, wanted = self.get("/projects")["data"], self._project
        found = [one for one in known if not wanted or wanted in (one["name"], one["id"])]
        if len(found) == 1:
            return str(found[0]["id"])
        if found:
            names = ", ".join(one["name"] for one in found[:10])
            raise Problem(f"There are several projects: {names}.", "Name one with --project.")
        remedy = "See `darner project list`." if known else "Make one with `darner project create`."
        raise Refused("project not found.", remedy, 404)

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, params={k: v for k, v in query.items() if v is not None})

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, json=body)

    def read(self, path: str, **query: Any) -> Any:
        """This and the next two name the project."""
        return self.get(path, project_id=self.project_id, **query)

    def change(self, method: str, path: str, **body: Any) -> Any:
        return self.call(method, path, json={"project_id": self.project_id, **body})

    def remove(self, path: str) -> Any:
        return self.call("DELETE", path, params={"project_id": self.project_id})

    def call(self, method: str, path: str, **request: Any) -> Any:
        import httpx

        url = self.sign_in.url
        if "json" in request:
            # httpx's own encoding fails on an argument that is not UTF-8, or not a number.
            request["content"] = json.dumps(request.pop("json"))
            request["headers"] = {"Content-Type": "application/json"}
        try:
            answer = self._http.request(method, f"{url}/v1{path}", **request)
        except UnicodeError:
            raise Problem("An argument is not valid text.", "Type it again.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            said = str(error).rstrip(".") or type(error).__name__
            raise Refused(f"Cannot reach {url}: {said}.", "Is `darner serve` running?") from None
        try:
            body = answer.json() if answer.content else {}
            if answer.is_success:
                return body
            remedy = body["remedy"]
            if body["code"] == "person_required" and os.environ.get("DARNER_TOKEN"):
                remedy += " DARNER_TOKEN is set, and is used in place of any sign-in."
            raise Refused(body["message"], remedy, answer.status_code, body["code"])
        except (ValueError, KeyError, TypeError):
            raise Refused(
                f"{url} answered {answer.status_code}, and not as darner does.",
                "Check the address, and the server's log.",
            ) from None


def is_plain_loopback(url: str) -> bool:
    """Over https the environment is still read, since it may name the certificates."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "http" and is_loopback(parts.hostname or "")
