"""`@darner ci` for someone who is signed in to darner and not on the pull request's page."""

from sqlalchemy import Connection

from darner.delivery.approval.deciding import run_to_decide
from darner.delivery.handover.progress import progress_of
from darner.delivery.pulls.asks import Ask, AskKind, add_ask
from darner.delivery.pulls.rows import opened_of, pull_of
from darner.projects.access import Caller, Right
from darner.projects.audit import audit
from darner.projects.forge.logins import login_on, require_can_push
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.settings import settings_of
from darner.records.failures import FailureCode
from darner.records.pulls import PullState
from darner.records.refusals import Conflict, RefusalCode
from darner.records.skips import SkipCode
from darner.store.columns import new_id
from darner.store.tables.pull_requests import PullRow


def ask_for_ci(instance: Instance, caller: Caller, run_id: str, commit: str | None) -> None:
    """With `commit`, only if that is still darner's latest. The next check starts CI."""
    with instance.database.write() as connection:
        pull, _ = _open_pull(connection, caller, run_id)
    require_can_push(instance, caller, pull.project_id)
    with instance.database.write() as connection:
        pull, link = _open_pull(connection, caller, run_id)
        if commit not in (None, opened_of(pull).commits[-1]):
            raise Conflict("The fix has a newer commit.", "Read it first.", RefusalCode.RUN_CHANGED)
        ask = Ask(new_id(), AskKind.CI, login_on(connection, caller, link) or "")
        add_ask(connection, pull, ask, now := instance.now())
        read = {"commit": opened_of(pull).commits[-1]}
        audit(
            connection,
            caller,
            "run.start_ci",
            now,
            project_id=pull.project_id,
            target_id=run_id,
            after=read,
        )


def _open_pull(connection: Connection, caller: Caller, run_id: str) -> tuple[PullRow, Link]:
    run = run_to_decide(connection, caller, run_id, Right.DECIDE)
    pull = pull_of(connection, progress_of(connection, run_id).revises or run_id)
    link = link_of(connection, run.project_id)
    if pull is None or pull.state != PullState.OPEN:
        raise Conflict.of(RefusalCode.NO_OPEN_PULL_REQUEST)
    if not settings_of(connection, run.project_id).enabled:
        raise Conflict.of(FailureCode.DARNER_DISABLED)
    if link is None or link.repository_key != pull.repository:
        raise Conflict.of(SkipCode.REPOSITORY_CHANGED)
    return pull, link
