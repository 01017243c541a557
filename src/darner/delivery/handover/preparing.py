"""Finds what would keep a fix from opening, before a model is paid to write it."""

from sqlalchemy import select

from darner.delivery.handover.clearance import standing_of, switched_off
from darner.delivery.handover.findings import duplicate_in_repository, is_about_security
from darner.delivery.handover.progress import progress_of
from darner.delivery.handover.revision_briefs import settle_revision
from darner.delivery.handover.terms import destination_of, subject_of, terms_of
from darner.delivery.handover.trouble import through
from darner.delivery.lineage.linking import link_run
from darner.delivery.pulls.rows import record_reading
from darner.delivery.watching.rivals import merged_rival
from darner.projects.binding import blocker_of
from darner.projects.links import Link, link_of
from darner.projects.settings import Settings, settings_of
from darner.publishing.destination import Destination
from darner.publishing.outcomes import Skipped
from darner.publishing.preflight import preflight
from darner.publishing.targets import require_current
from darner.records.failures import FailureCode
from darner.records.pulls import PullState
from darner.records.skips import SkipCode
from darner.records.statuses import Autonomy, Publication
from darner.runs.brief import brief_of
from darner.runs.claim import Claim
from darner.runs.endings import Ending
from darner.runs.site import Site, open_site
from darner.runs.targets import target_of
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs


def prepare(claim: Claim) -> Site:
    """The forge is asked only until the run has its brief."""
    run = claim.run
    with claim.instance.database.read() as connection:
        link, brief = link_of(connection, run.project_id), brief_of(connection, run.id)
        settings = settings_of(connection, run.project_id)
        blocker = blocker_of(connection, run.project_id)
        pull_id = progress_of(connection, run.id).revises
        standing, target = standing_of(connection, run), target_of(connection, run.id)
        is_sensitive = is_about_security(connection, run.issue_id)
    if brief or (blocker and blocker.stops_runs):
        return open_site(claim)
    if off := switched_off(standing):
        raise Ending.stopped(off)
    to = destination_of(claim.instance, link)
    if is_sensitive and not (to and through(claim, to.forge.is_private)):
        raise Ending.stopped(FailureCode.SECURITY_FINDING)
    if to and target:
        through(claim, lambda: require_current(to, target))
    if link and not pull_id:
        link_run(claim, link)
    only_diagnoses = Autonomy.DIAGNOSE_ONLY in (run.autonomy, settings.autonomy)
    if link is None or to is None or only_diagnoses:
        if pull_id:
            code = SkipCode.DIAGNOSE_ONLY if only_diagnoses else SkipCode.FORGE_REQUIRED
            raise Ending.skipping(code)
        return open_site(claim)
    if pull_id:
        through(claim, lambda: settle_revision(claim, to, link, settings, pull_id))
        return open_site(claim)
    private = through(claim, to.forge.is_private)
    if settings.publication is not Publication.SHADOW:
        through(claim, lambda: _wasted(claim, to, link, settings))
    return open_site(claim, public=not private)


def obstacle(claim: Claim, to: Destination, link: Link, settings: Settings) -> Skipped | None:
    """What would refuse any fix of the run's issue on its base branch as that stands."""
    with claim.instance.database.read() as connection:
        subject = subject_of(connection, claim.run.issue_id, link)
        terms = terms_of(settings, link, progress_of(connection, claim.run.id).jobs_read)
        target = target_of(connection, claim.run.id)
    branch = target.branch if target else link.production_branch
    found = preflight(to, subject, terms, None, branch)
    return open_rival(claim, to, link) or (found if isinstance(found, Skipped) else None)


def open_rival(claim: Claim, to: Destination, link: Link) -> Skipped | None:
    """By darner's own record, since a description can be edited. The forge has the last word."""
    instance = claim.instance
    same = {"repository": link.repository_key, "state": PullState.OPEN}
    known = select(pull_requests).filter_by(**same).join(runs)
    with instance.database.read() as connection:
        pulls = connection.execute(known.where(runs.c.issue_id == claim.run.issue_id)).all()
        duplicate = duplicate_in_repository(connection, claim.run.issue_id, link)
    for pull in pulls:
        read = to.forge.pull_request(pull.number)
        if read and read.state is PullState.OPEN:
            return Skipped.of(SkipCode.PULL_REQUEST_OPEN, f"See {read.url}.")
        with instance.database.write() as connection:
            record_reading(connection, pull, read, instance.now())
    return duplicate or merged_rival(instance, link, claim.run.issue_id)


def _wasted(claim: Claim, to: Destination, link: Link, settings: Settings) -> Skipped | None:
    """A fix that workflows hold is still worth writing: the owner can open it."""
    found = obstacle(claim, to, link, settings)
    return None if found and found.code is SkipCode.UNGATED_WORKFLOWS else found
