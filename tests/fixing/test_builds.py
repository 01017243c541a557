"""The pipeline on a failed build. The compiler is a small script, which starts faster than tsc."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from darner.proof.moved import AlreadyFixed, prove_on_head
from darner.records.build import BuildError, FailedBuild
from darner.records.resource import Resource
from darner.records.task import Place, Task
from darner.records.tree import MemoryTree
from tests.kit import till
from tests.kit.scripted import ScriptedModel, run_with
from tests.kit.workshops import workshop_for

COMPILER = """\
import sys
lines = open("till/cart.py").read().splitlines()
for number, line in enumerate(lines, 1):
    for word in ("prise", "itmes"):
        if word in line and "type: ignore" not in line:
            sys.exit(f'till/cart.py:{number}: error: Name "{word}" is not defined  [name-defined]')
"""
GOOD = till.CART + "\n\ndef cheap(price):\n    return price < 5\n"
BROKEN = GOOD.replace("return price", "return prise")
ERROR = BuildError('Name "prise" is not defined  [name-defined]', "till/cart.py", 14)
RESOURCE = replace(till.UNITTEST, build=("python compile.py",))


def submit(old="prise", new="price", *more, **fields):
    evidence = [{"path": "till/cart.py", "quote": "def cheap(price):"}]
    edit = {"path": "till/cart.py", "old": old, "new": new}
    return till.submit(edit, *more, evidence=evidence, **fields)


def run(model, folder, cart=BROKEN, resource=RESOURCE, earlier=GOOD, error=ERROR, **facts):
    """`earlier` is the cart at every other commit."""
    places = (Place(error.path, error.line),) if error and error.path else ()
    build = FailedBuild("the log", error, "failed", **facts)
    task = Task("build", text="The deploy failed.", places=places, build=build)
    files = {"compile.py": COMPILER, "till/cart.py": cart}
    then = MemoryTree(till.FILES | files | {"till/cart.py": earlier})
    return run_with(
        model, folder, files=files, resource=resource, task=task, tree_at=lambda _: then
    )


def test_the_build_is_the_proof_and_no_test_is_asked_for(tmp_path):
    result = run(ScriptedModel(submit()), tmp_path)
    proof = result.verdict.proof
    assert (proof.status, proof.proven, result.review.verdict) == ("fails_before", True, "passed")
    assert (proof.before.command, result.usage.calls) == ("python compile.py", 3)
    assert "prise" in proof.before.output
    assert [check.command for check in result.verdict.checks.commands] == [
        *RESOURCE.build,
        *RESOURCE.test,
    ]


def test_a_fix_that_only_ever_hides_the_error_never_becomes_one(tmp_path):
    model = ScriptedModel(
        submit("prise < 5", "prise < 5  # type: ignore"), till.submit(evidence=None)
    )
    result = run(model, tmp_path)
    assert (result.fix, result.verdict.proof.reason) == (None, "suppresses_error")
    assert "till/cart.py:14 adds `type: ignore`" in model.heard()[-1]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (submit(new="itmes"), "build_still_fails"),
        (submit("prise", "price", till.FIX_EDIT | {"new": "1"}), "breaks_checks"),
        (
            submit("< 5", "< 6", {"path": "compile.py", "old": '"prise"', "new": '"x"'}),
            "suppresses_error",
        ),
        (
            submit("prise", "price", {"path": "tests/test_cart.py", "delete": True}),
            "suppresses_error",
        ),
    ],
)
def test_a_fix_that_does_not_hold_is_refuted(tmp_path, answer, reason):
    result = run(ScriptedModel(answer, till.submit(evidence=None)), tmp_path)
    assert (result.fix, result.verdict.proof.reason) == (None, reason)


def test_a_change_of_settings_is_not_proven_by_the_build(tmp_path):
    answer = submit("prise", "price", {"path": "compile.ini", "new": "lax = 1\n"})
    proof = run(ScriptedModel(answer, till.submit(evidence=None)), tmp_path).verdict.proof
    assert (proof.status, proof.proven) == ("fails_before", False)


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (("true",), "build_passes"),
        (("echo 'till/cart.py:1: error: no network'; exit 1",), "other_build_error"),
        (("no-such-compiler",), "tool_unavailable"),
        ((), "no_build"),
    ],
)
def test_a_failure_that_the_sandbox_cannot_repeat_gives_an_unproven_fix(tmp_path, build, reason):
    model = ScriptedModel(submit())
    result = run(model, tmp_path, resource=replace(RESOURCE, build=build))
    proof = result.verdict.proof
    assert (bool(result.fix), proof.status, proof.reason) == (True, "unproven", reason)
    assert proof.reason.message in model.heard()[0]


@pytest.mark.parametrize(
    ("facts", "code"),
    [
        ({"cart": GOOD, "error": None}, "not_reproduced"),
        ({"cart": GOOD, "error": BuildError("Denied", "compile.py", 1, False)}, "not_reproduced"),
        ({"earlier": BROKEN + "\n", "error": None, "last_good": "good"}, "not_reproduced"),
        ({"error": None, "resource": Resource("till", setup=("false",))}, "not_reproduced"),
        ({"cart": GOOD, "earlier": BROKEN}, "already_fixed"),
    ],
    ids=["runner", "deploy script", "always fails here", "index is down", "mended since"],
)
def test_no_model_is_paid_unless_the_code_is_to_blame(tmp_path, facts, code):
    result = run(ScriptedModel(), tmp_path, **facts)
    assert (result.skipped, result.usage.calls) == (code, 0)


def test_without_a_log_a_test_that_passed_at_the_last_good_commit_is_the_failure(tmp_path):
    model = ScriptedModel(submit('["quantity"] + 1', '["quantity"]'))
    cart = GOOD.replace('["quantity"]', '["quantity"] + 1')
    proof = run(model, tmp_path, cart, error=None, last_good="good").verdict.proof
    assert (proof.proven, proof.before.command) == (True, RESOURCE.test[0])
    assert "9 != 6" in model.heard()[0]


def test_a_manifest_that_broke_set_up_is_mended_and_never_installed(tmp_path):
    resource = replace(RESOURCE, setup=("! grep -q 99 requirements.txt",))
    edit = {"path": "requirements.txt", "old": "99", "new": "9"}
    model = ScriptedModel(till.submit(edit))
    task = Task("build", build=FailedBuild("", changed=("requirements.txt",)))
    files = {"requirements.txt": "abacus==99.0\n"}
    result = run_with(model, tmp_path, files=files, resource=resource, task=task)
    assert (bool(result.fix), result.verdict.proof.reason) == (True, "dependencies_changed")


@pytest.mark.parametrize(
    ("change", "holds"),
    [({"till/cart.py": "# Moved\n" + BROKEN}, True), ({"compile.py": ""}, False)],
)
def test_the_build_is_run_again_where_the_branch_has_moved(tmp_path, change, holds):
    files = till.FILES | {"compile.py": COMPILER, "till/cart.py": BROKEN}
    result = run(ScriptedModel(submit()), tmp_path)
    head = MemoryTree(files | change)
    workshop = workshop_for(MemoryTree(files), RESOURCE, tmp_path)
    repository = SimpleNamespace(tree=lambda _: head)
    fix = result.fix.patch, result.verdict, str
    moved = asyncio.run(prove_on_head(repository, workshop, "head", *fix))
    assert moved.verdict.proof.proven if holds else isinstance(moved, AlreadyFixed)
