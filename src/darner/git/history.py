"""What a repository's history says about the code that failed."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from darner.git.program import git
from darner.git.repository import Repository

_COMMITS_BACK = 300
_REFUSED = (0, 1, 128)


def recent_commits(repository: Repository, commit: str, path: str, line: int) -> list[str]:
    """The three latest commits among those that last wrote the lines around this one."""
    oldest = repository.find_commit(f"{commit}~{_COMMITS_BACK}")
    lines, span = f"{max(1, line - 15)},{line + 5}", f"{oldest}..{commit}" if oldest else commit
    blame = ["blame", "--incremental", "--no-textconv", "--ignore-revs-file=", "-L", lines, span]
    report = git(repository.folder, *blame, "--", path, ok=_REFUSED).decode(errors="replace")
    commits = []
    for entry in re.split(r"^filename .*\n", report, flags=re.MULTILINE):
        facts = dict(row.partition(" ")[::2] for row in entry.split("\n")[1:])
        if "summary" in facts and "boundary" not in facts:
            commits.append((int(facts["committer-time"]), entry[:8], facts["summary"]))
    return [
        f"{short} {datetime.fromtimestamp(when, UTC):%Y-%m-%d} {subject}"
        for when, short, subject in sorted(commits, reverse=True)[:3]
    ]


def latest_tag(repository: Repository, commit: str) -> str | None:
    found = git(repository.folder, "describe", "--tags", "--abbrev=0", commit, ok=_REFUSED)
    return found.decode(errors="replace").strip() or None


def identity(repository: Repository, commit: str) -> str:
    """The first commit, which clones share; the folder, where that is too far back to find fast."""
    walk = ["rev-list", "--first-parent", f"--max-count={_COMMITS_BACK}", commit]
    commits = git(repository.folder, *walk).decode().split()
    return commits[-1] if len(commits) < _COMMITS_BACK else str(repository.folder)


def uncommitted(repository: Repository, paths: Iterable[str]) -> list[str]:
    """Which of these files differ from HEAD in the working tree."""
    status = ["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames", "-uno", "--"]
    rows = git(repository.folder, *status, *paths).decode(errors="replace").split("\0")
    return [row[3:] for row in rows if row]
