"""Serves the repositories with `git http-backend`, to those whose token allows it."""

import copy
import re
import subprocess
from email.parser import BytesHeaderParser

from tests.kit.github import access, actions
from tests.kit.github.bare import ENVIRONMENT
from tests.kit.github.faults import perform_write
from tests.kit.github.messages import Answer, Refusal

PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack|/git-receive-pack)")
_OPENING, _abilities = ("service=git-upload-pack", "version=2"), []
_GUARD = """#!/bin/sh
while read -r old new ref; do
  if [ -n "$(git rev-list --ignore-missing -1 "$new" --not --all -- .github/workflows)" ]; then
    echo 'refusing to create or update a workflow without `workflows` permission' >&2
    exit 1
  fi
done
"""


def answer(hub, request):
    full_name, service = PATH.fullmatch(request.path).groups()
    repo = hub.find_repo(full_name)
    is_push = "git-receive-pack" in service + request.query
    grant = None
    try:
        if is_push or access.credential(request) or not repo or repo.visibility != "public":
            grant = _grant(hub, request)
            access.require(grant, repo, "contents=write" if is_push else "contents=read")
    except Refusal as refusal:
        headers = {"Content-Type": "text/plain", "WWW-Authenticate": 'Basic realm="GitHub"'}
        return Answer(refusal.answer.status, refusal.answer.body["message"].encode(), headers)

    def push():
        with hub.lock:
            done = _backend(hub, repo, service, request, grant)
            actions.notice_push(hub, repo, grant.account)
            return done

    # Before a large push, git tries its credentials with an empty one.
    if service == "/git-receive-pack" and request.body != b"0000":
        return perform_write(hub, push, Answer(429, b"Too many requests"))
    # In version 2 a fetch opens with git's abilities, which are the same in every repository.
    if (request.query, request.headers.get("Git-Protocol")) == _OPENING:
        if not _abilities:
            _abilities.append(_backend(hub, repo, service, request, grant))
        return copy.deepcopy(_abilities[0])
    return _backend(hub, repo, service, request, grant)


def _grant(hub, request):
    if not request.headers.get("Authorization", "").startswith("Basic "):
        raise Refusal(401, "Git takes the token as a password")
    return access.calling_grant(hub, request)


def _backend(hub, repo, service, request, grant):
    environment = ENVIRONMENT | {
        "GIT_PROJECT_ROOT": str(repo.git.folder.parent),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{repo.git.folder.name}{service}",
        "QUERY_STRING": request.query,
        "REQUEST_METHOD": request.method,
        "REMOTE_USER": grant.account.login if grant else "",
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
    }
    settings = ["-c", "receive.hideRefs=refs/pull", "-c", "receive.autogc=false"]
    if service == "/git-receive-pack" and "workflows" not in grant.permissions:
        settings += ["-c", f"core.hooksPath={_guarding_hooks(hub)}"]
    command = ["git", *settings, "http-backend"]
    done = subprocess.run(command, input=request.body, capture_output=True, env=environment)
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(BytesHeaderParser().parsebytes(head))
    return Answer(int(headers.pop("Status", "200")[:3]), body, headers)


def _guarding_hooks(hub):
    hook = hub.folder / "hooks" / "pre-receive"
    if not hook.exists():
        hook.parent.mkdir()
        hook.write_text(_GUARD)
        hook.chmod(0o755)
    return hook.parent
