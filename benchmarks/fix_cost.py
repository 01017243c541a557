"""Model calls and tokens for each bug, from the transcripts of `darner fix`.

    darner fix ERROR --json --transcript BUG/transcript.jsonl > BUG/run.json
    python benchmarks/fix_cost.py BUG...

Tokens are the ones that the endpoint reported, so it must speak OpenAI's chat format.
"""

import json
import sys
from pathlib import Path
from statistics import mean, median

COLUMNS = ("fix calls", "fix input", "all calls", "all input", "all output")


def measure(folder: Path) -> tuple[int, ...]:
    rows = map(json.loads, (folder / "transcript.jsonl").read_text().splitlines())
    calls = [(row["speaker"], row["body"]["usage"]) for row in rows if row["kind"] == "reply"]
    fixing = [usage["prompt_tokens"] for speaker, usage in calls if speaker == "fixer"]
    sent = sum(usage["prompt_tokens"] for _, usage in calls)
    written = sum(usage["completion_tokens"] for _, usage in calls)
    return len(fixing), sum(fixing), len(calls), sent, written


def main() -> None:
    folders = [Path(name) for name in sys.argv[1:]]
    table = [measure(folder) for folder in folders]
    print(f"{'':36}" + "".join(f"{name:>12}" for name in COLUMNS) + "  proof, review")
    for folder, row in zip(folders, table, strict=True):
        run = json.loads((folder / "run.json").read_text())
        ending = f"{(run['proof'] or {}).get('status')}, {(run['review'] or {}).get('verdict')}"
        print(f"{folder.name:36}" + "".join(f"{value:12,}" for value in row) + f"  {ending}")
    for average in (median, mean):
        values = (average(column) for column in zip(*table, strict=True))
        print(f"{average.__name__:36}" + "".join(f"{value:12,.1f}" for value in values))


if __name__ == "__main__":
    main()
