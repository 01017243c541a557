import pytest
from sqlalchemy import update

from darner.issues.state import set_status
from darner.issues.told import told_of
from darner.projects.credentials import keep_credential
from darner.records.problem import Problem
from darner.records.refusals import Conflict, Forbidden
from darner.records.statuses import IssueStatus
from darner.records.times import DAY
from darner.sources.scanners.sarif import uploading
from darner.store.tables.runs import runs
from tests.kit import till
from tests.kit.instances import api, make_project, personal_token, project_token
from tests.kit.linked import change_project
from tests.kit.repos import git
from tests.kit.sarif import log, result, run, sarif

CART = "till/cart.py"
ONE = sarif(result())


def many(count):
    return [result(rule=f"rule-{n:04}") for n in range(count)]


def finish_runs(scanned):
    ended = {"status": "completed", "started_at": runs.c.created_at}
    with scanned.instance.database.write() as connection:
        connection.execute(update(runs).values(ended))


def close(scanned, status):
    with scanned.instance.database.write() as connection:
        set_status(connection, scanned.issues[0].id, status, scanned.instance.now())


def test_a_large_upload_takes_its_worst_three_and_sending_it_again_adds_nothing(
    any_instance, new_scanned
):
    scanned = new_scanned(any_instance)
    worst = result(rule="worst", text="Odd \0\ud800", properties={"security-severity": "9.8"})
    content = sarif(*many(4997), result(level="warning"), result(kind="pass"), worst)
    first, again = scanned.upload(content), scanned.upload(content + b"\n")
    assert first.counts == {"created": 3, "left": 4995, "too_slight": 1, "not_a_failure": 1}
    assert [one.rule for one in first.findings] == ["worst", "rule-0000", "rule-0001"]
    assert first.notes == ["This upload takes at most 3, worst first (--limit)."]
    assert (again.repeated, again.counts, again.findings) == (True, first.counts, first.findings)
    assert {one.id for one in scanned.runs} == {one.run_id for one in first.findings}
    assert [one.event_count for one in scanned.issues] == [1, 1, 1]
    assert scanned.audited[0].after["left"] == 4995
    listed = api(any_instance).get("/v1/sarif-uploads", params={"project_id": scanned.project.id})
    assert [one["id"] for one in listed.json()["data"]] == [first.id]


def test_a_day_takes_five_and_runs_that_still_wait_count_against_the_next(scanned):
    def next_commit():
        scanned.push({})
        return scanned.upload(sarif(*many(20)))

    assert next_commit().counts == {"created": 3, "left": 17}
    capped = next_commit()
    assert capped.counts == {"created": 2, "known": 3, "left": 15}
    assert "at most 5 in 24 hours" in capped.notes[0]
    scanned.instance.now.advance(DAY)
    assert next_commit().counts == {"known": 5, "left": 15}
    finish_runs(scanned)
    assert next_commit().counts == {"created": 3, "known": 5, "left": 12}


def test_only_a_person_lifts_the_days_cap(scanned, operator):
    with pytest.raises(Forbidden, match="Only a person"):
        scanned.upload(sarif(*many(9)), limit=8)
    scanned.upload(sarif(*many(9)))
    assert scanned.upload(sarif(*many(9)), operator, limit=8).counts == {"created": 8, "left": 1}
    assert len(scanned.runs) == 8


def test_a_dry_run_says_the_same_and_records_nothing(scanned):
    content = sarif(*many(5), result(level="warning"))
    tried = scanned.upload(content, dry_run=True, min_severity="minor")
    assert (scanned.issues, scanned.runs, scanned.audited) == ([], [], [])
    done = scanned.upload(content, min_severity="minor")
    assert tried.counts == done.counts == {"created": 3, "left": 3}
    assert [one.rule for one in tried.findings] == [one.rule for one in done.findings]


def test_nothing_is_taken_while_darner_is_off(scanned):
    change_project(scanned.instance, scanned.project, settings={})
    upload = scanned.upload(ONE)
    assert (upload.counts, scanned.issues) == ({"left": 1}, [])
    assert "darner is off" in upload.notes[0]


def test_a_finding_that_moved_is_the_same_issue_and_its_like_elsewhere_is_another(scanned):
    scanned.upload(sarif(result(), result(text="Told twice")))
    scanned.push({CART: f"import os\n\n\n{till.CART}\n\ndef other(item):\n\treturn {till.BUG}\n"})
    upload = scanned.upload(sarif(result(line=5, text="In other words"), result(line=17)))
    assert upload.counts == {"created": 1, "known": 1}
    assert [(one.culprit, one.event_count) for one in scanned.issues] == [
        ("quantity_of (till/cart.py)", 2),
        ("other (till/cart.py)", 1),
    ]
    assert len(scanned.runs) == 2


def test_a_resolved_issue_comes_back_only_from_the_head_and_an_ignored_one_never(scanned):
    scanned.upload(ONE)
    finish_runs(scanned)
    close(scanned, IssueStatus.RESOLVED)
    late = scanned.push({})
    scanned.push({})
    scanned.instance.now.advance(DAY)
    assert scanned.upload(ONE, commit=late).counts == {"known": 1}
    assert scanned.upload(ONE).counts == {"came_back": 1}
    close(scanned, IssueStatus.IGNORED)
    scanned.push({})
    assert scanned.upload(ONE).counts == {"silenced": 1}
    assert len(scanned.runs) == 2


def test_a_place_that_darner_cannot_read_takes_no_room(scanned):
    scanned.push({".env": "A=1\n"})
    places = [
        result(".env", 1),
        result("gone.py"),
        result(line=900, rule="a"),
        {},
        result(line=None),
    ]
    upload = scanned.upload(sarif(*places), limit=1)
    assert upload.counts["created"] == upload.counts["unreadable"] == 1
    assert (upload.counts["not_in_repository"], upload.findings[0].line) == (2, None)
    assert "gone.py:2" in upload.notes[-1]


def test_secrets_in_the_code_and_the_message_are_hidden(scanned):
    secret = "correct-horse-battery-9"
    with scanned.instance.database.write() as connection:
        keep_credential(scanned.instance, connection, "some/key", secret)
    scanned.push({"keys.py": f'KEY = "{secret}"\n'})
    upload = scanned.upload(sarif(result("keys.py", 1, text=f"Found {secret}")))
    with scanned.instance.database.read() as connection:
        told = told_of(connection, upload.findings[0].issue_id)
    assert told.finding.code.startswith("KEY = ") and secret not in f"{told} {upload}"


def test_a_commit_off_the_production_branch_starts_nothing(scanned, caplog):
    git(scanned.folder, "switch", "--quiet", "-c", "feature")
    for commit in (scanned.push({"a.py": ""}), "f" * 40):
        with pytest.raises(Conflict, match="is not on main"):
            scanned.upload(ONE, commit=commit)
        assert f"started nothing: The commit {commit[:12]} is not on main" in caplog.text
    assert scanned.issues == []


def test_the_file_may_name_its_commit_and_repository(scanned, caplog):
    def of(url, commit=scanned.head):
        origin = {"repositoryUri": url, "revisionId": commit}
        return run(result(rule=url), versionControlProvenance=[origin])

    own, other = of(scanned.folder.as_uri()), of("https://git.test/acme/blog", "e" * 40)
    with pytest.raises(Conflict, match="another repository"):
        scanned.upload(log(other))
    assert "started nothing: The file holds results for another repository" in caplog.text
    with pytest.raises(Problem, match="more than one commit"):
        scanned.upload(log(own), commit="f" * 40)
    with pytest.raises(Problem, match="Nothing names the commit"):
        scanned.upload(ONE, commit=None)
    upload = scanned.upload(log(other, own), commit=None)
    assert (upload.commit, upload.counts) == (scanned.head, {"created": 1, "other_repository": 1})


def test_a_projects_token_uploads_and_only_the_latest_uploads_are_kept(scanned, monkeypatch):
    instance, project = scanned.instance, scanned.project
    monkeypatch.setattr(uploading, "UPLOADS_KEPT", 1)
    scanned.upload(sarif())
    instance.now.advance(1)
    http, query = api(instance), {"project_id": project.id, "commit": scanned.head}
    tokens = {
        404: project_token(instance, make_project(instance, "blog")),
        403: personal_token(instance, project, "viewer"),
        200: project_token(instance, project),
    }
    for status, token in tokens.items():
        headers = {"Authorization": f"Bearer {token}"}
        answer = http.post("/v1/sarif-uploads", params=query, content=ONE, headers=headers)
        assert answer.status_code == status
    listed = http.get("/v1/sarif-uploads", params={"project_id": project.id}).json()["data"]
    assert listed == [answer.json()]


@pytest.mark.parametrize(
    ("path", "line", "rule", "is_hidden"),
    [
        ("db.yml", "  login: tr0ub4dor Horse  # for now", "generic-secret", True),
        ("db.py", r'login("a\"", "tr0ub4dor Horse")', "hardcoded-password", True),
        ("db.py", f'login({"x" * 380}, "tr0ub4dor Horse, cut")', "hardcoded-password", True),
        ("db.py", 'run("select tr0ub4dor from " + table)', "hardcoded-sql-expression", False),
    ],
)
def test_a_secret_is_hidden_however_its_line_is_written(scanned, path, line, rule, is_hidden):
    scanned.push({path: f"{line}\n"})
    [taken] = scanned.upload(sarif(result(path, 1, rule))).findings
    with scanned.instance.database.read() as connection:
        code = told_of(connection, taken.issue_id).finding.code
    assert ("[redacted]" in code, "tr0ub4dor" in code) == (is_hidden, not is_hidden)


def test_a_secret_that_only_the_scanner_recognised_is_hidden(instance, scanned):
    scanned.push({"db.py": 'login("admin", "tr0ub4dor Horse")\nshow("opening hours")\n'})
    secret = result("db.py", 1, "login", text="Hard-coded value 'tr0ub4dor Horse'")
    other = result("db.py", 2, "markup", text='"opening hours" is not escaped')
    upload = scanned.upload(sarif(secret, other))
    titles = [one.title for one in upload.findings]
    assert titles == ["Hard-coded value '[redacted]'", '"opening hours" is not escaped']
    with instance.database.read() as connection:
        assert "tr0ub4dor" not in str(told_of(connection, upload.findings[0].issue_id))
