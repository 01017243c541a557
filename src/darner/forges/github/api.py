"""Asks GitHub's REST API about one repository."""

import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import cast
from urllib.parse import urlencode, urlsplit

from darner.forges.connections import GitHubApp, GitHubToken
from darner.forges.github.credentials import AppTokens
from darner.forges.github.refusals import is_out_of_sight, lost_repository, refusal
from darner.forges.github.transport import Answer, Shape, Transport, segment
from darner.forges.interface import NotFound, PermissionMissing, Rejected
from darner.records.problem import Problem

_MAX_PAGES = 100
# Enough for the five answers that tell of each of a project's waiting fixes.
_REMEMBERED_BYTES = 4 * 1024 * 1024
_REMEMBERED_ANSWERS = 600


class TooMany(Rejected):
    """darner does not read a listing to its end past this many pages."""

    def __init__(self) -> None:
        super().__init__(f"GitHub lists more than {_MAX_PAGES} pages.", "Do this step by hand.")


def page_numbers() -> Iterator[int]:
    yield from range(_MAX_PAGES)
    raise TooMany


class Api:
    """Paths lie below the repository's. Thread-safe."""

    def __init__(self, connection: GitHubApp | GitHubToken, full_name: str) -> None:
        self.owner, _, name = full_name.partition("/")
        self.full_name = full_name
        if isinstance(connection, GitHubApp):
            self.app: AppTokens | None = AppTokens(connection, full_name)
            self.token, self.transport = self.app.token, self.app.transport
        elif re.fullmatch(r"[\w.-]+", connection.token, re.ASCII):
            self.app = None
            self.token, self.transport = lambda: connection.token, Transport(connection.url)
        else:
            raise Problem("The GitHub token is empty, or has a stray character.", "Copy it again.")
        self._root = f"{self.transport.rest}/repos/{segment(self.owner)}/{segment(name)}"
        self._remembered: dict[str, Answer] = {}
        self._lock = threading.Lock()

    def get(self, path: str, shape: type[Shape]) -> Shape:
        return self._get(path, "").read(shape)

    def find(self, path: str, shape: type[Shape]) -> Shape | None:
        try:
            return self.get(path, shape)
        except NotFound:
            return None

    def location(self, path: str) -> str:
        """Where GitHub sends whoever asks for a download."""
        answer = self.send("GET", self._root + path)
        if answer.status != 302:
            self._checked(path, answer)
        return str(answer.response.headers.get("location", ""))

    def pages(self, path: str, per_page: int = 100, **query: str) -> Iterator[Answer]:
        asked = urlencode(query | {"per_page": per_page})
        for _ in page_numbers():
            yield (answer := self._get(path, asked))
            if "next" not in answer.response.links:
                return
            # Only the query is taken, so that the token goes to no address that an answer names.
            asked = urlsplit(answer.response.links["next"]["url"]).query

    def every(self, path: str, shape: type[Shape], **query: str) -> list[Shape]:
        listing = cast("type[list[Shape]]", list[shape])  # type: ignore[valid-type]
        return list(chain.from_iterable(p.read(listing) for p in self.pages(path, 100, **query)))

    def write(self, method: str, path: str, shape: type[Shape], /, **body: object) -> Shape:
        return self._checked(path, self.send(method, self._root + path, body or None)).read(shape)

    def send(self, method: str, url: str, body: object = None, etag: str = "") -> Answer:
        """Sent a second time only if GitHub refused the App's token and there is a better one."""

        def attempt(token: str) -> Answer:
            headers = {"Authorization": f"Bearer {token}"}
            condition = {"If-None-Match": etag} if etag else {}
            return self.transport.send(method, url, body, headers | condition)

        answer = attempt(first := self.token())
        if self.app is None:
            return answer
        if answer.status == 401:
            self.app.forget_token()
        elif answer.status == 403 and isinstance(refusal(answer), PermissionMissing):
            self.app.look_again()
        else:
            return answer
        return answer if (second := self.token()) == first else attempt(second)

    def _get(self, path: str, query: str) -> Answer:
        """An answer that has not changed is a 304, which spends no rate limit."""
        url = f"{self._root}{path}?{query}".removesuffix("?")
        last = self._remembered.get(url)
        answer = self.send("GET", url, etag=last.response.headers["etag"] if last else "")
        if last and answer.status == 304:
            answer = replace(last, sent=answer.sent)
        self._checked(path, answer)
        if "etag" in answer.response.headers and len(answer.content) < _REMEMBERED_BYTES // 2:
            self._remember(url, answer)
        return answer

    def _remember(self, url: str, answer: Answer) -> None:
        with self._lock:
            kept = self._remembered
            kept.pop(url, None)
            kept[url] = answer
            while (
                len(kept) > _REMEMBERED_ANSWERS
                or sum(len(each.content) for each in kept.values()) > _REMEMBERED_BYTES
            ):
                del kept[next(iter(kept))]

    def _checked(self, path: str, answer: Answer) -> Answer:
        if answer.response.is_success:
            return answer
        if not is_out_of_sight(answer):
            raise refusal(answer)
        if not path:
            if self.app:
                self.app.forget_token()
            remedy = "Check the name, and give the App or token access to the repository."
            raise lost_repository(answer, self.full_name, remedy)
        self._get("", "")
        raise NotFound(
            f"GitHub has no {path[1:]} in {self.full_name}.",
            "Check that it exists, and that darner may write to the repository.",
        )
