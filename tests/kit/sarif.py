"""SARIF files: made up, and written by the real ruff."""

import json
import subprocess
import sys
from pathlib import Path


def result(path="till/cart.py", line=2, rule="key", level="error", text="A key may lack", **more):
    place = {"artifactLocation": {"uri": path}, "region": {"startLine": line}}
    given = {"ruleId": rule, "level": level, "message": {"text": text}}
    return {**given, "locations": [{"physicalLocation": place}], **more}


def run(*results, tool="lint", rules=(), **more):
    return {"tool": {"driver": {"name": tool, "rules": [*rules]}}, "results": [*results], **more}


def log(*runs):
    return json.dumps({"version": "2.1.0", "runs": runs}).encode()


def sarif(*results, **more):
    return log(run(*results, **more))


def ruff_sarif(folder, rules):
    ruff = Path(sys.executable).with_name("ruff")
    options = ["--isolated", "--no-cache", "--exit-zero", "--output-format=sarif"]
    command = [ruff, "check", *options, f"--select={rules}"]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
