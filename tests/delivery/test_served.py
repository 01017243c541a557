"""Through a real `darner serve`, on each forge."""

import os
import pty
import subprocess
import sys

import pytest
from sqlalchemy import select, update

from darner.projects.forge.accounts import add_account
from darner.projects.secrets import set_secrets
from darner.store.tables.forges import forge_polls
from tests.kit import till
from tests.kit.command import DARNER
from tests.kit.delivering import on_github
from tests.kit.forges import OWNER, Fault
from tests.kit.handovers import privileged_on
from tests.kit.linked import url_of
from tests.kit.repos import make_repo
from tests.kit.service import eventually, serving
from tests.kit.working import FILES, fix_the_till, role_of

SECRET = "plum-" + "orchard-4471"
APP = f"""\
import sentry_sdk
from till.cart import total

sentry_sdk.init(auto_enabling_integrations=False)
sentry_sdk.set_extra("note", "{SECRET}")
total([{{"price": 3}}])
"""


@pytest.fixture
def served(instance, new_scene, model, tmp_path):
    with serving(instance.configuration.home) as service:

        def set_up(files=()):
            scene = new_scene(FILES | dict(files))
            add_account(instance, scene.connection)
            project = service.http.post("/v1/projects", json={"name": "till"}).json()
            named = {"project_id": project["id"]}
            service.http.put("/v1/git-connection", json=named | {"url": url_of(scene)})
            service.http.patch("/v1/settings", json=named | {"enabled": True}).raise_for_status()
            set_secrets(instance, project["id"], {"WORD": SECRET})
            service.project = project
            return service, scene

        yield set_up


def darner(service, *arguments):
    done = service.darner(*arguments)
    assert done.code == 0, done.err
    return done.out


def crash_twice(service, scene, folder):
    make_repo(folder, FILES | {"app.py": APP})
    sdk = {"SENTRY_DSN": service.project["dsn"], "SENTRY_RELEASE": scene.branches()["main"]}
    for _ in range(2):
        crashed = subprocess.run([sys.executable, "app.py"], cwd=folder, env=os.environ | sdk)
        assert crashed.returncode == 1


def newest_run(service, status):
    def find():
        query = {"project_id": service.project["id"]}
        found = service.http.get("/v1/runs", params=query).json()["data"]
        assert not (found and found[0]["finished_at"]) or found[0]["status"] == status, found[0]
        return found and found[0]["status"] == status and found[0]

    return eventually(find)


def answering(service, answer, *arguments):
    """Runs the command with a terminal for its input."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    env = os.environ | {"DARNER_HOME": str(service.home)}
    try:
        return subprocess.run(
            [DARNER, *arguments], stdin=terminal, env=env, capture_output=True, text=True
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_an_sdks_error_becomes_one_labelled_pull_request_despite_a_kill(served, model, tmp_path):
    service, scene = served()

    def leak(request):
        if role_of(request) != "fixer":
            return fix_the_till(request)
        leaking = till.submit(till.TEST_EDIT, till.FIX_EDIT, root_cause=f"The note is {SECRET}.")
        return {"tool_calls": [leaking]}

    model.answer = leak
    # The forge has opened the pull request, and darner dies before it hears of that.
    scene.faults.fail_write(2, Fault.AFTER, then=service.process.kill)
    crash_twice(service, scene, tmp_path / "app")
    service.process.wait(120)
    service.kill()
    assert len(scene.pulls()) == 1
    service.start()
    run = newest_run(service, "pr_open")
    darner(service, "forge", "login", "owner", OWNER)
    assert "Asked for CI on #1" in darner(service, "ci", run["id"])
    eventually(lambda: scene.comments(1))

    [pull], [review], [comment] = scene.pulls(), scene.reviews(1), scene.comments(1)
    assert (set(pull.labels), pull.draft) == ({"darner", "darner/bug"}, False)
    assert (set(scene.branches()), len(model.requests)) == ({"main", pull.head}, 3)
    assert scene.files(pull.head)["till/cart.py"] == till.FIXED_CART
    posted = (pull, review, comment, scene.messages(pull.head), scene.files(pull.head))
    assert SECRET not in str((posted, model.requests))
    shown = darner(service, "show", run["id"])
    assert pull.title and run["pull_request"]["url"] in shown and "person_merges" in shown


def test_a_comment_on_an_issue_becomes_a_draft_after_approval(served, instance):
    service, scene = served()
    darner(service, "settings", "set", "--publication", "approval", "--approval-days", 3)

    def cursor():
        with instance.database.write() as connection:
            connection.execute(update(forge_polls).values(next_at=0))
            return connection.scalar(select(forge_polls.c.cursor))

    eventually(cursor)
    number = scene.open_issue("An item without a quantity crashes the total")
    scene.comment(number, "@darner fix")
    cursor()
    run = newest_run(service, "awaiting_approval")
    short = run["id"][:8]
    assert short in darner(service, "approvals") and scene.pulls() == []
    assert "--diff-sha256" in service.darner("approve", short, stdin="y\n").err
    assert answering(service, "n", "approve", short).returncode == 1
    approved = answering(service, "y", "approve", short)
    assert (approved.returncode, till.MENDED in approved.stdout) == (0, True), approved.stderr
    run = newest_run(service, "pr_open")
    [pull] = scene.pulls()
    assert (pull.draft, f"Fixes #{number}." in pull.body) == (True, True)
    assert (run["pull_request"]["draft_reason"], run["approval"]["decided_by"]) == (
        "open_pr",
        "owner",
    )


@on_github
def test_a_held_fix_is_rejected_offered_again_and_opened_by_commands(served, tmp_path):
    service, scene = served(privileged_on("pull_request_target"))
    crash_twice(service, scene, tmp_path / "app")
    run_id = newest_run(service, "completed")["id"]
    darner(service, "reject", run_id)
    assert darner(service, "approvals") == "No fix is waiting.\n"
    darner(service, "runs", "publish", run_id)
    newest_run(service, "completed")
    darner(service, "forge", "login", "owner", OWNER)
    shown = darner(service, "show", run_id)
    [command] = (line.split() for line in shown.splitlines() if line.startswith("  darner open"))
    assert "job preview, on pull_request_target" in answering(service, "n", "open", run_id).stdout
    darner(service, *command[1:])
    assert newest_run(service, "pr_open")["pull_request"]["number"] == 1
