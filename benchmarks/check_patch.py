"""Times `darner check patch` and `judge_patch` on a generated repository.

Usage: python benchmarks/check_patch.py [--files 20000] [--runs 7]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from darner.cli.folders import cache_folder
from darner.git.diffs import write_diff
from darner.git.repository import Repository
from darner.policy.patches.rules import PatchRules
from darner.policy.patches.verdict import judge_patch
from darner.records.patch import Patch
from darner.redaction.redactor import Redactor

WORKFLOWS = 50
MODULE = "".join(
    f"def step_{n}(cart, limit):\n    return cart[{n}] < limit\n\n\n" for n in range(75)
)
TEST = "".join(f"def test_step_{n}():\n    assert step_{n}(CART, 9)\n\n\n" for n in range(75))
WORKFLOW = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: make test\n"


def make_repository(folder: Path, count: int) -> Repository:
    """No test lies in a usual place and no runner is configured, so the whole tree is searched."""
    files = {f"shop/part{n // 100}/unit{n}.py": f"SIZE = {n}\n" for n in range(count)}
    files |= {f".github/workflows/w{n}.yml": WORKFLOW for n in range(WORKFLOWS)}
    files |= {"shop/cart.py": MODULE, "tests/test_shop.py": TEST}
    stream = "commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n"
    stream += "".join(f"M 644 inline {p}\ndata {len(text)}\n{text}\n" for p, text in files.items())
    subprocess.run(["git", "init", "--quiet", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream.encode(), check=True)
    return Repository(folder)


def report(name: str, runs: int, work: Callable[[], object]) -> None:
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name}: median {statistics.median(times):.1f} ms, best {min(times):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        repository = make_repository(Path(scratch), options.files)
        tree = repository.tree(repository.head())
        fix = {
            "shop/cart.py": MODULE.replace("cart[40]", "float(cart[40])"),
            "tests/test_shop.py": TEST + "def test_text():\n    assert step_40(TEXTS, 9)\n",
        }
        redactor = Redactor(cache=cache_folder())
        report(
            "judge_patch",
            options.runs,
            lambda: judge_patch(Patch.over(tree, fix), tree, PatchRules(), redactor),
        )
        diff = write_diff(Patch.over(tree, fix)).encode()
        command = [sys.executable, "-m", "darner", "check", "patch", "-", "--json", "--title"]

        def check() -> None:
            arguments = [*command, "Accept a price such as 734100 given as text"]
            done = subprocess.run(arguments, cwd=scratch, input=diff, capture_output=True)
            assert b"risky_change" in done.stdout, done.stderr

        report("darner check patch", options.runs, check)


if __name__ == "__main__":
    main()
