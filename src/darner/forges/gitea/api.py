"""Sends requests to one Gitea, and turns its refusals into darner's errors."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import quote

import httpx
import msgspec

from darner.forges.answers import LATER, read_bounded
from darner.forges.connections import GiteaToken
from darner.forges.interface import (
    AccessLost,
    ForgeError,
    NotFound,
    PermissionMissing,
    RateLimited,
    Rejected,
    Unavailable,
)
from darner.records.excerpts import one_line
from darner.records.problem import Problem

Shape = TypeVar("Shape")

SCOPES = "write:repository, write:issue and read:user"
_SECONDS = 60
PAGE_SIZE = 50
_MAX_PAGES = 200
# These count all their pages. A timeline's count is only that of the page.
_COUNTED = re.compile(r"collaborators|issues|labels|pulls|pulls/\d+/reviews")
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class TooMany(Rejected):
    """A listing goes on past the last page that darner reads."""


class ServerFault(Unavailable):
    """Gitea's own 500, which it also gives for some input that it can't handle."""


def segment(text: str) -> str:
    """Text as one part of a path. A client resolves `..`, so dots are escaped too."""
    return quote(text, safe="").replace(".", "%2E")


class Api:
    """A path that starts with `/` is the server's; any other lies below the repository."""

    def __init__(self, connection: GiteaToken, full_name: str) -> None:
        if not re.fullmatch(r"[!-~]+", connection.token):
            raise Problem("The Gitea token is empty, or has a stray character.", "Copy it again.")
        self.full_name = full_name
        self.url = connection.url.rstrip("/")
        self.authorization = f"token {connection.token}"
        # Paths that the token's scopes were seen to open. Gitea never changes a token's scopes.
        self.in_scope: set[str] = set()
        self._token = connection.token
        self._root = "/repos/" + "/".join(map(segment, full_name.split("/")))
        # A compressed answer could swell past the limit on its size.
        headers = {"Authorization": self.authorization, "Accept-Encoding": "identity"}
        self._client = httpx.Client(headers=headers, timeout=_SECONDS, follow_redirects=False)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, shape: type[Shape], **query: str | int) -> Shape:
        return self._decode(self._send("GET", path, query)[1], shape)

    def download(self, path: str) -> bytes:
        return self._send("GET", path, {})[1]

    def find(self, path: str, shape: type[Shape]) -> Shape | None:
        try:
            return self.get(path, shape)
        except NotFound:
            return None

    def every(self, path: str, shape: type[Shape], **query: str) -> list[Shape]:
        """Gitea filters some listings after it cuts them into pages, so a short one is not last.

        An empty one is, and so is a first one that has all that the listing counts.
        """
        found: list[Shape] = []
        for page in range(1, _MAX_PAGES + 1):
            headers, content = self._send("GET", path, {**query, "limit": PAGE_SIZE, "page": page})
            if not (entries := self._decode(content, list[shape] | None)):  # type: ignore
                return found
            found += entries
            is_counted = page == 1 and _COUNTED.fullmatch(path)
            if is_counted and headers.get("x-total-count") == str(len(found)):
                return found
        raise TooMany(
            f"The listing of {path} in {self.full_name} has over {_MAX_PAGES} pages.",
            "Do this step by hand.",
        )

    def write(self, method: str, path: str, shape: type[Shape], **body: object) -> Shape:
        return self._decode(self._send(method, path, {}, body)[1] or b"null", shape)

    def now(self) -> datetime:
        """By the server's clock, which stamps what it lists."""
        headers, _ = self._send("GET", "", {})
        try:
            return parsedate_to_datetime(headers["date"]).astimezone(UTC)
        except (KeyError, ValueError):
            raise self._unreadable() from None

    def _send(
        self, method: str, path: str, query: Mapping[str, str | int], body: object = None
    ) -> tuple[httpx.Headers, bytes]:
        below = path if path.startswith("/") else f"{self._root}/{path}".rstrip("/")
        request = self._client.build_request(
            method,
            f"{self.url}/api/v1{below}",
            params=query,
            # httpx's own encoding fails on half a surrogate pair, which an event can hold.
            content=json.dumps(body) if body else None,
            headers={"Content-Type": "application/json"} if body else None,
        )
        try:
            answer = self._client.send(request, stream=True)
            try:
                content = read_bounded(answer.iter_raw(), self.url, _SECONDS)
            finally:
                answer.close()
        except httpx.HTTPError as error:
            cause = f"{self.url} did not answer: {self._safe(str(error))}."
            raise Unavailable(cause, LATER) from None
        if answer.status_code == 404 and path:
            # A repository that is out of reach gives the same 404; this raises if it is.
            self._send("GET", "", {})
            raise NotFound(f"Gitea has no {path} in {self.full_name}.", "Check that it exists.")
        if not answer.is_success:
            raise self._refusal(answer, content)
        return answer.headers, content

    def _refusal(self, answer: httpx.Response, content: bytes) -> ForgeError:
        status, said = answer.status_code, self._safe(_message(content))
        cause = f"{self.url} answered {status}{f' ({said})' if said else ''}."
        if status == 429:
            wait = re.fullmatch(r"[0-9]{1,6}", answer.headers.get("retry-after", ""))
            return RateLimited(cause, "Try again later.", float(wait[0]) if wait else 60.0)
        if status >= 500 or status == 408:
            return (ServerFault if status == 500 else Unavailable)(cause, LATER)
        if status < 400:
            return AccessLost(
                f"{self.url} sends requests for {self.full_name} elsewhere.",
                "Connect the repository again, under its present address and name.",
            )
        if status == 401:
            return AccessLost(cause, f"Give darner a new token with the scopes {SCOPES}.")
        if status == 404:
            return AccessLost(
                f"{self.url} shows darner no repository {self.full_name}.",
                "Check the name, and add darner's account to it as an administrator.",
            )
        if status == 403:
            return PermissionMissing(
                cause,
                f"Make darner's account an administrator of {self.full_name},"
                f" and give its token the scopes {SCOPES}.",
            )
        return Rejected(cause, "Look at the repository on the forge for what stands in the way.")

    def _decode(self, content: bytes, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(content, type=shape)
        except _UNREADABLE:
            raise self._unreadable() from None

    def _unreadable(self) -> Unavailable:
        return Unavailable(f"{self.url} did not answer as Gitea does.", "Check the address.")

    def _safe(self, text: str) -> str:
        return one_line(text.replace(self._token, "…"), 200).rstrip(".")


class _Complaint(msgspec.Struct):
    message: str = ""


def _message(content: bytes) -> str:
    try:
        return msgspec.json.decode(content, type=_Complaint).message
    except _UNREADABLE:
        return ""
