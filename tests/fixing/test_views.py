import hashlib
from dataclasses import replace

import pytest

from darner.fixing.hiding import HIDDEN, hide_fields
from darner.fixing.views import MAY_ADD_CREDENTIAL, result_view
from darner.records.holds import Hold, HoldCode
from darner.records.patch import Patch
from darner.records.proof import CommandCheck, Verdict
from darner.records.review import Finding, Severity
from darner.records.run import Fix
from darner.records.skips import SkipCode
from darner.records.tree import MemoryTree
from darner.redaction.redactor import Redactor
from tests.conftest import CACHE
from tests.kit.handovers import BLOCKED, CHECKS, PROOF
from tests.kit.patches import made_up_key_id
from tests.kit.results import proven_result
from tests.kit.scripted import SECRET

GAP = "    x = 1\n" * 8


def view_of(**changes):
    return result_view(proven_result(**changes), Redactor([SECRET], cache=CACHE))


def view_of_patch(before, after):
    return view_of(fix=Fix(Patch.over(MemoryTree(before), after)))


def test_only_a_text_with_a_true_secret_is_hidden():
    texts = [f"it is {SECRET}!", made_up_key_id(), "session_token: 'sess-abc-001'", "plain"]
    assert hide_fields(texts, Redactor([SECRET], cache=CACHE)) == [HIDDEN, HIDDEN, *texts[2:]]


@pytest.mark.parametrize("path", [f"keys/{SECRET}.py", "a\x1b[2J.py"])
def test_a_path_that_cannot_be_shown_hides_what_is_said_of_it(path):
    findings = (Finding(Severity.MAJOR, "Wrong.", path, 1), Finding(Severity.NIT, "Odd.", "a.py"))
    fix = replace(proven_result().fix, holds=(Hold(HoldCode.PATH, ("a.py", path), "Meant?"),))
    view = view_of(fix=fix, review=replace(BLOCKED, open_findings=findings))
    shown = [(one["file"], one["explanation"]) for one in view["review"]["open_findings"]]
    assert shown == [("", HIDDEN), ("a.py", "Odd.")]
    [hold] = view["hold_reasons"]
    assert (hold["paths"], hold["question"], hold["code"]) == (["a.py", ""], HIDDEN, "path")


def test_a_fix_that_may_add_a_credential_is_quoted_nowhere():
    quote = "pw-in-the-fix"
    patch = Patch.over(MemoryTree({}), {"a.py": quote})
    checks = replace(CHECKS, commands=(CommandCheck(quote, "failed", 2, 1, output=quote),))
    view = view_of(
        fix=Fix(patch, (quote,), quote, holds=(Hold(HoldCode.PATH, (), quote),), why_no_test=quote),
        review=replace(
            BLOCKED, open_findings=(Finding(Severity.NIT, quote),), observations=(quote,)
        ),
        verdict=Verdict(replace(PROOF, output=quote, tests=(quote,)), checks),
        failing_test=patch,
        skipped=SkipCode.POSSIBLE_CREDENTIAL,
    )
    assert quote not in str(view)
    [command] = view["repository_checks"]["commands"]
    assert (command["output"], command["exit_code"]) == (MAY_ADD_CREDENTIAL, 2)
    assert (view["diff_withheld"], view["diff_applies"]) == (["a.py"], False)


def test_only_the_file_whose_changes_hold_a_secret_is_withheld():
    view = view_of_patch({}, {"a.py": f"{SECRET}\n", "b.py": "kept\n"})
    assert "+kept" in view["diff"] and SECRET not in view["diff"]
    assert (view["diff_withheld"], view["diff_applies"]) == (["a.py"], False)
    assert view["diff_sha256"] == hashlib.sha256(view["diff"].encode()).hexdigest()


@pytest.mark.parametrize("path", ["app.py", "tests/test_app.py"])
def test_a_secret_far_above_a_change_does_not_head_its_hunk(path):
    before = f'def connect(key="{SECRET}"):\n{GAP}'
    view = view_of_patch({path: before}, {path: before + "    return x\n"})
    assert SECRET not in view["diff"]
    assert (view["diff_withheld"], view["diff_applies"]) == ([], True)


@pytest.mark.parametrize("line", [b'password = "hunter2hunter2"\n', b"# caf\xe9\n"])
def test_a_diff_that_differs_from_its_patch_does_not_claim_to_apply(line):
    view = view_of_patch({"a.py": line}, {"a.py": line + b"x = 1\n"})
    assert (view["diff_withheld"], view["diff_applies"]) == ([], False)


def test_a_long_diff_is_cut_and_still_names_every_file():
    view = view_of_patch({}, {"a.txt": "a line\n" * 40_000, "z.txt": "z\n"})
    assert view["diff"].splitlines()[-1].startswith("[diff truncated")
    assert (view["diff_truncated"], view["diff_applies"]) == (True, False)
    assert view["changed_files"] == ["a.txt", "z.txt"]
