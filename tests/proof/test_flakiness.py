"""Jobs share no state, so a wrapper around the real sandbox tells chosen runs to fail."""

import asyncio
from dataclasses import replace

from darner.proof.baselines import BaselineCache
from darner.proof.prover import prove
from darner.proof.runners.instruments import probe_files
from darner.records.patch import Patch
from darner.records.tree import MemoryTree
from tests.kit import till
from tests.kit.workshops import workshop_for

MOODY = """\
import os, unittest

class MoodTest(unittest.TestCase):
    def test_mood(self):
        self.assertNotIn("MOOD", os.environ)
"""


class Moods:
    def __init__(self, sandbox, is_moody):
        self.prepare, self._sandbox, self._is_moody = sandbox.prepare, sandbox, is_moody

    async def run(self, job):
        mood = {"MOOD": "bad"} if self._is_moody(job) else {}
        return await self._sandbox.run(replace(job, variables={**job.variables, **mood}))


def judge(folder, is_moody, changes=till.GOOD_PATCH):
    tree = MemoryTree(till.FILES | {"tests/test_mood.py": MOODY})
    workshop = workshop_for(tree, till.UNITTEST, folder)
    workshop.sandbox = Moods(workshop.sandbox, is_moody)
    return asyncio.run(prove(workshop, Patch.over(tree, changes), str))


def in_turn(files, moods):
    """Gives these moods to the jobs whose patch has this many files."""
    waiting = iter(moods)
    return lambda job: len(job.patch) == files and next(waiting)


def test_a_new_failure_that_does_not_repeat_is_flaky(tmp_path):
    verdict = judge(tmp_path, in_turn(2, [False, True, False]))
    assert verdict.proof.proven
    [flaky] = verdict.checks.flaky
    assert "test_mood" in flaky


def test_a_new_failure_that_repeats_breaks_checks(tmp_path):
    assert judge(tmp_path, in_turn(2, [False, True, True])).proof.reason == "breaks_checks"


def test_a_test_that_fails_only_once_before_shows_nothing(tmp_path):
    new = '\n    def test_new(self):\n        self.assertNotIn("MOOD", os.environ)\n'
    changes = {"till/cart.py": till.FIXED_CART, "tests/test_mood.py": MOODY + new}
    for moods in ([True, False], [False, True]):
        assert judge(tmp_path, in_turn(1, moods), changes).proof.reason == "passes_before"


def test_a_test_that_went_red_since_the_cached_baseline_is_not_blamed_on_the_patch(tmp_path):
    assert judge(tmp_path, lambda job: False).checks.already_failing == 0
    verdict = judge(tmp_path, lambda job: True)
    assert (verdict.proof.proven, verdict.checks.already_failing) == (True, 1)


def test_a_baseline_that_other_probes_took_is_not_used(monkeypatch):
    key = BaselineCache.key("tree", "environment", till.UNITTEST)
    monkeypatch.setitem(probe_files(), "probes/new.py", b"")
    assert BaselineCache.key("tree", "environment", till.UNITTEST) != key


def test_the_baseline_runs_once_for_a_commit(tmp_path):
    baselines = []
    for _ in range(2):
        judge(tmp_path, lambda job: baselines.append(job) if not job.patch else None)
    assert len(baselines) == 1
