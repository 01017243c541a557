import random
from dataclasses import replace

from darner.issues.events.occurrences import Sender
from darner.issues.events.recording import record_all
from darner.issues.merging import merge_issues
from darner.issues.retention import enforce_limits
from darner.records.event import Event, Raised
from darner.records.statuses import Channel
from darner.records.times import DAY
from darner.store.tables.events import events, samples
from tests.kit.events import counts, rows_of
from tests.kit.instances import NOON, make_issue, make_project, make_run


def enforce(instance, **limits):
    enforce_limits(
        replace(instance, configuration=instance.configuration.model_copy(update=limits))
    )


def record(instance, project, *all_events):
    sender = Sender(project.id, project.resource_id, Channel.SDK)
    return [one.issue_id for one in record_all(instance, sender, all_events)]


def crash(kind, **fields):
    return Event((Raised(kind, ""),), **fields)


def test_old_rows_go_and_the_count_and_samples_stay(any_instance):
    project = make_project(any_instance)
    record(any_instance, project, crash("A"), crash("A"))
    any_instance.now.advance(31 * DAY)
    record(any_instance, project, crash("A", time=NOON - DAY))
    enforce(any_instance)
    assert [row.time for row in rows_of(any_instance, events)] == [NOON - DAY]
    assert counts(any_instance) == {"A": 3}
    assert len(rows_of(any_instance, samples)) == 2


def test_a_loud_project_loses_only_its_own_oldest_rows(any_instance):
    quiet, loud = make_project(any_instance, "quiet"), make_project(any_instance, "loud")
    record(any_instance, quiet, crash("Quiet", time=1))
    record(any_instance, loud, *(crash("Loud", time=time) for time in range(10, 15)))
    enforce(any_instance, events_per_project=2)
    assert sorted(row.time for row in rows_of(any_instance, events)) == [1, 13, 14]


def test_issues_go_in_order_of_worth_and_never_while_in_use(any_instance):
    project = make_project(any_instance)

    def issue(title, age=0, **columns):
        return make_issue(any_instance, project, title=title, last_seen_at=NOON - age, **columns)

    make_run(any_instance, project, issue("queued", 9, public=True))
    make_run(any_instance, project, issue("pull request", 9, public=True), status="pr_open")
    make_run(any_instance, project, issue("had a run", 9), status="completed")
    (
        issue("recent"),
        issue("old", 5),
        issue("message", exception=False),
        issue("public", public=True),
    )
    for limit, title in zip(
        (6, 5, 4, 3, 2), ("public", "message", "old", "recent", "had a run"), strict=True
    ):
        before = counts(any_instance).keys()
        enforce(any_instance, issues_per_project=limit)
        assert before - counts(any_instance).keys() == {title}
    enforce(any_instance, issues_per_project=1)
    assert counts(any_instance).keys() == {"queued", "pull request"}


def test_an_issue_goes_with_its_events_and_what_was_merged_into_it(any_instance):
    project = make_project(any_instance)
    old, twin, _ = record(any_instance, project, crash("A", time=1), crash("B", time=2), crash("C"))
    with any_instance.database.write() as connection:
        merge_issues(connection, old, [twin])
    enforce(any_instance, issues_per_project=1)
    assert counts(any_instance) == {"C": 1}
    assert len(rows_of(any_instance, events)) == len(rows_of(any_instance, samples)) == 1


def test_the_oldest_samples_go_and_the_file_shrinks(any_instance):
    project, dice = make_project(any_instance), random.Random(1)
    file = any_instance.configuration.home / "darner.db"
    empty = file.stat().st_size if any_instance.database.is_sqlite else 0
    ids = record(any_instance, project, *(crash(kind) for kind in "ABCD"))
    make_run(any_instance, project, ids[0])
    with any_instance.database.write() as connection:
        for time, issue_id in enumerate(ids):
            large = samples.update().values(time=time, body=dice.randbytes(500_000))
            connection.execute(large.filter_by(issue_id=issue_id))
    enforce(any_instance, samples_mb=1)
    assert {row.issue_id for row in rows_of(any_instance, samples)} == {ids[0], ids[3]}
    if any_instance.database.is_sqlite:
        any_instance.database.close()
        assert file.stat().st_size - empty < 1_300_000
