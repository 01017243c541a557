"""The first run, in Chromium."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from darner.projects.forge.clients import CALLBACK_PATH
from darner.projects.forge.roles import CHECK_SECONDS, follow_forge_roles
from darner.server.web.pages.setup.repository import name_for
from tests.kit import till
from tests.kit.browser import chromium, link_for, served, surfer, tab  # noqa: F401
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.github.visitors import Visitors
from tests.kit.instances import api, make_issue, make_project
from tests.kit.linked import linked_project
from tests.kit.model_server import HttpError, model_server
from tests.kit.repos import make_repo
from tests.kit.sentry import fake_sentry
from tests.kit.service import serving
from tests.kit.working import FILES, fix_the_till

on_gitea = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)

APP = FILES | {"requirements.txt": ""}
CRASH = 'from till.cart import total\ntotal([{"price": 3}])\n'


def answer(request):
    if request["model"] != "local":
        return HttpError(404, {"error": {"message": "There is no such model"}})
    if '"ready"' in str(request["tools"]).replace("'", '"'):
        return {"tool_calls": [{"name": "ready", "arguments": {"ready": True}}]}
    return fix_the_till(request)


def fill(tab, button, **fields):  # noqa: F811
    for label, value in fields.items():
        tab.page.get_by_label(label.replace("_", " "), exact=True).fill(value)
    tab.page.get_by_role("button", name=button).click()


def refusal_in(tab):  # noqa: F811
    """Chromium logs the status of a page that refuses a form."""
    said = tab.page.get_by_role("alert").inner_text()
    assert "the server responded with a status of" in tab.errors.pop()
    return said


def arrive(tab, heading):  # noqa: F811
    tab.page.get_by_role("heading", name=heading, level=1).wait_for()
    tab.check()


@on_gitea
def test_the_first_run_leads_from_the_link_to_a_proven_pull_request(tab, new_scene, tmp_path):  # noqa: F811
    forge, page = new_scene(APP), tab.page
    with model_server(answer) as model, serving(tmp_path / "home") as service:
        tab.sign_in(service.announced["sign_in_link"])
        arrive(tab, "Choose a model")
        page.get_by_role("link", name="Other").click()
        fill(tab, "Check and save", Address=model.url, Model="mistyped")
        assert "There is no such model" in refusal_in(tab)
        fill(tab, "Check and save", Model="local")

        arrive(tab, "Connect your forge")
        page.get_by_role("link", name="Gitea or Forgejo").click()
        fill(tab, "Check and save", Address=forge.connection.url, Token="not-the-token")
        assert "does not accept the token" in refusal_in(tab)
        fill(tab, "Check and save", Token=forge.connection.token)

        arrive(tab, "Choose a repository")
        page.goto(service.url)
        page.get_by_label(re.compile(rf"{forge.full_name}\s")).check()
        fill(tab, "Connect")

        arrive(tab, "Send darner your errors")
        snippet = page.locator("pre", has_text="sentry_sdk.init").inner_text()
        page.get_by_role("link", name="Continue").click()
        arrive(tab, "Turn darner on")
        assert "250,000 tokens" in page.locator("main").inner_text()
        assert not page.get_by_text("Missing").count()
        fill(tab, "Turn darner on")

        arrive(tab, "Your first fix")
        folder = make_repo(tmp_path / "deployed", APP | {"app.py": f"{snippet}\n{CRASH}"})
        env = os.environ | {"SENTRY_RELEASE": forge.branches()["main"]}
        crash = [sys.executable, "-B", "app.py"]
        assert subprocess.run(crash, cwd=folder, env=env).returncode == 1
        page.get_by_text("The error was seen only once").wait_for()
        tab.check()
        subprocess.run(crash, cwd=folder, env=env)
        page.wait_for_url(re.compile("/runs/"))
        link = page.locator(f'a[href*="/{forge.full_name}/pulls/"]').first
        expect(link).to_be_visible(timeout=180_000)
        tab.check()
        run = service.http.get(f"/v1/runs/{page.url.rpartition('/')[2]}").json()
        assert run["proof"]["status"] == "reproduced"
        number = int(link.get_attribute("href").rpartition("/")[2])
        assert till.DIAGNOSIS["title"] in forge.call("GET", f"/pulls/{number}")["title"]
    assert all(url.startswith(service.url) for url in tab.requested)


@on_github
def test_a_github_app_is_created_and_then_lists_repositories_and_signs_in(tab, served, scene):  # noqa: F811
    github, page = Visitors(scene.hub, scene.repo), tab.page
    github.login = "owner"
    tab.sign_in(link_for(served))
    page.get_by_role("link", name="Forge").click()
    page.get_by_text("Use GitHub Enterprise").click()
    fill(tab, "Create the App", Organization="acme", Enterprise_address=scene.hub.url)
    arrive(tab, "Create the GitHub App")
    fill(tab, "Continue to GitHub")
    page.get_by_label("acme/shop").check()
    fill(tab, "Connect")
    arrive(tab, "Send darner your errors")

    page.goto(f"{served.url}/account")
    fill(tab, "Attach your account")
    page.get_by_text("Your forge account is attached").wait_for()
    fill(tab, "Sign out")
    page.get_by_role("link", name="Sign in with GitHub").click()
    page.goto(f"{served.url}/account")
    assert "the instance's owner" in page.locator("main").inner_text()
    tab.check()


@on_gitea
def test_a_collaborator_signs_in_with_gitea_until_they_are_removed(tab, served, scene):  # noqa: F811
    project, page = linked_project(served, scene), tab.page
    scene.add_collaborator("ada", "write")
    wanted = {"redirect_uris": [served.url + CALLBACK_PATH], "confidential_client": True}
    client = scene.site.call(
        "POST", "/user/applications/oauth2", "owner", name=project.id, **wanted
    )
    tab.sign_in(link_for(served))
    page.goto(f"{served.url}/projects/{project.id}/settings/forges")
    page.get_by_text("Let people sign in with this forge").click()
    tab.check()
    fill(
        tab, "Save the client", Client_ID=client["client_id"], Client_secret=client["client_secret"]
    )
    page.get_by_text("People can sign in with the forge").wait_for()

    page.context.clear_cookies()
    page.goto(f"{served.url}/projects/{project.id}/runs")
    tab.check()
    page.get_by_role("link", name="Sign in with Gitea").click()
    page.locator("#user_name").fill("ada")
    page.locator("#password").fill(scene.site._password)
    page.locator("#password").press("Enter")
    page.locator("#authorize-app").click()
    page.wait_for_url(f"{served.url}/projects/{project.id}/runs")
    members = api(served).get(f"/v1/members?project_id={project.id}").json()["data"]
    assert {one["name"]: one["role"] for one in members}["ada@127.0.0.1"] == "maintainer"

    scene.call("DELETE", "/collaborators/ada")
    served.now.advance(CHECK_SECONDS)
    follow_forge_roles(served)
    page.reload()
    assert "/login" in page.url


def test_a_repository_that_cannot_be_read_leaves_no_project(instance, tmp_path):
    owner = surfer(instance)
    typed = {"url": str(tmp_path / "missing"), "name": "<b>"}
    assert 'value="&lt;b&gt;"' in owner.submit("/setup/repository", typed, "/setup/repository").text
    refused = owner.submit("/setup/repository", typed | {"name": ""}, "/setup/repository")
    assert 'role="alert"' in refused.text
    assert api(instance).get("/v1/projects").json()["data"] == []


@pytest.mark.parametrize(
    ("step", "typed"),
    [
        ("model", {"provider": "endpoint", "model": "two words", "key": "hunter22"}),
        ("forge", {"forge": "gitea", "token": "hunter22"}),
        ("repository", {"name": "two words/", "token": "hunter22"}),
    ],
)
def test_a_refused_step_shows_no_password_again(instance, step, typed):
    address = {"url": "http://me:hunter22@127.0.0.1:9/ x"}
    refused = surfer(instance).submit(f"/setup/{step}", typed | address)
    assert (refused.status_code, "Nothing was saved" in refused.text) == (400, True)
    assert "hunter22" not in refused.text


def test_the_first_run_resumes_at_the_first_step_that_is_left(instance, tmp_path, monkeypatch):
    owner = surfer(instance)
    assert owner.get("/").url.path == "/setup/model"
    monkeypatch.setenv("DARNER_MODEL_URL", "http://127.0.0.1:9/v1")
    assert owner.get("/").url.path == "/setup/forge"
    folder = make_repo(tmp_path / "tags", {"package.json": '{"name": "tags"}', "a.js": ""})
    assert "npm install" in owner.submit("/setup/repository", {"url": str(folder)}).text
    assert owner.get("/setup").url.path == "/setup/errors"
    assert "project" not in owner.get("/setup?new=1").url.params


def test_a_sentry_is_tried_before_it_is_connected(instance):
    owner, step = surfer(instance), f"/setup/errors?project={make_project(instance).id}"
    with fake_sentry(instance.now) as sentry:
        wrong = {"url": sentry.page, "token": "not-the-token"}
        refused = owner.submit(step, wrong, f"{step}&source=sentry").text
        assert ('role="alert"' in refused, sentry.page in refused) == (True, True)
        assert "not-the-token" not in refused
        assert owner.submit(step, wrong | {"token": sentry.token}).url.path == "/setup/enable"
    assert f"at {sentry.url}" in owner.get(step).text
    page = f"/projects/{step.partition('=')[2]}/settings/sentry"
    [remove] = re.findall(r'action="([^"]+/disconnect)"', owner.get(page).text)
    assert "No Sentry is connected" in owner.submit(remove, page=page).text


@pytest.mark.parametrize(("role", "own"), [("owner", 200), ("maintainer", 403), ("viewer", 403)])
def test_the_steps_are_for_owners(instance, role, own):
    project = make_project(instance)
    make_issue(instance, project)
    member = surfer(instance, project, role)
    steps = ("model", "forge", "repository", "errors", "enable", "wait")
    found = [member.get(f"/setup/{step}?project={project.id}").status_code for step in steps]
    assert found == [403, 403, own, own, own, own]
    assert member.submit("/setup/repository", {"url": "/nowhere"}).url.path == "/login"
    assert len(api(instance).get("/v1/projects").json()["data"]) == 1


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://git.example.test/acme/shop.git", "shop"),
        ("git@git.example.test:shop", "shop"),
        ("/srv/my shop/.git", "my-shop"),
        ("/", "project"),
    ],
)
def test_a_project_is_named_after_its_repository(url, name):
    assert name_for(url) == name
