"""darner's own time in a warm `darner fix`, and how fast `darner --help` answers.

    python benchmarks/own_time.py [FILES]

The model is on loopback and answers at once. The test command runs in two waves: three times at
once for the regression test, then as the suite. Own time is the total less twice the suite's time.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.kit import till
from tests.kit.command import DARNER
from tests.kit.providers import till_fixer
from tests.kit.repos import diff_of, make_repo

REPEATS = 7


def filler(count):
    body = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(100))
    return {f"parts/p{n // 50}/module_{n}.py": f"# Part {n}\n{body}" for n in range(count)}


def timed(*arguments, stdin="", model=None):
    """The medians of a command's total time and of its own."""
    totals, own = [], []
    # Python keeps compiled code on a user's machine.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= model or {}
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        done = subprocess.run(
            [DARNER, *arguments], input=stdin, text=True, capture_output=True, check=True, env=env
        )
        totals.append(time.perf_counter() - start)
        checks = json.loads(done.stdout)["repository_checks"]["commands"] if stdin else []
        own.append(totals[-1] - 2 * sum(check["seconds"] for check in checks))
    return median(totals[1:]), median(own[1:])


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 5000
    with tempfile.TemporaryDirectory() as folder:
        repo = make_repo(Path(folder), till.FILES | filler(count))
        where = ("-", "--json", "--repo", folder, "--test", till.UNITTEST.test[0])
        timings = {
            "--help": timed("--help"),
            "prove": timed("prove", *where, stdin=diff_of(repo, till.GOOD_PATCH)),
        }
        for provider in ("endpoint", "openai", "google", "anthropic"):
            with till_fixer(provider) as model:
                timings[f"fix, {provider}"] = timed(
                    "fix", *where, stdin=till.TRACEBACK, model=model
                )
    for name, (total, own) in timings.items():
        print(f"{name:16}{total:.2f} s in all, {own:.2f} s its own")


if __name__ == "__main__":
    main()
