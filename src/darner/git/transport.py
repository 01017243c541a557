"""Runs git against another machine: without a prompt, within a time limit, the token unseen."""

import os
import re
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from darner.git.program import git_command, git_environment, git_missing
from darner.records.problem import Problem

_ADDRESS = re.compile(r"(?:file|https?|ssh|git)://[^-\s]|/|(?:\w[\w.-]*@)?\w[\w.-]*:(?!:|//|-)")
_CREDENTIALS = re.compile(r"https?://[^/]*@|\w+://[^/@]*:[^/]*@")
_NEVER_ASK = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
_STOP_SECONDS = 5


@dataclass(frozen=True)
class Remote:
    """A git URL or an absolute path, and the value of the Authorization header that opens it."""

    url: str
    authorization: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if _CREDENTIALS.match(self.url):
            raise Problem("The repository's URL holds a login.", "Give the token apart from it.")
        if not _ADDRESS.match(self.url) or not self.url.isprintable():
            raise Problem(
                "The repository's address is not a git URL.",
                "Give an https, http, ssh, git or file URL, or an absolute path.",
            )
        if not self.authorization.isprintable():
            raise Problem("The token holds a line break or control character.", "Copy it again.")


@dataclass(frozen=True)
class Reply:
    succeeded: bool
    printed: str
    complaint: str


def ask(remote: Remote, folder: Path, *arguments: str, seconds: float) -> Reply:
    try:
        # Its own session has no terminal for ssh to ask on, and can be ended with its children.
        process = subprocess.Popen(
            git_command(folder, *arguments),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_environment(remote),
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        raise git_missing() from None
    with process:
        try:
            printed, complaint = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            return Reply(False, "", f"fatal: timed out after {seconds:g} s")
        finally:
            if process.returncode is None:
                _end(process)
    # A server may echo the header in its refusal.
    if token := remote.authorization.rpartition(" ")[2]:
        printed, complaint = printed.replace(token, "…"), complaint.replace(token, "…")
    return Reply(process.returncode == 0, printed, complaint)


def _end(process: subprocess.Popen[str]) -> None:
    """git removes its lock files on SIGTERM."""
    os.killpg(process.pid, signal.SIGTERM)
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)


def _environment(remote: Remote) -> dict[str, str]:
    env = git_environment({**_NEVER_ASK, "GIT_ALLOW_PROTOCOL": "file:http:https:ssh:git"})
    if not (remote.authorization and remote.url.startswith(("http://", "https://"))):
        return env
    settings = [
        ("credential.helper", ""),
        # After a redirect, git would send the header to the new address.
        (f"http.{remote.url}.followRedirects", "false"),
        (f"http.{remote.url}.extraHeader", ""),
        (f"http.{remote.url}.extraHeader", f"Authorization: {remote.authorization}"),
    ]
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings, first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env | {"GIT_CONFIG_COUNT": str(first + len(settings))}
