"""Hands each claimed run to one of the workers, as a DBOS workflow.

darner's tables are the record. The engine's own may be deleted whenever darner is stopped.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID, WorkflowStatus
from sqlalchemy import URL

from darner.projects.instance import Instance
from darner.runs.cancelling import withdraw_runs
from darner.runs.claim import release
from darner.runs.queue import claim_runs, claimed_runs
from darner.worker.attempt import attempt
from darner.worker.membership import all_workers

ENGINE_FILE = "engine.db"
_QUEUE = "runs"
# For the runs that another worker has enqueued.
_POLL_SECONDS = 0.5
_RETRY_SECONDS = 5
_PUT_BACK_SECONDS = 2
_STOP_SECONDS = 20


class Engine:
    def __init__(self, instance: Instance, stopping: threading.Event) -> None:
        @DBOS.workflow(name="attempt")
        def workflow(run_id: str, number: int) -> None:
            self.working.add((run_id, number))
            try:
                attempt(instance, run_id, number, stopping)
            finally:
                self.working.discard((run_id, number))

        self._workflow = workflow
        self.working: set[tuple[str, int]] = set()

    def dispatch(self, instance: Instance) -> None:
        """Give every claimed run a live workflow, whatever became of the last one.

        A dead worker's run is claimed anew, not resumed. Its old claim can then write nothing,
        even if that worker was only asleep.
        """
        withdraw_runs(instance)
        claim_runs(instance)
        with instance.database.read() as connection:
            claims = {
                f"{run}/{number}": (run, number) for run, number, _ in claimed_runs(connection)
            }
        if not claims:
            return
        found = _workflows(workflow_ids=list(claims))
        for name in claims.keys() - {workflow.workflow_id for workflow in found}:
            with SetWorkflowID(name):
                DBOS.enqueue_workflow(_QUEUE, self._workflow, *claims[name])
            DBOS.wake_queue(_QUEUE)
        for workflow in _over(instance, found):
            # One that ended without a word may do so again at once.
            pause = 0 if workflow.status == "PENDING" else _RETRY_SECONDS
            release(instance, *claims[workflow.workflow_id], pause)

    def forget_finished(self, instance: Instance) -> None:
        DBOS.delete_workflows([workflow.workflow_id for workflow in _over(instance, _workflows())])


def _workflows(workflow_ids: list[str] | None = None) -> list[WorkflowStatus]:
    return DBOS.list_workflows(workflow_ids=workflow_ids, load_input=False, load_output=False)


def _over(instance: Instance, workflows: list[WorkflowStatus]) -> list[WorkflowStatus]:
    """Those that ended, or whose worker did. Workers are read last, so a new one is not missed."""
    with instance.database.read() as connection:
        alive = {worker.id for worker in all_workers(connection)}
    return [
        one
        for one in workflows
        if one.status != "ENQUEUED" and (one.status != "PENDING" or one.executor_id not in alive)
    ]


@contextmanager
def running_engine(
    instance: Instance, worker_id: str, stopping: threading.Event
) -> Iterator[Engine]:
    database, configuration = instance.database, instance.configuration
    own_file = URL.create("sqlite", database=str(configuration.home / ENGINE_FILE))
    url = own_file if database.is_sqlite else database.url.set(drivername="postgresql")
    DBOS(
        config={
            "name": "darner",
            "executor_id": worker_id,
            "system_database_url": url.render_as_string(hide_password=False),
            # By default a hash of the source, which would strand every workflow at an upgrade.
            "application_version": "1",
            # By default pickle, with which whoever writes to the database can run code here.
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "ERROR",
            "enable_otlp": False,
        }
    )
    engine = Engine(instance, stopping)
    try:
        DBOS.launch()
        DBOS.register_queue(
            _QUEUE,
            worker_concurrency=configuration.projects_at_once,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )
        yield engine
    finally:
        stopping.set()
        # Attempts mostly end at once. DBOS would wait on for their record, even in an outage.
        deadline = time.monotonic() + _PUT_BACK_SECONDS
        while engine.working and time.monotonic() < deadline:
            time.sleep(0.02)
        # Given any time at all, DBOS sleeps a second before it looks for workflows.
        patience = _STOP_SECONDS if engine.working else 0
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=patience)
