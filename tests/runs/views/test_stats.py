from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from darner.records.times import DAY, HOUR
from darner.runs.views.anomalies import anomaly_of
from darner.store.tables.projects import resources
from tests.kit.instances import NOON, api, make_issue, make_project, make_run
from tests.kit.results import make_resource

MIDNIGHT = NOON - 12 * HOUR


@pytest.mark.parametrize(
    ("recent", "before", "flagged"),
    [(2, 0, False), (3, 0, True), (3, 29, True), (3, 30, False), (6, 58, True), (5, 58, False)],
)
def test_an_anomaly_is_three_issues_and_three_times_the_average(recent, before, flagged):
    assert anomaly_of(recent, before).flagged is flagged


@given(st.integers(0, 500), st.integers(0, 5000))
def test_more_issues_today_or_fewer_before_never_clear_a_flag(recent, before):
    if anomaly_of(recent, before + 1).flagged:
        assert anomaly_of(recent + 1, before + 1).flagged and anomaly_of(recent, before).flagged


def counted(one):
    return one["issues_opened"], one["pull_requests_opened"]


def test_an_issue_counts_once_and_resources_add_up_to_the_totals(any_instance):
    project, http = make_project(any_instance), api(any_instance)
    gone, _, idle = (make_resource(any_instance, project, name) for name in ("gone", "new", "idle"))
    old, twice = (make_issue(any_instance, project) for _ in range(2))
    for issue_id, time, columns in [
        (old, MIDNIGHT - 2 * DAY - 1, {"pull_request_opened_at": MIDNIGHT - 2 * DAY}),
        (old, NOON, {"category": "bug", "started_at": NOON + 60}),
        (twice, MIDNIGHT - 1, {}),
        (twice, MIDNIGHT - 1, {}),
        (None, MIDNIGHT, {"resource_id": gone, "pull_request_opened_at": NOON, "category": "bug"}),
    ]:
        make_run(any_instance, project, issue_id, status="completed", created_at=time, **columns)
    for issue_id in (twice, None):
        make_run(any_instance, project, issue_id, status="not_eligible", created_at=NOON - 2 * DAY)
    make_run(any_instance, make_project(any_instance, "other"), pull_request_opened_at=NOON)
    with any_instance.database.write() as connection:
        connection.execute(
            update(resources).where(resources.c.id.in_([gone, idle])).values(deleted_at=1)
        )

    def read(**query):
        query |= {"project_id": project.id, "days": 3}
        listed = http.get("/v1/resources", params=query).json()["data"]
        return http.get("/v1/stats", params=query).json(), {
            r["resource"]["name"]: r for r in listed
        }

    stats, parts = read()
    assert (stats["window_start"], stats["window_end"]) == ("2027-01-13", "2027-01-15")
    assert [counted(day) for day in stats["days"]] == [(0, 1), (1, 0), (1, 1)]
    assert counted(stats["totals"]) == (2, 2)
    assert {n: counted(r) for n, r in parts.items()} == {
        "gone": (1, 1),
        "new": (0, 0),
        "shop": (1, 1),
    }
    assert counted(read(category="bug")[0]["totals"]) == (2, 1)
    stats, parts = read(category="uncategorized")
    assert (counted(stats["totals"]), [*parts]) == ((1, 1), ["new", "shop"])
    assert [one["last_analyzed_at"] for one in parts.values()] == [None, "2027-01-15T12:01:00Z"]


def test_a_resource_is_flagged_by_its_last_24_hours_whatever_the_window(instance):
    project = make_project(instance)
    for time in (*[NOON - 23 * HOUR] * 4, NOON - 25 * HOUR, *[NOON - 31 * DAY] * 40):
        make_run(instance, project, status="completed", created_at=time)

    def anomaly(**query):
        query |= {"project_id": project.id, "days": 1}
        return api(instance).get("/v1/resources", params=query).json()["data"][0]["anomaly"]

    assert anomaly() == {
        "flagged": True,
        "reason": "4 issues in 24 hours, 4 times the daily average",
    }
    assert anomaly(category="bug") == {"flagged": False, "reason": None}


def test_an_issue_counts_for_the_resource_of_its_first_run_and_a_tie_goes_by_id(any_instance):
    project = make_project(any_instance)
    issue, first = make_issue(any_instance, project), make_resource(any_instance, project, "first")
    for digit, time, columns in [
        ("1", NOON, {}),
        ("4", NOON - HOUR, {}),
        ("2", NOON - HOUR, {"resource_id": first}),
        ("3", NOON - HOUR, {}),
    ]:
        columns |= {"id": str(UUID(digit * 32)), "status": "completed", "created_at": time}
        make_run(any_instance, project, issue, **columns)
    listed = api(any_instance).get("/v1/resources", params={"project_id": project.id}).json()
    opened = {one["resource"]["name"]: one["issues_opened"] for one in listed["data"]}
    assert opened == {"first": 1, "shop": 0}
