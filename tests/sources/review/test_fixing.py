from concurrent.futures import ThreadPoolExecutor

from tests.kit import till
from tests.kit.delivering import code_of, on_github
from tests.kit.instances import api, personal_token
from tests.kit.reviewing import CART, CHANGE, CRASH
from tests.kit.scanning import claim


def commented(desk):
    desk.scene.comment(desk.number, "@darner review")
    desk.hear()
    return desk.latest()


def test_a_comment_leads_to_a_published_review_and_a_stacked_pull_request(desk):
    desk.sign_off()
    review = commented(desk)
    (posted,) = desk.posted()
    assert (posted.author, posted.commit) == (desk.scene.darner, desk.head)
    assert posted.verdict == "commented"
    ((path, line, text),) = posted.comments
    assert (path, line) == (CART, 2) and CRASH["title"] in text

    first, second = desk.fix(review), desk.fix(review)
    assert (first.status_code, second.json()["id"]) == (202, first.json()["id"])
    run = desk.worked(first.json()["id"])
    assert (run["status"], run["proof"]["status"]) == ("pr_open", "fails_before"), run["skip"]
    _, stacked = desk.scene.pulls()
    assert stacked.base == "quantity" and desk.scene.branches()["quantity"] == desk.head
    assert desk.scene.files(stacked.head)[CART] == till.FIXED_CART
    assert desk.latest()["findings"][0]["run_id"] == run["id"]
    again = desk.fix(review, finding_ids=[review["findings"][0]["id"]])
    assert (code_of(again), len(desk.listed("runs"))) == ((409, "finding_has_fix"), 1)


def test_a_comment_leads_to_one_commit_on_the_branch(desk):
    desk.sign_off()
    review, before = commented(desk), desk.scene.messages("quantity")
    run = desk.worked(desk.fix(review, delivery="commit").json()["id"])
    assert (run["status"], run["delivery"]) == ("completed", "commit"), run["skip"]
    assert desk.scene.messages("quantity")[:-1] == before
    assert desk.scene.files("quantity")[CART] == till.FIXED_CART
    assert len(desk.scene.pulls()) == 1


def test_no_sign_off_no_forge_sign_in_a_fork_and_a_moved_head_each_start_nothing(desk):
    review, scene = desk.reviewed(), desk.scene
    assert code_of(desk.fix(review)) == (409, "sign_off_required")
    desk.sign_off()

    unknown = api(desk.instance, personal_token(desk.instance, desk.project, "maintainer"))
    assert code_of(desk.fix(review, unknown)) == (403, "forge_sign_in_required")

    scene.add_collaborator("guest", "read")
    offered = {CART: CHANGE[CART] + "# From a fork.\n"}
    forked = desk.reviewed(number := scene.open_fork_pull(offered, "An offer", "guest"))
    assert (forked["status"], len(desk.posted(number)[0].comments)) == ("published", 1)
    assert code_of(desk.fix(forked)) == (409, "pull_request_from_fork")

    scene.push("quantity", {"NOTES.md": "Soon.\n"})
    assert code_of(desk.fix(review)) == (409, "head_moved")
    assert desk.listed("runs") == desk.listed("issues") == []


@on_github
def test_a_person_who_cannot_push_and_a_withdrawn_sign_off_start_nothing(desk):
    desk.sign_off()
    review = desk.reviewed()
    desk.scene.add_collaborator("owner", "read")
    assert code_of(desk.fix(review)) == (403, "push_access_required")
    assert code_of(desk.fix(review, finding_ids=[review["id"]])) == (404, "finding_not_found")
    desk.http.delete("/v1/review-sign-off")
    assert code_of(desk.fix(review)) == (409, "sign_off_required")
    assert desk.listed("runs") == []


@on_github
def test_clicks_at_the_same_moment_start_one_run_for_the_worst_finding_first(
    new_desk, any_instance
):
    desk = new_desk(on=any_instance)
    desk.sign_off()
    desk.finds(claim(CART, 1, end_line=2, severity="minor"), CRASH)
    review = desk.reviewed()
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(desk.fix, [review] * 3))
    (run,) = desk.listed("runs")
    assert {answer.json()["id"] for answer in answers} == {run["id"]}
    assert [one["severity"] for one in review["findings"]] == ["major", "minor"]
    assert desk.latest()["fixes"][0]["finding_ids"] == [one["id"] for one in review["findings"]]
    entries = desk.listed("audit")
    assert [one["action"] for one in entries].count("review.fix") == 1

    assert desk.post(run, "cancel").status_code == 200
    second = desk.fix(review).json()
    assert second["id"] != run["id"] and second["issue_id"] == run["issue_id"]
