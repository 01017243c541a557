import pytest

from tests.kit.command import darner
from tests.kit.patches import made_up_key_id
from tests.kit.repos import diff_of, make_repo

FILES = {"pay/till.py": "limit = 1\n", "test_till.py": "def test_till():\n    assert limit\n"}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("repo"), FILES)


def check(repo, files, *options):
    return darner("check", "patch", "-", "--repo", repo, *options, stdin=diff_of(repo, files))


def test_a_clear_patch_exits_with_zero(repo):
    done = check(repo, {"pay/till.py": "limit = 2\n"}, "--json", "--title", "Raise the limit")
    assert done.code == 0
    assert done.json == {
        "hold_reasons": [],
        "violations": [],
        "pull_request_skipped": None,
        "credential_lines": [],
        "personal_data_lines": [],
        "changed_tests": [],
        "needs_test": True,
        "deletes_test_file": False,
        "weakening_signs": [],
        "title": "Raise the limit",
        "title_hold": None,
    }


def test_every_flag_reaches_its_rule(repo):
    files = {"pay/till.py": "to = 'ann@tearoom.dev'\n", "uv.lock": "x\n"}
    options = (
        "--json --public --title Secret --max-files 1 --max-lines 2 --allow-lock-files "
        "--allowed-path pay --denied-path **/till.py --human-review-path PAY/**"
    )
    done = check(repo, files, *options.split())
    codes = [found["code"] for found in done.json["violations"] + done.json["hold_reasons"]]
    expected = "too_many_files too_many_lines path_not_allowed denied_path path sensitive_path"
    assert (done.code, codes) == (1, expected.split())
    assert done.json["pull_request_skipped"] == "possible_personal_data"
    assert done.json["title"] == "darner: fix an error"


def test_a_title_that_cannot_meet_the_convention_holds_the_patch(tmp_path):
    repo = make_repo(tmp_path / "repo", {".github/semantic.yml": "types: [feat]\n"})
    done = check(repo, {"a.py": "a = 1\n"}, "--title", "Guard the till")
    assert (done.code, done.out.partition(":")[0]) == (1, "Held")


def test_a_person_sees_each_reason_and_never_a_secret(repo):
    key = made_up_key_id()
    test = f"def test_till():\n    pytest.skip('{key}\x1b[2J')\n    assert limit\n"
    done = check(repo, {"pay/till.py": "limit = float(x)\n", "test_till.py": test})
    assert done.out.startswith("Rejected")
    for part in ("possible_credential", "risky_change", "pay/till.py:1", "skip_added at test_till"):
        assert part in done.out
    assert key not in done.out
    assert "\x1b" not in done.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-"], "not a unified diff"),
        (["no.patch"], "Cannot read"),
        (["-", "--denied-path="], "glob"),
    ],
)
def test_bad_input_is_one_line(repo, arguments, cause):
    done = darner("check", "patch", *arguments, "--json", cwd=repo, stdin="words\n")
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
