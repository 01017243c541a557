"""darner's own bare copy of a repository: fetched from its remote, and pushed from."""

import fcntl
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from darner.git.program import git
from darner.git.repository import Repository
from darner.git.transport import Remote, Reply, ask
from darner.records.problem import Outage, Problem

_FETCH = ("fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head")
_DENIED = re.compile(
    r"returned error: (?:30\d|40[134])|could not read (?:Username|Password)|Authentication failed"
    r"|[Rr]epository (?:'.*' )?not found|does not appear to be a git repo|Permission denied \("
    r"|Host key verification failed|access denied|not valid: is this a git repo"
    r"|transport .* not allowed|permission denied for writing",
)
_RACED = re.compile(r"stale info|but expected|reference already exists|incorrect old value")
_PASSING = re.compile(r"rate limit|internal (?:server )?error|unpack(?:er)? error|try again", re.I)


class RemoteError(Problem):
    """A fetch or push failed."""


class NoAccess(RemoteError):
    """The repository is gone, or these credentials don't open it."""


class Unavailable(RemoteError, Outage):
    """The same request may work later."""


class BranchMoved(RemoteError):
    """The branch is not where the caller expected it."""


class PushRefused(RemoteError):
    """A branch rule or a hook turned the push down."""


def default_branch(remote: Remote, seconds: float = 60) -> str:
    listing = ("ls-remote", "--symref", "--", remote.url, "HEAD")
    reply = _checked(remote, ask(remote, Path("/"), *listing, seconds=seconds))
    if found := re.match(r"ref: refs/heads/(.+)\tHEAD", reply.printed):
        return found[1]
    raise Problem(f"{remote.url} has no default branch.", "Push a commit to it.")


@dataclass(frozen=True)
class Mirror:
    folder: Path
    seconds: float = 600

    def fetch(self, remote: Remote) -> Repository:
        """The remote's branches and tags as they stand. The copy has no HEAD: use `tip`."""
        refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        with self._locked():
            if not (self.folder / "objects").exists():
                git(self.folder, "init", "--quiet", "--bare", "--template=", "-b", "unborn", ".")
            reply = self._ask(remote, *_FETCH, "--prune", "--", remote.url, *refs)
            if not reply.succeeded and self._drop_stale_locks():
                reply = self._ask(remote, *_FETCH, "--prune", "--", remote.url, *refs)
        _checked(remote, reply)
        return Repository(self.folder)

    def fetch_commit(self, remote: Remote, commit: str) -> bool:
        """One that no branch holds any more. False when the remote does not give it."""
        with self._locked():
            reply = self._ask(remote, *_FETCH, "--no-tags", "--", remote.url, commit)
        is_gone = re.search(r"not our ref|unadvertised object", reply.complaint)
        return not is_gone and _checked(remote, reply).succeeded

    def push(self, remote: Remote, commit: str, branch: str, expected: str | None) -> None:
        """Point `branch` at `commit` if it is at `expected`, or with None, if it doesn't exist."""
        if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
            raise ValueError("Only a full commit id can be pushed.")
        ref = f"refs/heads/{branch}"
        push = ("push", "--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        lease = f"--force-with-lease={ref}:{expected or ''}"
        reply = self._ask(remote, *push, lease, "--", remote.url, f"{commit}:{ref}")
        said = reply.printed + reply.complaint
        if "rejected]" in reply.printed and not _PASSING.search(said):
            if _RACED.search(said):
                raise BranchMoved(f"Someone else changed {branch}.", "Their commits were kept.")
            if not _DENIED.search(reply.complaint):
                raise PushRefused(
                    f"The push to {branch} was refused: {_reason(reply)}.",
                    "Check the repository's branch rules and hooks.",
                )
        _checked(remote, reply)

    def _drop_stale_locks(self) -> bool:
        """A git that was killed leaves them, and every later fetch would fail."""
        dropped = False
        for lock in [*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")]:
            with suppress(FileNotFoundError):
                if time.time() - lock.stat().st_mtime > self.seconds:
                    lock.unlink()
                    dropped = True
        return dropped

    def _ask(self, remote: Remote, *arguments: str) -> Reply:
        return ask(remote, self.folder, *arguments, seconds=self.seconds)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Each open file has its own lock, so this holds between threads as between processes."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.folder / "darner-fetch").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _checked(remote: Remote, reply: Reply) -> Reply:
    if reply.succeeded:
        return reply
    if _DENIED.search(reply.complaint) and not _PASSING.search(reply.complaint):
        raise NoAccess(
            f"git has no access to {remote.url}: {_reason(reply)}.",
            "Check the address, and that the token or key may read and write the repository.",
        )
    raise Unavailable(f"git could not reach {remote.url}: {_reason(reply)}.", "Try again later.")


def _reason(reply: Reply) -> str:
    """The server's own words where it gave some, else git's."""
    for pattern in (r"^remote: (?:error: )?(\S.*)", r"rejected\] \((.*)\)", r"^fatal: (.*)"):
        if found := re.search(pattern, reply.complaint + "\n" + reply.printed, re.MULTILINE):
            return found[1].strip().rstrip(".")[:300]
    return "no message"
