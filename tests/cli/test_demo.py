import subprocess
import sys

from tests.kit.command import darner
from tests.kit.repos import git


def test_the_demo_fixes_a_real_crash_and_says_that_its_answers_are_replayed(tmp_path):
    done = darner("demo", "--json", cwd=tmp_path, env={"TMPDIR": str(tmp_path)})
    run = done.json
    assert (done.code, run["proof"]["status"], run["review"]["verdict"]) == (
        0,
        "reproduced",
        "passed",
    )
    assert run["issue"]["title"] == "KeyError: 'welcome10'"
    assert "shop/cart.py" in git(run["repository"], "diff", "--name-only", "main", run["branch"])
    assert (run["replayed"], run["usage"]["input_tokens"]) == (True, 0)
    assert "replayed" in done.err


def test_help_imports_nothing_heavy():
    code = "import sys, darner.cli.app; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"asyncio", "jinja2", "msgspec", "pydantic", "rich", "yaml"} & set(
        loaded.stdout.split()
    )
