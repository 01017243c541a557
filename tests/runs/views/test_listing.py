import pytest

from darner.records.times import DAY, HOUR
from darner.store.columns import new_id
from tests.kit.instances import NOON, api, make_issue, make_project, make_run, project_token
from tests.kit.results import involve, make_resource


class Shop:
    """Five runs, named from the oldest to the newest."""

    def __init__(self, instance):
        self.project = project = make_project(instance)
        self.http = api(instance)
        self.pay = make_resource(instance, project, "pay")
        self.mail = make_resource(instance, project, "mail")
        self.busy = busy = make_issue(instance, project, event_count=50)
        in_pay = {"issue_id": make_issue(instance, project, event_count=7), "resource_id": self.pay}
        runs = {
            "a": {"issue_id": busy, "status": "failed", "created_at": NOON - DAY - 12 * HOUR - 1},
            "b": {"issue_id": busy, "category": "bug", "created_at": NOON - DAY - 12 * HOUR},
            "c": {**in_pay, "status": "pr_open", "category": "bug", "pull_request_state": "open"},
            "d": {"category": "security", "pull_request_state": "merged", "created_at": NOON + 1},
            "e": {"status": "queued", "created_at": NOON + 2},
        }
        self.ids = {
            name: make_run(instance, project, **{"status": "completed"} | columns)
            for name, columns in runs.items()
        }
        involve(instance, self.ids["b"], project.resource_id, "issue", "cause")
        involve(instance, self.ids["b"], self.pay, "fix")
        involve(instance, self.ids["b"], self.mail, "cause")
        make_run(instance, make_project(instance, "other"))

    def get(self, http=None, **query):
        return (http or self.http).get("/v1/runs", params={"project_id": self.project.id} | query)

    def names(self, **query):
        """Read a run at a time, so that every cursor is used."""
        named, found, more = {one: name for name, one in self.ids.items()}, "", {}
        while True:
            page = self.get(limit=1, **query, **more).json()
            found += "".join(named[run["id"]] for run in page["data"])
            if not page["has_more"]:
                return found
            more = {"cursor": page["next_cursor"]}


@pytest.fixture
def shop(instance):
    return Shop(instance)


def test_each_filter_and_order_lists_its_runs(any_instance):
    shop = Shop(any_instance)
    for query, expected in [
        ({}, "edcba"),
        ({"order": "created_at.asc"}, "abcde"),
        ({"order": "issue_events.desc"}, "baced"),
        ({"status": "completed"}, "db"),
        ({"category": "bug"}, "cb"),
        ({"category": "uncategorized"}, "ea"),
        ({"resource_id": shop.pay}, "c"),
        ({"involved_resource_id": shop.pay.upper()}, "cb"),
        ({"issue_id": shop.busy}, "ba"),
        ({"pull_request_state": "merged"}, "d"),
        ({"pull_request_state": "none"}, "eba"),
        ({"days": 1}, "edc"),
        ({"days": 2}, "edcb"),
        ({"id_prefix": shop.ids["d"][:8].upper()}, "d"),
        ({"category": "bug", "status": "completed", "order": "issue_events.desc"}, "b"),
    ]:
        assert shop.names(**query) == expected, query


def test_each_breakdown_counts_what_another_value_would_list(any_instance):
    shop = Shop(any_instance)
    for chosen in (
        {},
        {"status": "completed", "category": "bug"},
        {"involved_resource_id": shop.pay},
    ):
        counts = shop.get(include="counts", limit=1, **chosen).json()["counts"]
        assert counts["total"] == len(shop.names(**chosen))
        for name in ("status", "category", "pull_request_state"):
            for value, count in counts[name].items():
                assert count == len(shop.get(**chosen | {name: value}).json()["data"]), value
    involved = [(one["resource"]["name"], one["runs"]) for one in counts["involved_resources"]]
    assert involved == [("shop", 4), ("pay", 2), ("mail", 1)]
    assert (counts["category"]["bug"], counts["category"]["external"]) == (2, 0)


def test_counts_come_only_when_asked_for(shop):
    assert shop.get().json().keys() == {"data", "limit", "has_more", "next_cursor"}


def test_a_run_names_its_issue_and_its_resources_with_its_own_first(shop):
    [run] = shop.get(issue_id=shop.busy, limit=1).json()["data"]
    parts = [(one["resource"]["name"], one["roles"]) for one in run["resources"]]
    assert parts == [("shop", ["issue", "cause"]), ("mail", ["cause"]), ("pay", ["fix"])]
    assert (run["issue"]["event_count"], run["issue"]["run_count"]) == (50, 2)
    assert run["created_at"] == "2027-01-14T00:00:00Z"
    assert "fix_summary" not in run and "diff" not in run


def test_a_cursor_continues_only_its_own_list(shop, instance):
    cursor = shop.get(limit=1).json()["next_cursor"]
    other = make_project(instance, "third").id
    assert shop.get(cursor=cursor).status_code == 200
    for refused in (
        shop.get(cursor=cursor, order="created_at.asc"),
        shop.get(cursor=cursor, project_id=other),
        shop.get(api(instance), cursor=cursor),
        shop.http.get("/v1/issues", params={"project_id": shop.project.id, "cursor": cursor}),
    ):
        assert (refused.status_code, "cursor" in refused.json()["message"]) == (400, True)


def test_what_is_another_projects_is_not_found(shop, instance):
    other = make_project(instance, "third")
    outsider = api(instance, project_token(instance, other))
    assert shop.get(outsider).json() == shop.get(outsider, project_id=new_id()).json()
    assert shop.get(outsider).status_code == 404
    assert shop.get(issue_id=make_issue(instance, other)).json()["code"] == "issue_not_found"


@pytest.mark.parametrize(
    "query", [{"limit": 101}, {"days": 91}, {"status": "done"}, {"stauts": "failed"}]
)
def test_a_bad_filter_is_named(shop, query):
    answer = shop.get(**query)
    assert (answer.status_code, answer.json()["message"].partition(":")[0]) == (400, *query)
