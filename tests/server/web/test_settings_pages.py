import html
import re
from html.parser import HTMLParser

import pytest
from pydantic import BaseModel

from darner.projects.controls import Controls
from darner.projects.settings import Settings
from darner.server.web.pages.settings.edits import fields_in
from darner.server.web.pages.settings.fields import BUDGETS, ENABLED, PAGES
from tests.kit.browser import surfer
from tests.kit.instances import api, make_issue, make_project
from tests.kit.repos import make_repo

OTHER_PAGES = ("repository", "keys", "secrets", "people", "tokens", "audit", "budgets", "sign-off")
PATHS = [page.path for page in PAGES] + [f"/settings/{name}" for name in OTHER_PAGES]


class Form(HTMLParser):
    """What a browser would send for the last form on a page that posts to `action`."""

    def __init__(self, page, action):
        super().__init__()
        self.action, self.values, self._is_in, self._name = action, {}, False, None
        self.feed(page.text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form" and given.get("action") == self.action:
            self.values, self._is_in = {}, True
        if not self._is_in or "disabled" in given:
            return
        if tag in ("select", "textarea"):
            self._name, self.values[given["name"]] = given["name"], ""
        is_sent = tag == "input" and (given["type"] != "checkbox" or "checked" in given)
        if is_sent or "selected" in given or given.get("name") == "agreed":
            self.values[given.get("name", self._name)] = given["value"]

    def handle_data(self, data):
        if self._name and self.lasttag == "textarea":
            self.values[self._name] = data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._is_in &= tag != "form"
        self._name = self._name if tag == "option" else None


class Shop:
    def __init__(self, instance):
        self.instance, self.project = instance, make_project(instance)
        self.here, self.api = f"/projects/{self.project.id}", api(instance)
        self.web = surfer(instance)

    def open(self, path):
        return self.web.get(self.here + path)

    def send(self, page, typed=None, action=None):
        """Fills in a form of a page that is open, or of the one at that path."""
        page = self.open(page) if isinstance(page, str) else page
        action = self.here + action if action else page.url.path
        values = Form(page, action).values | (typed or {})
        return self.web.post(action, data=values, headers={"Referer": str(page.url)})

    def read(self, path):
        return self.api.get(f"/v1{path}", params={"project_id": self.project.id}).json()


@pytest.fixture
def shop(instance):
    return Shop(instance)


def beside(page, name):
    found = re.search(
        rf'id="field-{name}-help" class="help"><strong class="bad">(.*?)</s', page.text
    )
    return found and html.unescape(found[1])


def names_of(model):
    return [
        f"{name}.{inner}".rstrip(".")
        for name, field in model.model_fields.items()
        for inner in (names_of(field.annotation) if isinstance(field.default, BaseModel) else [""])
    ]


def test_every_setting_and_budget_has_one_field():
    fields = [ENABLED, *(field for page in PAGES for field in fields_in(page.groups))]
    assert sorted(field.name for field in fields) == sorted(names_of(Settings))
    assert {field.name for field in fields_in(BUDGETS)} == {*names_of(Controls)} - {"paused"}


def test_each_kind_of_value_is_saved_and_then_comes_back_as_no_change(shop):
    typed = {
        "merge_policy.human_review_paths": " db/**\r\n\r\n<b>/*\r\n",
        "merge_schedule.windows": "Mon-Wed 9-16\r\nsat 22-2",
        "merge_schedule.time_zone": "Europe/Berlin",
        "merge_schedule.frozen": "true",
        "merge_schedule.frozen_until": "2031-05-06T07:08",
    }
    assert "<b>" not in shop.send("/settings/merging", typed).text
    shop.send("/settings/code-quality", {"code_quality.daily_cost_usd": "2.75"})
    shop.send("/settings/fixes", {"sandbox.network": "", "patch_policy.max_files": "3"})
    shop.send("/settings/budgets", {"daily_unpriced_tokens": "3000000"})
    saved = shop.read("/settings")
    assert saved["merge_policy"] == {"human_review_paths": ["db/**", "<b>/*"]}
    assert saved["merge_schedule"] == {
        "windows": [
            {"days": ["mon", "tue", "wed"], "start": 9, "end": 16},
            {"days": ["sat"], "start": 22, "end": 2},
        ],
        "time_zone": "Europe/Berlin",
        "frozen": True,
        "frozen_until": "2031-05-06T07:08:00Z",
    }
    assert (saved["code_quality"]["daily_cost_usd"], saved["sandbox"]["network"]) == (2.75, False)
    assert shop.read("/controls")["daily_unpriced_tokens"] == 3_000_000
    for path in (*(page.path for page in PAGES), "/settings/budgets"):
        assert "Nothing has changed." in shop.send(path).text


def test_two_tabs_keep_each_others_changes_and_a_clash_is_pointed_out(shop):
    stale = shop.open("/settings/fixes")
    shop.send("/settings/fixes", {"patch_policy.max_files": "3", "patch_policy.denied_paths": "a"})
    shop.send(stale, {"patch_policy.max_lines": "40"})
    assert [*shop.read("/settings")["patch_policy"].values()][:4] == [3, 40, [], ["a"]]
    clash = shop.send(stale, {"patch_policy.denied_paths": "b"})
    assert "changed this to <code>a</code>" in beside(clash, "patch_policy.denied_paths")
    assert shop.read("/settings")["patch_policy"]["denied_paths"] == ["a"]
    shop.send(clash)
    assert [*shop.read("/settings")["patch_policy"].values()][:4] == [3, 40, [], ["b"]]


def test_refused_input_is_kept_with_the_reason_beside_it_and_nothing_is_saved(shop):
    refused = [
        ("", "approval_days", "91", "at most 90"),
        ("", "approval_days", "1.5", "whole number"),
        ("", "approval_days", "soon", "no number"),
        ("", "environments", "", "at least 1"),
        ("", "autonomy", "merge", "one repository"),
        ("/fixes", "sandbox.hosts", "a\r\nhttps://b/c", "Entry 2"),
        ("/fixes", "patch_policy.denied_paths", "!a", "!a"),
        ("/merging", "merge_schedule.windows", "someday", "no merge window"),
        ("/merging", "merge_schedule.time_zone", "Mars/Olympus", "no time zone"),
        ("/merging", "merge_schedule.frozen_until", "tomorrow", "no date"),
        ("/code-quality", "code_quality.daily_cost_usd", "nan", "It must be"),
        ("/budgets", "run_cost_usd", "0", "more than 0"),
    ]
    for path, name, text, reason in refused:
        good = {"patch_policy.max_files": "3"} if path == "/fixes" else {}
        page = shop.send(f"/settings{path}", {name: text} | good)
        assert page.status_code in (400, 403) and reason in beside(page, name)
        assert Form(page, page.url.path).values.items() >= ({name: text} | good).items()
    assert shop.api.get("/v1/audit?action=settings").json()["data"] == []


def test_turning_darner_on_tells_the_backlog_and_its_cost_first(shop):
    make_issue(shop.instance, shop.project), make_issue(shop.instance, shop.project)
    asked = shop.send("/settings", {"enabled": "true", "was:enabled": "", "agreed": "yes"})
    assert "It starts 2 runs now, for at most $4.00" in asked.text
    assert "Turn darner on</button>" in shop.send(asked, {"back": "true"}).text
    assert not shop.read("/settings")["enabled"]
    assert "Queued 2 runs" in shop.send(asked).text and shop.read("/settings")["enabled"]
    shop.send("/settings", {"was:enabled": "true"})
    assert {run["status"] for run in shop.read("/runs")["data"]} == {"cancelled"}


@pytest.mark.parametrize("role", ["viewer", "maintainer"])
def test_others_than_owners_see_why_they_only_read_and_no_form_takes_their_word(shop, role):
    forms = [
        ("/settings", {"approval_days": "3", "was:approval_days": "7"}),
        ("/settings/delete", {"name": "shop"}),
        ("/settings/budgets", {"run_cost_usd": "9", "was:run_cost_usd": "2"}),
        ("/settings/pause", {"paused": "true"}),
        ("/settings/sign-off", {"note": "fine"}),
        ("/settings/keys", {}),
        ("/settings/resources", {"name": "web"}),
        ("/settings/secrets", {"name": "DB", "value": "made-up-password"}),
        ("/settings/people", {"name": "ana", "role": "owner"}),
        ("/settings/tokens", {"name": "ci", "kind": "project"}),
    ]
    shop.web = surfer(shop.instance, shop.project, role)
    own = shop.read("/members")["data"][-1]["id"]
    forms += [(f"/settings/people/{own}/{verb}", {"role": "owner"}) for verb in ("role", "link")]
    for path in PATHS:
        page = shop.open(path).raise_for_status().text
        assert re.search("[Oo]nly (an|the instance&#39;s) owner|A viewer sees no DSN", page), path
        assert "was:" not in page
    assert (shop.project.key in shop.open("/settings/keys").text) == (role == "maintainer")
    before = shop.api.get("/v1/audit").json()
    for path, values in forms:
        page = shop.web.submit(shop.here + path, values, page=f"{shop.here}/settings")
        assert 'role="alert"' in page.text, path
    assert shop.api.get("/v1/audit").json() == before


def test_a_token_is_shown_once_and_works_until_it_is_revoked(shop):
    too_long = shop.send("/settings/tokens", {"name": "ci", "kind": "project", "days": "365"})
    assert "outlive" in beside(too_long, "days")
    [token] = re.findall(r"darner_[0-9a-f]{48}", shop.send(too_long, {"days": "30"}).text)
    assert token not in shop.open("/settings/tokens").text
    ci = api(shop.instance, token)
    made = ci.get("/v1/me").json()["token"]
    assert (made["project"], made["person"], made["read_only"]) == ("shop", None, False)
    shop.send("/settings/tokens", action=f"/settings/tokens/{made['id']}/revoke")
    assert ci.get("/v1/me").status_code == 401


def test_a_person_is_invited_given_another_role_and_removed(shop):
    assert "not allowed" in beside(shop.send("/settings/people", {"name": "<ana>"}), "name")
    [code] = re.findall(r"darner_link_\w+", shop.send("/settings/people", {"name": "ana"}).text)
    listing = shop.open("/settings/people")
    assert code not in listing.text
    ana = api(shop.instance, shop.api.post("/v1/sign-in", json={"code": code}).json()["token"])
    hers = f"/settings/people/{ana.get('/v1/me').json()['person_id']}"
    shop.send(listing, {"role": "maintainer"}, f"{hers}/role")
    assert "darner_link_" in shop.send(listing, action=f"{hers}/link").text
    assert ana.get("/v1/me").json()["projects"][0]["role"] == "maintainer"
    shop.send(listing, action=f"{hers}/remove")
    assert "no such member" in shop.send(listing, action=f"{hers}/role").text
    assert ana.get("/v1/me").status_code == 401


def test_a_secret_is_never_shown_even_when_it_is_refused(shop):
    assert "fewer than" in beside(
        shop.send("/settings/secrets", {"name": "A", "value": "x"}), "value"
    )
    for name in ("1 bad", "DB"):
        page = shop.send("/settings/secrets", {"name": name, "value": "made-up-password"})
        assert name in page.text and "made-up" not in page.text
    assert [one["name"] for one in shop.read("/secrets")["data"]] == ["DB"]
    shop.send(page, action="/settings/secrets/delete")
    assert shop.read("/secrets")["data"] == []


def test_a_repository_a_resource_and_its_key_are_added_and_taken_away(shop, tmp_path):
    make_repo(tmp_path / "code", {"app.py": ""})
    typed = {"url": str(tmp_path / "code"), "production_branch": "nope"}
    refused = shop.send("/settings/repository", typed)
    assert "has no branch nope" in beside(refused, "url")
    page = shop.send(refused, {"production_branch": ""})
    assert shop.read("/git-connection")["repository"]["url"] == typed["url"]
    assert beside(shop.send(page, {"name": "web", "root": "../x"}, "/settings/resources"), "root")
    shop.send(page, {"name": "web", "type": "frontend"}, "/settings/resources")
    keys = shop.send("/settings/keys", {"resource": "web", "browser": "true"})
    [added] = [key for key in shop.read("/keys")["data"] if key["browser"]]
    assert added["resource"] == "web" and added["dsn"] in keys.text
    assert added["dsn"] not in shop.send(keys, {"key": added["key"]}, "/settings/keys/revoke").text
    web = shop.read(f"/projects/{shop.project.id}")["resources"][1]["id"]
    shop.send("/settings/repository", action=f"/settings/resources/{web}/remove")
    shop.send(page, action="/settings/repository/disconnect")
    assert len(shop.read(f"/projects/{shop.project.id}")["resources"]) == 1
    assert shop.read("/git-connection")["repository"] is None


def test_the_instances_owner_pauses_and_signs_off_and_the_log_filters(shop):
    page = shop.send("/settings/budgets", action="/settings/pause")
    assert shop.read("/controls")["paused"]
    shop.send(page, action="/settings/pause")
    assert not shop.read("/controls")["paused"]
    page = shop.send("/settings/sign-off", {"note": "<i>ticket 7"})
    assert "security sign-off" not in shop.open("/settings/requests").text
    shop.send(page, action="/settings/sign-off/withdraw")
    assert "security sign-off" in shop.open("/settings/requests").text
    assert "No entries yet" in shop.open("/settings/audit").text
    log = shop.open("/settings/audit?scope=all&action=sign_off&actor=").text
    assert re.findall("<code>(.*)</code>", log) == ["sign_off.withdraw", "sign_off.record"]
    assert "&lt;i&gt;ticket 7" in log


def test_a_project_is_deleted_only_by_its_name(shop):
    assert beside(shop.send("/settings", {"name": "shoe"}, "/settings/delete"), "name")
    make_project(shop.instance, "bank")
    assert "Deleted shop." in shop.send("/settings", {"name": "shop"}, "/settings/delete").text
    assert [one["name"] for one in shop.read("/projects")["data"]] == ["bank"]
