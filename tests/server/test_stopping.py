"""A real server gets SIGTERM while events pour in and a run is under way."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from darner.store.tables.events import events
from tests.kit.events import envelope, rows_of, sentry_event
from tests.kit.instances import make_project
from tests.kit.model_server import HttpError
from tests.kit.service import eventually, serving
from tests.kit.working import row_of, till_project, till_run


def test_it_drains_and_loses_no_acknowledged_event_and_no_retry(any_instance, model, tmp_path):
    instance, stopped, taken = any_instance, threading.Event(), []
    model.answer = lambda _: (stopped.wait(120), HttpError(0))[1]
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"), not_before=0)
    shop, url = make_project(instance), instance.configuration.database_url
    env = {"DARNER_DRAIN_SECONDS": "2", "DARNER_LOG_FORMAT": "json"}
    env["DARNER_DATABASE_URL"] = url.get_secret_value() if url else ""

    def send():
        with httpx.Client(trust_env=False, timeout=60) as http, suppress(httpx.TransportError):
            while True:
                path, event = f"/api/{shop.number}/envelope/?sentry_key={shop.key}", sentry_event()
                http.post(service.url + path, content=envelope(event)).raise_for_status()
                taken.append(event["event_id"])

    with ThreadPoolExecutor(8) as pool, serving(instance.configuration.home, env) as service:
        try:
            eventually(lambda: model.requests)
            senders = [pool.submit(send) for _ in range(8)]
            eventually(lambda: len(taken) > 50)
            assert service.http.get("/readyz").status_code == 200
            service.process.terminate()
            eventually(lambda: service.http.get("/readyz").status_code == 503)
            when_unready = len(taken)
            assert service.process.wait(60) == 0
        finally:
            stopped.set()
    assert [sender.result() for sender in senders] and len(taken) > when_unready + len(senders)
    assert set(taken) <= {event.id for event in rows_of(instance, events)}
    run = row_of(instance, run_id)
    assert (run.status, run.attempts) == ("queued", 0)
    lines = [json.loads(line) for line in service.log.splitlines()]
    assert {line["level"] for line in lines} == {"info"}
    assert [line["project"] for line in lines if line.get("run_id") == run_id] == ["till"] * 2
