"""Real git repositories."""

import os
import subprocess
from pathlib import Path

# Equal files make equal commits, so their repositories share cached environments.
DATES = {f"GIT_{role}_DATE": "2027-01-01T00:00:00Z" for role in ("AUTHOR", "COMMITTER")}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", str(folder), *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(
        command, check=True, capture_output=True, env=os.environ | DATES
    ).stdout.decode()


def write_files(folder, files):
    """Text or bytes by path; None deletes."""
    for name, content in files.items():
        path = Path(folder, name)
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def commit(folder, files, message="Change files"):
    write_files(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD").strip()


def make_repo(folder, files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "-b", "main")
    commit(folder, files, "Start")
    return Path(folder)


def diff_of(folder, files):
    """What `git diff` prints for these changes. The repository is left as it was."""
    write_files(folder, files)
    git(folder, "add", "--all")
    diff = git(folder, "diff", "--cached", "--binary")
    git(folder, "reset", "--quiet", "--hard")
    return diff
