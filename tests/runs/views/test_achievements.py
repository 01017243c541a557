from dataclasses import replace

from sqlalchemy import insert

from darner.cli.printing.stats import print_stats
from darner.issues.state import set_status
from darner.records.review import Severity
from darner.records.statuses import Channel, IssueStatus
from darner.records.times import DAY, start_of_day
from darner.runs.daily_costs import add_up_days, spent_since
from darner.runs.outcomes import Reason, resolve_as_of
from darner.store.columns import new_id
from darner.store.tables.lineage import outcomes
from darner.store.tables.runs import spending
from tests.kit import telling
from tests.kit.instances import api, make_issue, make_project, make_run


def stats(instance, project, **query):
    return api(instance).get("/v1/stats", params={"project_id": project.id, **query}).json()


def spend(instance, project, cost, time):
    tokens = dict.fromkeys(("input_tokens", "cached_input_tokens", "output_tokens"), 1)
    ids = {"id": new_id(), "run_id": new_id(), "project_id": project.id}
    call = {"public": False, "answered": True, "time": time, "cost_usd": cost}
    with instance.database.write() as connection:
        connection.execute(insert(spending).values(**ids, **tokens, **call))


def test_outcomes_are_counted_by_day_and_category(any_instance, capsys):
    project, now = make_project(any_instance), any_instance.now()
    recorded = [
        *({"kind": "opened", "amount": seconds} for seconds in (60, 600, 90_000, None)),
        {"kind": "merged", "time": now - DAY},
        {"kind": "merged", "time": now - 2 * DAY},
        {"kind": "merged", "by_darner": True, "category": "security"},
        *({"kind": kind} for kind in ("closed", "closed", "closed", "live", "resolved")),
    ]
    with any_instance.database.write() as connection:
        for row in recorded:
            plain = {"project_id": project.id, "subject": new_id(), "time": now, "category": "bug"}
            connection.execute(insert(outcomes).values(plain | row))
    spend(any_instance, project, 3.0, now)
    spend(any_instance, project, 50.0, now - 2 * DAY)

    found = stats(any_instance, project, days=2)
    counts = [list(day["counts"].values()) for day in found["outcomes"]["days"]]
    assert counts == [[1, 0, 0], [1, 1, 1]]
    assert [list(day["confirmed_counts"].values()) for day in found["outcomes"]["days"]] == counts
    assert list(found["outcomes"]["confirmed_totals"].values()) == [2, 1, 1]
    print_stats(found)
    shown = " ".join(capsys.readouterr().out.split())
    for words in ("Total 0 0 2 1 1", "25% of those", "10 minutes (median)", "$1.50"):
        assert words in shown

    security = stats(any_instance, project, days=2, category="security")["outcomes"]
    assert list(security["totals"].values()) == [1, 0, 1]
    assert security["share_merged_by_people"] is security["cost_per_merged_fix_usd"] is None
    spend(any_instance, project, None, now)
    assert stats(any_instance, project)["outcomes"]["cost_per_merged_fix_usd"] is None


def test_adding_up_past_days_changes_no_total(any_instance):
    project, today = make_project(any_instance), start_of_day(any_instance.now())
    for days_ago, cost in ((9, None), (5, 1.0), (5, 2.0), (2, 4.0), (1, 8.0), (0, 16.0)):
        spend(any_instance, project, cost, today - days_ago * DAY)
    for _ in range(3):
        with any_instance.database.read() as connection:
            totals = [spent_since(connection, project.id, today - n * DAY) for n in (9, 5, 4, 0)]
        assert totals == [None, 31, 28, 16]
        add_up_days(any_instance)
        any_instance.now.advance(DAY)


def test_a_resolution_counts_once_until_the_issue_reopens(instance):
    project = make_project(instance)
    issue_id = make_issue(instance, project)
    run_id, counted = make_run(instance, project, issue_id), []
    for status in ("open", "ignored", "resolved", "open"):
        instance.now.advance(1)
        with instance.database.write() as connection:
            set_status(connection, issue_id, IssueStatus(status), instance.now())
            resolve_as_of(connection, run_id, instance.now(), Reason.FIX_LIVE, instance.now())
        counted.append(stats(instance, project)["outcomes"]["totals"]["issue_resolutions"])
    assert counted == [1, 1, 1, 2]


def test_open_critical_findings_are_counted_whatever_the_window(any_instance, capsys):
    project, critical = (
        make_project(any_instance),
        replace(telling.FINDING, severity=Severity.CRITICAL),
    )
    told = [
        telling.found(key="ignored", finding=critical),
        telling.found(key="open", finding=critical),
        telling.found(key="major"),
        telling.found(Channel.SARIF, finding=critical),
    ]
    ignored, *_ = [telling.tell(any_instance, project, one)[0].issue_id for one in told]
    with any_instance.database.write() as connection:
        set_status(connection, ignored, IssueStatus.IGNORED, any_instance.now())
    any_instance.now.advance(2 * DAY)
    found = stats(any_instance, project, days=1, category="external")
    assert found["outcomes"]["current"] == {"known_open_critical_count": 1}
    print_stats(found)
    assert "Open critical findings: 1" in " ".join(capsys.readouterr().out.split())
