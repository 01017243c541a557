"""Follows a run and approves it in a real browser."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from darner.records.diagnosis import Evidence
from darner.records.review import Finding, Severity
from tests.kit import till
from tests.kit.browser import NARROW, WIDE, link_for
from tests.kit.delivering import new_shop, on_github  # noqa: F401
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.handovers import BLOCKED, DIAGNOSIS
from tests.kit.instances import make_issue, make_project
from tests.kit.working import fix_the_till, role_of, till_issue, work

# ruff: noqa: F811

MARKUP = "<img src=x onerror=alert(1)></pre></title><script>alert(2)</script>"

expect.set_options(timeout=60_000)


@pytest.fixture
def worker():
    with ThreadPoolExecutor(1) as pool:
        yield pool


def check_in_each_look(tab):
    for size, scheme in ((NARROW, "dark"), (WIDE, "light")):
        tab.page.set_viewport_size(size)
        tab.page.emulate_media(color_scheme=scheme)
        tab.check()


@pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
def test_a_person_starts_a_run_follows_it_and_approves_it(served, new_shop, model, tab, worker):
    shop, page, may_review = (
        new_shop(on=served, publication="approval"),
        tab.page,
        threading.Event(),
    )
    till_issue(served, shop.project)

    def answer(request):
        assert role_of(request) != "reviewer" or may_review.wait(120)
        return fix_the_till(request)

    model.answer = answer
    tab.sign_in(link_for(served, shop.project, "maintainer"))
    page.get_by_role("link", name="Issues", exact=True).click()
    page.get_by_role("link", name="KeyError: 'quantity'").click()
    page.get_by_role("button", name="Start a run").click()
    expect(page.locator("#top")).to_contain_text("Queued")
    page.evaluate("window.neverReloaded = true")
    working = worker.submit(work, served)
    expect(page.locator("#top")).to_contain_text("Reviewing")
    tab.check()
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#timeline li'))")
    may_review.set()
    working.result()
    for _ in range(2):
        page.wait_for_event("request")
    assert page.evaluate("getSelection().toString()").startswith("Queued")
    page.evaluate("getSelection().empty()")
    expect(page.locator("#top")).to_contain_text("Awaiting approval")
    assert page.evaluate("window.neverReloaded")
    before, after = page.locator(".trial").all()
    expect(before).to_contain_text("KeyError: 'quantity'")
    expect(after).to_contain_text("Passes")
    assert before.bounding_box()["y"] == after.bounding_box()["y"]
    evidence = page.get_by_role("link", name="till/cart.py:2").get_attribute("href")
    assert evidence.endswith(f"/src/commit/{shop.scene.branches()['main']}/till/cart.py#L2")
    check_in_each_look(tab)

    page.get_by_role("link", name="Approvals 1").click()
    expect(page.locator(".added-line").last).to_contain_text(till.MENDED)
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("button", name="Go back").click()
    tab.check()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    worker.submit(work, served).result()
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.get_by_role("link", name="#1")).to_have_attribute(
        "href", shop.listed()[0]["pull_request"]["url"]
    )
    assert all(url.startswith(served.url) for url in tab.requested)


@on_github
def test_markup_stays_text_on_every_page(served, new_shop, tab, worker):
    shop, page, path = (
        new_shop(on=served, publication="approval"),
        tab.page,
        "till/<b onclick=x>.py",
    )
    trace = till.TRACEBACK.replace("'quantity'", MARKUP).replace("till/cart.py", path)
    issue = till_issue(served, shop.project, trace, request={MARKUP: MARKUP}, release=MARKUP)
    evidence = (Evidence(path, 1, MARKUP),)
    run = shop.fixed(
        till.GOOD_PATCH | {path: f'X = "{MARKUP}"\n'},
        issue,
        diagnosis=replace(DIAGNOSIS, summary=MARKUP, root_cause=f"`{MARKUP}`", evidence=evidence),
        review=replace(BLOCKED, open_findings=(Finding(Severity.MAJOR, MARKUP, path, 1),)),
    )
    worker.submit(work, served).result()
    tab.sign_in(link_for(served))
    here = f"/projects/{shop.project.id}"
    lists = (here, f"{here}/issues", f"{here}/runs", f"{here}/approvals")
    page.set_viewport_size(NARROW)
    page.emulate_media(color_scheme="dark")
    for address in (*lists, f"/issues/{issue}", f"/runs/{run}"):
        policy = page.goto(served.url + address).headers["content-security-policy"]
        assert policy.startswith("default-src 'none';")
        assert "unsafe" not in policy
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("[onerror], [onclick], body script").count() == 0
        tab.check()


def test_the_keyboard_reaches_a_page_a_row_and_the_search(served, tab):
    project, page = make_project(served), tab.page
    for ago, title in enumerate(("First", "Second")):
        make_issue(served, project, title=title, last_seen_at=served.now() - ago)
    tab.sign_in(link_for(served))
    with page.expect_navigation():
        page.keyboard.type("gi")
    page.keyboard.type("jj")
    expect(page.get_by_role("link", name="Second")).to_be_focused()
    page.keyboard.type("/first\n")
    expect(page.get_by_role("link", name="Second")).to_have_count(0)
    page.wait_for_load_state()
    page.get_by_role("button", name="Account").click()
    page.get_by_role("button", name="Dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    tab.check()
