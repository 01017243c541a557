"""A repository on each kind of forge, with the people around it.

A test folder's conftest.py gets the fixtures with

    from tests.kit.forges import new_scene, scene  # noqa: F401

Each test then runs once for each back end. To run on one only:

    @pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from importlib import import_module
from typing import Protocol

import pytest

from darner.forges.connections import Connection

# Each module has `serve(cache)`, a context manager that gives `make(files, private) -> Scene`.
BACK_ENDS = {"gitea": "tests.kit.gitea", "github": "tests.kit.github.scene"}
OWNER = "owner"
FILES = {"README.md": "# Shop\n", "app.py": "def total(prices):\n    return sum(prices)\n"}


class Fault(StrEnum):
    """How a write fails: a 502 before or after it took effect, or a rate limit before."""

    BEFORE = "502 before"
    AFTER = "502 after"
    RATE_LIMIT = "rate limit"


class Faults:
    """Counts darner's writes, each an API call that changes something or a git push."""

    RETRY_AFTER = 1

    def __init__(self):
        self.writes = 0
        self.fired = False
        self._plan = None
        self._lock = threading.Lock()

    def fail_write(self, nth, fault, then: Callable[[], None] = lambda: None):
        """Fail the nth write from now (1 is the next), once. `then` runs before the answer."""
        self._plan = (self.writes + nth, fault, then)
        self.fired = False

    def count_write(self):
        """For a back end: the fault of the write that just arrived, if it has one."""
        with self._lock:
            self.writes += 1
            return self._plan[1] if self._plan and self._plan[0] == self.writes else None

    def fire(self):
        """For a back end: call this just before answering with a fault."""
        self.fired = True
        self._plan[2]()


@dataclass(frozen=True)
class SeenPull:
    number: int
    # Without a draft prefix.
    title: str
    body: str
    author: str
    head: str
    base: str
    # open, closed or merged.
    state: str
    draft: bool
    labels: tuple[str, ...]
    # Those who are asked for a review.
    reviewers: tuple[str, ...]


@dataclass(frozen=True)
class SeenComment:
    author: str
    # As stored, with any marker.
    text: str


@dataclass(frozen=True)
class SeenReview:
    author: str
    text: str
    commit: str
    # A value of records.Verdict.
    verdict: str
    # Each (path, line, text).
    comments: tuple[tuple[str, int, str], ...]


class Scene(Protocol):
    """A fresh repository, owned by OWNER, whose default branch is `main`.

    Any other login exists once it is named. What people do is never counted or failed.
    """

    connection: Connection
    full_name: str
    # darner's login, and that of some other bot.
    darner: str
    bot: str
    faults: Faults

    # What people do.

    def add_collaborator(self, login: str, role: str) -> None:
        """`read`, `write` or `admin`."""

    def push(self, branch: str, files: dict, message: str = "Change files", by: str = OWNER) -> str:
        """Commit text by path (None deletes), and give the hash. A new branch starts at main."""

    def open_issue(self, title: str, body: str = "", by: str = OWNER) -> int: ...

    def edit_issue(
        self, number: int, title: str | None = None, body: str | None = None, by: str = OWNER
    ) -> None: ...

    def open_pull(self, branch: str, title: str, body: str = "", by: str = OWNER) -> int:
        """From a branch that was pushed, into main."""

    def open_fork_pull(self, files: dict, title: str, by: str) -> int:
        """From a commit in their new fork, which they must be able to read, into main."""

    def close(self, number: int) -> None:
        """An issue or a pull request."""

    def merge(self, number: int) -> str:
        """With a merge commit, whose hash it gives."""

    def comment(self, number: int, text: str, by: str = OWNER) -> int:
        """Gives the id that `edit_comment` takes."""

    def edit_comment(self, comment_id: int, text: str) -> None: ...

    def label(self, number: int, name: str, by: str = OWNER) -> None:
        """Creates the label if the repository lacks it."""

    def review(
        self, number: int, text: str, verdict: str = "commented", comments=(), by: str = OWNER
    ) -> None:
        """`verdict` and `comments` are as in SeenReview."""

    def set_status(self, commit: str, name: str, state: str, by: str = OWNER) -> None:
        """`pending`, `success`, `failure` or `error`."""

    def protect(self, checks=(), approvals=0, up_to_date=False, signed=False) -> None:
        """Give main a rule that binds darner too. People can still push to it."""

    def allow_merges(self, *methods: str) -> None:
        """Only these of `squash`, `merge` and `rebase`."""

    def revoke(self) -> None:
        """Take the repository away from darner."""

    def tick(self) -> datetime:
        """Give the forge's time, then let its clock, which counts whole seconds, move on."""

    # What a test reads back, oldest first.

    def pulls(self) -> list[SeenPull]:
        """In any state."""

    def comments(self, number: int) -> list[SeenComment]: ...

    def reviews(self, number: int) -> list[SeenReview]: ...

    def branches(self) -> dict[str, str]:
        """Each branch's head."""

    def messages(self, branch: str) -> list[str]:
        """The message of every commit that the branch reaches, stripped."""

    def files(self, branch: str) -> dict[str, str]:
        """The text of each file at the branch's head."""


_SERVERS = pytest.StashKey[dict]()


@pytest.fixture(params=BACK_ENDS)
def new_scene(request, cache):
    """`new_scene(files=FILES, private=True)`. One server of each kind serves the whole session."""
    # A session fixture would start once for every conftest.py that imports it.
    servers = request.config.stash.setdefault(_SERVERS, {})
    if request.param not in servers:
        running = ExitStack()
        request.config.add_cleanup(running.close)
        back_end = import_module(BACK_ENDS[request.param])
        servers[request.param] = running.enter_context(back_end.serve(cache))

    def make(files=FILES, private=True):
        made = servers[request.param](files, private)
        # A fake fails the test here if anything broke the real forge's description of its API.
        request.addfinalizer(getattr(made, "finish", lambda: None))
        return made

    return make


@pytest.fixture
def scene(new_scene):
    return new_scene()
