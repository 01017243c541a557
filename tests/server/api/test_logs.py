from darner.issues.events.samples import latest_event
from darner.server.api.logs import MAX_VALUES
from tests.kit.events import counts
from tests.kit.instances import api, make_project


def send(instance, *frames):
    event = {"chain": [{"type": "KeyError", "message": "", "frames": frames}]}
    batch = {"project_id": make_project(instance).id, "events": [event]}
    return api(instance).post("/v1/logs", json=batch)


def test_lists_inside_events_are_bounded(instance):
    assert send(instance, *[{"file": ""}] * (MAX_VALUES // 2)).status_code == 413
    assert counts(instance) == {}


def test_an_endless_number_is_not_kept(instance):
    [issue_id] = send(instance, {"file": "a.py", "line": 10**400, "column": 3}).json()["issue_ids"]
    with instance.database.read() as connection:
        [frame] = latest_event(connection, issue_id).last.frames
    assert (frame.line, frame.column) == (None, 3)
