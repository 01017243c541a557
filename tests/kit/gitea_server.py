"""A real Gitea on loopback, behind a proxy that can fail a write."""

import fcntl
import http.client
import os
import pwd
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import httpx

from tests.kit.forges import Fault, Faults
from tests.kit.loopback import Loopback
from tests.kit.tied import tied

VERSION = "1.25.5"
SETTINGS = """\
RUN_MODE = prod
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$50
[service]
DISABLE_REGISTRATION = true
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = warn
[git.config]
core.hooksPath = {folder}/hooks
core.fsync = none
init.templateDir = {folder}/template
maintenance.auto = false
receive.autogc = false
"""

# Gitea's own hooks start it three times a push, mostly to find that there is nothing to do.
HOOK = """\
#!/bin/sh
[ "$GITEA_INTERNAL_PUSH" = true ] || GOGC=off GOMAXPROCS=1 exec {gitea} hook {name}
"""


@dataclass(frozen=True)
class Server:
    # The proxy's address, which Gitea takes for its own.
    url: str
    direct_url: str
    # The administrator's name and password.
    admin: tuple[str, str]
    repositories: Path
    # By a repository's full name.
    faults: dict[str, Faults]
    # By a token's Authorization header, its owner's header with a password.
    stand_ins: dict[str, str]


def installed(cache):
    if found := shutil.which("gitea"):
        return Path(found)
    prefix = cache / f"gitea-{VERSION}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "gitea.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            assert shutil.which("micromamba"), "These tests need gitea or micromamba on PATH."
            shutil.rmtree(prefix, ignore_errors=True)
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", prefix]
            package = ["--override-channels", "-c", "conda-forge", f"gitea={VERSION}"]
            subprocess.run([*create, *package], check=True)
            (prefix / "installed").touch()
    return prefix / "bin" / "gitea"


@contextmanager
def running(cache):
    program = installed(cache)
    with tempfile.TemporaryDirectory(prefix="darner-gitea-") as name, _proxy() as proxy:
        folder, url = Path(name), f"http://127.0.0.1:{proxy.server_port}"
        settings = SETTINGS.format(folder=folder, port=proxy.gitea_port, url=url)
        (folder / "app.ini").write_text(settings)
        gitea, options = _launcher(program, folder)
        _write_hooks(folder, gitea)

        def run(command):
            done = subprocess.run([*gitea, *command.split()], capture_output=True, **options)
            assert done.returncode == 0, (done.stdout + done.stderr).decode()

        run("migrate")
        admin = ("operator", secrets.token_hex(12))
        run(
            "admin user create --admin --email operator@example.test"
            f" --username {admin[0]} --password {admin[1]} --must-change-password=false"
        )
        direct_url, log = f"http://127.0.0.1:{proxy.gitea_port}", folder / "log.txt"
        with (
            log.open("w") as output,
            tied([*gitea, "web"], stdout=output, stderr=output, **options) as web,
        ):
            try:
                _await_health(direct_url, web, log)
                repositories = folder / "repositories"
                yield Server(url, direct_url, admin, repositories, proxy.faults, proxy.stand_ins)
            finally:
                web.kill()


def _launcher(program, folder):
    """Gitea refuses to run as root, and another user may be unable to read root's cache."""
    user, switch = pwd.getpwuid(os.getuid()), {}
    if user.pw_uid == 0:
        user = pwd.getpwnam("nobody")
        switch = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        program = shutil.copy(program, folder / "gitea")
        for path in (folder, *folder.iterdir()):
            os.chown(path, user.pw_uid, user.pw_gid)
    env = {"HOME": str(folder), "USER": user.pw_name, "PATH": os.environ["PATH"], "GOGC": "400"}
    return [program, "--config", folder / "app.ini"], {"cwd": folder, "env": env, **switch}


def _write_hooks(folder, gitea):
    (folder / "template").mkdir()
    (folder / "hooks").mkdir()
    for name in ("pre-receive", "post-receive"):
        hook = folder / "hooks" / name
        hook.write_text(HOOK.format(gitea=shlex.join(map(str, gitea)), name=name))
        hook.chmod(0o755)


def _await_health(url, web, log):
    deadline = time.monotonic() + 120
    with httpx.Client(trust_env=False, timeout=60) as client:
        while web.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{url}/api/healthz").raise_for_status()
                return
            except httpx.HTTPError:
                time.sleep(0.05)
    raise AssertionError(f"Gitea did not start:\n{log.read_text()}")


@contextmanager
def _proxy():
    with Loopback(_Relay) as proxy:
        with socket.create_server(("127.0.0.1", 0)) as free:
            proxy.gitea_port, proxy.faults = free.getsockname()[1], {}
        proxy.stand_ins, proxy.opened = {}, set()
        # A client that a test kills leaves in mid-answer.
        proxy.handle_error = lambda *_: None
        yield proxy


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self._body()
        faults = self._faults(body)
        fault = faults.count_write() if faults else None
        if fault in (None, Fault.AFTER):
            status, headers, content = self._forward(body)
        if fault:
            faults.fire()
            status, headers, content = 502, [], b"Bad gateway"
        if fault is Fault.RATE_LIMIT:
            status, headers, content = 429, [("Retry-After", faults.RETRY_AFTER)], b"Slow down"
        self.send_response_only(status)
        for name, value in [*_end_to_end(headers), ("Content-Length", len(content))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def _faults(self, body):
        """The repository's, if this is a write. Before a large push, git probes with `0000`."""
        if self.command == "GET" or self.path.endswith("/git-upload-pack") or body == b"0000":
            return None
        named = re.match(r"(?:/api/v1/repos)?/([^/]+/[^/.]+)", self.path)
        return named and self.server.faults.get(named[1])

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(chunks)

    def _forward(self, body):
        """Hashing tokens is half of Gitea's work, so a token proves itself once on each route."""
        headers, token = dict(_end_to_end(self.headers.items())), self.headers["Authorization"]
        route = (token, self.command, re.sub(r"[0-9a-f]{40}|\d+", "", self.path))
        if route in self.server.opened:
            headers["Authorization"] = self.server.stand_ins[token]
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.gitea_port)
        try:
            upstream.request(self.command, self.path, body, headers)
            answer = upstream.getresponse()
            if answer.status < 300 and token in self.server.stand_ins:
                self.server.opened.add(route)
            return answer.status, answer.getheaders(), answer.read()
        finally:
            upstream.close()


def _end_to_end(headers):
    framing = ("connection", "content-length", "transfer-encoding")
    return [(name, value) for name, value in headers if name.lower() not in framing]
