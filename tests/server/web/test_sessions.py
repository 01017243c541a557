import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import delete

from darner.records.times import DAY
from darner.server.app import create_app
from darner.server.web.visit import own_path
from darner.store.tables.projects import tokens
from tests.kit.browser import Surfer, link_for, surfer
from tests.kit.instances import api, make_project, opened


@pytest.fixture
def client(instance):
    make_project(instance)
    make_project(instance, "till")
    return surfer(instance)


def is_signed_in(client, **headers):
    return client.get("/", headers=headers).url.path != "/login"


def test_opening_a_link_does_not_use_it_and_signing_in_does(instance):
    link = link_for(instance)
    code = {"code": link.partition("code=")[2], "next": "/login"}
    first, second = (Surfer(create_app(instance), base_url=instance.url) for _ in "12")
    assert f"darner login &#39;{link}&#39;" in first.get(link).text
    assert not is_signed_in(first)
    first.submit("/login", code)
    assert is_signed_in(first)
    assert "has been used" in second.submit("/login", code).text
    assert not is_signed_in(second)


def test_a_link_that_was_cut_short_says_so(client):
    answer = client.get("/login?code=darner_link_12")
    assert (answer.status_code, "not whole" in answer.text) == (400, True)


def test_a_session_ends_after_a_week_without_use(instance, client):
    instance.now.advance(6 * DAY)
    assert is_signed_in(client, **{"X-Refresh": "1"})
    instance.now.advance(DAY + 1)
    assert not is_signed_in(client)


def test_a_session_ends_after_30_days_of_use(instance, client):
    for _ in range(5):
        instance.now.advance(5.9 * DAY)
        assert is_signed_in(client)
    instance.now.advance(DAY)
    assert not is_signed_in(client)


def test_signing_out_ends_a_copy_of_the_cookie_too(client):
    copied = dict(client.cookies)
    assert "signed out" in client.submit("/logout").text
    client.cookies = copied
    assert not is_signed_in(client)


def test_a_session_ends_with_its_token(instance, client):
    with instance.database.write() as connection:
        connection.execute(delete(tokens))
    assert not is_signed_in(client)


def test_a_cookie_opens_no_api_and_a_token_opens_no_page(instance, client):
    assert client.get("/v1/projects").status_code == 401
    assert not is_signed_in(api(instance))


@pytest.mark.parametrize("sent", [{}, {"csrf": ""}, {"csrf": "0" * 32}, {"csrf": "é"}])
def test_a_form_without_its_token_changes_nothing(client, sent):
    assert client.post("/logout", data=sent).status_code == 403
    assert is_signed_in(client)


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_a_form_from_another_origin_changes_nothing(client, site):
    client.headers["Sec-Fetch-Site"] = site
    assert "did not come from darner" in client.submit("/logout").text
    assert is_signed_in(client)


def test_behind_https_in_a_folder_cookies_are_secure_and_links_keep_the_folder(tmp_path, cache):
    with opened(tmp_path / "home", cache, public_url="https://example.test/darner") as instance:
        client = Surfer(create_app(instance), base_url="https://example.test")
        page = client.get("/login")
        cookie = page.headers["set-cookie"]
        assert cookie.startswith("__Host-")
        assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
        assert 'href="/darner/static/' in page.text
        assert client.get("/", follow_redirects=False).headers["location"] == "/darner/login"


@given(st.text(alphabet="/\\:@.a \t\n"))
def test_signing_in_never_leads_to_another_site(wanted):
    path = own_path(wanted)
    assert path.translate({9: None, 10: None, 92: "/"}).lstrip()[:2].count("/") == 1
    assert path[0] == "/"


def test_a_form_sent_after_the_session_ended_says_so_and_leads_back(instance, client):
    instance.now.advance(8 * DAY)
    answer = client.submit("/setup/model/clear", page="/setup/model?provider=openai")
    assert "nothing was done" in answer.text
    assert answer.url.params["next"] == "/setup/model?provider=openai"


def test_a_referer_that_is_no_address_leads_to_the_front_page(client):
    client.event_hooks = {"request": [lambda sent: sent.headers.update({"Referer": "http://["})]}
    assert client.submit("/setup/model/clear").url.path == "/"
