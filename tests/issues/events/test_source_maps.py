import json
import random
import sys
from dataclasses import replace

import pytest

from darner.errors.source_maps import SourceMap
from darner.issues.events.recording import record_event
from darner.issues.events.source_maps import MAX_MAP_MB, save_source_map
from darner.records.problem import Problem
from darner.records.refusals import TooLarge
from darner.records.statuses import Channel
from darner.store.tables.events import source_maps
from tests.errors.reading import only_event, sample
from tests.kit.events import rows_of
from tests.kit.instances import api, make_project, project_token

SCRIPT, MAP = sample("sourcemap/cart.js"), sample("sourcemap/cart.js.map")
DEBUG_ID = "9b7990f8-1f25-571a-a422-03bea91eb8ab"


def upload(instance, project, release=None, name="cart.js", code=SCRIPT, **fields):
    content = code.encode(), json.dumps({**json.loads(MAP), **fields}).encode()
    save_source_map(instance, project.id, release, SourceMap(name, lambda: content))


def is_restored(instance, project, release=None, name="cart.js", debug_id=None):
    event = only_event(sample("sourcemap/crash.log").replace("cart.js", name))
    frames = tuple(replace(frame, debug_id=debug_id) for frame in event.last.frames[-4:])
    event = replace(event, chain=(replace(event.last, frames=frames),), release=release)
    issue_id = record_event(instance, project.id, project.resource_id, event, Channel.SDK)
    return any(one.id == issue_id and "cart.ts:4" in one.culprit for one in rows_of(instance))


def test_a_map_fits_by_release_and_name_in_its_own_project(any_instance):
    project, other = make_project(any_instance), make_project(any_instance, "other")
    upload(any_instance, project, "1.2", "dist/cart.js")
    assert is_restored(any_instance, project, "1.2")
    assert not is_restored(any_instance, project, "1.3")
    assert not is_restored(any_instance, project)
    assert not is_restored(any_instance, other, "1.2")


def test_a_debug_id_or_a_hashed_name_fits_any_release_and_builds_share_an_issue(instance):
    project = make_project(instance)
    upload(instance, project, name="other.js", debugId=DEBUG_ID)
    upload(instance, project, name="cart.4be81c07.js")
    assert is_restored(instance, project, "1.2", debug_id=DEBUG_ID.upper())
    assert is_restored(instance, project, "1.3", name="cart.4be81c07.js")
    assert [issue.event_count for issue in rows_of(instance)] == [2]


def test_an_upload_replaces_its_namesake_and_the_oldest_make_room(any_instance):
    limit = any_instance.configuration.model_copy(update={"source_maps_mb_per_project": 1})
    instance, project = replace(any_instance, configuration=limit), make_project(any_instance)
    noise = random.Random(1).randbytes(700_000).hex()
    for release in ("1", "2", "2", "3"):
        instance.now.advance(1)
        upload(instance, project, release, padding=noise[:500_000])
    assert sorted(row.release for row in rows_of(instance, source_maps)) == ["2", "3"]
    with pytest.raises(TooLarge, match="project's limit"):
        upload(instance, project, padding=noise)
    with pytest.raises(TooLarge, match=f"{MAX_MAP_MB} MB"):
        upload(instance, project, code=" " * MAX_MAP_MB * 2**20)


def test_without_symbolic_an_upload_says_so_and_events_still_count(instance, monkeypatch):
    project = make_project(instance)
    upload(instance, project)
    monkeypatch.setitem(sys.modules, "symbolic.sourcemapcache", None)
    with pytest.raises(Problem, match="needs the symbolic package"):
        upload(instance, project)
    assert not is_restored(instance, project)


def test_an_upload_needs_a_whole_map_and_the_right_to_report(instance):
    project = make_project(instance)
    body = {"project_id": project.id, "script": "cart.js", "source_map": MAP}
    assert (
        api(instance).post("/v1/source-maps", json=body | {"source_map": MAP[:99]}).status_code
        == 400
    )
    reader = api(instance, project_token(instance, project, read_only=True))
    assert reader.post("/v1/source-maps", json=body).status_code == 403
    assert reader.post("/v1/logs", json={"project_id": project.id, "events": []}).status_code == 403
    assert rows_of(instance, source_maps) == []
