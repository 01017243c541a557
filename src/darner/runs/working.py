"""Takes a run's task through the pipeline, within the run's limits, and saves the result."""

import asyncio
from dataclasses import replace
from functools import partial

from darner.fixing.diagnoser import diagnose
from darner.fixing.pipeline import run_task
from darner.fixing.workplace import Workplace
from darner.git.history import recent_commits
from darner.models.budget import Allowance, Budget
from darner.models.interface import Model, is_priced
from darner.models.providers import open_model
from darner.projects.controls import Controls, controls_of
from darner.projects.model import model_to_call
from darner.records.conversation import Usage
from darner.records.failures import FailureCode
from darner.records.problem import Problem
from darner.records.run import Result
from darner.records.times import MINUTE
from darner.runs.claim import Wait
from darner.runs.flagged import without_flagged
from darner.runs.journal import StoredJournal
from darner.runs.metering import MeteredModel, Payer
from darner.runs.results import result_of, save_result
from darner.runs.site import Site
from darner.runs.spending import usage_of
from darner.runs.transcripts import TranscribedModel

_MODEL_SECONDS = 10


async def result_at(site: Site) -> Result:
    """The one that an earlier attempt saved, if there is one."""
    claim = site.claim
    with claim.instance.database.read() as connection:
        if saved := result_of(connection, claim.run.id):
            return saved
        controls, spent = controls_of(connection), sum(usage_of(connection, claim.run.id), Usage())
        try:
            choice = model_to_call(claim.instance, connection)
        except Problem as problem:
            # The worker that claimed the run had a model, which this one's environment may lack.
            raise Wait(FailureCode.FEATURE_UNAVAILABLE, _MODEL_SECONDS, problem.cause) from None
    journal = StoredJournal(claim)
    run = claim.run
    payer = Payer(claim.instance, run.id, run.project_id, run.public, claim.write)
    opened = await asyncio.to_thread(open_model, choice)
    model = MeteredModel(TranscribedModel(opened, claim, site.redactor), payer)
    budget = Budget(model, allowance_left(controls, spent, journal.paid, priced=is_priced(model)))
    try:
        result = await _work(site, model, budget, journal, controls.run_minutes * MINUTE)
    except Wait:
        await journal.finish_calls()
        raise
    finally:
        await journal.close()
        await model.close()
    result = without_flagged(result, site.flagged)
    failure = result.failure
    if failure and failure.code is FailureCode.MODEL_UNAVAILABLE and not claim.is_last_attempt:
        raise claim.retry(failure.code, failure.detail)
    save_result(claim, result, site.brief.base, model.name)
    return result


def allowance_left(controls: Controls, spent: Usage, replayed: Usage, *, priced: bool) -> Allowance:
    """A run's limits cover all its attempts. Replayed calls will count themselves again."""
    lost_cost = (spent.cost_usd or 0) - (replayed.cost_usd or 0)
    lost_tokens = spent.tokens - replayed.tokens
    tokens = None if priced else controls.run_unpriced_tokens - lost_tokens
    return Allowance(controls.run_cost_usd - round(lost_cost, 9), tokens)


async def _work(
    site: Site, model: Model, budget: Budget, journal: StoredJournal, seconds: float
) -> Result:
    brief, repository = site.brief, site.repository
    if why_no_fix := brief.why_no_fix(site.task):
        site.tell("Diagnosing the error")
        found = await diagnose(site.task, site.tree, model, budget, site.redactor, journal, seconds)
        return replace(found, skipped=why_no_fix) if found.skipped else found
    assert repository and brief.base
    older = brief.deployed if brief.deployed != brief.base else None
    place = Workplace(
        site.workshop,
        site.resource,
        model,
        budget,
        site.redactor,
        brief.rules,
        journal,
        history=partial(recent_commits, repository, brief.base),
        tree_at=repository.tree,
        deployed=site.workshop.at(repository.tree(older)) if older else None,
        seconds=seconds,
        tell=site.tell,
        enter=lambda status: site.claim.note(status=status),
    )
    return await run_task(site.task, place)
