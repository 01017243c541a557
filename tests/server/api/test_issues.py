from concurrent.futures import ThreadPoolExecutor

import pytest

from darner.fixing.hiding import HIDDEN
from darner.issues.events.recording import record_event
from darner.projects.secrets import set_secrets
from darner.records.event import Event, Frame, Raised
from darner.records.statuses import Channel
from darner.server.api.details import IssueDetail
from darner.store.columns import new_id
from darner.store.tables.events import events
from tests.kit.events import rows_of
from tests.kit.instances import (
    NOON,
    api,
    make_issue,
    make_project,
    make_run,
    personal_token,
    project_token,
)
from tests.kit.results import make_resource
from tests.kit.scripted import SECRET


class Shop:
    def __init__(self, instance):
        self.instance, self.project, self.http = instance, make_project(instance), api(instance)

    def issue(self, **columns):
        return make_issue(self.instance, self.project, **columns)

    def crash(self, kind="KeyError", message="'total'", variables=None, public=False, **fields):
        frame = Frame("shop/cart.py", 7, "total", variables=variables or {})
        event = Event((Raised(kind, message, (frame,)),), **fields)
        place = self.project.id, self.project.resource_id
        return record_event(self.instance, *place, event, Channel.SDK, public=public)

    def get(self, issue_id):
        return self.http.get(f"/v1/issues/{issue_id}").json()

    def listed(self, **query):
        """Read an issue at a time, so that every cursor is used."""
        query |= {"project_id": self.project.id, "limit": 1}
        page = self.http.get("/v1/issues", params=query).json()
        rest = self.listed(**query | {"cursor": page["next_cursor"]}) if page["has_more"] else []
        return [issue["id"] for issue in page["data"]] + rest

    def set(self, issue_id, status, http=None):
        return (http or self.http).patch(f"/v1/issues/{issue_id}", json={"status": status})

    def merge(self, survivor, *duplicates, http=None):
        path = f"/v1/issues/{survivor}/merge"
        return (http or self.http).post(path, json={"duplicate_ids": duplicates})


@pytest.fixture
def shop(instance):
    return Shop(instance)


@pytest.fixture
def any_shop(any_instance):
    return Shop(any_instance)


def test_each_filter_and_order_lists_its_issues(any_shop):
    shop = any_shop
    pay = make_resource(shop.instance, shop.project, "pay")
    a = shop.issue(
        first_seen_at=3, last_seen_at=4, event_count=5, title="100% full", status="ignored"
    )
    b = shop.issue(first_seen_at=1, last_seen_at=5, event_count=9, culprit="pay (Till.py)")
    c = shop.issue(
        first_seen_at=2, last_seen_at=6, source="build", resource_id=pay, environment="qa"
    )
    shop.issue(merged_into=a)
    make_issue(shop.instance, make_project(shop.instance, "other"))
    for query, expected in [
        ({}, [c, b, a]),
        ({"order": "last_seen_at.asc"}, [a, b, c]),
        ({"order": "first_seen_at.desc"}, [a, c, b]),
        ({"order": "event_count.desc"}, [b, a, c]),
        ({"status": "open"}, [c, b]),
        ({"source": "build"}, [c]),
        ({"resource_id": pay}, [c]),
        ({"environment": "qa"}, [c]),
        ({"environment": "QA"}, [c]),
        ({"id_prefix": b[:8]}, [b]),
        ({"search": "KEYerror"}, [c, b]),
        ({"search": "till.PY"}, [b]),
        ({"search": "%"}, [a]),
        ({"search": "_\0"}, []),
    ]:
        assert shop.listed(**query) == expected, query


def test_a_search_cannot_spell_out_a_hidden_title(shop):
    shop.issue(title=f"Denied: {SECRET}", last_seen_at=NOON + 1)
    plain = shop.issue(title="Denied: no key")
    set_secrets(shop.instance, shop.project.id, {"KEY": SECRET})
    assert (shop.listed(search=SECRET[:5]), shop.listed(search="denied")) == ([], [plain])


def test_an_issue_has_its_latest_event_its_runs_and_why_none_starts(shop):
    issue_id = shop.crash(release="1", time=NOON - 60)
    shop.crash(release="2", variables={"ratio": float("nan"), "half": "\ud83d"})
    run_id = make_run(shop.instance, shop.project, issue_id, status="failed")
    issue = shop.get(issue_id)
    assert issue.keys() == IssueDetail.model_fields.keys() - {"severity", "demonstrated"}
    assert (issue["event_count"], [run["id"] for run in issue["runs"]]) == (2, [run_id])
    [frame] = issue["latest_event"]["chain"][0]["frames"]
    assert frame["variables"] == {"ratio": "nan", "half": "\ud83d"}
    assert issue["why_no_run"]["code"] == "darner_disabled"
    samples = shop.http.get(f"/v1/issues/{issue_id}/samples").json()["data"]
    seen = [(sample["release"], sample["time"]) for sample in samples]
    assert seen == [("2", "2027-01-15T12:00:00Z"), ("1", "2027-01-15T11:59:00Z")]


def test_a_secret_set_later_is_hidden_in_stored_events(shop):
    variables = {"said": [SECRET], "seen": {SECRET: 1}, "n": 73915584, "kept": 3}
    issue_id = shop.crash(message=f"no {SECRET}", variables=variables, breadcrumbs=(SECRET,))
    path = f"/v1/issues/{issue_id}/samples"
    assert SECRET in shop.http.get(path).text
    set_secrets(shop.instance, shop.project.id, {"KEY": SECRET, "PIN": "73915584"})
    assert SECRET not in shop.http.get(path).text + str(shop.get(issue_id))
    [frame] = shop.get(issue_id)["latest_event"]["chain"][0]["frames"]
    assert frame["variables"] == {"said": [HIDDEN], "seen": {HIDDEN: 1}, "n": HIDDEN, "kept": 3}


def test_only_an_event_marks_a_resolved_issue_as_come_back(any_shop):
    shop, issue_id = any_shop, any_shop.crash()

    def state(issue):
        return issue["status"], issue["resolved_at"], issue["regressed_at"]

    assert state(shop.set(issue_id, "resolved").json()) == (
        "resolved",
        "2027-01-15T12:00:00Z",
        None,
    )
    shop.instance.now.advance(60)
    assert shop.set(issue_id, "resolved").json()["resolved_at"] == "2027-01-15T12:00:00Z"
    assert state(shop.set(issue_id, "open").json()) == ("open", None, None)
    shop.set(issue_id, "ignored")
    assert state(shop.get(shop.crash())) == ("ignored", None, None)
    shop.set(issue_id, "resolved")
    shop.instance.now.advance(60)
    assert state(shop.get(shop.crash())) == ("open", None, "2027-01-15T12:02:00Z")


def test_a_reader_changes_nothing_and_an_outsider_finds_nothing(shop, instance):
    mine, second, other = shop.issue(), shop.issue(), make_project(instance, "other")
    viewer = api(instance, personal_token(instance, shop.project, "viewer"))
    assert shop.set(mine, "ignored", viewer).status_code == 403
    assert shop.merge(mine, second, http=viewer).status_code == 403
    outsider = api(instance, project_token(instance, other))
    for answer in (
        outsider.get(f"/v1/issues/{mine}"),
        outsider.get(f"/v1/issues/{mine}/samples"),
        shop.set(mine, "ignored", outsider),
        shop.merge(make_issue(instance, other), mine, http=outsider),
    ):
        assert (answer.status_code, answer.json()) == (404, shop.get(new_id()))


def test_a_merge_moves_everything_to_the_survivor(any_shop):
    shop = any_shop
    survivor = shop.crash(release="2", time=NOON - 60)
    early = shop.crash("TypeError", release="1", time=NOON - 120, public=True)
    late = shop.crash("OSError", release="3")
    run_id = make_run(shop.instance, shop.project, early)
    shop.merge(late, early).raise_for_status()
    issue = shop.merge(survivor, late, early, survivor).json()
    assert (issue["id"], issue["title"], issue["event_count"]) == (survivor, "KeyError: 'total'", 3)
    assert (issue["first_seen_at"], issue["last_release"]) == ("2027-01-15T11:58:00Z", "3")
    assert (issue["public"], [run["id"] for run in issue["runs"]]) == (True, [run_id])
    assert len(shop.http.get(f"/v1/issues/{early}/samples").json()["data"]) == 3
    assert shop.listed() == [shop.get(early)["id"]] == [shop.crash("OSError")] == [survivor]
    assert shop.merge(early, late).json()["event_count"] == 4
    assert shop.set(early, "ignored").json()["id"] == survivor


@pytest.mark.parametrize(("seen", "status"), [(NOON - 1, "resolved"), (NOON + 1, "open")])
def test_a_duplicate_seen_since_reopens_a_resolved_survivor(shop, seen, status):
    survivor = shop.issue(status="resolved", resolved_at=NOON)
    assert shop.merge(survivor, shop.issue(last_seen_at=seen)).json()["status"] == status


def test_a_merge_that_is_refused_changes_nothing(shop, instance):
    survivor, harmless, busy = shop.issue(), shop.issue(), shop.issue()
    for issue_id in (survivor, busy):
        make_run(instance, shop.project, issue_id)
    for duplicate, word in [
        (make_issue(instance, make_project(instance, "other")), "projects"),
        (shop.issue(environment="staging"), "environments"),
        (shop.issue(source="build"), "sources"),
        (busy, "in progress"),
    ]:
        answer = shop.merge(survivor, harmless, duplicate)
        assert (answer.status_code, word in answer.json()["message"]) == (409, True)
    assert (shop.get(harmless)["id"], shop.get(survivor)["event_count"]) == (harmless, 2)


def test_no_event_is_lost_to_merges_that_cross_while_events_arrive(any_shop):
    shop, kinds = any_shop, [f"{letter}Error" for letter in "ABCDEF"]
    ids = [shop.crash(kind) for kind in kinds]
    with ThreadPoolExecutor(5) as pool:
        merges = []
        for n in range(6):
            arriving = [pool.submit(shop.crash, kind) for kind in kinds]
            merges += [pool.submit(shop.merge, ids[a], ids[b]) for a, b in ((n, n - 1), (n - 1, n))]
            arriving += [pool.submit(shop.crash, kind) for kind in kinds]
            assert all(one.result() for one in arriving)
    assert {merge.result().status_code for merge in merges} == {200}
    [survivor] = shop.listed()
    assert shop.get(survivor)["event_count"] == 78
    assert [row.issue_id for row in rows_of(shop.instance, events)] == [survivor] * 78
