"""Wrote 0001.json: run by pytest from tests/delivery/ in a checkout of commit f56930a.

Whatever belongs to that one forge becomes a placeholder, which the reader fills in.
"""

import base64
import json
import sqlite3
import threading
from pathlib import Path

from darner.projects.secrets import set_secrets
from tests.kit.delivering import on_github
from tests.kit.instances import opened, personal_token
from tests.kit.service import eventually
from tests.kit.working import fix_the_till, role_of, row_of, till_issue, work

KEY = base64.b64encode(bytes(range(32))).decode()


@on_github
def test_write(new_shop, model, tmp_path, cache):
    with opened(tmp_path / "old", cache, secret_key=KEY) as instance:
        shop = new_shop(on=instance)
        set_secrets(instance, shop.project.id, {"WORDS": "open sesame"})
        with_pull = shop.opened(issue_id=shop.other_issue("IndexError"))
        shop.set(publication="approval")
        waiting = shop.worked(shop.fixed(issue_id=shop.other_issue("LookupError")))
        shop.set(publication="automatic")
        halfway, stopping = shop.queued(), threading.Event()

        def stop_at_the_review(request):
            if role_of(request) == "reviewer":
                stopping.set()
                eventually(lambda: row_of(instance, halfway).status == "queued")
            return fix_the_till(request)

        model.answer = stop_at_the_review
        work(instance, stopping)
        instance.now.advance(1)
        queued = shop.queued(till_issue(instance, shop.project, environment="prod"))
        token = personal_token(instance)
    database = sqlite3.connect(tmp_path / "old" / "darner.db")
    database.row_factory = sqlite3.Row
    database.execute("UPDATE forge_accounts SET sealed_connection = '<connection>'")
    # As a kill leaves it.
    database.execute("UPDATE runs SET status = 'reviewing', attempts = 1 WHERE id = ?", [halfway])
    names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    tables = {name: list(map(dict, database.execute(f"SELECT * FROM {name}"))) for (name,) in names}
    runs = {"pull": with_pull["id"], "waiting": waiting["id"], "halfway": halfway, "queued": queued}
    kept = {name: rows for name, rows in tables.items() if rows and name != "sqlite_sequence"}
    whole = {"runs": runs, "token": token.partition("_")[2], "tables": kept}
    text, branches = json.dumps(whole, indent=1, default=bytes.hex), shop.scene.branches()
    for name, value in {
        "forge": shop.scene.connection.url.removeprefix("http://"),
        "main": branches.pop("main"),
        "head": branches.popitem()[1],
    }.items():
        text = text.replace(value, f"<{name}>")
    Path("0001.json").write_text(text + "\n")
