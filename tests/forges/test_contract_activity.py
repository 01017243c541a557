"""Polling alone tells all that people do."""

from darner.forges.records import Commented, Labeled, PullChanged, Reviewed, Verdict
from darner.records.pulls import Person
from tests.kit.forges import OWNER


def only(kind, happenings):
    return list({each.id: each for each in happenings if isinstance(each, kind)}.values())


def test_comments_and_labels_on_issues_come_with_who_did_it(scene, forge):
    scene.add_collaborator("writer", "write")
    scene.add_collaborator(scene.bot, "write")
    number = scene.open_issue("Totals are wrong")
    scene.comment(number, "Before darner came")
    scene.tick()
    nothing, start = forge.activity(None)
    assert list(nothing) == []

    edited = scene.comment(number, "Thanks", by="writer")
    scene.comment(number, "Build failed", by=scene.bot)
    scene.label(number, "darner:fix", by="writer")
    happenings, cursor = forge.activity(start)
    comments = only(Commented, happenings)
    assert [(each.number, each.by, each.text, each.on_pull, each.edited) for each in comments] == [
        (number, Person("writer"), "Thanks", False, False),
        (number, Person(scene.bot, is_bot=True), "Build failed", False, False),
    ]
    [label] = only(Labeled, happenings)
    assert (label.number, label.by, label.label) == (number, Person("writer"), "darner:fix")
    assert [each.at for each in happenings] == sorted(each.at for each in happenings)

    # This one can share its second with the last reading.
    scene.comment(number, "@darner fix")
    later, cursor = forge.activity(cursor)
    known = {each.id for each in happenings}
    assert [each.text for each in later if each.id not in known] == ["@darner fix"]
    known |= {each.id for each in later}
    assert {each.id for each in forge.activity(cursor)[0]} <= known

    # A caller that lost the newer cursors meets the same ids, and learns of the edit.
    scene.tick()
    scene.edit_comment(edited, "@darner fix")
    again = {each.id: each for each in forge.activity(start)[0]}
    assert again.keys() == known
    assert again[comments[0].id].edited


def test_reviews_line_comments_and_changes_of_pull_requests_come(scene, forge):
    scene.add_collaborator("writer", "write")
    scene.push("topic", {"a.txt": "a\nb\n"})
    number = scene.open_pull("topic", "Add a")
    _, cursor = forge.activity(None)

    scene.comment(number, "@darner ci")
    scene.label(number, "darner:fix")
    lines = [("a.txt", 2, "@darner rename this")]
    scene.review(number, "Nearly", "change_requested", lines, by="writer")
    happenings, cursor = forge.activity(cursor)
    assert {
        (c.by.login, c.text, c.on_pull, c.path, c.line) for c in only(Commented, happenings)
    } == {
        (OWNER, "@darner ci", True, None, None),
        ("writer", "@darner rename this", True, "a.txt", 2),
    }
    [review] = only(Reviewed, happenings)
    assert (review.number, review.by.login, review.text) == (number, "writer", "Nearly")
    assert review.verdict is Verdict.CHANGE_REQUESTED
    assert only(Labeled, happenings) == []

    known = {each.id for each in happenings}
    for change in (lambda: scene.push("topic", {"a.txt": "c\n"}), lambda: scene.close(number)):
        change()
        happenings, cursor = forge.activity(cursor)
        assert [c.number for c in only(PullChanged, happenings) if c.id not in known] == [number]
        known |= {each.id for each in happenings}
