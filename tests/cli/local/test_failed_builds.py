from tests.kit import tally, till
from tests.kit.command import darner
from tests.kit.repos import git, make_repo
from tests.kit.working import role_of


def test_a_builds_log_is_fixed_and_the_patch_proves_again(tmp_path, model):
    make_repo(repo := tmp_path / "tally", tally.BROKEN)
    (log := tmp_path / "build.log").write_text(tally.failed_log())
    calls = {"fixer": tally.submit(tally.FIX_EDIT), "reviewer": till.report()}
    model.answer = lambda request: {"tool_calls": [calls[role_of(request)]]}
    fixed = darner("fix", log, "--json", cwd=repo)
    assert (fixed.code, fixed.json["issue"]["title"]) == (0, tally.ERROR)
    patch = git(repo, "diff", "HEAD", fixed.json["branch"])
    proved = darner("prove", "-", "--error", log, "--json", cwd=repo, stdin=patch)
    assert (proved.code, proved.json["proof"]["before"]["command"]) == (0, "npm run build")
