"""`darner fix` as a person runs it, against a model on loopback."""

import hashlib
import json
import os
import pty
import shutil
import signal
import subprocess
import time
import uuid
from contextlib import suppress

import psutil
import pytest

from tests.kit import till
from tests.kit.command import DARNER, darner
from tests.kit.model_server import HttpError, model_server
from tests.kit.providers import till_fixer
from tests.kit.repos import commit, git, make_repo, write_files
from tests.kit.till import FIX_EDIT, TEST_EDIT, report, submit


def answering(submission=None, review=None):
    def answer(request):
        tools = [tool["function"]["name"] for tool in request["tools"]]
        fixer = submission or submit(TEST_EDIT, FIX_EDIT)
        return {"tool_calls": [fixer if "submit" in tools else review or report()]}

    return answer


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "till", till.FILES)


def fix(repo, server, *flags, error=till.TRACEBACK, env=None):
    model = ["--model-url", server.url] if server else []
    return darner("fix", "-", "--repo", repo, *model, *flags, stdin=error, env=env)


def snapshot(repo):
    """Everything that a person could have in progress."""
    files = {p: p.read_bytes() for p in repo.rglob("*") if p.is_file() and ".git" not in p.parts}
    return (
        files,
        (repo / ".git/index").read_bytes(),
        git(repo, "symbolic-ref", "HEAD"),
        git(repo, "rev-parse", "HEAD"),
    )


def branches(repo):
    return git(repo, "branch", "--format=%(refname:short)").split()


def test_a_proven_fix_is_one_commit_on_a_new_branch_and_nothing_else_changes(repo):
    write_files(repo, {"till/cart.py": till.CART + "# draft\n", "notes.txt": "staged\n"})
    git(repo, "add", "notes.txt")
    before = snapshot(repo)
    with model_server(answering()) as server:
        done = fix(repo, server, "--json")
    run = done.json
    assert done.code == 0
    assert snapshot(repo) == before
    assert branches(repo) == [run["branch"], "main"]
    assert run["branch"].startswith("darner/count-an-item")
    assert git(repo, "rev-parse", f"{run['branch']}^").strip() == run["source_commit"]["sha"]
    assert git(repo, "show", f"{run['commit']}:till/cart.py") == till.FIXED_CART
    assert git(repo, "log", "-1", "--format=%s", run["commit"]).strip() == till.DIAGNOSIS["title"]
    assert run["diff"] == git(repo, "diff", "main", run["branch"])
    assert run["diff_sha256"] == hashlib.sha256(run["diff"].encode()).hexdigest()
    assert (run["status"], run["category"], run["failure"]) == ("completed", "bug", None)
    assert run["changed_files"] == ["tests/test_cart.py", "till/cart.py"]
    assert (run["proof"]["status"], run["repository_checks"]["status"]) == ("reproduced", "passed")
    assert run["review"] == {"verdict": "passed", "rounds": 1, "stopped": None}
    assert run["usage"]["calls"] == len(server.requests) == 3
    assert run["resources"][0]["roles"] == ["issue", "cause", "fix"]
    assert "uncommitted changes to till/cart.py" in run["notes"][0]


def test_a_terminal_gets_colour_and_no_control_character_from_a_model(repo):
    (repo / "error.txt").write_text(till.TRACEBACK)
    hostile = submit(TEST_EDIT, FIX_EDIT, summary="[red]Crash[/red] \x1b]0;owned\x07")
    leader, follower = pty.openpty()
    with model_server(answering(hostile)) as server:
        command = [DARNER, "fix", "error.txt", "--model-url", server.url]
        env = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
        with subprocess.Popen(command, cwd=repo, env=env, stdout=follower, stderr=follower):
            os.close(follower)
            screen = b""
            with suppress(OSError):
                while chunk := os.read(leader, 65536):
                    screen += chunk
    os.close(leader)
    text = screen.decode()
    assert "[red]Crash[/red] \\x1b]0;owned\\x07" in text
    assert f"\x1b[32m+    return {till.MENDED}" in text
    parts = [
        "Diagnosing",
        "Root cause",
        "@@",
        "Without the fix",
        "With the fix",
        "Review",
        "tokens in",
    ]
    places = [text.rindex(part) for part in parts]
    assert places == sorted(places)


def test_secrets_reach_neither_the_model_nor_the_screen(repo, tmp_path):
    cookie, bearer, variable, own = (uuid.uuid4().hex for _ in range(4))
    token = "ghp_" + hashlib.sha256(b"made up").hexdigest()[:30] + "AbCdEf"
    commit(repo, {"till/cart.py": f'TOKEN = "{token}"\n{till.CART}', "AGENTS.md": f"Use {own}."})
    frame = {"abs_path": "/app/till/cart.py", "function": "quantity_of", "lineno": 3}
    frame["vars"] = {"item": {"price": 3, "api_key": variable}}
    raised = {"type": "KeyError", "value": "'quantity'", "stacktrace": {"frames": [frame]}}
    headers = {"Authorization": f"Bearer {bearer}", "Cookie": f"sid={cookie}"}
    event = {"exception": {"values": [raised]}, "request": {"url": "/cart", "headers": headers}}
    transcript = tmp_path / "sent.jsonl"
    with model_server(answering(submit(TEST_EDIT, FIX_EDIT, root_cause=f"See {own}."))) as server:
        env = {"SHOP_SECRET": own}
        done = fix(
            repo, server, "--json", "--transcript", transcript, error=json.dumps(event), env=env
        )
    rows = [json.loads(line) for line in transcript.read_text().splitlines()]
    sent = [row["body"] for row in rows if row["kind"] == "request"]
    assert sorted(map(json.dumps, sent)) == sorted(map(json.dumps, server.requests))
    assert '\\"price\\":3' in json.dumps(sent[0])
    message = git(repo, "log", "-1", "--format=%B", done.json["commit"])
    for secret in (cookie, bearer, variable, own, token):
        assert secret not in json.dumps(sent) + done.out + done.err + message
    assert done.json["diagnosis"]["root_cause"] == "Hidden: this field matched a secret."
    assert done.json["diff_withheld"] == ["till/cart.py"]


def test_a_diagnosis_alone_exits_1_and_makes_no_branch(repo):
    with model_server(answering(submit(fixable=False))) as server:
        done = fix(repo, server)
    assert (done.code, branches(repo)) == (1, ["main"])
    assert "not_fixable" in done.out
    assert till.DIAGNOSIS["summary"] in done.out


def test_an_unproven_fix_says_so_in_its_commit_and_exits_1(repo):
    with model_server(answering()) as server:
        done = fix(repo, server, "--json", "--setup", "false")
    assert (done.code, done.json["proof"]["status"]) == (1, "unproven")
    assert "This fix is not proven." in git(repo, "log", "-1", "--format=%B", done.json["commit"])


def test_a_fix_that_git_will_not_commit_is_still_shown(repo):
    (repo / ".git/refs/heads/darner").write_text("not a folder")
    with model_server(answering()) as server:
        done = fix(repo, server)
    assert done.code == 1
    assert "publish_failed" in done.out
    assert f"+    return {till.MENDED}" in done.out


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (HttpError(429, {"error": {"message": "slow"}}, {"Retry-After": "0"}), "model_unavailable"),
        (HttpError(401, {"error": {"message": "bad key"}}), "model_request_rejected"),
        ({"refusal": "No."}, "model_refused"),
    ],
    ids=["rate_limit", "bad_key", "refusal"],
)
def test_a_provider_that_fails_gives_a_code_and_no_fix(repo, reply, code):
    with model_server(lambda request: reply) as server:
        done = fix(repo, server, "--json")
    assert (done.code, done.json["status"], done.json["failure"]["code"]) == (1, "failed", code)
    assert (branches(repo), done.json["diff"]) == (["main"], None)
    assert "Traceback" not in done.err


def test_a_cost_limit_that_no_call_fits_spends_nothing(repo):
    with model_server(answering()) as server:
        done = fix(repo, server, "--json", "--model", "openai:gpt-4o", "--max-cost", "0.001")
    assert (done.json["failure"]["code"], server.requests) == ("budget_exhausted", [])


def test_an_error_from_a_release_that_head_has_fixed_is_already_fixed(repo):
    git(repo, "tag", "v1.0")
    commit(repo, {"till/cart.py": till.FIXED_CART})
    frame = {"abs_path": "/app/till/cart.py", "function": "quantity_of", "lineno": 2}
    raised = {"type": "KeyError", "value": "'quantity'", "stacktrace": {"frames": [frame]}}
    event = json.dumps({"release": "till@1.0", "exception": {"values": [raised]}})
    answer = submit(TEST_EDIT, evidence=[{"path": "till/cart.py", "quote": till.MENDED}])
    with model_server(answering(answer)) as server:
        assert (
            fix(repo, server, "--json", error=event).json["pull_request_skipped"] == "already_fixed"
        )


def test_an_ambiguous_frame_is_named(tmp_path):
    repo = make_repo(
        tmp_path, {f"{root}/{p}": text for root in "ab" for p, text in till.FILES.items()}
    )
    with model_server(answering(submit(fixable=False))) as server:
        [note] = fix(repo, server, "--json").json["notes"]
    assert "a/till/cart.py" in note
    assert "b/till/cart.py" in note


def only_git(folder):
    (folder / "bin").mkdir()
    (folder / "bin/git").symlink_to(shutil.which("git"))
    return {"PATH": str(folder / "bin")}


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda folder: {"error": "all is well\n"}, "trace"),
        (lambda folder: {"repo": folder}, "not in a git repository"),
        (lambda folder: {"error": till.TRACEBACK.replace("till/cart", "other/app")}, "No frame"),
        (lambda folder: {"server": None}, "--model"),
        (lambda folder: {"env": only_git(folder)}, "bubblewrap"),
    ],
    ids=["no_trace", "no_repository", "no_frame", "no_model", "no_sandbox"],
)
def test_bad_input_gets_one_line_and_costs_nothing(repo, tmp_path, spoil, named):
    before = snapshot(repo)
    with model_server(answering()) as server:
        done = fix(**{"repo": repo, "server": server, **spoil(tmp_path)})
    [line] = done.err.splitlines()
    assert named in line
    assert (done.code, done.out, server.requests) == (2, "", [])
    assert (snapshot(repo), branches(repo)) == (before, ["main"])


def sleepers(seconds):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", seconds]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl_c", "terminate"])
@pytest.mark.parametrize("flag", ["--setup", "--test"])
def test_a_stopped_run_leaves_nothing_running(repo, stop, flag):
    seconds = f"300.{uuid.uuid4().int % 10**9}"
    (repo / "error.txt").write_text(till.TRACEBACK)
    with model_server(answering()) as server:
        slow = f"setsid sleep {seconds} & sleep {seconds}"
        command = [DARNER, "fix", "error.txt", "--model-url", server.url, flag, slow]
        with subprocess.Popen(
            command,
            cwd=repo,
            stderr=subprocess.PIPE,
            text=True,
            # A test run in the background inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            while len(sleepers(seconds)) < 2:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.1)
            process.send_signal(stop)
            _, said = process.communicate(timeout=30)
    assert (process.returncode, sleepers(seconds), branches(repo)) == (128 + stop, [], ["main"])
    assert "Traceback" not in said


def test_a_password_beside_the_fix_is_masked_in_the_diff_and_kept_in_the_commit(repo):
    password, token = "k9Zq2mPxW4hh", "ghp_" + hashlib.sha256(b"made up").hexdigest()[:36]
    subject = f"{'Rotate the key, ' * 4}to {token}"
    commit(repo, {"till/cart.py": f'DB_PASSWORD = "{password}"\n{till.CART}'}, subject)
    with model_server(answering()) as server:
        done = fix(repo, server, "--json")
    assert ' DB_PASSWORD = "[redacted]"' in done.json["diff"]
    assert "Rotate the key" in json.dumps(server.requests)
    for secret in (password, token[:20]):
        assert secret not in done.out + json.dumps(server.requests)
    assert password in git(repo, "show", f"{done.json['commit']}:till/cart.py")


def test_the_commit_and_the_last_lines_say_what_is_left_to_a_person(repo):
    question = {"kind": "billing", "question": "Charge for one?"}
    review = report(
        {"severity": "critical", "explanation": "It overcharges."}, questions=[question]
    )
    answers = iter([submit(TEST_EDIT, FIX_EDIT)])

    def answer(request):
        return answering(next(answers, submit(answers=["No."])), review)(request)

    with model_server(answer) as server:
        done = fix(repo, server)
    assert done.code == 0, done.err
    message = git(repo, "log", "-1", "--format=%B", branches(repo)[0])
    assert "Open finding (critical): It overcharges." in message
    assert "To decide (billing): Charge for one?" in message
    assert "Darner-Review: blocked" in message
    assert "did not pass review\n  Points above to check before you merge: 2." in done.out


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--max-cost", "1"), "no known price"),
        (("--max-cost", "nan"), "Invalid value"),
        (("--transcript", "error.txt"), "overwrite"),
        (("--allow-host", "http://a b"), "not a host"),
    ],
)
def test_a_flag_that_cannot_be_kept_is_refused(repo, flags, named):
    (repo / "error.txt").write_text(till.TRACEBACK)
    with model_server(answering()) as server:
        done = darner("fix", "error.txt", "--model-url", server.url, *flags, cwd=repo)
    assert (done.code, named in done.err, server.requests) == (2, True, [])
    assert (repo / "error.txt").read_text() == till.TRACEBACK


def test_a_frame_s_address_is_named_without_its_secrets(repo):
    trace = "Error: x\n    at f (https://u:Qm7xLw92@cdn.test/app.js?token=Rt5bnK0a:1:2)\n"
    assert "it names app.js." in fix(repo, None, error=trace).err


@pytest.mark.parametrize("provider", ["anthropic", "openai", "google"])
def test_a_provider_s_key_is_all_that_a_run_needs(repo, provider):
    with till_fixer(provider) as variables:
        run = fix(repo, None, "--json", env=variables).json
    assert (run["proof"]["status"], run["review"]["verdict"]) == ("reproduced", "passed")
    assert run["model"].startswith(f"{provider}:")
    assert 0 < run["usage"]["cost_usd"] < 2
