import time
from dataclasses import replace

import pytest

from darner.records.base_branch import Landing, MergeMethod, RequiredCheck


def answered(forge, number, landing):
    """Gitea refuses for a moment after any push."""
    deadline = time.monotonic() + 30
    while (answer := forge.merging.merge(number, landing)) == "refused":
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return answer


def test_a_branchs_rules_are_read_in_darners_words(scene, forge):
    bare = forge.merging.base_branch("main")
    assert (bare.tip, bare.repository_id) == (scene.branches()["main"], forge.repository().id)
    assert (bare.required_checks, bare.whole, bare.methods) == ((), True, tuple(MergeMethod))
    assert bare.private and not (bare.darner_can_bypass or bare.queue or bare.unchecked)

    scene.protect(["ci/test"], approvals=2, signed=True)
    scene.allow_merges("rebase")
    assert forge.merging.base_branch("main") == replace(
        bare,
        methods=("rebase",),
        required_checks=(RequiredCheck("ci/test"),),
        required_approvals=2,
        unchecked=("required_signatures",),
    )
    assert not forge.merging.base_branch("no/such").whole
    assert forge.merging.standing(99) is None
    assert not forge.deployments("production")


@pytest.mark.parametrize(
    ("method", "messages"),
    [("squash", {"Title"}), ("merge", {"One", "Two", "Title"}), ("rebase", {"One", "Two"})],
)
def test_a_merge_is_pinned_to_the_head_and_can_be_repeated(scene, forge, method, messages):
    first = scene.push("fix", {"a": "1"}, "One")
    head = scene.push("fix", {"a": "2"}, "Two")
    number = scene.open_pull("fix", "Fix it", "[skip ci]")
    standing = forge.merging.standing(number)
    assert {c.id: (c.parents, c.message.strip()) for c in standing.commits} == {
        first: ((scene.branches()["main"],), "One"),
        head: ((first,), "Two"),
    }
    assert (standing.partial, standing.merged_by) == ((), None)

    landing = Landing(head, MergeMethod(method), "Title", "Body")
    for _ in range(3):
        assert forge.merging.merge(number, replace(landing, commit=first)) == "head_moved"
    assert [answered(forge, number, landing) for _ in range(2)] == ["accepted"] * 2
    assert forge.merging.standing(number).merged_by == "darner"
    landed = scene.messages("main")[1:]
    assert sorted(message.partition("\n")[0] for message in landed) == sorted(messages)
    assert "skip" not in "".join(landed)


def test_a_merge_that_a_rule_forbids_is_refused_and_a_persons_is_theirs(scene, forge):
    head = scene.push("fix", {"a": "1"})
    number = scene.open_pull("fix", "Fix it")
    scene.protect(["ci/test"])
    assert forge.merging.merge(number, Landing(head, MergeMethod.SQUASH, "T", "B")) == "refused"
    assert forge.merging.enqueue(number, head) == "refused"
    scene.set_status(head, "ci/test", "success")
    scene.merge(number)
    assert forge.merging.standing(number).merged_by == "other"


@pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
def test_gitea_tells_an_administrator_of_bypass_strictness_and_patterns(scene, forge):
    loose = {"block_admin_merge_override": False, "block_on_official_review_requests": True}
    scene.protect(["ci/*"], up_to_date=True, rule_name="ma*", **loose)
    base = forge.merging.base_branch("main")
    assert base.darner_can_bypass and base.requires_up_to_date and base.whole
    assert base.required_checks == (RequiredCheck("ci/*", is_pattern=True),)
    assert base.unchecked == ("block_on_official_review_requests",)
    scene.add_collaborator(scene.darner, "write")
    assert not forge.merging.base_branch("main").whole
