"""The web app in Chromium, and through a plain client that is signed in."""

import re
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from sqlalchemy import insert
from starlette.testclient import TestClient

from darner.projects.people.members import ensure_person
from darner.projects.people.sign_in import make_link
from darner.server.app import create_app
from darner.server.listening import address_of, http_server, listen
from darner.store.columns import new_id
from darner.store.tables.projects import members
from tests.kit.installs import npm_packages

WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 390, "height": 800}


def link_for(instance, project=None, role="owner"):
    """Of a new member of the project, or with no project, of a new owner of the instance."""
    with instance.database.write() as connection:
        name = f"{role}-{new_id()[:4]}"
        person = ensure_person(connection, name, instance.now(), operator=project is None)
        if project:
            membership = {"project_id": project.id, "person_id": person, "role": role}
            connection.execute(insert(members).values(membership))
        return make_link(instance, connection, person).url


class Surfer(TestClient):
    """Sends forms as a browser would, and follows redirects."""

    def submit(self, path, values=None, page="/login"):
        """`page` is the one that the form is on, to which a refusal goes back."""
        token = re.search(r'name="csrf" value="(\w+)"', self.get(f"/login?code={_ANY}").text)[1]
        headers = {"Referer": str(self.base_url.join(page))}
        return self.post(path, data={"csrf": token, **(values or {})}, headers=headers)


_ANY = "darner_link_" + "0" * 48


def surfer(instance, project=None, role="owner"):
    client = Surfer(create_app(instance), base_url=instance.url)
    code = link_for(instance, project, role).partition("code=")[2]
    client.submit("/login", {"code": code, "next": "/login"})
    return client


@contextmanager
def on_loopback(instance):
    """The same instance, with the address at which a thread now serves it."""
    with listen("127.0.0.1", 0) as listener:
        address = {"public_url": address_of(listener)}
        served = replace(instance, configuration=instance.configuration.model_copy(update=address))
        server = http_server(create_app(served))
        thread = threading.Thread(target=server.run, args=([listener.dup()],))
        thread.start()
        try:
            yield served
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@contextmanager
def running_chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is missing"
    # No name but loopback resolves, so Chromium's own services can't call home either.
    only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[only_here])
        try:
            yield browser
        finally:
            browser.close()


class Tab:
    """`page` is Playwright's. `errors` has all that the console complained of."""

    def __init__(self, browser, cache, **options):
        self.page = browser.new_context(**{"viewport": WIDE, **options}).new_page()
        self.page.set_default_timeout(60_000)
        self.errors, self.requested = [], []
        self._axe = (npm_packages(cache, "axe-core@4.10.3") / "axe-core/axe.min.js").read_text()
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requested.append(request.url))

    def sign_in(self, link):
        self.page.goto(link)
        self.page.get_by_role("button", name="Sign in with this browser").click()
        self.page.wait_for_load_state()

    def check(self):
        """No console error, no serious finding of axe-core, and nothing wider than the window."""
        self.page.wait_for_load_state()
        self.page.evaluate(self._axe)
        found = self.page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        serious = [
            (one["id"], [node["html"][:200] for node in one["nodes"][:3]])
            for one in found["violations"]
            if one["impact"] in ("serious", "critical")
        ]
        spill = self.page.evaluate("document.documentElement.scrollWidth - innerWidth")
        assert (serious, self.errors, max(spill, 0)) == ([], [], 0), self.page.url


@pytest.fixture(scope="module")
def chromium():
    """Playwright keeps an event loop running, so `asyncio.run` needs a thread of its own."""
    with running_chromium() as browser:
        yield browser


@pytest.fixture
def tab(chromium, cache):
    tab = Tab(chromium, cache)
    yield tab
    tab.page.context.close()


@pytest.fixture
def served(instance):
    with on_loopback(instance) as served:
        yield served
