import json
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from darner.forges.github.manifest import app_manifest, convert_code, form_url
from darner.records.problem import Problem

HOME = "https://darner.example.invalid"
BACK = "http://127.0.0.1:8000/github/created"


def register(hub, webhook_url=None, organization=None):
    """As the browser would. Gives the query that it is sent back with."""
    form = {"manifest": json.dumps(app_manifest("darner for Acme", HOME, BACK, webhook_url))}
    location = httpx.post(form_url(hub.url, "a&b", organization), data=form).headers["location"]
    assert location.startswith(BACK)
    return dict(parse_qsl(urlsplit(location).query))


def test_a_manifest_becomes_an_app_that_works_once_installed(scene, hub, connect):
    back = register(hub, f"{HOME}/hook", "acme")
    assert back["state"] == "a&b"
    created = convert_code(hub.url, back["code"])
    app = hub.apps[created.connection.app_id]
    assert (app.webhook_url, app.webhook_secret) == (f"{HOME}/hook", created.webhook_secret)
    assert created.install_url == f"{hub.url}/github-apps/darner-for-acme/installations/new"
    assert created.webhook_secret not in repr(created)
    assert "PRIVATE" not in repr(created)

    hub.install(app, scene.repo)
    forge = connect(created.connection)
    assert forge.repository().missing_permissions == ()
    assert forge.own_login() == f"{created.slug}[bot]"


def test_the_app_may_write_only_code_pull_requests_and_issues():
    permissions = app_manifest("darner", HOME, BACK)["default_permissions"]
    writable = {name for name, level in permissions.items() if level != "read"}
    assert writable == {"contents", "pull_requests", "issues"}
    assert not permissions.keys() & {"workflows", "administration", "secrets"}


@pytest.mark.parametrize("url", [None, BACK, "http://localhost/hook", "http://[::1]:80/hook"])
def test_without_a_public_address_there_is_no_webhook(hub, url):
    created = convert_code(hub.url, register(hub, url)["code"])
    app = hub.apps[created.connection.app_id]
    assert (app.webhook_url, app.events, created.webhook_secret) == (None, [], None)


def test_the_form_goes_to_the_persons_or_the_organizations_settings():
    assert form_url("https://git.test/", "s") == "https://git.test/settings/apps/new?state=s"
    assert form_url("https://git.test", "s", "a/b").startswith(
        "https://git.test/organizations/a%2Fb/"
    )


def test_a_code_works_once_and_for_an_hour(hub):
    used, late = register(hub)["code"], register(hub)["code"]
    convert_code(hub.url, used)
    hub.advance(3601)
    for code in (used, late, "", "../app"):
        with pytest.raises(Problem, match="works once"):
            convert_code(hub.url, code)


@pytest.mark.parametrize("name", [" ", "x" * 35])
def test_a_name_that_github_would_refuse_is_refused_first(name):
    with pytest.raises(Problem, match="34 characters"):
        app_manifest(name, HOME, BACK)
