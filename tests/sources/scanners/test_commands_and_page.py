from darner.records.times import MINUTE
from tests.kit.aikido import CLIENT_ID, SECRET, poll
from tests.kit.browser import surfer
from tests.kit.sarif import result, sarif


def test_aikido_is_connected_shown_and_disconnected_at_a_terminal(terminal, new_scanned, aikido):
    scanned, aikido.now = new_scanned(terminal.instance), terminal.instance.now
    aikido.scans(str(scanned.folder))
    assert "not connected" in terminal("aikido", "status").out
    made = terminal("aikido", "connect", CLIENT_ID, "--url", aikido.url, stdin=f"{SECRET}\n")
    assert f"till (7) at {aikido.url}" in made.out, made.err
    aikido.finds()
    poll(scanned.instance)
    aikido.secret = "changed-there"
    poll(scanned.instance)
    shown = terminal("aikido", "status").out
    assert "1 taken as new" in shown and "answered 401" in shown
    assert SECRET not in terminal("aikido", "status", "--json").out
    assert [terminal("aikido", "disconnect").code for _ in range(2)] == [0, 4]


def test_an_upload_is_of_the_checkouts_head_and_says_what_it_left(terminal, new_scanned):
    scanned = new_scanned(terminal.instance)
    path = (scanned.folder / "till/cart.py").as_uri()
    content = sarif(*(result(path, rule=f"r{n}", text="Red \x1b[31m") for n in range(12))).decode()
    upload = "sarif", "upload", "-", "--repo", scanned.folder
    tried = terminal(*upload, "--dry-run", "--limit", 1, stdin=content).out
    assert tried.splitlines()[:3] == [
        f"12 results from lint at {scanned.head[:8]}",
        "   1  taken as new",
        "  11  left for a later upload",
    ]
    assert "till/cart.py:2" in tried and "dry run" in tried and "\x1b" not in tried
    assert "no uploads" in terminal("sarif", "list").out
    terminal(*upload, stdin=content)
    row = terminal("sarif", "list").out.splitlines()[1].split()
    assert row[:6] == ["lint", scanned.head[:8], "12", "3", "0", "9"]
    refused = terminal(*upload, stdin="{}")
    assert refused.code == 2 and "not SARIF 2.1.0" in refused.err


def test_the_page_connects_aikido_and_links_to_an_uploads_issues(scanned, aikido):
    instance, page = scanned.instance, f"/projects/{scanned.project.id}/settings/scanners"
    owner, viewer = surfer(instance), surfer(instance, scanned.project, "viewer")
    aikido.now = instance.now
    aikido.scans(str(scanned.folder))
    form = aikido.connecting(scanned.project)
    assert "No uploads yet" in owner.get(page).text and "client_secret" not in viewer.get(page).text
    assert viewer.submit(f"{page}/aikido", form, page).status_code == 403
    refused = owner.submit(f"{page}/aikido", form | {"client_secret": "not-the-secret"}, page).text
    assert "answered 401" in refused and "not-the-secret" not in refused
    shown = owner.submit(f"{page}/aikido", form, page).text
    assert "/webhooks/aikido" in shown and SECRET not in shown

    aikido.scopes.clear()
    poll(instance, MINUTE)
    [finding] = scanned.upload(sarif(result(text="<b>Bold</b>"))).findings
    shown = viewer.get(page).text
    assert "Failing" in shown and "issues:read" in shown
    assert f'/issues/{finding.issue_id}">&lt;b&gt;Bold' in shown
    assert "Not connected" in owner.submit(f"{page}/aikido/disconnect", page=page).text
