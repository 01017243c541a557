"""Creates darner's GitHub App: a browser posts the manifest, and comes back with a code."""

import re
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

import msgspec

from darner.forges.addresses import is_this_machine
from darner.forges.connections import GitHubApp
from darner.forges.github.permissions import NEEDED
from darner.forges.github.refusals import refusal
from darner.forges.github.transport import Transport, segment
from darner.records.problem import Problem

EVENTS = (
    "issues",
    "issue_comment",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "check_run",
    "status",
    "deployment_status",
)
_LONGEST_NAME = 34


@dataclass(frozen=True)
class CreatedApp:
    connection: GitHubApp
    slug: str
    # Where its owner installs it on repositories, which is a step of its own.
    install_url: str
    # None when the App has no webhook.
    webhook_secret: str | None = field(repr=False)
    # With these, people sign in through the App.
    client_id: str
    client_secret: str = field(repr=False)


class _Conversion(msgspec.Struct):
    id: int
    slug: str
    html_url: str
    pem: str
    webhook_secret: str | None
    client_id: str
    client_secret: str


def app_manifest(
    name: str, home_url: str, redirect_url: str, webhook_url: str | None = None
) -> dict[str, object]:
    """Post it as JSON in the form field `manifest`. The name must be unique on the server.

    Only the browser visits `redirect_url`, so that can be on loopback.
    """
    if not 0 < len(name.strip()) <= _LONGEST_NAME:
        raise Problem(f"An App's name has 1 to {_LONGEST_NAME} characters.", "Choose another.")
    manifest: dict[str, object] = {
        "name": name.strip(),
        "description": "Turns production errors into pull requests that prove themselves.",
        "url": home_url,
        "redirect_url": redirect_url,
        "public": False,
        "default_permissions": dict(NEEDED),
    }
    # GitHub refuses a webhook on loopback. An Enterprise Server can reach other private addresses.
    if webhook_url is None or is_this_machine(urlsplit(webhook_url).hostname or "localhost"):
        return manifest
    hook = {"url": webhook_url, "active": True}
    return manifest | {"hook_attributes": hook, "default_events": list(EVENTS)}


def form_url(server_url: str, state: str, organization: str | None = None) -> str:
    """Where the form posts to. `state` comes back with the code: make it unguessable."""
    owner = f"/organizations/{segment(organization)}" if organization else ""
    return f"{server_url.rstrip('/')}{owner}/settings/apps/new?{urlencode({'state': state})}"


def convert_code(server_url: str, code: str) -> CreatedApp:
    """Works once, within an hour. GitHub never shows the key again, so store it at once."""
    spent = Problem(
        "GitHub does not know this code. It works once, within an hour.",
        "Delete the App on GitHub if it is there, and create it again.",
    )
    if not re.fullmatch(r"[\w-]{1,200}", code, re.ASCII):
        raise spent
    with closing(Transport(server_url)) as transport:
        answer = transport.send("POST", f"{transport.rest}/app-manifests/{code}/conversions")
    if not answer.response.is_success:
        raise spent if answer.status == 404 else refusal(answer)
    app = answer.read(_Conversion)
    connection = GitHubApp(transport.url, str(app.id), app.pem)
    return CreatedApp(
        connection,
        app.slug,
        f"{app.html_url}/installations/new",
        app.webhook_secret,
        app.client_id,
        app.client_secret,
    )
