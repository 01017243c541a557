from dataclasses import replace

import pytest

from darner.delivery.handover.clearance import Standing, is_same_change, needs_approval, stop_of
from darner.projects.settings import Settings
from darner.projects.widening import trusts_repository, widens
from darner.records.patch import Patch
from darner.records.tree import MemoryTree

ON = Settings(enabled=True)


@pytest.mark.parametrize(
    ("spoiled", "code"),
    [
        ({}, None),
        ({"settings": Settings()}, "darner_disabled"),
        ({"is_bound": False}, "repository_changed"),
        ({"settings": Settings(enabled=True, autonomy="diagnose_only")}, "diagnose_only"),
        ({"settings": Settings(enabled=True, publication="shadow")}, "shadow"),
        ({"has_forge": False}, "forge_required"),
        ({"paused": True}, "feature_paused"),
    ],
)
def test_one_spoiled_fact_stops_the_fix(spoiled, code):
    assert stop_of(replace(Standing(ON), **spoiled)) == code


def test_only_a_private_repository_under_automatic_needs_no_approval():
    assert not needs_approval(ON, private=True)
    assert needs_approval(ON, private=False)
    assert needs_approval(Settings(publication="approval"), private=True)


def test_a_change_is_the_same_on_other_lines_but_not_with_a_part_missing():
    def patch(before, after):
        return Patch.over(MemoryTree({"a.py": before}), {"a.py": after})

    approved = patch("a\nb\nc\n", "A\nb\nC\n")
    assert is_same_change(approved, patch("new\nx\na\nb\nc\n", "new\nx\nA\nb\nC\n"))
    assert not is_same_change(approved, patch("A\nb\nc\n", "A\nb\nC\n"))


@pytest.mark.parametrize(
    ("narrow", "wide", "is_bound"),
    [
        ({"publication": "shadow"}, {"publication": "approval"}, False),
        ({"publication": "approval"}, {}, False),
        ({}, {"max_open_pull_requests": 6}, False),
        ({}, {"trusted_jobs": ["a" * 64]}, True),
        ({}, {"trusted_ci": ["CircleCI"]}, True),
    ],
)
def test_loosening_publication_takes_the_owner_in_person(narrow, wide, is_bound):
    narrow, wide = Settings(**narrow), Settings(**wide)
    assert widens(narrow, wide) and not widens(wide, narrow)
    assert trusts_repository(narrow, wide) is is_bound
