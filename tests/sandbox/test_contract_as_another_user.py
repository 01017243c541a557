"""Root runs the contract a second time, as an ordinary user. Anyone else already is one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent

if os.geteuid() == 0:

    @pytest.mark.parametrize("backend", ["bubblewrap", "podman"])
    def test_the_contract_holds_for_an_ordinary_user(backend, cache):
        home = cache / f"ordinary-user-{backend}"
        home.mkdir(parents=True, exist_ok=True)
        apart = ["unshare", "--mount", "--pid", "--kill-child", "--mount-proc"]
        become = [sys.executable, "-I", HERE / "ordinary_user.py", home]
        tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / "contract"]
        done = subprocess.run(
            [*apart, *become, *tests],
            cwd=HERE.parents[1],
            env={**os.environ, "SANDBOX_BACKENDS": backend},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
