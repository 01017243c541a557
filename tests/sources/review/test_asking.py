import logging

from darner.forges.records import Commented
from darner.projects.forge.accounts import forge_of
from darner.projects.links import link_of
from darner.records.pulls import Person
from darner.sources.forge_polls.listening import handle_all
from darner.sources.review.working import work_reviews
from tests.kit.delivering import code_of, on_github
from tests.kit.instances import api, personal_token
from tests.kit.linked import watched_project
from tests.kit.reviewing import CART, CHANGE
from tests.kit.scanning import is_scan


def scans(desk):
    return sum(map(is_scan, desk.model.requests)) // 2


def test_a_head_has_one_review_however_often_it_is_asked_for(desk):
    desk.scene.comment(desk.number, "@darner review")
    desk.scene.comment(desk.number, "Again:\n@darner review please")
    desk.hear()
    assert desk.ask().json()["id"] == desk.latest()["id"]
    desk.hear()
    assert (len(desk.listed("reviews")), len(desk.posted()), scans(desk)) == (1, 1, 1)

    moved = desk.scene.push("quantity", {"NOTES.md": "Soon.\n"})
    desk.hear()
    seen = desk.latest()
    assert (seen["head_sha"], seen["pull_request"]["head_sha"]) == (desk.head, moved)
    assert desk.reviewed()["head_sha"] == moved
    assert [review.commit for review in desk.posted()] == [desk.head, moved]


@on_github
def test_a_comment_that_comes_twice_does_not_review_a_later_head(desk, instance):
    with instance.database.read() as connection:
        link = link_of(connection, desk.project.id)
    at = desk.scene.tick()
    comment = Commented("c1", desk.number, Person("owner"), at, "@darner review", on_pull=True)
    for files in ({"a.md": "a"}, {"b.md": "b"}):
        handle_all(instance, forge_of(instance, link), link, [comment, comment])
        work_reviews(instance)
        desk.scene.push("quantity", files)
    assert [review["status"] for review in desk.listed("reviews")] == ["published"]
    assert [review.commit for review in desk.posted()] == [desk.head]


@on_github
def test_strangers_bots_quotes_and_edits_start_nothing_and_the_log_says_why(desk, caplog):
    caplog.set_level(logging.INFO)
    scene = desk.scene
    scene.add_collaborator("reader", "read")
    scene.add_collaborator(scene.bot, "write")
    scene.comment(desk.number, "@darner review", by="reader")
    scene.comment(desk.number, "@darner review", by=scene.bot)
    scene.comment(desk.number, "> @darner review")
    scene.edit_comment(scene.comment(desk.number, "Fine."), "@darner review")
    scene.comment(scene.open_issue("No pull request"), "@darner review")
    desk.hear()
    assert (desk.listed("reviews"), desk.model.requests) == ([], [])
    for code in ("write_access_required", "bot_request", "request_edited"):
        assert f"No review of acme/shop#1: {code}" in caplog.text


@on_github
def test_a_maintainers_refused_comment_is_kept_and_does_not_count(new_desk):
    desk = new_desk(reviews={"allow_command": False, "daily_per_repository": 1})
    desk.scene.comment(desk.number, "@darner review")
    desk.hear()
    refused = desk.latest()
    assert (refused["status"], refused["reason"]["code"]) == ("not_eligible", "review_command_off")

    assert desk.reviewed()["status"] == "published"
    desk.scene.push("quantity", {"NOTES.md": "Soon.\n"})
    assert code_of(desk.ask()) == (409, "review_limit")
    desk.instance.now.advance(24 * 3600 + 1)
    assert desk.ask().status_code == 202


@on_github
def test_only_a_maintainer_asks_and_only_for_an_open_pull_request(desk):
    assert code_of(desk.ask(desk.scene.open_issue("Slow"))) == (404, "pull_request_not_found")
    review, body = desk.reviewed(), {"project_id": desk.project.id, "number": desk.number}
    viewer = api(desk.instance, personal_token(desk.instance, desk.project, "viewer"))
    assert viewer.post("/v1/reviews", json=body).status_code == 403
    assert viewer.get(f"/v1/reviews/{review['id']}").status_code == 200

    desk.scene.push("other", CHANGE)
    desk.scene.close(closed := desk.scene.open_pull("other", "Dropped"))
    assert code_of(desk.ask(closed)) == (409, "pull_request_not_open")


@on_github
def test_two_projects_on_one_repository_pay_for_one_review_that_the_other_cannot_read(desk):
    other = watched_project(desk.instance, desk.scene, "other")
    review = desk.reviewed()
    theirs = api(desk.instance, personal_token(desk.instance, other))
    asked = theirs.post("/v1/reviews", json={"project_id": other.id, "number": desk.number})
    assert code_of(asked) == (409, "reviewed_elsewhere")
    assert theirs.get(f"/v1/reviews/{review['id']}").status_code == 404
    assert desk.fix(review, theirs).status_code == 404


@on_github
def test_on_darners_own_pull_request_it_asks_for_a_review_and_no_revision(desk):
    desk.scene.push("main", CHANGE)
    number = desk.opened()["pull_request"]["number"]
    desk.scene.comment(number, "@darner review")
    desk.hear()
    desk.follow()
    (posted,) = desk.posted(number)
    assert posted.comments[0][:2] == (CART, 2)
    # The review of the fix, which darner left on that commit as it opened it, is still there.
    assert [review.commit for review in desk.scene.reviews(number)] == [posted.commit] * 2
    assert len(desk.listed("runs")) == 1
