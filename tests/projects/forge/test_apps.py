import html
import json
import re

import httpx
import pytest

from darner.projects.repositories import connect_repository
from darner.records.times import HOUR, MINUTE
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.github.messages import Answer
from tests.kit.instances import api, make_project, opened
from tests.kit.linked import url_of

pytestmark = pytest.mark.parametrize("new_scene", ["github"], indirect=True)


def visit(instance, url):
    return api(instance, "none").get(url, follow_redirects=False)


def new_link(instance, hub, name=None):
    asked = {"url": hub.url, "organization": "acme", "name": name}
    return api(instance).post("/v1/forge-apps", json=asked).json()["link"]


def way_back(instance, link):
    """Submits the page's form as a browser does. Gives the manifest, and where GitHub sends it."""
    page = visit(instance, link).text
    action, manifest = map(html.unescape, re.findall(r'(?:action|value)="([^"]+)"', page)[:2])
    answer = httpx.post(action, data={"manifest": manifest}, trust_env=False)
    return json.loads(manifest), answer.headers["location"]


def accounts(instance):
    return api(instance).get("/v1/forges").json()["data"]


def test_an_app_is_created_with_no_public_address_and_then_links(any_instance, scene):  # noqa: F811
    link = new_link(any_instance, scene.hub)
    manifest, back = way_back(any_instance, link)
    assert "hook_attributes" not in manifest
    answer = visit(any_instance, f"{back}&installation_id={scene.installation.id}")
    assert answer.headers["location"].endswith("/installations/new")
    assert [visit(any_instance, used).status_code for used in (link, back)] == [403, 403]
    assert [one["kind"] for one in accounts(any_instance)] == ["github_app"]
    installation = scene.hub.install([*scene.hub.apps.values()][-1], scene.repo)
    made = connect_repository(any_instance, make_project(any_instance).id, url_of(scene))
    assert made.identity.endswith(f"installation {installation.id}")


def test_with_a_public_address_the_app_gets_a_webhook(tmp_path, cache, scene):  # noqa: F811
    with opened(tmp_path, cache, public_url="https://darner.example.test") as instance:
        manifest, _ = way_back(instance, new_link(instance, scene.hub, '"><b>'))
    assert manifest["name"] == '"><b>'
    assert manifest["hook_attributes"]["url"] == "https://darner.example.test/webhooks/forge"


def test_a_wrong_or_late_key_or_state_stores_nothing(instance, scene):  # noqa: F811
    late, unused = new_link(instance, scene.hub), new_link(instance, scene.hub)
    _, back = way_back(instance, new_link(instance, scene.hub))
    for state in ("", "guess", unused.rpartition("=")[2]):
        assert visit(instance, re.sub("state=.*", f"state={state}", back)).status_code == 403
    instance.now.advance(15 * MINUTE)
    assert visit(instance, late).status_code == 403
    instance.now.advance(HOUR)
    assert visit(instance, back).status_code == 403
    assert accounts(instance) == []


def test_the_way_back_can_be_reloaded_after_an_outage(instance, scene):  # noqa: F811
    _, back = way_back(instance, new_link(instance, scene.hub))
    scene.hub.intercept = lambda _: Answer(502, {})
    assert visit(instance, back).status_code == 503
    scene.hub.intercept = lambda _: None
    assert visit(instance, back).status_code == 303
