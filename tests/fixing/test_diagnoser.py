import asyncio

from darner.fixing.diagnoser import diagnose
from darner.fixing.journal import PlainJournal
from darner.models.budget import Allowance, Budget
from darner.records.task import Task
from darner.records.tree import MemoryTree
from tests.kit import till
from tests.kit.scripted import ScriptedModel, redactor


def test_the_plan_names_only_files_that_the_commit_has():
    tree = MemoryTree(till.FILES)
    files = ["./till/cart.py:2", "till/cart.py", "till/imagined.py"]
    model = ScriptedModel(diagnoser=[till.submit(files=files)])
    task, budget = Task("error", till.production_error(tree)), Budget(model, Allowance())
    result = asyncio.run(diagnose(task, tree, model, budget, redactor(), PlainJournal(), 30))
    assert (result.plan.files, result.fix) == (("till/cart.py",), None)
