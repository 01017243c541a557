"""The overview, issues, runs and approvals, through a plain client."""

import html
import re
from dataclasses import replace

import pytest

from darner.records.failures import FailureCode
from darner.records.proof import ProofReason, ProofStatus
from darner.records.review import Review, ReviewVerdict
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.records.times import DAY, HOUR
from darner.server.web.remedies import PAGES
from darner.store.columns import new_id
from tests.kit import till
from tests.kit.browser import surfer
from tests.kit.delivering import new_shop, on_github, shop  # noqa: F401
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.handovers import BLOCKED, DIAGNOSIS, handover, privileged_on
from tests.kit.instances import api, make_issue, make_project, make_run
from tests.kit.results import finished_run, proven_result
from tests.kit.shipping import new_shipper, shipper  # noqa: F401
from tests.kit.working import FILES, fix_the_till, role_of, till_issue, till_project, till_run, work

# ruff: noqa: F811


def text_of(answer, status=200):
    assert answer.status_code == status, answer.url
    body = answer.text[answer.text.index("<main") :]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def test_each_page_of_an_empty_project_says_what_comes_next(instance):
    here, client = f"/projects/{make_project(instance).id}", surfer(instance)
    overview = text_of(client.get("/"))
    assert "darner is off" in overview
    assert "No model is configured" in overview
    assert "No open issues" in text_of(client.get(f"{here}/issues"))
    assert "No runs yet" in text_of(client.get(f"{here}/runs"))
    assert "Nothing waits" in text_of(client.get(f"{here}/approvals"))


def test_the_overview_counts_the_window_and_flags_a_resource(any_instance):
    project, now = make_project(any_instance, enabled=True), any_instance.now()
    make_issue(any_instance, project, last_seen_at=now - 20 * DAY)
    for _ in range(3):
        make_run(any_instance, project, status="pr_open", pull_request_opened_at=now)
    client = surfer(any_instance)
    page = text_of(client.get(f"/projects/{project.id}"))
    assert "Issues seen 4 Taken on 3 Pull requests 3 Merged 0" in page
    assert "1 flagged" in page
    assert "$0.00 of $20.00 today" in page
    assert "Issues seen 3 " in text_of(client.get(f"/projects/{project.id}?days=7"))


def test_issues_are_searched_filtered_and_paged(instance):
    project, client = make_project(instance), surfer(instance)
    for number in range(27):
        make_issue(instance, project, title=f"KeyError {number}", event_count=number)
    make_issue(instance, project, title="Timeout", status="resolved")
    path = f"/projects/{project.id}/issues"
    assert "No issue matches" in text_of(client.get(f"{path}?search=timeout"))
    assert "Timeout" in text_of(client.get(f"{path}?search=timeout&status=all&source="))
    first = client.get(f"{path}?order=event_count.desc")
    onward = html.unescape(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    assert re.findall(r"KeyError (\d+)", text_of(client.get(onward))) == ["1", "0"]
    assert "order" in text_of(client.get(f"{path}?order=sideways"), 400)


def test_a_sparkline_has_a_bar_for_each_hour_with_events(any_instance):
    project, now = make_project(any_instance), any_instance.now()
    for ago in (0, 0, 3 * HOUR, 30 * HOUR):
        issue = till_issue(any_instance, project, time=now - ago)
    drawn = surfer(any_instance).get(f"/issues/{issue}/events.svg").text
    assert re.findall(r'height="([\d.]+)"', drawn) == [*["1"] * 20, "12.0", "1", "1", "22.0"]


def test_a_trace_from_a_log_gets_its_source_from_the_repository(instance, tmp_path):
    issue = till_issue(instance, till_project(instance, tmp_path / "till"))
    page = text_of(surfer(instance).get(f"/issues/{issue}"))
    assert '1def quantity_of(item): 2 return item["quantity"]' in page
    assert "Why no run started" in page


def test_a_secret_in_the_quoted_source_is_hidden(instance, tmp_path):
    secret = "hunter22-" + new_id()
    files = FILES | {"till/cart.py": FILES["till/cart.py"].replace("\n\n", f"\n# {secret}\n", 1)}
    project = till_project(instance, tmp_path / "till", files)
    path, client = f"/issues/{till_issue(instance, project)}", surfer(instance)
    assert secret in client.get(path).text
    values = {"project_id": project.id, "values": {"KEY": secret}}
    api(instance).put("/v1/secrets", json=values).raise_for_status()
    assert secret not in client.get(path).text


def test_a_maintainer_resolves_an_issue_and_starts_a_run_and_a_viewer_does_not(instance):
    project = make_project(instance, enabled=True)
    issue = make_issue(instance, project)
    page, start = f"/issues/{issue}", f"/projects/{project.id}/runs"
    viewer, maintainer = (surfer(instance, project, role) for role in ("viewer", "maintainer"))
    assert "Resolve" not in text_of(viewer.get(page))
    assert "only reads" in text_of(viewer.submit(f"{page}/status", {"status": "ignored"}, page))
    assert "only reads" in text_of(viewer.submit(start, {"issue_id": issue}, page))
    started = maintainer.submit(start, {"issue_id": issue}, page)
    assert "Cancel the run" in text_of(started)
    run = started.url.path
    assert "was cancelled" in text_of(maintainer.submit(f"{run}/cancel", page=run))
    assert "Reopen" in text_of(maintainer.submit(f"{page}/status", {"status": "resolved"}, page))


def test_another_projects_pages_are_not_found(instance):
    theirs, mine = make_project(instance, "theirs"), make_project(instance, "mine")
    issue = make_issue(instance, theirs, title="Theirs")
    run, client = make_run(instance, theirs, issue), surfer(instance, mine)
    paths = [f"/projects/{theirs.id}{page}" for page in ("", "/issues", "/runs", "/approvals")]
    paths += [f"/issues/{issue}", f"/issues/{issue}/events.svg", f"/runs/{run}"]
    for path in (*paths, f"/runs/{run}/transcript", f"/runs/{new_id()}", "/projects/%00"):
        assert "Theirs" not in text_of(client.get(path), 404)


def test_every_status_and_reason_has_a_page(instance):
    project, client = make_project(instance), surfer(instance)
    cases = [{"status": "completed", "pull_request_skipped": code} for code in SkipCode]
    cases += [{"status": "failed", "failure_code": code} for code in FailureCode]
    for columns in cases:
        page = text_of(client.get(f"/runs/{make_run(instance, project, **columns)}"))
        assert list(columns.values())[1].message.replace("`", "") in page
    for status in (RunStatus.QUEUED, RunStatus.FIXING, RunStatus.NOT_ELIGIBLE):
        make_run(instance, project, status=status)
        assert "1 run " in text_of(client.get(f"/projects/{project.id}/runs?status={status}"))


def test_a_run_on_a_forge_s_issue_names_and_links_it(instance):
    project, client = make_project(instance), surfer(instance)
    url = "https://forge.example/acme/shop/issues/12"
    issue = make_issue(instance, project, source="report", channel="forge", url=url, title="<Sum>")
    page = client.get(f"/runs/{make_run(instance, project, issue)}")
    assert "<title>Fix for #12: &lt;Sum&gt;" in page.text and f'href="{url}"' in page.text
    assert "Fix for #12: <Sum>" in text_of(client.get(f"/projects/{project.id}/runs"))


def test_a_fix_with_no_test_says_why(instance):
    fix = replace(proven_result().fix, no_test="not_observable", why_no_test="It only logs.")
    run = finished_run(instance, make_project(instance), proven_result(fix=fix))
    assert "Not observable. It only logs." in text_of(surfer(instance).get(f"/runs/{run}"))


@on_github
def test_a_blocked_fix_shows_its_findings_and_holds(shop):
    run = shop.opened(review=BLOCKED)
    page = text_of(surfer(shop.instance).get(f"/runs/{run['id']}"))
    assert "till/cart.py:2 A quantity of None still crashes." in page
    assert "did not pass darner's review. Read the findings" in page
    assert "make Passed 0 1.0 s" in page


@on_github
def test_approving_names_the_diff_that_was_shown(shop):
    shop.set(publication="approval")
    run, client = shop.worked(shop.fixed()), surfer(shop.instance, shop.project, "maintainer")
    page, approve = f"/projects/{shop.project.id}/approvals", f"/runs/{run['id']}/approve"
    assert f'name="diff_sha256" value="{run["diff_sha256"]}"' in client.get(page).text
    assert "Proven Checks passed Passed review" in text_of(client.get(page))
    issue = text_of(client.get(f"/issues/{run['issue_id']}"))
    assert ("Follow the run" in issue, "Why no" in issue) == (True, False)
    assert "not the ones" in text_of(client.submit(approve, {"diff_sha256": "0" * 64}, page))
    assert shop.run(run["id"])["status"] == "awaiting_approval"
    assert "Nothing waits" in text_of(client.submit(f"/runs/{run['id']}/reject", page=page))
    assert shop.run(run["id"])["pull_request_skipped"] == "declined"


@on_github
def test_only_the_owner_is_offered_to_open_a_held_fix(new_shop):
    shop = new_shop(privileged_on("pull_request_target"))
    owner = surfer(shop.instance)
    run, here = shop.worked(shop.fixed()), f"/projects/{shop.project.id}"
    seen = text_of(surfer(shop.instance, shop.project, "maintainer").get(f"{here}/approvals"))
    assert "job preview, on pull_request_target" in seen
    assert "Open anyway" not in seen
    shop.record_logins()
    hashes = {
        "diff_sha256": run["diff_sha256"],
        "jobs_sha256": run["held_workflows"]["jobs_sha256"],
    }
    assert "opening the fix" in text_of(owner.submit(f"{here}/runs/{run['id']}/open", hashes))
    assert shop.worked(run["id"])["status"] == "pr_open"


@on_github
def test_a_follow_up_links_to_the_fix_that_it_follows(shipper):
    fix = shipper.live()
    follow_up = shipper.new_error()
    client = surfer(shipper.instance)
    assert f"traced to the fix of run {fix['id'][:8]}" in text_of(
        client.get(f"/runs/{follow_up['id']}")
    )
    page = text_of(client.get(f"/runs/{fix['id']}"))
    assert "A new error was traced to the fix." in page
    assert "Fix is live" in page
    assert "Review it, then merge it" not in page


@on_github
def test_characters_that_reorder_or_hide_code_are_spelled_out(shop):
    files = till.GOOD_PATCH | {"till/cart.py": till.FIXED_CART + "# \u202e safe\x1b[8m\n"}
    run = shop.fixed(files, diagnosis=replace(DIAGNOSIS, summary="half \ud800 a pair"))
    shop.set(publication="shadow")
    page = text_of(surfer(shop.instance).get(f"/runs/{shop.worked(run)['id']}"))
    assert r"# \u202e safe\x1b[8m" in page


def test_the_transcript_has_each_call_and_hides_a_secret_set_later(instance, tmp_path, model):
    project = till_project(instance, tmp_path / "till")
    run, seen_midway = till_run(instance, project), []
    path = f"/v1/runs/{run}/transcript"

    def answer(request):
        if role_of(request) == "reviewer":
            seen_midway.extend(api(instance).get(path).json()["data"])
        return fix_the_till(request)

    model.answer = answer
    work(instance)
    assert {one["reply"] for one in seen_midway} == {None}
    client = surfer(instance)
    page = text_of(client.get(f"/runs/{run}/transcript"))
    assert "3 calls" in page
    assert "KeyError: 'quantity'" in page
    assert f"new: {till.MENDED}" in page
    values = {"project_id": project.id, "values": {"KEY": "test_no_quantity"}}
    api(instance).put("/v1/secrets", json=values).raise_for_status()
    assert "test_no_quantity" not in client.get(f"/runs/{run}/transcript").text


def test_a_proven_fix_with_no_forge_reads_as_a_success_and_gives_its_diff(
    instance, tmp_path, model
):
    run = till_run(instance, till_project(instance, tmp_path / "till"))
    work(instance)
    client = surfer(instance)
    page = text_of(client.get(f"/runs/{run}"))
    assert "Fix written Download the diff The fix is proven, and passed review" in page
    diff = api(instance).get(f"/v1/runs/{run}").json()["diff"]
    assert client.get(f"/runs/{run}/fix.diff").text == diff
    stranger = surfer(instance, make_project(instance, "other"))
    assert stranger.get(f"/runs/{run}/fix.diff").status_code == 404


def test_a_run_that_left_nothing_offers_a_new_one(instance):
    project, client = make_project(instance), surfer(instance)
    page = f"/runs/{make_run(instance, project, status='failed', failure_code='timed_out')}"
    assert "Start a new run" in text_of(client.get(page))
    assert "Start a new run" not in text_of(surfer(instance, project, "viewer").get(page))
    assert client.get(f"{page}/fix.diff").status_code == 404


@on_github
def test_a_build_that_still_fails_and_a_change_that_nobody_read_say_so(shop):
    verdict, stop = handover().result.verdict, ProofReason.BUILD_STILL_FAILS
    refuted = replace(verdict.proof, status=ProofStatus.REFUTED, reason=stop)
    run = shop.fixed(verdict=replace(verdict, proof=refuted), review=Review(ReviewVerdict.ERROR, 0))
    shop.set(publication="shadow")
    page = text_of(surfer(shop.instance).get(f"/runs/{shop.worked(run)['id']}"))
    assert "After the fix Fails" in page
    assert "No reviewer has read this change." in page
    assert "is proven" not in page


@pytest.mark.parametrize(
    ("code", "path"),
    [
        (FailureCode.DARNER_DISABLED, "/settings"),
        (FailureCode.ISSUE_LIMIT, "/settings/requests"),
        (FailureCode.NO_MODEL, "/settings/model"),
    ],
)
def test_a_remedy_links_to_the_page_that_does_what_its_command_does(instance, code, path):
    project = make_project(instance)
    run = make_run(instance, project, status="not_eligible", failure_code=code)
    assert f'{project.id}{path}">Settings / ' in surfer(instance).get(f"/runs/{run}").text


def test_each_page_that_a_remedy_names_is_in_the_menu(instance):
    here = f"/projects/{make_project(instance).id}"
    linked = re.findall(rf'href="{here}([^"]*)"', surfer(instance).get(f"{here}/settings").text)
    assert set(PAGES.values()) <= set(linked)
