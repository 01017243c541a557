"""The work that comes round by the clock. Each job finds what is due in the database."""

import logging
import threading
import time
from collections.abc import Callable

from darner.delivery.approval.approvals import expire_approvals
from darner.delivery.handover.strays import find_strays
from darner.delivery.lineage.holds import save_holds
from darner.delivery.lineage.waits import end_waits
from darner.delivery.merging.proofs import prove_moved_fixes
from darner.delivery.notifications.sending import send_notifications
from darner.delivery.pulls.following import follow_pull_requests
from darner.delivery.watching.checking import watch_fixes
from darner.issues.deploys.releases import check_releases
from darner.issues.deploys.verification import verify_deployments
from darner.issues.retention import enforce_limits
from darner.projects.forge.roles import follow_forge_roles
from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.runners.calls import forget_calls
from darner.runs.considering import consider_issues
from darner.runs.daily_costs import add_up_days
from darner.runs.transcripts import forget_transcripts
from darner.sources.builds.polling import poll_builds
from darner.sources.forge_polls.polling import poll_forges
from darner.sources.quality.gathering import gather_deploys
from darner.sources.quality.running import run_scans
from darner.sources.review.working import work_reviews
from darner.sources.scanners.aikido.polling import poll_aikido
from darner.sources.sentry.polling import poll_sentry
from darner.sources.slack.answering import answer_slack
from darner.sources.slack.sockets import hold_slack_sockets
from darner.worker.failing_jobs import JobRecord

Job = Callable[[Instance], object]

# Each job, with the seconds between its turns. Each has a thread, so a slow one delays no other.
JOBS: dict[Job, float] = {
    consider_issues: 0.25,
    follow_pull_requests: 0.5,
    prove_moved_fixes: 1,
    watch_fixes: 2,
    end_waits: 5,
    save_holds: 10,
    add_up_days: 3600,
    expire_approvals: 60,
    find_strays: 60,
    poll_sentry: 1,
    poll_forges: 0.5,
    poll_builds: 10,
    enforce_limits: 300,
    verify_deployments: 10,
    check_releases: 30,
    poll_aikido: 2,
    hold_slack_sockets: 2,
    answer_slack: 1,
    work_reviews: 0.5,
    run_scans: 3,
    gather_deploys: 3,
    send_notifications: 1,
    follow_forge_roles: 30,
    forget_transcripts: 3600,
    forget_calls: 30,
}

# With a long queue, looking through it would otherwise take the time that its runs need.
_REST_PER_SECOND_OF_WORK = 15
_LONGEST_REST_SECONDS = 1.5

_log = logging.getLogger(__name__)


def repeat(
    job: Job,
    seconds: float,
    instance: Instance,
    stopping: threading.Event,
    is_mine: Callable[[], bool] = lambda: True,
) -> None:
    """A failure that repeats is logged once. A turn that grows costly comes round less often."""
    last_failure, record = None, JobRecord(instance, job.__name__)
    while not stopping.is_set():
        if not is_mine():
            stopping.wait(1)
            continue
        began = time.thread_time()
        try:
            job(instance)
            last_failure = None
        except Exception as failure:
            if repr(failure) != last_failure:
                is_fault = not isinstance(failure, Problem)
                _log.error("%s failed: %s", job.__name__, failure, exc_info=is_fault)
            last_failure = repr(failure)
        record.note(failing=last_failure is not None)
        rest = _REST_PER_SECOND_OF_WORK * (time.thread_time() - began)
        stopping.wait(max(seconds, min(rest, _LONGEST_REST_SECONDS)))
