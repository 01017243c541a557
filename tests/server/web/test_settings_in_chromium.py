import pytest
from playwright.sync_api import expect

from darner.projects.settings import settings_of
from tests.kit.browser import NARROW, link_for
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.instances import api, make_project
from tests.kit.linked import linked_project

# ruff: noqa: F811

expect.set_options(timeout=60_000)


def saved(instance, project):
    with instance.database.read() as connection:
        return settings_of(connection, project.id)


def test_an_owner_changes_a_setting_and_finds_it_in_the_audit_log(served, tab):
    shop, page = make_project(served), tab.page
    tab.sign_in(link_for(served, shop))
    page.get_by_role("link", name="Settings").first.click()
    tab.check()
    page.get_by_label("Days to approve").fill("3")
    expect(page.get_by_text("You have unsaved changes")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("status").filter(has_text="Saved.")).to_be_visible()
    assert saved(served, shop).approval_days == 3
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_text("approval_days: 7 → 3")).to_be_visible()
    tab.check()


@pytest.mark.parametrize("new_scene", ["github"], indirect=True)
def test_a_change_that_widens_is_saved_only_after_its_warning(served, tab, scene):
    shop, page, operator = linked_project(served, scene), tab.page, api(served)
    tab.sign_in(link_for(served, shop))
    members = operator.get("/v1/members", params={"project_id": shop.id}).json()["data"]
    login = {"person": members[-1]["name"], "url": scene.connection.url, "login": "owner"}
    operator.put("/v1/forge-logins", json=login).raise_for_status()
    page.goto(f"{served.url}/projects/{shop.id}/settings/merging")
    page.get_by_label("Allow ungated workflows").check()
    page.get_by_label("Human review paths").fill("db/**\ninfra/**")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("with its secrets and before anyone has reviewed")).to_be_visible()
    tab.check()
    page.get_by_role("button", name="Go back").click()
    expect(page.get_by_label("Allow ungated workflows")).to_be_checked()
    assert not saved(served, shop).allow_ungated_workflows
    page.get_by_role("button", name="Save changes").click()
    page.get_by_role("button", name="Agree and save").click()
    expect(page.get_by_role("status").filter(has_text="Saved.")).to_be_visible()
    settings = saved(served, shop)
    assert settings.allow_ungated_workflows
    assert settings.merge_policy.human_review_paths == ("db/**", "infra/**")
    tab.check()


def test_a_viewer_on_a_phone_reads_the_settings_and_why_they_are_locked(served, tab):
    shop, page = make_project(served, approval_days=3), tab.page
    page.set_viewport_size(NARROW)
    tab.sign_in(link_for(served, shop, "viewer"))
    page.goto(f"{served.url}/projects/{shop.id}/settings")
    expect(page.get_by_text("Only an owner changes the settings")).to_be_visible()
    expect(page.get_by_label("Days to approve")).to_have_value("3")
    expect(page.locator("main :is(input, select, textarea, button):enabled:visible")).to_have_count(
        0
    )
    tab.check()
