"""Times `darner check workflows` on a repository with 50 workflows and 20,000 files.

.venv/bin/python benchmarks/check_workflows.py
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORKFLOWS = 50
FILES = 20_000
RUNS = 9
TRIGGERS = (
    "[push, pull_request]",
    "{pull_request_target: {types: [labeled]}}",
    "{pull_request: {branches: [main]}, merge_group: {}}",
    "{schedule: [{cron: '0 3 * * *'}], workflow_dispatch: {}}",
    "issue_comment",
)
CONDITIONS = (
    "github.event.label.name == 'safe to test' && github.event.sender.type == 'User'",
    "github.repository == 'example/app' && (github.event_name != 'push' || always())",
    "github.actor != 'bot'",
)
JOB = """\
  job{job}:
    name: Part {job} of workflow {number}
    if: {condition} && vars.RUN_{number} != 'no'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./.github/actions/prepare{job}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Build
        run: |
          npm ci
          npm run build -- --part {number}-{job}
      - name: Test
        run: npm test
        env:
          REPORT_TOKEN: ${{{{ secrets.REPORT_{number} }}}}
      - uses: actions/upload-artifact@v4
        with:
          name: report-{number}-{job}
          path: reports/
"""
ACTION = "runs:\n  using: composite\n  steps:\n    - run: corepack enable\n      shell: bash\n"


def files() -> dict[str, str]:
    made = {f"src/p{n % 200}/m{n}.js": f"export const n = {n};\n" for n in range(FILES)}
    for number in range(WORKFLOWS):
        jobs = (JOB.format(job=j, number=number, condition=c) for j, c in enumerate(CONDITIONS))
        trigger = TRIGGERS[number % len(TRIGGERS)]
        made[f".github/workflows/w{number}.yml"] = f"on: {trigger}\njobs:\n{''.join(jobs)}"
    return made | {f".github/actions/prepare{j}/action.yml": ACTION for j in range(len(CONDITIONS))}


def make_repository(folder: str) -> None:
    subprocess.run(["git", "init", "--quiet", "-b", "main", folder], check=True)
    stream = "commit refs/heads/main\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n"
    stream += "".join(f"M 644 inline {p}\ndata {len(t)}\n{t}\n" for p, t in files().items())
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet"], input=stream.encode(), check=True
    )


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(command: list[str]) -> str:
    subprocess.run(command, capture_output=True, check=False)
    cpu, times = cpu_seconds(), []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=False)
        times.append(time.perf_counter() - start)
    median, cpu = statistics.median(times), (cpu_seconds() - cpu) / RUNS
    return f"median {median:.2f} s, slowest {max(times):.2f} s, CPU {cpu:.2f} s"


def main() -> None:
    darner = str(Path(sys.executable).with_name("darner"))
    with tempfile.TemporaryDirectory() as folder:
        make_repository(folder)
        # An installed darner has its bytecode, which a checkout may have been told not to write.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
        for stage in ("open", "queue"):
            command = [darner, "check", "workflows", "--repo", folder, "--stage", stage]
            report = subprocess.run([*command, "--json"], capture_output=True, check=False).stdout
            held = {(job["path"], job["job"]) for job in json.loads(report)["jobs"]}
            print(f"{stage}, {len(held)} jobs held, text: {measure(command)}")
            print(f"{stage}, {len(held)} jobs held, JSON: {measure([*command, '--json'])}")


if __name__ == "__main__":
    main()
