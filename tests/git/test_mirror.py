import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import psutil
import pytest

from darner.git.commits import Author, Commit, read_commit, write_commit, write_tree
from darner.git.history import identity, latest_tag, recent_commits
from darner.git.mirror import (
    BranchMoved,
    Mirror,
    NoAccess,
    PushRefused,
    Remote,
    Unavailable,
    default_branch,
)
from darner.git.program import GitError
from darner.git.repository import Repository
from darner.records.patch import Patch
from darner.records.problem import Problem
from tests.kit.loopback import Loopback
from tests.kit.repos import commit, git, make_repo

TOKEN = "made-up-value"


@pytest.fixture
def origin(tmp_path):
    return make_repo(tmp_path / "origin", {"a.py": "a = 1\n"})


@pytest.fixture
def mirror(tmp_path):
    return Mirror(tmp_path / "deep/mirror")


def a_commit(repository, text):
    base = repository.tip("main")
    tree = write_tree(repository, base, Patch.over(repository.tree(base), {"a.py": text}))
    return Commit(tree, (base,), "Change ä\n", Author(), 5)


@contextmanager
def answering(status, wait=0):
    """Gives the address, and for each request its path, its header and git's arguments."""
    seen, done = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            children = [p for p in psutil.Process().children(recursive=True) if "git" in p.name()]
            arguments = str([child.cmdline() for child in children])
            seen.append((self.path, self.headers["Authorization"], arguments))
            if wait and done.wait(wait):
                return
            self.send_response(status)
            self.send_header("Content-Type", "text/plain")
            self.send_header("Location", "/elsewhere/info/refs?service=git-upload-pack")
            self.end_headers()
            self.wfile.write(f"Refused {self.headers['Authorization']}\n".encode())

        def log_message(self, *_):
            pass

    with Loopback(Handler) as server:
        try:
            yield Remote(f"http://127.0.0.1:{server.server_port}/a.git", f"token {TOKEN}"), seen
        finally:
            done.set()


def test_a_mirror_follows_its_remote_and_reads_like_a_checkout(origin, mirror):
    remote = Remote(str(origin))
    git(origin, "branch", "old")
    with ThreadPoolExecutor(4) as pool:
        [first] = {found.tip("old") for found in pool.map(mirror.fetch, [remote] * 4)}
    git(origin, "branch", "-D", "old")
    git(origin, "tag", "main", first)
    second = commit(origin, {"a.py": "a = 2\n"}, "Second")
    copy = mirror.fetch(remote)
    assert (default_branch(remote), copy.tip("main"), copy.tip("old")) == ("main", second, None)
    assert (copy.tree(second).read("a.py"), copy.tree(second).containing(["= 2"])) == (
        b"a = 2\n",
        ["a.py"],
    )
    assert recent_commits(copy, second, "a.py", 1)[0].endswith("Second")
    assert (identity(copy, second), latest_tag(copy, second)) == (first, "main")
    pairs = [(second, first), (first, first), (first, second), (second, "f" * 40)]
    assert [copy.holds(*pair) for pair in pairs] == [True, True, False, False]


def test_a_history_that_cannot_be_walked_is_no_answer(origin):
    first, lost, _, last = (commit(origin, {"a.py": f"a = {n}\n"}) for n in range(4))
    (loose := origin / ".git" / "objects" / lost[:2] / lost[2:]).unlink()
    loose.write_bytes(b"damaged")
    with pytest.raises(GitError):
        Repository(origin).holds(last, first)


def test_a_lock_that_a_killed_git_left_does_not_block_for_good(origin, mirror):
    mirror.fetch(Remote(str(origin)))
    later, lock = commit(origin, {}), mirror.folder / "refs/heads/main.lock"
    lock.touch()
    with pytest.raises(Unavailable):
        mirror.fetch(Remote(str(origin)))
    os.utime(lock, (0, 0))
    assert mirror.fetch(Remote(str(origin))).tip("main") == later


def test_the_same_parts_make_the_same_commit(origin, mirror, tmp_path):
    here, there = (m.fetch(Remote(str(origin))) for m in (mirror, Mirror(tmp_path / "other")))
    git(there.folder, "config", "i18n.commitEncoding", "ISO-8859-1")
    made = write_commit(here, a_commit(here, "b"))
    assert made == write_commit(there, a_commit(there, "b"))
    assert read_commit(here, made) == a_commit(here, "b")


def test_a_push_moves_a_branch_only_from_where_it_was_expected(origin, mirror):
    remote = Remote(str(origin))
    copy = mirror.fetch(remote)
    one, two = (write_commit(copy, a_commit(copy, text)) for text in "12")
    for _ in range(2):
        mirror.push(remote, one, "darner/x", None)
    for branch, expected in (("darner/x", None), ("darner/x", copy.tip("main")), ("gone", one)):
        with pytest.raises(BranchMoved):
            mirror.push(remote, two, branch, expected)
    git(origin, "config", "receive.denyNonFastForwards", "true")
    with pytest.raises(PushRefused, match="non-fast-forward"):
        mirror.push(remote, two, "darner/x", one)
    git(origin, "config", "receive.denyNonFastForwards", "false")
    for _ in range(2):
        mirror.push(remote, two, "darner/x", one)
    assert git(origin, "rev-parse", "darner/x").strip() == two
    assert not mirror.fetch_commit(remote, "f" * 40)


@pytest.mark.parametrize(
    ("status", "error"),
    [*((n, NoAccess) for n in (302, 401, 403, 404)), (429, Unavailable), (502, Unavailable)],
)
def test_the_token_travels_only_in_its_header(mirror, status, error):
    with answering(status) as (remote, seen), pytest.raises(error) as raised:
        mirror.fetch(remote)
    [(path, header, arguments)] = seen
    assert path.startswith("/a.git/") and header == f"token {TOKEN}" and "fetch" in arguments
    on_disk = [file.read_bytes() for file in mirror.folder.rglob("*") if file.is_file()]
    assert TOKEN not in str([arguments, raised.value, remote, on_disk])


def test_a_silent_server_meets_the_time_limit(mirror):
    with answering(200, wait=20) as (remote, _), pytest.raises(Unavailable, match="timed out"):
        replace(mirror, seconds=0.3).fetch(remote)


@pytest.mark.parametrize(
    "url",
    ["--version", "ext::true", "ssh://-x/a", "a/b", "", "ftp://h/a", f"https://u:{TOKEN}@h/a"],
)
def test_an_address_that_is_not_a_plain_repository_is_refused(url):
    with pytest.raises(Problem) as raised:
        Remote(url)
    assert TOKEN not in str(raised.value)
