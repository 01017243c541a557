from dataclasses import replace

import pytest

from darner.issues.state import set_status
from darner.issues.told import Told, novelty_of, record_told
from darner.projects.resources import ensure_resource
from darner.records.review import Severity
from darner.records.statuses import Channel, IssueStatus
from darner.records.ways import WAYS
from darner.runs.views.issue_detail import issue_detail
from darner.server.api.details import IssueDetail
from tests.kit.instances import make_project
from tests.kit.telling import FINDING, found


def record(instance, project, told):
    with instance.database.write() as connection:
        foretold = novelty_of(connection, project.id, told)
        recorded = record_told(connection, project.id, told, instance.now())
    assert recorded.novelty is foretold
    return recorded


def test_every_channel_has_its_way():
    assert set(WAYS) == set(Channel)


def test_a_key_gives_one_issue_for_each_project_and_channel(any_instance):
    shop, other = make_project(any_instance), make_project(any_instance, "other")
    key = "a\0\ud800" * 5000
    first, again = (record(any_instance, shop, found(key=key)) for _ in range(2))
    assert (first.novelty, again.novelty, again.issue_id) == ("new", "duplicate", first.issue_id)
    assert record(any_instance, other, found(key=key)).novelty == "new"
    assert record(any_instance, shop, found(Channel.SARIF, key)).novelty == "new"


@pytest.mark.parametrize(
    ("status", "sighting", "novelty", "then", "count"),
    [
        ("open", "second", "duplicate", "open", 2),
        ("ignored", "second", "silenced", "ignored", 2),
        ("resolved", "second", "came_back", "open", 2),
        ("resolved", "first", "duplicate", "resolved", 1),
    ],
)
def test_only_a_new_sighting_counts_or_reopens(instance, status, sighting, novelty, then, count):
    project = make_project(instance)
    issue_id = record(instance, project, found(sighting="first")).issue_id
    with instance.database.write() as connection:
        set_status(connection, issue_id, IssueStatus(status), instance.now())
    assert record(instance, project, found(sighting=sighting)).novelty == novelty
    issue = issue_detail(instance, issue_id)
    assert (issue["status"], issue["event_count"]) == (then, count)
    assert bool(issue["regressed_at"]) == (novelty == "came_back")


def test_an_issue_shows_its_worst_finding_and_belongs_to_the_resource_that_holds_it(any_instance):
    project = make_project(any_instance)
    with any_instance.database.write() as connection:
        ensure_resource(connection, project.id, "till", root="till")
    nit = replace(FINDING, severity=Severity.NIT, path="README.md")
    told = replace(found(), findings=(nit, FINDING))
    issue = issue_detail(any_instance, record(any_instance, project, told).issue_id)
    assert set(issue) == set(IssueDetail.model_fields)
    assert (issue["source"], issue["resource"]["name"]) == ("code_quality", "till")
    assert (issue["severity"], issue["demonstrated"]) == ("major", False)
    assert (issue["finding"]["line"], issue["culprit"]) == (2, "quantity_of (till/cart.py)")
    assert [one["severity"] for one in issue["findings"]] == ["major", "nit"]


def test_a_report_has_its_words_and_no_severity(instance):
    told = Told(
        channel=Channel.SLACK, key="1", title="Totals\ncrash", own_words="Mine", text="Theirs"
    )
    issue = issue_detail(instance, record(instance, make_project(instance), told).issue_id)
    assert issue["report"] == {"own_words": "Mine", "text": "Theirs"}
    assert (issue["source"], issue["title"], issue["event_count"]) == ("report", "Totals crash", 0)
    assert issue["finding"] is None
    assert not {"severity", "demonstrated"} & set(issue)
