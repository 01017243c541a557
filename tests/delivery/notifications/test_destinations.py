from ipaddress import ip_address
from unittest.mock import AsyncMock

import pytest
from hypothesis import given, provisional
from hypothesis import strategies as st

from darner.delivery.notifications import addresses
from darner.delivery.notifications.addresses import parsed, shown_host
from darner.records.problem import Problem
from darner.store.schema import all_tables
from darner.store.tables.audit import audit_entries
from darner.store.tables.projects import credentials
from tests.kit.events import rows_of
from tests.kit.instances import api, make_project, personal_token, project_token
from tests.kit.notifying import PATH, Notifier


def acting_as(notifier, token):
    notifier.http.headers["Authorization"] = f"Bearer {token}"


@pytest.fixture
def owner(instance):
    """Of the project, and not of the instance."""
    project = make_project(instance)
    return Notifier(instance, project, api(instance, personal_token(instance, project)))


@pytest.fixture
def resolver(monkeypatch):
    monkeypatch.setattr(addresses, "resolve", resolver := AsyncMock(return_value=[]))
    return resolver


def test_the_address_and_the_secret_are_never_shown_or_stored_plainly(notifier, hook):
    instance, query = notifier.instance, {"project_id": notifier.project.id}
    added = notifier.add(hook.url)
    listed = notifier.http.get(PATH, params=query)
    assert [one["host"] for one in listed.json()["data"]] == ["127.0.0.1"]
    stored = str([rows_of(instance, table) for table in all_tables().sorted_tables])
    for secret in (hook.path, added["signing_secret"]):
        assert secret not in listed.text + stored
    assert notifier.http.delete(f"{PATH}/{added['id']}", params=query).status_code == 204
    assert rows_of(instance, credentials) == []
    entries = [(row.action, row.target) for row in rows_of(instance, audit_entries)]
    assert entries[-2:] == [("notification.add", "webhook"), ("notification.remove", "webhook")]


def test_only_an_owner_in_person_adds_and_only_an_owner_tests_or_removes(notifier, hook):
    instance, project, added = notifier.instance, notifier.project, notifier.add(hook.url)
    acting_as(notifier, personal_token(instance, expires=False))
    assert notifier.ask(hook.url, name="second").json()["code"] == "person_required"
    for token, status in (
        (personal_token(instance, project, "maintainer"), 403),
        (project_token(instance, project), 403),
        (personal_token(instance, make_project(instance, "other")), 404),
    ):
        acting_as(notifier, token)
        removal = notifier.http.delete(f"{PATH}/{added['id']}", params={"project_id": project.id})
        answers = notifier.ask(hook.url, name="second"), notifier.test(added), removal
        assert [answer.status_code for answer in answers] == [status] * 3
    assert hook.requests == []


def test_a_destination_is_not_reached_through_another_project(notifier, hook):
    other = Notifier(notifier.instance, make_project(notifier.instance, "other"), notifier.http)
    assert other.test(notifier.add(hook.url)).status_code == 404


def test_a_name_is_used_once(notifier, hook):
    notifier.add(hook.url)
    assert notifier.ask(hook.url).status_code == 409


def test_a_projects_owner_may_not_name_this_machine_or_plain_http(owner, resolver, hook):
    for url, found, why in (
        (f"https://127.0.0.1:{hook.port}/", [], "private"),
        (f"https://[::ffff:127.0.0.1]:{hook.port}/", [], "private"),
        (f"https://hooks.test:{hook.port}/", ["127.0.0.1"], "private"),
        (f"https://hooks.localhost:{hook.port}/", [], "private"),
        (f"http://hooks.test:{hook.port}/", [], "not https"),
    ):
        resolver.return_value = [*map(ip_address, found)]
        answer = owner.ask(url)
        assert answer.status_code == 403
        assert why in answer.json()["message"]


def test_a_name_that_later_leads_to_this_machine_is_not_called(owner, resolver, hook):
    added = owner.add(f"https://hooks.test:{hook.port}/in")
    resolver.return_value = [ip_address("127.0.0.1")]
    refusal = "darner may not call the address: it is on this machine or a private network."
    owner.resolve()
    owner.send()
    assert owner.state().last_error == refusal
    assert owner.test(added).json() == {"delivered": False, "error": refusal}


@pytest.mark.parametrize(
    "address",
    [
        "",
        "hooks.test/a",
        "ftp://hooks.test",
        "https://",
        "https://a:b@hooks.test/",
        "https://hooks.test:99999/",
        "https://xn--/",
        "https://hooks.test/\0",
        "https://hooks.test/\ud800",
    ],
)
def test_what_is_no_address_is_refused(address):
    with pytest.raises(Problem):
        parsed(address)


@given(provisional.urls() | st.text().map("https://{}".format))
def test_any_text_is_refused_or_has_a_host_to_show(address):
    try:
        url = parsed(address)
    except Problem:
        return
    assert shown_host(url).isprintable()
    assert url.raw_host.isascii()


def test_a_host_that_is_itself_the_secret_is_not_shown():
    assert shown_host(parsed("https://k3y9.in.hooks.test")) == "….in.hooks.test"
    assert shown_host(parsed("https://in.hooks.test/k3y9")) == "in.hooks.test"
