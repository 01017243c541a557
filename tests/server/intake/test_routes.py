import asyncio
import base64
import gzip
import json
import threading
import zlib

import httpx
import pytest
from sqlalchemy import delete
from starlette.testclient import TestClient

from darner.issues.events.recorder import Recorder
from darner.projects.keys import revoke_key
from darner.server.intake import room, routes
from darner.server.intake.keys import FRESH_SECONDS
from darner.store.tables.projects import projects
from tests.kit.events import browser_key, counts, envelope, rows_of, sentry_event
from tests.kit.instances import make_project, opened

ONE = {"KeyError: 'total'": 1}


def intake(instance):
    return routes.Intake(None, instance)


@pytest.fixture
def project(instance):
    return make_project(instance)


@pytest.fixture
def post(instance, project):
    client = TestClient(intake(instance))

    def post(body, kind="envelope", key=project.key, number=project.number, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        query = {"sentry_key": key} if key else {}
        return client.post(f"/api/{number}/{kind}/", content=body, params=query, headers=headers)

    return post


def test_the_key_may_be_in_either_header_the_query_or_the_envelope(instance, project, post):
    header = f"Sentry sentry_version=7,sentry_key={project.key}, sentry_client=x"
    event = sentry_event()
    answers = [
        post(envelope(event)),
        post(envelope(sentry_event()), key=None, x_sentry_auth=header),
        post(envelope(sentry_event()), key=None, authorization=header),
        post(envelope(sentry_event(), dsn=f"http://{project.key}:old@host/1"), key=None),
    ]
    assert [answer.status_code for answer in answers] == [200] * 4
    assert answers[0].json() == {"id": event["event_id"]}
    assert counts(instance) == {"KeyError: 'total'": 4}


def test_a_missing_wrong_or_conflicting_key_is_refused(instance, post):
    other, body = make_project(instance, "other"), envelope(sentry_event())
    answers = [
        post(body, key=None),
        post(body, key="0" * 32),
        post(body, key="\0é"),
        post(body, key=other.key),
        post(body, x_sentry_auth=f"Sentry sentry_key={other.key}"),
        post(envelope(sentry_event(), dsn=f"http://{other.key}@host/1")),
    ]
    assert {answer.status_code for answer in answers} == {403}
    assert counts(instance) == {}


def test_a_revoked_key_stops_working_within_a_second(instance, project, post):
    assert post(envelope(sentry_event())).status_code == 200
    with instance.database.write() as connection:
        revoke_key(connection, project.id, project.key, instance.now())
    instance.now.advance(FRESH_SECONDS)
    assert post(envelope(sentry_event())).status_code == 403


@pytest.mark.parametrize("pack", [bytes, lambda body: base64.b64encode(zlib.compress(body))])
def test_the_store_route_takes_old_sdks_events(instance, post, pack):
    body = json.dumps(sentry_event(event_id=None)).encode()
    assert post(pack(body), "store").status_code == 200
    assert counts(instance) == ONE


def test_a_browser_may_call_from_any_page_and_its_issue_is_public(instance, project, post):
    page = {"origin": "https://shop.test"}
    asked = TestClient(intake(instance), headers=page).options(f"/api/{project.number}/envelope/")
    assert (asked.status_code, asked.headers["access-control-allow-methods"]) == (200, "POST")
    sent = post(envelope(sentry_event()), key=browser_key(instance, project), **page)
    for answer in (asked, sent, post(b"", key=None, **page)):
        assert answer.headers["access-control-allow-origin"] == "*"
    assert [issue.public for issue in rows_of(instance)] == [True]


def test_a_large_attachment_and_a_session_are_skipped(instance, post):
    attachment = b'\n{"type":"attachment","length":%d}\n%s' % (2**22, b"\n" * 2**22)
    body = gzip.compress(envelope(sentry_event()) + attachment, 1)
    assert post(body, content_encoding="gzip").status_code == 200
    assert post(b'{}\n{"type":"session"}\n{}').status_code == 200
    assert counts(instance) == ONE


@pytest.mark.parametrize(
    ("make", "encoding", "status"),
    [
        (lambda: b"", "", 400),
        (lambda: envelope(sentry_event(), sentry_event())[:-20], "", 400),
        (lambda: gzip.compress(envelope(sentry_event()))[:-9], "gzip", 400),
        (lambda: envelope(sentry_event()), "compress", 400),
        (lambda: envelope(sentry_event(value="x" * 2**20)), "", 413),
        (lambda: envelope(*[sentry_event(value="x" * 2**19)] * 2), "", 413),
        (lambda: envelope(sentry_event(extra=[0] * 100_000)), "", 413),
        (lambda: envelope(sentry_event(message="\n" * 100_000)), "", 413),
        (lambda: bytes(21 * 2**20), "", 413),
        (lambda: gzip.compress(bytes(21 * 2**20), 1), "gzip", 413),
    ],
)
def test_a_bad_body_is_refused_whole_with_its_cause(instance, post, make, encoding, status):
    answer = post(make(), content_encoding=encoding)
    assert answer.status_code == status
    assert answer.headers["x-sentry-error"] == answer.json()["message"]
    assert counts(instance) == {}


def test_the_cap_is_a_429_that_does_not_silence_errors(tmp_path, cache):
    with opened(tmp_path, cache, new_issues_per_hour=1) as instance:
        project, client = make_project(instance), TestClient(intake(instance))
        url = f"/api/{project.number}/envelope/?sentry_key={project.key}"
        answers = [client.post(url, content=envelope(sentry_event(kind, ""))) for kind in "ABA"]
        assert [answer.status_code for answer in answers] == [200, 429, 200]
        assert answers[1].headers["retry-after"] == "5"
        assert answers[1].headers["x-sentry-rate-limits"] == "5:default:key"
        assert counts(instance) == {"A": 2}


def together(app, conversation):
    async def run():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:

            def send(project, body=None):
                url = f"http://darner/api/{project.number}/envelope/?sentry_key={project.key}"
                content = body or envelope(sentry_event())
                return asyncio.ensure_future(client.post(url, content=content))

            return await conversation(send)

    return asyncio.run(run())


@pytest.fixture
def gate(monkeypatch):
    """The writer records only while it is set. `gate.sizes` are those of its batches."""
    gate, record = threading.Event(), Recorder.record
    gate.sizes = []

    def held(recorder, batch):
        gate.sizes.append(len(batch))
        assert gate.wait(30)
        return record(recorder, batch)

    monkeypatch.setattr(Recorder, "record", held)
    gate.set()
    return gate


async def stall(send, project, gate):
    await send(project)
    gate.clear()
    first = send(project)
    while len(gate.sizes) < 2:
        await asyncio.sleep(0.01)
    return first


def test_waiting_requests_share_a_commit_and_a_full_queue_refuses_more(instance, project, gate):
    body = b'\n{"type":"attachment"}\n' + b"x" * 100_000

    async def conversation(send):
        first = await stall(send, project, gate)
        many = [
            send(project, envelope(sentry_event()) + body) for _ in range(room.MAX_BYTES // 10**5)
        ]
        refused = await many[-1]
        assert not first.done()
        gate.set()
        return refused, await asyncio.gather(first, *many), await send(project)

    refused, answers, later = together(intake(instance), conversation)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert later.status_code == 200
    taken = sum(answer.status_code == 200 for answer in answers)
    assert counts(instance) == {"KeyError: 'total'": taken + 2}
    assert max(gate.sizes) > 100


def test_a_project_deleted_meanwhile_fails_only_its_own_request(instance, project, gate):
    doomed = make_project(instance, "doomed")

    async def conversation(send):
        await send(doomed, envelope())
        first = await stall(send, project, gate)
        waiting = send(doomed), send(project)
        await asyncio.sleep(0.1)
        with instance.database.write() as connection:
            connection.execute(delete(projects).filter_by(id=doomed.id))
        gate.set()
        answers = await asyncio.gather(first, *waiting)
        instance.now.advance(FRESH_SECONDS)
        return [answer.status_code for answer in (*answers, await send(doomed))]

    assert together(intake(instance), conversation) == [200, 503, 200, 403]
    assert counts(instance) == {"KeyError: 'total'": 3}


def test_two_events_without_ids_do_not_share_the_envelopes(instance, post):
    nameless = sentry_event(event_id=None)
    assert post(envelope(nameless, nameless, event_id="ab" * 16)).status_code == 200
    assert counts(instance) == {"KeyError: 'total'": 2}


def test_logs_have_their_environment_and_release_and_a_retry_counts_nothing(instance, post):
    about = {"sentry.environment": {"value": "staging"}, "sentry.release": {"value": "1.2"}}
    log = {"level": "error", "body": "mail is down", "timestamp": 1.7e9, "attributes": about}
    for _ in range(2):
        post(b'{}\n{"type":"log"}\n' + json.dumps({"items": [log, log]}).encode())
    [issue] = rows_of(instance)
    assert (issue.environment, issue.last_release, issue.event_count) == ("staging", "1.2", 2)


def test_text_that_no_database_takes_is_escaped(any_instance):
    project, odd = make_project(any_instance), "a\0\ud800"
    event = sentry_event(odd, odd, release=odd, environment=odd)
    event["exception"]["values"][0]["stacktrace"]["frames"][0]["function"] = odd
    url = f"/api/{project.number}/envelope/?sentry_key={project.key}"
    assert TestClient(intake(any_instance)).post(url, content=envelope(event)).status_code == 200
    assert rows_of(any_instance)[0].environment == r"a\x00\ud800"


def test_an_endless_release_is_not_kept(instance, post):
    post(envelope(sentry_event(release="1" * 2000)))
    assert rows_of(instance)[0].last_release == "[trimmed]"
