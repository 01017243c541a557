"""From a failed build to a merge, or not. A script, faster than tsc, is the compiler."""

import pytest

from darner.sources.builds.polling import POLL_SECONDS, poll_builds
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.instances import api, project_token
from tests.kit.merging import CHECK, ending
from tests.kit.working import FILES, role_of

LOG = 'till/label.py:5: error: Name "WIDTH" is not defined  [name-defined]'
COMPILER = f"""\
import sys
code = open("till/label.py").read()
if "(WIDTH" in code and "WIDTH =" not in code:
    sys.exit({LOG!r})
"""
LABEL = "WIDTH = 20\n\n\ndef label(text):\n    return text.center(WIDTH)\n"
RENAMED = "center(COLUMNS)"


@pytest.fixture
def broken(merger, model):
    def fixed_with(new):
        edit = {"path": "till/label.py", "old": "center(WIDTH)", "new": new}
        evidence = [{"path": "till/label.py", "quote": "def label(text):"}]
        calls = {"fixer": till.submit(edit, evidence=evidence), "reviewer": till.report()}
        model.answer = lambda request: {"tool_calls": [calls[role_of(request)]]}
        merger.wait()
        [run] = merger.listed()
        return ending(merger.landed(merger.worked(run["id"])))

    settings = FILES["darner.toml"] + 'build = "python compile.py"\n'
    files = {"darner.toml": settings, "compile.py": COMPILER, "till/label.py": LABEL}
    merger.scene.push("main", files)
    merger.deploy()
    merger.scene.push("main", {"till/label.py": LABEL.replace("WIDTH =", "COLUMNS =")})
    merger.fixed_with = fixed_with
    return merger


@on_github
@pytest.mark.parametrize(
    ("new", "end"), [(RENAMED, ("merged", True)), ("strip()", ("held", ["unproven"]))]
)
def test_only_a_fix_that_finishes_a_rename_merges(broken, new, end):
    broken.deploy(status="failed", log=LOG)
    assert broken.fixed_with(new) == end


@on_github
def test_an_untrusted_log_borrows_no_trust_from_the_deploy_that_it_repeats(broken):
    broken.deploy(status="failed")
    stranger = api(broken.instance, project_token(broken.instance, broken.project))
    broken.deploy(status="failed", log=LOG, by=stranger)
    assert broken.fixed_with(RENAMED) == ("held", ["client_reported_commit"])


@on_github
def test_a_status_with_a_trusted_name_but_no_trusted_reporter_leads_to_no_merge(broken):
    broken.scene.set_status(broken.scene.branches()["main"], CHECK, "failure")
    broken.instance.now.advance(POLL_SECONDS)
    poll_builds(broken.instance)
    assert "client_reported_commit" in broken.fixed_with(RENAMED)[1]
