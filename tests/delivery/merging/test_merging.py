"""darner merges by itself, on a real Gitea and on the fake GitHub."""

from itertools import count

import pytest
from sqlalchemy import insert, select, update

from darner.cli.printing.run_page import print_run_page
from darner.delivery.merging import advancing as merging
from darner.delivery.merging import proofs as merging_proofs
from darner.delivery.merging.proofs import prove_moved_fixes
from darner.delivery.pulls import following
from darner.errors.reading import events_in_text
from darner.issues.events.logs import record_log
from darner.projects.forge.accounts import add_account
from darner.publishing.merge_reading import read_snapshot
from darner.records.times import DAY, HOUR, MINUTE
from darner.store.tables.issues import issues
from darner.store.tables.pull_requests import handovers, pull_requests
from darner.store.tables.runs import runs
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.forges import OWNER, Fault
from tests.kit.linked import poll, url_of
from tests.kit.merging import CHECK, ending
from tests.kit.shipping import cart_with
from tests.kit.working import model  # noqa: F401


def test_darner_merges_a_fix_that_resolves_and_then_each_kind_of_follow_up_starts(
    new_merger,
    model,  # noqa: F811
):
    shop = new_merger(queue=True)
    fix = shop.new_error("KeyError", till.GOOD_PATCH)
    assert fix["progress"] == {"stage": "waiting_for_checks", "step": 5, "steps": 6}
    assert shop.follow(MINUTE) and shop.run(fix["id"])["pull_request"]["ci"] == "awaited"
    fix = shop.landed(fix)
    assert (ending(fix), fix["status"], fix["progress"]) == (("merged", True), "completed", None)
    assert fix["pull_request"]["ci"] == "passed"
    assert shop.scene.files("main")["till/cart.py"] == till.FIXED_CART
    assert "skip" not in shop.scene.messages("main")[1]

    shop.go_live()
    assert shop.issue(fix["issue_id"])["status"] == "resolved"
    shop.wait(DAY)
    shop.crash()
    shop.wait()
    again = shop.landed(shop.answer(fix["issue_id"], cart_with("DEFAULT = 1")))
    assert (again["lineage"]["relation"], ending(again)) == ("recurrence", ("merged", True))

    shop.go_live()
    shop.wait(13 * DAY)
    model.answer = lambda request: {"tool_calls": [till.submit(fixable=False)]}
    issue_id = shop.crash("TypeError", times=2)
    shop.wait()
    remedy = shop.work_off(shop.last_run(issue_id)["id"])
    assert remedy["lineage"]["relation"] == "regression"
    revert = shop.landed(shop.run(remedy["revert"]["run_id"]))
    assert (ending(revert), revert["status"]) == (("held", ["person_merges"]), "pr_open")
    assert shop.merged_by_darner() == [True, True]


def set_issue(shop, run, **columns):
    with shop.instance.database.write() as connection:
        connection.execute(update(issues).filter_by(id=run["issue_id"]).values(columns))


@on_github
def test_a_fix_of_doubtful_provenance_is_never_merged(merger):
    shop, number = merger, iter(range(99))

    def fix(issue=(), **columns):
        issue_id = shop.other_issue(f"Error{next(number)}Error")
        if issue:
            set_issue(shop, {"issue_id": issue_id}, **issue)
        return shop.mergeable(issue_id, **columns)

    yours = ["person_merges"]
    cases = [
        (fix(source_origin="client_reported"), ["client_reported_commit"]),
        (fix(source_origin="client_reported_repository"), ["client_reported_commit"]),
        (fix(source_origin="repository"), yours),
        (fix(source_origin=None), yours),
        (fix(public=True), ["public_source"]),
        (fix({"channel": "log"}), yours),
        (fix({"channel": "forge", "source": "report"}), [*yours, "draft"]),
        (fix(autonomy="open_pr"), yours),
        (turns_public := fix(), ["public_source"]),
        (takes_in_a_log := fix(), yours),
        (questioned := fix(), ["changes_requested"]),
    ]
    set_issue(shop, turns_public, public=True)
    logged = events_in_text(till.TRACEBACK.replace("KeyError", "Error9Error"))
    receipt = record_log(shop.instance, shop.project.id, shop.project.resource_id, logged)
    assert receipt.issue_ids == [takes_in_a_log["issue_id"]]
    shop.scene.comment(questioned["pull_request"]["number"], "@darner use a default")
    poll(shop.instance)
    shop.follow(MINUTE)
    set_issue(shop, turns_public, public=False)
    for run, _ in cases:
        shop.report(run)
    shop.follow(HOUR)
    assert [ending(shop.run(run["id"])) for run, _ in cases] == [("held", why) for _, why in cases]
    assert {pull.state for pull in shop.scene.pulls()} == {"open"}


@on_github
def test_a_fix_that_a_person_approved_is_theirs_to_merge(merger):
    merger.patch(publication="approval")
    waiting = merger.mergeable()
    merger.patch(publication="automatic")
    run = merger.landed(merger.approve(waiting))
    assert (ending(run), run["status"]) == (("held", ["person_merges"]), "pr_open")


@on_github
def test_a_run_that_was_queued_before_merging_came_on_is_a_person_s(merger):
    merger.patch(publication="shadow")
    shadowed = merger.mergeable()
    merger.instance.now.advance(DAY)
    merger.patch(publication="automatic")
    assert merger.post(shadowed, "publish").is_success
    assert ending(merger.landed(merger.worked(shadowed["id"]))) == ("held", ["person_merges"])


@on_github
@pytest.mark.parametrize(
    ("files", "ends"),
    [
        ({"NEWS": "Unrelated.\n"}, ("merged", True)),
        ({"till/__init__.py": "raise SystemError\n"}, ("held", ["unproven"])),
    ],
)
def test_a_moved_base_is_proved_again_before_the_merge(merger, model, files, ends):  # noqa: F811
    run = merger.worked(merger.queued(autonomy="merge", issue_id=merger.crash()))
    merger.scene.push("main", files)
    assert merger.landed(run)["status"] == "pr_open"
    [proof] = prove_moved_fixes(merger.instance)
    assert prove_moved_fixes(merger.instance) == []
    proof.join()
    assert ending(merger.landed(run)) == ends
    assert merger.scene.pulls()[0].state == {"merged": "merged", "held": "open"}[ends[0]]


@on_github
def test_a_proof_that_keeps_failing_holds_the_fix(merger, monkeypatch):
    monkeypatch.setattr(merging_proofs, "fetch_repository", None)
    run = merger.mergeable()
    merger.scene.push("main", {"NEWS": "Unrelated.\n"})
    merger.landed(run)
    for _ in range(merging_proofs.ATTEMPTS + 1):
        assert ending(merger.run(run["id"]))[0] == "waiting_for_checks"
        [proof] = prove_moved_fixes(merger.instance)
        proof.join()
        merger.follow(merging_proofs.LEASE_SECONDS)
    assert ending(merger.run(run["id"])) == ("held", ["unproven"])


class Killed(BaseException):
    pass


@on_github
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("fault", [Fault.BEFORE, Fault.AFTER])
def test_a_restart_at_the_merge_call_ends_in_one_merge(merger, monkeypatch, fault):
    run, advance = merger.mergeable(), merging.advance
    merger.follow(MINUTE)
    merger.report(run)

    def dying(to, fix, settings, terms, now, store, _):
        stores = iter([store])
        advance(to, fix, settings, terms, now, lambda fix: next(stores, lambda _: None)(fix))
        raise Killed

    merger.scene.faults.fail_write(1, fault)
    with monkeypatch.context() as patched:
        patched.setattr(merging, "advance", dying)
        merger.follow(MINUTE)
    assert merger.scene.faults.fired
    merger.follow(following.LEASE_SECONDS)
    assert ending(merger.run(run["id"])) == ("merged", True)
    assert (len(merger.scene.messages("main")), merger.merged_by_darner()) == (2, [True])


@on_github
def test_a_pause_or_a_freeze_takes_a_fix_out_of_the_queue_until_it_ends(new_merger):
    shop = new_merger(queue=True)
    run = shop.in_the_queue()
    for reason, switch in [
        ("paused", lambda on: shop.http.patch("/v1/controls", json={"paused": on})),
        ("freeze", lambda on: shop.patch(merge_schedule={"frozen": on})),
    ]:
        switch(True)
        shop.follow()
        assert ending(shop.run(run["id"])) == ("waiting_for_checks", reason)
        assert shop.scene.queued() == []
        switch(False)
        shop.follow()
        assert shop.scene.queued() == [1]
    assert shop.run(run["id"])["progress"] == {"stage": "merge_queued", "step": 6, "steps": 6}


def remove_the_forge(shop):
    [account] = shop.http.get("/v1/forges").json()["data"]
    shop.http.delete(f"/v1/forges/{account['id']}")


def another_branch_and_back(shop):
    shop.instance.now.advance(1)
    shop.scene.push("release", {"NEWS": "Released.\n"})
    link = {"project_id": shop.project.id, "url": url_of(shop.scene)}
    for branch in ("release", "main"):
        assert shop.http.put(
            "/v1/git-connection", json=link | {"production_branch": branch}
        ).is_success


def off_and_on(shop):
    shop.instance.now.advance(1)
    shop.patch(enabled=False)
    shop.patch(enabled=True)


@on_github
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (off_and_on, "settings_changed"),
        (another_branch_and_back, "settings_changed"),
        (lambda shop: shop.patch(autonomy="open_pr"), "settings_changed"),
        (
            lambda shop: shop.http.delete(f"/v1/git-connection?project_id={shop.project.id}"),
            "repository_changed",
        ),
        (remove_the_forge, "repository_changed"),
        (lambda shop: shop.http.delete(f"/v1/projects/{shop.project.id}"), None),
    ],
)
def test_taking_the_leave_away_stops_a_queued_fix_for_good(new_merger, change, reason):
    shop = new_merger(queue=True)
    run = shop.in_the_queue()
    change(shop)
    shop.follow()
    assert shop.scene.queued() == []
    if reason:
        shop.set(enabled=True, autonomy="merge", publication="automatic")
        shop.follow(DAY)
        assert (ending(shop.run(run["id"])), shop.scene.queued()) == (("stopped", reason), [])


@on_github
@pytest.mark.parametrize("status", ["resolved", "ignored"])
def test_closing_its_issue_takes_a_fix_out_of_the_queue_for_good(new_merger, status):
    shop = new_merger(queue=True)
    run = shop.in_the_queue()
    for new in (status, "open"):
        assert shop.http.patch(f"/v1/issues/{run['issue_id']}", json={"status": new}).is_success
        shop.follow()
        assert (ending(shop.run(run["id"])), shop.scene.queued()) == (
            ("held", ["issue_closed"]),
            [],
        )


@on_github
@pytest.mark.parametrize("visibility", ["public", "internal"])
def test_a_fix_is_held_once_its_repository_is_not_private(merger, visibility):
    run = merger.mergeable()
    merger.follow(MINUTE)
    merger.scene.repo.visibility = visibility
    assert ending(merger.landed(run)) == ("held", ["public_repository"])


@on_github
@pytest.mark.parametrize("queue", [False, True])
def test_nothing_merges_once_no_owner_can_push(new_merger, queue):
    shop = new_merger(queue=queue)
    run = shop.mergeable()
    shop.scene.add_collaborator(OWNER, "read")
    assert ending(shop.landed(run)) == ("stopped", "permission_missing")
    assert (shop.scene.pulls()[0].state, shop.scene.queued()) == ("open", [])


@on_github
@pytest.mark.parametrize("nth", [0, 1, 2])
@pytest.mark.parametrize("change", ["relink", "delete"])
def test_nothing_merges_for_a_project_that_is_relinked_or_deleted_before_or_during_a_reading(
    merger, new_scene, monkeypatch, change, nth
):
    run, readings, answers = merger.mergeable(), count(1), []
    merger.follow(MINUTE)
    merger.report(run)

    def leave():
        if change == "delete":
            return merger.http.delete(f"/v1/projects/{merger.project.id}")
        other = new_scene()
        add_account(merger.instance, other.connection)
        link = {"project_id": merger.project.id, "url": url_of(other)}
        return merger.http.put("/v1/git-connection", json=link)

    def overtaken(*given):
        if next(readings) == nth:
            answers.append(leave())
        return read_snapshot(*given)

    monkeypatch.setattr("darner.publishing.merging.read_snapshot", overtaken)
    if nth == 0:
        answers.append(leave())
    merger.follow(MINUTE)
    merger.follow(HOUR)
    assert [answer.is_success for answer in answers] == [True]
    assert merger.scene.pulls()[0].state == "open"
    if change == "relink":
        assert ending(merger.run(run["id"])) == ("stopped", "repository_changed")


@on_github
@pytest.mark.parametrize("nth", [1, 2])
def test_a_change_of_settings_during_either_reading_voids_the_verdict(merger, monkeypatch, nth):
    run, readings = merger.mergeable(), count(1)
    merger.follow(MINUTE)
    merger.report(run)

    def overtaken(*given):
        if next(readings) == nth:
            merger.patch(merge_schedule={"frozen": True})
        return read_snapshot(*given)

    monkeypatch.setattr("darner.publishing.merging.read_snapshot", overtaken)
    merger.follow(MINUTE)
    assert ending(merger.run(run["id"])) == ("waiting_for_checks", "freeze")


@on_github
def test_a_person_may_start_ci_early_and_may_merge_first(merger):
    run = merger.mergeable()
    assert merger.post(run, "ci").is_success
    merger.follow()
    merger.follow(2 * MINUTE)
    run = merger.run(run["id"])
    assert (ending(run), run["pull_request"]["ci"]) == (("waiting_for_checks", None), "awaited")
    merger.report(run)
    assert ending(merger.merge(run)) == ("merged", False)
    assert merger.merged_by_darner() == [False]


@on_github
@pytest.mark.parametrize("is_revised", [True, False])
def test_failed_ci_gets_one_revision_which_never_merges_itself(merger, is_revised, capsys):
    run = merger.mergeable()
    merger.follow(MINUTE)
    merger.report(run, "failure")
    merger.follow(MINUTE)
    merger.follow(MINUTE)
    revision = merger.last_run(run["issue_id"])
    assert (revision["trigger"], ending(revision)[0]) == ("revision", "waiting_for_checks")
    if is_revised:
        merger.answer(run["issue_id"], till.GOOD_PATCH | cart_with("DEFAULT = 1"))
    else:
        assert merger.post(revision, "cancel").is_success
    merger.follow()
    run = merger.landed(run)
    ends = ("held", ["person_merges"]) if is_revised else ("stopped", "checks_failed")
    assert (ending(run), run["status"]) == (ends, "pr_open")
    print_run_page(merger.http.get(f"/v1/runs/{run['id']}").json())
    shown = capsys.readouterr().out
    assert f"Merge: {ends[0]}" in shown and "yours to review" in shown


@on_github
def test_a_held_fix_whose_ci_fails_is_left_alone(merger):
    run = merger.mergeable(source_origin="repository")
    merger.follow(MINUTE)
    merger.report(run, "failure")
    merger.follow(MINUTE)
    merger.follow(MINUTE)
    assert [one["pull_request"]["ci"] for one in merger.listed()] == ["failed"]


@on_github
def test_a_thousand_waiting_fixes_take_one_thread_and_let_a_new_one_go_first(merger):
    instance, old = merger.instance, merger.mergeable()
    merger.follow(MINUTE)
    with instance.database.write() as connection:
        for table, key in ((runs, "id"), (handovers, "run_id"), (pull_requests, "run_id")):
            row = connection.execute(select(table).filter_by(**{key: old["id"]})).one()._asdict()
            own = (key, "issue_id") if table is pull_requests else (key,)
            copies = [row | dict.fromkeys(own, str(n)) for n in range(1000)]
            connection.execute(insert(table), copies)
    instance.now.advance(HOUR)
    new = merger.mergeable(merger.other_issue("TypeError"))
    instance.now.advance(MINUTE)
    [check] = following.follow_pull_requests(instance)
    check.join()
    assert merger.run(new["id"])["pull_request"]["ci"] == "awaited"


@on_github
def test_what_would_hold_every_fix_is_known_before_the_first(new_shipper):
    shop = new_shipper(deployed=False)

    def codes():
        return [one["code"] for one in shop.listed("merge-obstacles")]

    assert codes() == ["no_trusted_deploys", "no_required_checks"]
    shop.deploy()
    shop.scene.protect([CHECK])
    assert codes() == []
