"""Runs the git program."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path

from darner.records.problem import Problem

# A hook or a rebase sets these, and they would point git at another repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")

NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class GitError(Problem):
    """git refused. `said` is its last line, without the `fatal:` or `error:` before it."""

    def __init__(self, verb: str, stderr: str, status: int) -> None:
        self.status = status
        lines = stderr.strip().splitlines() or ["no message"]
        reasons = [line for line in lines if line.startswith(("fatal: ", "error: "))] or lines
        self.said = reasons[-1].removeprefix("fatal: ").removeprefix("error: ")
        super().__init__(f"git {verb} failed: {self.said}.", "Check the repository with git.")


def git_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    return {**kept, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", **(extra or {})}


def git_command(folder: Path, *arguments: str) -> list[str]:
    settings = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"]
    return ["git", "-C", str(folder), *settings, *arguments]


def git_missing() -> Problem:
    return Problem("git is not installed.", "Install it and run again.")


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: tuple[int, ...] = (0,),
) -> bytes:
    """Run git in a folder, with hooks off, and return what it printed."""
    try:
        done = subprocess.run(
            git_command(folder, *arguments),
            input=stdin,
            capture_output=True,
            env=git_environment(env),
            check=False,
        )
    except FileNotFoundError:
        raise git_missing() from None
    if done.returncode not in ok:
        verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise GitError(verb, done.stderr.decode(errors="replace"), done.returncode)
    return done.stdout


def batch_contents(printed: bytes) -> Iterator[bytes]:
    """Each object in what `git cat-file --batch` printed."""
    stream = BytesIO(printed)
    while header := stream.readline():
        yield stream.read(int(header.split()[2]))
        stream.read(1)
