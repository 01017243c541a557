import re

import httpx
import pytest
from sqlalchemy import select

from darner.forges import records
from darner.projects.access import Role
from darner.projects.forge.accounts import add_account
from darner.projects.forge.clients import CALLBACK_PATH
from darner.projects.forge.roles import (
    CHECK_SECONDS,
    UNCONFIRMED_SECONDS,
    follow_forge_roles,
    role_for,
)
from darner.projects.repositories import connect_repository
from darner.records.times import MINUTE
from darner.server.app import create_app
from darner.store.columns import metadata
from tests.kit.browser import Surfer, on_loopback, surfer
from tests.kit.command import darner
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.github.messages import Answer
from tests.kit.github.visitors import Visitors
from tests.kit.instances import api, personal_token
from tests.kit.linked import linked_project, url_of

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)
ADA = "ada@127.0.0.1"


class Site:
    """An instance with one project, whose people sign in with the fake GitHub."""

    def __init__(self, instance, scene):  # noqa: F811
        self.instance, self.scene, self.github = instance, scene, Visitors(scene.hub)
        self.project, self.operator = linked_project(instance, scene), api(instance)
        self.forge = self.operator.get("/v1/forges").json()["data"][0]["id"]
        self.client = self.github.add_client(instance.url + CALLBACK_PATH)
        self.operator.put(f"/v1/forges/{self.forge}/client", json=self.client).raise_for_status()
        self._app = create_app(instance)

    def browser(self):
        return Surfer(self._app, base_url=self.instance.url)

    def way_back(self, browser, login, attach=False):
        self.github.login, browser.follow_redirects = login, False
        if attach:
            there = browser.submit("/account/attach", {"forge": self.forge})
        else:
            there = browser.get(f"/login/forge?forge={self.forge}&next=/account")
        browser.follow_redirects = True
        return httpx.get(there.headers["location"], trust_env=False).headers["location"]

    def sign_in(self, login):
        browser = self.browser()
        browser.said = browser.get(self.way_back(browser, login)).text
        return browser

    def roles(self):
        found = self.operator.get(f"/v1/members?project_id={self.project.id}").json()["data"]
        return {one["name"]: one["role"] for one in found if not one["instance_owner"]}

    def give(self, name, role):
        member = {"project_id": self.project.id, "name": name, "role": role}
        return self.operator.put("/v1/members", json=member).json()

    def look_again(self, after=CHECK_SECONDS):
        self.instance.now.advance(after)
        follow_forge_roles(self.instance)

    def rename(self, old, new):
        account = self.scene.hub.accounts[new] = self.scene.hub.accounts.pop(old)
        account.login, self.scene.repo.roles[new] = new, self.scene.repo.roles.pop(old)


@pytest.fixture
def site(instance, scene):  # noqa: F811
    scene.add_collaborator("ada", "write")
    return Site(instance, scene)


def name_of(browser):
    found = re.search(r"signed in as <strong>(.*?)<", browser.get("/account").text)
    return found and found[1]


@pytest.mark.parametrize("on_forge", records.Role)
def test_a_role_follows_the_repository_and_is_never_an_owners(on_forge):
    writes = on_forge in ("admin", "maintain", "write")
    reader = None if on_forge == "none" else Role.VIEWER
    assert role_for(on_forge, private=True) == (Role.MAINTAINER if writes else reader)
    assert role_for(on_forge, private=False) == (Role.MAINTAINER if writes else None)


@on_github
def test_a_role_follows_the_forge_until_access_is_lost(any_instance, scene):  # noqa: F811
    site = Site(any_instance, scene)
    scene.add_collaborator("ada", "admin")
    ada = site.sign_in("ada")
    assert (name_of(ada), site.roles()) == (ADA, {ADA: "maintainer"})
    with any_instance.database.read() as connection:
        stored = str([connection.execute(select(one)).all() for one in metadata.tables.values()])
    assert "ghu_" not in stored and site.client["client_secret"] not in stored
    scene.add_collaborator("ada", "read")
    site.look_again(CHECK_SECONDS - 1)
    assert site.roles() == {ADA: "maintainer"}
    site.look_again(1)
    assert site.roles() == {ADA: "viewer"}
    scene.repo.visibility = "public"
    site.look_again()
    assert (name_of(ada), site.roles()) == (None, {})


@on_github
def test_a_stranger_gets_nothing(site):
    stranger = site.sign_in("eve")
    assert "eve has no part in any repository" in stranger.said
    assert (name_of(stranger), site.roles()) == (None, {})


@on_github
def test_a_role_outlasts_an_outage_by_a_day(site):
    site.sign_in("ada")
    site.scene.hub.intercept = lambda _: Answer(502, {})
    site.look_again()
    assert site.roles() == {ADA: "maintainer"}
    site.look_again(UNCONFIRMED_SECONDS)
    assert site.roles() == {}


@on_github
def test_a_role_does_not_follow_the_project_to_another_repository(site, new_scene):  # noqa: F811
    site.sign_in("ada")
    other = new_scene({"app.py": ""})
    add_account(site.instance, other.connection)
    connect_repository(site.instance, site.project.id, url_of(other))
    other.hub.intercept = lambda _: Answer(502, {})
    site.look_again(0)
    assert site.roles() == {}


@on_github
def test_a_role_that_an_owner_gave_stays(site):
    site.sign_in("ada")
    site.give(ADA, "viewer")
    site.sign_in("ada")
    del site.scene.repo.roles["ada"]
    site.look_again()
    assert site.roles() == {ADA: "viewer"}


@on_github
def test_nobody_sheds_a_lesser_role_by_attaching_another_account(site):
    ada = site.sign_in("ada")
    site.give(ADA, "viewer")
    assert "You sign in as ada" in ada.get(site.way_back(ada, "spare", attach=True)).text
    assert (name_of(site.sign_in("ada")), site.roles()) == (ADA, {ADA: "viewer"})


@on_github
def test_a_person_is_their_id_and_not_their_name(site):
    site.give(ADA, "owner")
    assert name_of(site.sign_in("ada")) == f"{ADA}-2"
    site.rename("ada", "lovelace")
    site.scene.add_collaborator("ada", "read")
    assert name_of(site.sign_in("ada")) == f"{ADA}-3"
    assert name_of(site.sign_in("lovelace")) == f"{ADA}-2"
    assert site.roles() == {ADA: "owner", f"{ADA}-2": "maintainer", f"{ADA}-3": "viewer"}


@on_github
def test_the_access_of_whoever_takes_a_login_keeps_nobody_else_in(site):
    site.sign_in("ada")
    site.rename("ada", "lovelace")
    site.scene.add_collaborator("ada", "write")
    site.look_again()
    assert site.roles() == {}


@on_github
def test_the_way_back_works_only_in_its_own_browser_and_in_time(site):
    first, second = site.browser(), site.browser()
    back = site.way_back(first, "ada")
    assert "not begun in this browser" in second.get(back).text
    # With the browser's own state, the code still fails on PKCE.
    own_state = site.way_back(second, "ada").partition("&state=")[2]
    assert "refused the sign-in" in second.get(re.sub("state=.*", f"state={own_state}", back)).text
    late = site.way_back(first, "ada")
    site.instance.now.advance(10 * MINUTE)
    assert "took too long" in first.get(late).text
    assert (name_of(first), name_of(second), site.roles()) == (None, None, {})


@on_github
def test_a_wrong_secret_says_who_can_mend_it(site):
    wrong = site.client | {"client_secret": "not-the-secret"}
    site.operator.put(f"/v1/forges/{site.forge}/client", json=wrong)
    assert "incorrect_client_credentials" in site.sign_in("ada").said


@on_github
def test_an_attached_account_signs_in_as_its_person_and_shows_that_they_can_push(site):
    site.sign_in("ada")
    owner = surfer(site.instance, site.project)
    name = name_of(owner)
    assert "is attached" in owner.get(site.way_back(owner, "ada", attach=True)).text
    assert (name_of(site.sign_in("ada")), site.roles()) == (name, {name: "owner"})
    code = site.give(name, "owner")["link"]["url"].partition("=")[2]
    own = api(site.instance, site.operator.post("/v1/sign-in", json={"code": code}).json()["token"])

    def allow(allowed):
        change = {"project_id": site.project.id, "allow_ungated_workflows": allowed}
        return own.patch("/v1/settings", json=change)

    assert [allow(True).status_code, allow(False).status_code] == [200, 200]
    site.rename("ada", "lovelace")
    site.scene.add_collaborator("ada", "write")
    assert "no longer the name of your forge account" in allow(True).json()["message"]

    other = surfer(site.instance, site.project)
    assert "already signs in here" in other.get(site.way_back(other, "lovelace", attach=True)).text
    detached = {"person": name, "url": site.scene.hub.url, "login": None}
    site.operator.put("/v1/forge-logins", json=detached).raise_for_status()
    assert name_of(site.sign_in("lovelace")) == "lovelace@127.0.0.1"


@on_github
def test_a_link_that_a_projects_owner_made_attaches_nothing(site):
    code = site.give("grace", "owner")["link"]["url"].partition("=")[2]
    grace = api(
        site.instance, site.operator.post("/v1/sign-in", json={"code": code}).json()["token"]
    )
    member = {"project_id": site.project.id, "name": "alan", "role": "viewer"}
    code = grace.put("/v1/members", json=member).json()["link"]["url"].partition("=")[2]
    borrowed = site.browser()
    borrowed.submit("/login", {"code": code, "next": "/account"})
    refusal = borrowed.submit("/account/attach", {"forge": site.forge}, "/account")
    assert "take on a forge account" in refusal.text


@on_github
def test_a_command_turns_sign_in_off_and_on(site):
    with on_loopback(site.instance) as served:
        env = {"DARNER_URL": served.url, "DARNER_TOKEN": personal_token(served)}
        command = ("forge", "sign-in", site.scene.hub.url)
        assert darner(*command, env=env).code == 0
        assert "Sign in with GitHub" not in site.browser().get("/login").text
        client_id, secret = site.client.values()
        assert CALLBACK_PATH in darner(*command, client_id, stdin=secret, env=env).out
    assert name_of(site.sign_in("ada")) == ADA
