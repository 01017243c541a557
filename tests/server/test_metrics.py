from contextlib import contextmanager
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr
from sqlalchemy import insert, text
from starlette.testclient import TestClient

from darner.records.refusals import Unavailable
from darner.server.app import create_app
from darner.store.columns import new_id
from darner.store.tables.forges import forge_polls
from darner.store.tables.runners import runners
from darner.store.tables.runs import spending
from darner.worker.failing_jobs import JobRecord
from darner.worker.membership import Member
from tests.kit.events import envelope, sentry_event
from tests.kit.instances import api, make_project, make_run, personal_token

TOKEN = "a scraper's own words"


def scraper(instance, **configuration):
    changes = {"metrics_token": SecretStr(TOKEN), **configuration}
    own = replace(instance, configuration=instance.configuration.model_copy(update=changes))
    return api(own, TOKEN)


def scrape(http):
    """By name and the labels' values, in the order of the labels' names."""
    answer = http.get("/metrics")
    assert answer.status_code == 200
    return {
        " ".join([one.name.removeprefix("darner_"), *one.labels.values()]): one.value
        for family in text_string_to_metric_families(answer.text)
        for one in family.samples
    }


@contextmanager
def outage(instance):
    def refuse():
        raise Unavailable("The database cannot be used.", "Wait.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(instance.database, "read", refuse)
        patch.setattr(instance.database, "write", refuse)
        yield


def test_only_its_own_token_opens_it_and_that_opens_nothing_else(instance):
    http = scraper(instance)
    for given in (
        "",
        "Bearer",
        f"Basic {TOKEN}",
        f"Bearer {personal_token(instance)}",
        b"Bearer \xff",
    ):
        assert http.get("/metrics", headers={"Authorization": given}).status_code == 401
    assert http.get("/v1/projects").status_code == 401
    with_none = TestClient(create_app(instance), headers={"Authorization": "Bearer "})
    assert with_none.get("/metrics").status_code == 401


def test_any_server_tells_what_all_of_them_share(any_instance):
    instance, now = any_instance, any_instance.now()
    shop = make_project(instance)
    make_run(instance, shop, not_before=now - 90)
    make_run(instance, shop, not_before=now - 10)
    make_run(instance, shop, not_before=now + 60)
    make_run(instance, shop, not_before=now - 900, failure_code="spend_limit")
    make_run(instance, shop, status="failed")
    tokens = {"input_tokens": 90, "cached_input_tokens": 0, "output_tokens": 10}
    call = {"run_id": new_id(), "project_id": shop.id, "public": False, "answered": True, **tokens}
    with instance.database.write() as connection:
        for time, cost in ((now, 1.5), (now, None), (now - 86_400, 9)):
            connection.execute(
                insert(spending).values(id=new_id(), time=time, cost_usd=cost, **call)
            )
        for name, until in (("up", now + 9), ("down", now - 9)):
            own = {"id": new_id(), "name": name, "sha256": name, "created_at": now}
            connection.execute(insert(runners).values(alive_until=until, **own))
        poll = {"project_id": shop.id, "identity": "", "next_at": now, "failures": 3}
        connection.execute(insert(forge_polls).values(poll))
    Member(instance).join(instance)
    (job := JobRecord(instance, "poll_forges")).note(failing=True)
    expected = {
        "database_up": 1,
        "runs shop queued": 4,
        "runs shop failed": 1,
        "runs shop fixing": 0,
        "queue_depth turn": 2,
        "queue_oldest_seconds turn": 90,
        "queue_oldest_seconds spend_limit": 900,
        "spent_today usd": 1.5,
        "spent_today unpriced_tokens": 100,
        "daily_budget usd": 20,
        "paused": 0,
        "workers_online": 1,
        "runners_online": 1,
        "runners": 2,
        "job_failing_seconds poll_forges": 0,
        "outside_failing forge shop": 1,
        "last_event_timestamp_seconds shop": now,
    }
    http = scraper(instance)
    assert {name: scrape(http).get(name) for name in expected} == expected
    instance.now.advance(100)
    job.note(failing=True)
    later = scrape(http)
    assert (later["workers_online"], later["job_failing_seconds poll_forges"]) == (0, 100)
    JobRecord(instance, "poll_forges").note(failing=False)
    assert "job_failing_seconds poll_forges" not in scrape(http)


def test_a_server_counts_its_own_events_and_requests_through_an_outage(instance):
    shop, http = make_project(instance), scraper(instance, new_issues_per_hour=1)

    def send(*events, key=shop.key):
        path = f"/api/{shop.number}/envelope/?sentry_key={key}"
        return http.post(path, content=envelope(*events), headers={"Authorization": ""}).status_code

    sent = [send(sentry_event()), send(sentry_event()), send(sentry_event("OSError"))]
    assert [*sent, send(sentry_event(), key="0" * 32)] == [200, 200, 429, 403]
    http.get("/v1/private-words")
    with outage(instance):
        assert send(sentry_event()) == 503
        found = scrape(http)
        assert http.get("/readyz").status_code == 503
    assert [found[f"events_total {one}"] for one in ("taken", "capped", "unsaved")] == [2, 1, 1]
    assert [found[f"requests_total intake {one}"] for one in (200, 403, 429, 503)] == [2, 1, 1, 1]
    assert found["request_seconds_count intake"] == found["request_seconds_bucket +Inf intake"] == 5
    assert found["request_seconds_sum intake"] > 0 and found["requests_total api 401"] == 1
    assert found["database_up"] == 0 and "workers_online" not in found
    assert "private" not in " ".join(found)


def test_a_server_is_not_ready_once_another_version_has_migrated(any_instance):
    http = TestClient(create_app(any_instance))
    assert http.get("/readyz").json() == {"status": "ready"}
    with any_instance.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert [http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
