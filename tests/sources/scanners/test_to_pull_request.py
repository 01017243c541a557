"""From each scanner to a draft on the real Gitea. Aikido is a fake, and the model is scripted."""

import pytest

from tests.kit import till
from tests.kit.aikido import poll
from tests.kit.delivering import Shop
from tests.kit.instances import project_token
from tests.kit.repos import write_files
from tests.kit.sarif import ruff_sarif
from tests.kit.working import FILES, role_of

pytestmark = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)

CART = "till/cart.py"
MISSPELT = f'{till.BUG} if "quantity" in item else one'


def the_draft(shop, scene):
    [issue], [run] = shop.listed("issues"), shop.listed("runs")
    run = shop.worked(run["id"])
    assert run["status"] == "pr_open", run["skip"] or run["failure"]
    [pull] = scene.pulls()
    assert pull.draft and run["proof"]["status"] == "fails_before"
    assert scene.files(pull.head)[CART] == till.FIXED_CART
    return issue


def test_a_new_issue_in_aikido_leads_to_one_draft(instance, new_scene, model, aikido):
    shop, aikido.now = Shop(instance, scene := new_scene(FILES)), instance.now
    aikido.scans(f"{scene.connection.url}/api/v1/repos/{scene.full_name}")
    made = shop.http.post("/v1/aikido-connection", json=aikido.connecting(shop.project))
    assert made.status_code == 201, made.text
    number = aikido.finds()
    for _ in range(2):
        assert aikido.hook(shop.http, number) == 204
        poll(instance, 60)
    assert the_draft(shop, scene)["title"] == "Unchecked input crashes the total"
    assert "Give a default." in str(model.requests[0])


def test_what_ruff_finds_leads_to_one_draft(terminal, new_scene, model, tmp_path):
    def mend(request):
        edits = till.TEST_EDIT, till.FIX_EDIT | {"old": MISSPELT}
        calls = {
            "fixer": till.submit(*edits),
            "diagnoser": till.submit(),
            "reviewer": till.report(),
        }
        return {"tool_calls": [calls[role_of(request)]]}

    files = FILES | {CART: till.CART.replace(till.BUG, MISSPELT)}
    shop, model.answer = Shop(terminal.instance, scene := new_scene(files)), mend
    write_files(tmp_path / "ci", files)
    (file := tmp_path / "ruff.sarif").write_bytes(ruff_sarif(tmp_path / "ci", "F"))
    ci = {
        "DARNER_URL": shop.instance.url,
        "DARNER_TOKEN": project_token(shop.instance, shop.project),
    }
    for _ in range(2):
        commit = "--commit", scene.branches()["main"], "--repo", tmp_path
        done = terminal("sarif", "upload", file, *commit, "--json", env=ci)
        assert (done.json["counts"], done.json["uploaded_by"]) == ({"created": 1}, "ci")
    assert the_draft(shop, scene)["title"] == "Undefined name `one`"


def test_a_security_finding_in_a_public_repository_starts_no_run_and_stays_out_of_the_log(
    terminal, new_scene, tmp_path
):
    files = {"app.py": "import os\neval(input())\n"}
    shop = Shop(terminal.instance, scene := new_scene(files, private=False))
    write_files(tmp_path / "ci", files)
    content = ruff_sarif(tmp_path / "ci", "F401,S307").decode()
    commit = "--commit", scene.branches()["main"], "--repo", tmp_path
    printed = terminal("sarif", "upload", "-", *commit, stdin=content).out
    assert "A security finding" in printed and "No run for" in printed
    assert "F401" in printed and "S307" not in printed and "app.py:2" not in printed
    assert (len(shop.listed("issues")), len(shop.listed("runs"))) == (2, 1)
