"""A run that stops at the diagnosis. It needs no sandbox, and can do without code."""

import asyncio

from darner.fixing.briefing.code import code_around
from darner.fixing.briefing.error_text import describe_error
from darner.fixing.briefing.opening import describe_task, parent_facts, places_of
from darner.fixing.build_trial import is_worth_fixing
from darner.fixing.conversation import Conversation, Line, NoAnswer
from darner.fixing.fixer import PATIENCE
from darner.fixing.guidance import Guidance
from darner.fixing.journal import Journal
from darner.fixing.lookups import Lookups, read
from darner.fixing.shelf import Shelf
from darner.fixing.submission import SUBMIT_DIAGNOSIS, Draft, take
from darner.fixing.wording import prompt
from darner.models.budget import Budget
from darner.models.interface import Model
from darner.policy.files.committed_secrets import learn_committed_secrets
from darner.records.failures import FailureCode, RunFailure
from darner.records.run import Failure, Result
from darner.records.skips import SkipCode
from darner.records.task import Task
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor

_TRIES = 3


async def diagnose(
    task: Task,
    tree: Tree,
    model: Model,
    budget: Budget,
    redactor: Redactor,
    journal: Journal,
    seconds: float,
) -> Result:
    """With an empty tree, from the task alone. Its secrets must have been hidden."""
    if task.build and not is_worth_fixing(task.build, None):
        return Result(budget.usage, skipped=SkipCode.NOT_REPRODUCED)
    learn_committed_secrets(tree, redactor)
    shelf = Shelf(tree, redactor.source)
    try:
        async with asyncio.timeout(seconds):
            draft = await _ask(task, shelf, Line(model, budget, journal, shelf.hide))
    except NoAnswer:
        return Result(budget.usage, failure=Failure(FailureCode.NO_DIAGNOSIS))
    except RunFailure as failure:
        return Result(budget.usage, failure=Failure(failure.code, failure.detail))
    except TimeoutError:
        return Result(budget.usage, failure=Failure(FailureCode.TIMED_OUT))
    return Result(budget.usage, draft.diagnosis, draft.plan, skipped=SkipCode.DIAGNOSE_ONLY)


async def _ask(task: Task, shelf: Shelf, line: Line) -> Draft:
    guidance, has_code = Guidance(shelf), bool(shelf.tree.paths)
    tools = Lookups(lambda: shelf, guidance).tools if has_code else {}
    instructions = prompt("diagnoser", has_code=has_code)
    talk = Conversation(line, "diagnoser", instructions, tools, SUBMIT_DIAGNOSIS, PATIENCE)
    draft, message = Draft(), _opening(task, shelf, guidance)
    for _ in range(_TRIES):
        draft, complaints = take(draft, {**await talk.ask(message), "edits": []}, shelf)
        if draft.diagnosis:
            return draft
        message = " ".join(complaints)
    raise NoAnswer


def _opening(task: Task, shelf: Shelf, guidance: Guidance) -> str:
    error = task.error
    problem = f"<error>\n{describe_error(error)}\n</error>" if error else describe_task(task)
    code = str(code_around(shelf, places_of(task)))
    if not (code or error) and shelf.tree.paths:
        code = read(shelf, "/", [])
    facts = {"guidance": guidance.for_paths(), **parent_facts(task, shelf)}
    return prompt("diagnose", problem=problem, code=code, **facts)
