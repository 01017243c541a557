import pytest

from darner.forges.github.forge import GitHubForge
from darner.projects.secrets import set_secrets
from darner.sources.review.turns import LEASE_SECONDS
from darner.sources.review.working import work_reviews
from tests.kit import till
from tests.kit.delivering import code_of, on_github
from tests.kit.forges import Fault
from tests.kit.memory_forge import Killed
from tests.kit.model_server import HttpError
from tests.kit.reviewing import CART, CRASH
from tests.kit.scanning import claim
from tests.kit.working import set_controls

pytestmark = on_github

LEAK = claim(CART, 2, rule="injection", title="A quantity reaches a query", severity="critical")


def later(desk, seconds=LEASE_SECONDS):
    desk.instance.now.advance(seconds)
    work_reviews(desk.instance)
    return desk.latest()


def standing(review):
    return review["status"], review["reason"] and review["reason"]["code"]


@pytest.mark.parametrize("fault", [Fault.BEFORE, Fault.RATE_LIMIT])
def test_a_failed_post_ends_in_one_review_and_no_second_scan(desk, fault):
    desk.scene.faults.fail_write(1, fault)
    desk.reviewed()
    assert desk.scene.faults.fired
    desk.scene.hub.advance(5)
    assert standing(later(desk)) == ("published", None)
    assert (len(desk.posted()), len(desk.model.requests)) == (1, 2)


def test_a_crash_after_the_post_ends_in_one_review_and_no_second_scan(desk, monkeypatch):
    post = GitHubForge.ensure_review

    def post_and_die(*arguments):
        post(*arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(GitHubForge, "ensure_review", post_and_die)
        desk.reviewed()
    assert standing(later(desk, 1)) == ("publishing", None)
    review = later(desk)
    assert (review["status"], review["findings"][0]["published"]) == ("published", True)
    assert (len(desk.posted()), len(desk.model.requests)) == (1, 2)


def test_a_review_that_could_not_be_posted_is_posted_on_request_without_a_new_scan(desk):
    scans = desk.model.answer

    def lose_the_repository(request):
        desk.scene.installation.repos.clear()
        return scans(request)

    desk.model.answer = lose_the_repository
    failed = desk.reviewed()
    assert standing(failed) == ("failed", "forge_trouble") and failed["findings"]
    desk.scene.installation.repos.append(desk.scene.repo)
    again = desk.reviewed()
    assert (again["id"], again["status"]) == (failed["id"], "published")
    assert (len(desk.posted()), len(desk.model.requests)) == (1, 2)


def test_nothing_is_spent_while_paused_nor_on_a_head_that_has_moved(desk):
    set_controls(desk.instance, paused=True)
    assert standing(desk.reviewed()) == ("queued", "feature_paused")
    for _ in range(4):
        assert later(desk)["status"] == "queued"
    desk.scene.push("quantity", {"NOTES.md": "Soon.\n"})
    set_controls(desk.instance, paused=False)
    assert standing(later(desk)) == ("failed", "head_moved")
    assert desk.model.requests == []


def test_a_model_that_refuses_fails_the_review_and_posts_nothing(desk):
    desk.model.answer = lambda _: HttpError(400, {"error": {"message": "No."}})
    assert standing(desk.reviewed()) == ("failed", "model_request_rejected")
    desk.finds(CRASH)
    assert desk.posted() == []
    assert desk.reviewed()["status"] == "published"


def test_a_security_finding_stays_off_a_public_repository_and_gets_no_fix(new_desk):
    desk = new_desk(private=False)
    desk.sign_off()
    desk.scene.push("quantity", {"till/query.py": "QUERY = input()\n"})
    desk.finds(LEAK | {"path": "till/query.py", "line": 1}, CRASH)
    review = desk.reviewed()
    leak, crash = review["findings"]
    assert (leak["title"], leak["published"], crash["published"]) == (LEAK["title"], False, True)
    (posted,) = desk.posted()
    assert "query" not in repr(posted) and len(posted.comments) == 1
    assert review["offer"]["finding_ids"] == [crash["id"]]
    assert code_of(desk.fix(review, finding_ids=[leak["id"]])) == (409, "finding_withheld")


def test_a_repository_that_is_made_public_later_gets_no_fix_of_a_security_finding(desk):
    desk.sign_off()
    desk.finds(LEAK)
    review = desk.reviewed()
    assert LEAK["title"] in desk.posted()[0].text
    desk.scene.repo.visibility = "public"
    assert code_of(desk.fix(review)) == (409, "nothing_to_fix")


def test_a_secret_reaches_neither_the_model_nor_the_forge_nor_the_api(desk):
    secret = "correct-horse-battery"
    set_secrets(desk.instance, desk.project.id, {"KEY": secret})
    desk.scene.push("quantity", {CART: till.CART.replace("\n\n\n", f"\n# {secret}\n\n", 1)})
    desk.finds(CRASH | {"explanation": f"It sends {secret}."})
    review = desk.reviewed()
    assert review["findings"][0]["excerpt"]["lines"][2].startswith("# ")
    assert secret not in repr([review, desk.posted(), desk.model.requests[0]])
