"""Connecting and disconnecting through the API."""

import json

from darner.projects.secrets import redactor_for
from darner.records.times import HOUR
from tests.kit.instances import api, make_project, personal_token, project_token
from tests.kit.model_server import HttpError

PATH = "/v1/sentry-connections"


def test_a_connection_is_tried_and_its_token_is_never_stored_or_shown_in_clear(either):
    http, token = api(either.instance), either.there.token
    made = http.post(PATH, json=either.request())
    assert (made.status_code, made.json()["product"]) == (201, either.there.product)
    listed = http.get(PATH, params={"project_id": either.project.id})
    assert listed.json()["data"] == [made.json()]
    files = b"".join(file.read_bytes() for file in either.instance.configuration.home.glob("*.db*"))
    assert token not in listed.text
    assert token.encode() not in files
    assert token not in redactor_for(either.instance, either.project.id).text(f"a {token} b")


REFUSED = [
    ({"scopes": ["project:read"]}, "event:read"),
    ({"scopes": ["event:read"], "sentry_project": "shop"}, "project:read"),
    ({"token": "a-wrong-token"}, "Check SENTRY_AUTH_TOKEN"),
    ({"token": "two words \ud800"}, "token"),
    ({"sentry_project": "other"}, "404"),
    ({"organization": "other"}, "404"),
    ({"resource": "billing"}, "resource"),
    ({"url": "shop"}, "not a URL"),
]


def test_a_connection_that_cannot_work_is_refused_with_the_reason(either):
    http, usual = api(either.instance), either.there.scopes
    for change, words in REFUSED:
        body = either.request(**change)
        either.there.scopes = body.pop("scopes", usual)
        headers = {"Content-Type": "application/json"}
        answer = http.post(PATH, content=json.dumps(body), headers=headers)
        assert (answer.status_code in (400, 404), words in answer.text) == (True, True), change
    assert http.get(PATH, params={"project_id": either.project.id}).json()["data"] == []


def test_a_server_that_is_something_else_is_refused(pair):
    pair.there.fail("/api/0/$", HttpError(200, {"hello": 1}))
    assert "not Sentry's" in api(pair.instance).post(PATH, json=pair.request()).text


def test_only_the_owner_in_person_connects_and_only_an_owner_disconnects(pair):
    instance, project = pair.instance, pair.project
    stranger = personal_token(instance, make_project(instance, "blog"))
    maintainer = personal_token(instance, project, "maintainer")
    scripts = project_token(instance, project), personal_token(instance, project, expires=False)
    answers = [
        api(instance, token).post(PATH, json=pair.request()).status_code
        for token in (stranger, maintainer, *scripts)
    ]
    assert (answers, pair.there.requests) == ([404, 403, 403, 403], [])
    path = f"{PATH}/{pair.connect().id}?project_id={project.id}"
    tokens = stranger, maintainer, None, None
    assert [api(instance, one).delete(path).status_code for one in tokens] == [404, 403, 204, 404]
    [entry] = api(instance).get("/v1/audit?action=sentry.disconnect").json()["data"]
    assert entry["target"] == "acme/shop"


def test_connecting_again_keeps_the_issues_and_changes_whether_they_are_public(any_pair):
    any_pair.seen_twice()
    before = any_pair.issue()
    any_pair.connect(
        server_side=True, url=any_pair.there.url, organization="acme", sentry_project="7"
    )
    assert (before.public, any_pair.issue().public, any_pair.issue().id) == (True, False, before.id)
    any_pair.connect()
    assert any_pair.issue().public


def test_what_happened_while_disconnected_starts_no_run(pair):
    pair.seen_twice()
    pair.disconnect()
    pair.there.requests.clear()
    pair.there.occur(1)
    pair.poll(HOUR)
    assert pair.there.requests == []
    pair.connect()
    assert (pair.issue().event_count, pair.runs()) == (3, [])
