import json
from dataclasses import replace

import pytest
from sqlalchemy import update

from darner.issues.state import set_status
from darner.issues.told import told_of
from darner.projects.access import Role
from darner.projects.credentials import credentials_seen_by
from darner.projects.repositories import connect_repository
from darner.records.problem import Problem
from darner.records.refusals import Conflict, Forbidden
from darner.records.statuses import IssueStatus
from darner.records.times import DAY, HOUR, MINUTE
from darner.sources.scanners.addresses import is_same_repository
from darner.sources.scanners.aikido.connections import disconnect
from darner.store.tables.runs import runs
from tests.kit.aikido import OTHER, OWN, SECRET, poll
from tests.kit.instances import api
from tests.kit.repos import make_repo


@pytest.fixture
def bound(scanned, aikido):
    aikido.scans(str(scanned.folder))
    scanned.connect(aikido)
    return scanned


@pytest.mark.parametrize(
    ("given", "same"),
    [
        ("https://api.github.com/repos/Acme/shop", True),
        ("https://github.com/api/v3/repos/acme/shop", True),
        ("git@github.com:acme/shop.git", True),
        ("https://api.github.com/repos/fork/shop", False),
        ("https://git.test/acme/shop", False),
        ("", False),
    ],
)
def test_a_repository_is_known_by_any_spelling_of_its_address(given, same):
    assert is_same_repository(given, "https://github.com/acme/shop") is same


@pytest.mark.parametrize("page_size", [2, None])
def test_only_a_new_code_issue_of_the_bound_repository_starts_a_run(
    any_instance, new_scanned, aikido, caplog, page_size
):
    scanned = new_scanned(any_instance)
    aikido.now, aikido.page_size = any_instance.now, page_size
    aikido.scans(str(scanned.folder))
    aikido.finds()
    asleep = aikido.finds(status="snoozed", first_detected_at=any_instance.now() - DAY)
    assert scanned.connect(aikido).counts == {"not_new": 1}
    aikido.filters, aikido.issues[asleep]["status"] = False, "open"
    passed_over = {
        asleep: "not new",
        aikido.finds(type="open_source"): "of another kind",
        aikido.finds(code_repo_id=OTHER): "about another repository",
        aikido.finds(affected_file="../gone.py"): "at no file",
    }
    aikido.finds(status="ignored")
    aikido.finds()
    poll(any_instance)
    poll(any_instance)

    [issue], [run] = scanned.issues, scanned.runs
    assert (run.issue_id, issue.channel, issue.event_count) == (issue.id, "aikido", 1)
    assert issue.url == f"{aikido.url}/queue?sidebarIssue=1"
    with any_instance.database.read() as connection:
        finding = told_of(connection, issue.id).finding
    assert (finding.symbol, finding.commit) == ("quantity_of", scanned.head)
    assert finding.security_impact and "Give a default." in finding.explanation
    for number, why in passed_over.items():
        said = f"issue {number} starts nothing in project {scanned.project.id}: {why}"
        assert caplog.text.count(said) == 1


def test_an_issue_with_no_advice_or_past_the_files_end_is_still_taken(bound, aikido):
    aikido.finds(group_id=404, start_line=900)
    poll(bound.instance)
    assert [(one.culprit, len(bound.runs)) for one in bound.issues] == [("till/cart.py", 1)]


def test_projects_of_one_workspace_stay_within_its_rate_limit(instance, new_scanned, aikido):
    projects = [new_scanned(instance, f"till-{n}") for n in range(3)]
    for number, one in enumerate(projects, 20):
        aikido.scans(str(one.folder), number)
        one.connect(aikido)
        for group in range(1, 7):
            aikido.finds(code_repo_id=number, group_id=group, severity="low")
        aikido.finds(code_repo_id=number, group_id=7, severity="critical", rule="Worst")
    for _ in range(60):
        poll(instance, 10)
    assert [len(one.runs) for one in projects] == [7, 7, 7]
    assert aikido.limited == 0
    for one in projects:
        assert "Worst" in [issue.title for issue in one.issues[:4]]


@pytest.mark.parametrize(
    ("there", "here"),
    [("closed", "resolved"), ("ignored", "ignored"), ("snoozed", "ignored"), (None, "ignored")],
)
def test_an_issue_that_aikido_ends_stops_its_run_and_may_come_back(bound, aikido, there, here):
    number = aikido.finds()
    poll(bound.instance)
    issue = aikido.issues.pop(number)
    aikido.issues |= {number: issue | {"status": there}} if there else {}
    poll(bound.instance)
    assert (bound.issues[0].status, bound.runs[0].failure_code) == (here, "issue_closed")
    assert bound.audited[-1].actor_name == "Aikido"
    aikido.issues[number] = issue
    poll(bound.instance, HOUR)
    assert [one.status for one in bound.issues] == ["open"]
    assert [one.status for one in bound.runs] == ["cancelled", "queued"]


@pytest.mark.parametrize(("trigger", "status"), [("event", "cancelled"), ("person", "diagnosing")])
def test_a_run_at_work_stops_too_unless_a_person_asked_for_it(bound, aikido, trigger, status):
    number = aikido.finds()
    poll(bound.instance)
    with bound.instance.database.write() as connection:
        connection.execute(update(runs).values(status="diagnosing", trigger=trigger))
    aikido.issues[number]["status"] = "ignored"
    poll(bound.instance)
    assert bound.runs[0].status == status


def test_what_a_person_ignored_here_stays_ignored(bound, aikido):
    number = aikido.finds()
    poll(bound.instance)
    with bound.instance.database.write() as connection:
        set_status(connection, bound.issues[0].id, IssueStatus.IGNORED, bound.instance.now())
    for status in ("snoozed", "open"):
        aikido.issues[number]["status"] = status
        poll(bound.instance)
    assert [one.status for one in bound.issues] == ["ignored"]


def test_only_a_fresh_signed_webhook_brings_the_poll_forward(bound, aikido, caplog):
    instance, http = bound.instance, api(bound.instance)
    poll(instance)
    number, foreign = aikido.finds(), aikido.finds(code_repo_id=OTHER)
    for wrong in ({"secret": "another"}, {"age": 31}, {"age": -31}, {"age": None}):
        assert aikido.hook(http, number, **wrong) == 401
    assert aikido.hook(http, number, sent_as=lambda _: b"[" * 9999) == 401
    poll(instance, MINUTE)
    assert bound.issues == []
    assert "its signature is wrong" in caplog.text and "not sent in the last 30 s" in caplog.text

    assert aikido.hook(http, foreign, sent_as=lambda event: json.dumps(event, indent=2)) == 204
    poll(instance, 0)
    assert len(bound.runs) == 1
    assert f"issue {foreign} starts nothing" in caplog.text
    calls = len(aikido.requests)
    assert aikido.hook(http, number) == 204
    poll(instance, 1)
    assert len(aikido.requests) == calls


@pytest.mark.parametrize(
    ("answer", "said", "wait"),
    [
        ((401, b"", {}), "Check the client's ID", 60),
        ((429, b"", {"Retry-After": "900"}), "tries again by itself", 900),
        ((200, b"<html>", {}), "any proxy", 60),
        ((302, b"", {"Location": "/elsewhere"}), "redirects", 60),
    ],
)
def test_trouble_is_shown_until_a_poll_goes_through(bound, aikido, answer, said, wait):
    aikido.finds()
    aikido.answers.append(answer)
    poll(bound.instance)
    poll(bound.instance, wait - 1)
    assert said in bound.connection.last_error.remedy and bound.issues == []
    poll(bound.instance, 1)
    assert (bound.connection.last_error, len(bound.runs)) == (None, 1)


def test_a_project_that_moves_to_another_repository_takes_nothing_more(bound, aikido, tmp_path):
    other = make_repo(tmp_path / "other", {"till/cart.py": "\n\n"})
    connect_repository(bound.instance, bound.project.id, str(other))
    aikido.finds()
    poll(bound.instance)
    assert "no longer till" in bound.connection.last_error.message and bound.issues == []


def test_connecting_checks_the_client_and_the_repository(scanned, aikido, operator):
    def refused(said, **fields):
        with pytest.raises(Problem, match=said):
            scanned.connect(aikido, **fields)

    owner = replace(operator, operator=False, roles={scanned.project.id: Role.OWNER})
    with pytest.raises(Forbidden, match="instance's owner"):
        scanned.connect(aikido, owner)
    assert aikido.requests == []
    refused("answered 401", client_secret="not-the-secret")
    refused("A secret holds a character", client_secret="two\nlines-of-it")
    refused(r"no repository at .* blog \(8\)")
    refused("repository 8 is not till", aikido_id=OTHER)
    aikido.scans(str(scanned.folder), 9, "develop")
    refused("Aikido scans develop")
    aikido.scans(None)
    aikido.scopes.remove("issues")
    refused("issues:read", aikido_id=OWN)
    assert scanned.audited == []
    aikido.scopes.add("issues")
    scanned.instance.now.advance(MINUTE)
    assert scanned.connect(aikido, aikido_id=OWN).repository_id == OWN


def test_new_credentials_lose_no_issue_and_disconnecting_erases_them(bound, aikido, operator):
    instance = bound.instance

    def kept():
        with instance.database.read() as connection:
            return credentials_seen_by(instance, connection, bound.project.id)

    aikido.finds()
    aikido.secret = "the-next-secret"
    instance.now.advance(HOUR)
    assert bound.connect(aikido, client_secret=aikido.secret, webhook_secret=None).counts == {}
    assert aikido.secret in kept() and SECRET not in kept()
    poll(instance)
    disconnect(instance, operator, bound.project.id)
    aikido.finds()
    poll(instance)
    assert (kept(), len(bound.runs)) == ([], 1)
    actions = [one.action for one in bound.audited]
    assert actions == ["aikido.connect", "aikido.connect", "aikido.disconnect"]
    assert "secret" not in str(bound.audited)


def test_a_repository_is_not_bound_before_its_first_scan(scanned, aikido):
    aikido.scans(str(scanned.folder))
    aikido.repositories[-1]["last_scanned_at"] = -1
    with pytest.raises(Conflict, match="not scanned the repository yet"):
        scanned.connect(aikido)
    aikido.repositories[-1]["last_scanned_at"] = 1_800_000_000
    assert scanned.connect(aikido).repository_name == "till"
