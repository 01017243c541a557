import threading
from types import SimpleNamespace

import pytest

from darner.forges.github import credentials
from darner.forges.interface import RateLimited, Unavailable
from darner.projects.forge.accounts import forge_through
from darner.projects.repositories import connect_repository, disconnect_repository
from darner.records.times import HOUR
from darner.sources.forge import asking
from darner.sources.forge.pauses import pause_after
from darner.sources.forge_polls import listening
from darner.sources.forge_polls.polling import poll_forges
from darner.worker.schedule import JOBS
from tests.kit.github.messages import Answer
from tests.kit.instances import api
from tests.kit.linked import blocker, linked_project, poll, runs_of, url_of, watched_project
from tests.kit.service import eventually

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)


def request(scene):
    scene.comment(number := scene.open_issue("Wrong"), "@darner fix")
    return number


def heard(instance, project):
    return [run.number for run in runs_of(instance, project)]


def turn(instance, project, enabled):
    change = {"project_id": project.id, "enabled": enabled}
    api(instance).patch("/v1/settings", json=change).raise_for_status()


def test_nothing_from_before_it_was_linked_or_on_is_acted_on(instance, scene):
    request(scene)
    project = watched_project(instance, scene)
    turn(instance, project, False)
    request(scene)
    turn(instance, project, True)
    poll(instance, after=0)
    disconnect_repository(instance, project.id)
    request(scene)
    assert poll(instance) == 0
    connect_repository(instance, project.id, url_of(scene))
    poll(instance, after=0)
    last = request(scene)
    assert (poll(instance, after=29), poll(instance, after=1)) == (0, 1)
    assert heard(instance, project) == [last]


def test_a_crash_midway_and_a_restart_handle_each_request_once(instance, scene, monkeypatch):
    project = watched_project(instance, scene)
    numbers, record = [request(scene), request(scene)], asking.record_request
    recorded = []

    def crash_on_the_second(*arguments, **options):
        recorded.append(record(*arguments, **options))
        if len(recorded) == 2:
            raise SystemExit
        return recorded[-1]

    with monkeypatch.context() as patch:
        patch.setattr(asking, "record_request", crash_on_the_second)
        patch.setattr(threading, "excepthook", lambda _: None)
        poll(instance)
    assert len(heard(instance, project)) == 1
    forge_through.cache_clear()
    poll(instance)
    poll(instance)
    assert sorted(heard(instance, project)) == numbers


@on_github
def test_what_happens_on_a_pull_request_is_delivered_once(instance, scene, monkeypatch):
    project, given = watched_project(instance, scene), []
    failures = {"first": ValueError("a fault"), "third": Unavailable("It is down.", "Wait.")}

    def deliver(_instance, project_id, happening):
        if failure := failures.pop(text := getattr(happening, "text", "changed"), None):
            raise failure
        given.append((project_id, text))

    monkeypatch.setattr(listening, "on_happening", deliver)
    scene.push("topic", {"new.txt": ""})
    number = scene.open_pull("topic", "Topic")
    scene.comment(number, "first")
    poll(instance)
    for text in ("@darner fix", "third"):
        scene.comment(number, text)
    for _ in range(3):
        poll(instance)
    said = [text for _, text in given if text != "changed"]
    assert (said, {one for one, _ in given}) == (["@darner fix", "third"], {project.id})
    assert heard(instance, project) == []


@on_github
def test_a_rate_limit_is_waited_out_and_loses_nothing(instance, scene):
    project, number = watched_project(instance, scene), request(scene)
    scene.hub.limits.exhaust()
    assert (poll(instance), poll(instance, after=HOUR - 120)) == (1, 0)
    scene.hub.advance(HOUR)
    poll(instance, after=120)
    assert heard(instance, project) == [number]


def test_the_pause_doubles_up_to_ten_minutes_unless_the_forge_names_a_longer_one():
    down = Unavailable("It is down.", "Wait.")
    assert [pause_after(n, down) for n in (1, 2, 3, 6, 10**6)] == [30, 60, 120, 600, 600]
    assert pause_after(1, RateLimited("Too many.", "Wait.", 900)) == 900


@on_github
def test_lost_access_shows_until_it_is_back(instance, scene):
    project = watched_project(instance, scene)
    scene.revoke()
    poll(instance)
    assert blocker(instance, project).code == "access_lost"
    found = api(instance).get("/v1/capabilities", params={"project_id": project.id}).json()
    [forge] = [one for one in next(iter(found.values())) if one["name"] == "forge"]
    assert (forge["status"], bool(forge["remedy"])) == ("unavailable", True)
    assert forge["host"] in scene.connection.url
    scene.installation.repos.append(scene.repo)
    poll(instance)
    assert blocker(instance, project) is None


@on_github
def test_a_request_through_another_installation_starts_nothing(instance, scene):
    project = watched_project(instance, scene)
    scene.hub.installations.clear()
    scene.hub.install(scene.app, scene.repo)
    request(scene)
    poll(instance)
    assert (heard(instance, project), blocker(instance, project).code) == ([], "repository_changed")


@on_github
def test_a_forge_that_hangs_holds_up_no_other(instance, new_scene):
    slow, quick, answer = new_scene(), new_scene(), threading.Event()
    watched_project(instance, slow, "slow")
    project = watched_project(instance, quick, "quick")
    slow.hub.intercept = lambda _: answer.wait(60) and Answer(502, {})
    number = request(quick)
    instance.now.advance(30)
    first = poll_forges(instance)
    eventually(lambda: sum(thread.is_alive() for thread in first) == 1)
    assert (heard(instance, project), poll(instance)) == ([number], 1)
    answer.set()
    for thread in first:
        thread.join()


@on_github
def test_an_idle_hour_costs_under_sixty_requests(instance, scene, monkeypatch):
    monkeypatch.setattr(credentials, "time", SimpleNamespace(time=instance.now))
    scene.hub.quirks.etags_vary_by_token = True
    scene.comment(scene.open_issue("Busy just before"), "Hello")
    linked_project(instance, scene)
    before, polls, step = scene.hub.limits.spent, 0, 10 * JOBS[poll_forges]
    for _ in range(int(HOUR / step)):
        scene.hub.advance(step)
        polls += poll(instance, after=step)
    assert polls == 120
    assert 0 < scene.hub.limits.spent - before < 60
