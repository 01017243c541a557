import threading
from contextlib import contextmanager

import pytest

from darner.sources.review.working import work_reviews
from darner.worker.schedule import repeat
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.model_server import HttpError
from tests.kit.repos import commit, git, make_repo
from tests.kit.reviewing import CART, CHANGE, CRASH, new_desk  # noqa: F401
from tests.kit.scanning import scanner_answers


@contextmanager
def working(instance):
    stopping = threading.Event()
    worker = threading.Thread(target=repeat, args=(work_reviews, 0.05, instance, stopping))
    worker.start()
    try:
        yield
    finally:
        stopping.set()
        worker.join()


@on_github
def test_a_pull_request_is_reviewed_signed_off_and_fixed(terminal, new_desk):  # noqa: F811
    desk = new_desk(on=terminal.instance)
    desk.finds(CRASH | {"title": "It crashes\x1b[2J"})
    assert "No reviews yet" in terminal("findings", "list").out
    assert terminal("findings", "list", 1).code == 4
    with working(terminal.instance):
        reviewed = terminal("review", "#1")
    assert reviewed.code == 1 and "\x1b" not in reviewed.out
    for words in ("It crashes", f"{CART}:2", till.BUG, "darner findings sign-off"):
        assert words in reviewed.out
    assert "published  1 major" in terminal("findings", "list").out

    assert terminal("findings", "sign-off").code == 1
    assert terminal("findings", "sign-off", "--show", "--json").json == {"sign_off": None}
    assert "Assessed" in terminal("findings", "sign-off", "--note", "Assessed", typed="y\n").out

    (finding,) = terminal("findings", "list", 1, "--json").json["findings"]
    assert terminal("findings", "fix", 1, "zzzz").code == 2
    run = terminal("findings", "fix", 1, finding["id"][:8], "--commit", "--json").json
    assert (run["status"], run["delivery"]) == ("queued", "commit")
    assert f"Run {run['id'][:8]} (commit): queued" in terminal("findings", "list", 1).out
    assert "No sign-off" in terminal("findings", "sign-off", "--withdraw").out


@pytest.fixture
def checkout(tmp_path):
    """On a branch that brings the bug, while main has moved on."""
    folder = tmp_path / "till"
    make_repo(folder, till.FILES | {CART: till.FIXED_CART})
    git(folder, "branch", "quantity")
    commit(folder, {"later.py": "LATER = 1\n"})
    git(folder, "switch", "--quiet", "quantity")
    commit(folder, CHANGE)
    return folder


def test_a_checkout_is_reviewed_from_its_merge_base(terminal, checkout, model):
    model.answer = scanner_answers([CRASH])
    found = terminal("review", "--base", "main", "--repo", checkout, "--json")
    assert (found.code, found.json["files_read"], found.json["severities"]) == (1, 1, {"major": 1})
    assert "LATER" not in repr(model.requests)
    assert CRASH["title"] in terminal("review", "--base", "main", "--repo", checkout).out

    model.answer = scanner_answers([CRASH], rejected=[CRASH["title"]])
    clean = terminal("review", "--base", "main", "--repo", checkout)
    assert clean.code == 0 and "none" in clean.out

    model.answer = lambda _: HttpError(400, {"error": {"message": "No."}})
    failed = terminal("review", "--base", "main", "--repo", checkout)
    assert (failed.code, failed.out) == (1, "") and "model_request_rejected" in failed.err


def test_bad_input_is_named_before_the_model_is_asked(terminal, checkout, model):
    for arguments, words in {
        (): "number or --base",
        (1, "--base", "main"): "not both",
        ("twelve",): "not a pull request's number",
        (1, "--max-cost", 1): "its own copy, model and limits",
        ("--base", "nowhere", "--repo", checkout): "no commit named nowhere",
        ("--base", "HEAD", "--repo", checkout): "changes nothing",
    }.items():
        refused = terminal("review", *arguments)
        assert refused.code == 2 and words in refused.err
    assert model.requests == []
