"""Whole applications, where the framework turns the production error into a 500."""

import shutil
from pathlib import Path

import pytest

from tests.kit.command import darner
from tests.kit.repos import make_repo

SAMPLES = Path(__file__).parent / "samples"


def checkout(name, folder):
    shutil.copytree(SAMPLES / name / "repo", folder, ignore=shutil.ignore_patterns("__pycache__"))
    return make_repo(folder, {})


def prove(name, repo):
    patch, event = SAMPLES / name / "fix.patch", SAMPLES / name / "event.json"
    return darner("prove", patch, "--error", event, "--repo", repo, "--json")


def assert_reproduced(done):
    proof = done.json["proof"]
    assert (proof["status"], proof["suspicions"]) == ("reproduced", []), done.out
    assert done.json["repository_checks"]["status"] == "passed"
    assert done.code == 0


@pytest.mark.parametrize("name", ["library", "parcels", "rooms"])
def test_a_right_fix_is_reproduced_with_detected_commands(name, tmp_path):
    assert_reproduced(prove(name, checkout(name, tmp_path / name)))


def test_a_right_fix_is_reproduced_with_the_file_that_init_writes(tmp_path):
    repo = checkout("parcels", tmp_path / "parcels")
    assert len(darner("init", "--repo", repo, "--json").json["resources"]) == 2
    assert_reproduced(prove("parcels", repo))
