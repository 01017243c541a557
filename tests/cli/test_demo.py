import json
import os
import signal
import subprocess

import httpx

from tests.kit.command import DARNER, darner
from tests.kit.repos import git
from tests.kit.service import eventually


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


def test_the_served_demo_signs_in_on_a_proven_run_and_leaves_nothing(tmp_path):
    scratch, own = tmp_path / "scratch", tmp_path / "own"
    scratch.mkdir()
    usual = {"DARNER_HOME": str(own), "DARNER_DATABASE_URL": f"sqlite:///{own}/darner.db"}
    env = os.environ | usual | {"TMPDIR": str(scratch)}
    command = [DARNER, "demo", "--serve", "--json"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as demo:
        try:
            shown = json.loads(demo.stdout.readline())
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                page = browser.get(shown["link"]).url
                assert page.path == f"/runs/{shown['run_id']}"
                assert "KeyError" in browser.get(page).text
            again = httpx.get(shown["link"], follow_redirects=True, trust_env=False, timeout=60)
            assert again.url.path == "/login"
            [home] = scratch.glob("darner-demo-*/home")

            def finished():
                token = json.loads((home / "owner.json").read_text())["token"]
                asked = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
                run = httpx.get(f"{shown['url']}/v1{page.path}", timeout=60, **asked).json()
                return run["finished_at"] and run

            assert eventually(finished, 300)["proof"]["status"] == "reproduced"
        finally:
            # The demo turns this into Ctrl-C's signal.
            demo.send_signal(signal.SIGHUP)
    assert (demo.returncode, [*scratch.iterdir()], own.exists()) == (0, [], False)
