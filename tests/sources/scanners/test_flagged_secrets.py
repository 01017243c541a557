"""A secret that only a scanner recognised, on its way to a draft on the fake GitHub."""

import pytest
from sqlalchemy import select

from darner.store.tables.transcripts import transcripts
from tests.kit import till
from tests.kit.delivering import Shop, on_github
from tests.kit.sarif import result, sarif
from tests.kit.working import FILES, role_of

LOGIN = 'import os\n\n\ndef login():\n    return ("admin", "{}")\n'
TEST = """\
import os
import unittest

from till.db import login


class LoginTest(unittest.TestCase):
    def test_reads_the_environment(self):
        os.environ["DB"] = "given"
        self.assertEqual(login()[1], "given")
"""


@on_github
@pytest.mark.parametrize("value", ["tr0ub4dor Horse", "tr0ub4"])
def test_the_model_can_remove_it_and_nothing_repeats_it(instance, new_scene, model, caplog, value):
    def mend(request):
        edits = (
            {"path": "till/db.py", "old": value, "new": "{os.environ['DB']}"},
            {"path": "till/db.py", "old": ', "{', "new": ', f"{'},
            {"path": "tests/test_db.py", "new": TEST},
        )
        said = f"The code holds {value} in the clear."
        words = dict.fromkeys(["title", "summary", "root_cause", "not_fixed"], said)
        evidence = [{"path": "till/db.py", "quote": value}]
        fix = till.submit(*edits, evidence=evidence, steps=[said], choices=[said], **words)
        review = till.report({"severity": "minor", "explanation": said}, observations=[said])
        return {"tool_calls": [review if role_of(request) == "reviewer" else fix]}

    scene, model.answer = new_scene(FILES | {"till/db.py": LOGIN.format(value)}), mend
    shop = Shop(instance, scene)
    query = {"project_id": shop.project.id, "commit": scene.branches()["main"]}
    found = sarif(result("till/db.py", 5, "login", text="Hard-coded password"))
    upload = shop.http.post("/v1/sarif-uploads", params=query, content=found).json()
    run = shop.worked(upload["findings"][0]["run_id"])
    assert run["status"] == "pr_open", run["skip"] or run["failure"]
    [pull] = scene.pulls()
    assert value not in scene.files(pull.head)["till/db.py"]
    with instance.database.read() as connection:
        kept = connection.scalars(select(transcripts.c.exchange)).all()
    shown = {"transcript": kept, "run": run, "pull": pull, "reviews": scene.reviews(pull.number)}
    assert [name for name, one in shown.items() if "tr0ub" in str(one)] == []
    assert all("The code holds [redacted]" in str(shown[name]) for name in ("transcript", "run"))
    assert '-    return ("admin", "[redacted]")' in run["diff"] and not run["diff_applies"]
    assert "tr0ub" not in caplog.text
