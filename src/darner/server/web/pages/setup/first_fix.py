"""The first run: where it resumes, and its steps from a project's errors to its first fix."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends
from starlette.responses import Response

from darner.issues.listing import IssueQuery, list_issues
from darner.issues.summaries import IssueSummary
from darner.projects.access import Right, authorise, require_operator
from darner.projects.capabilities import capabilities_of
from darner.projects.controls import controls_of
from darner.projects.links import link_of
from darner.projects.sdk_snippets import SNIPPETS, language_of_project
from darner.projects.settings import settings_of
from darner.records.consent import ceiling, enabling
from darner.records.refusals import NotFound
from darner.runs.backlog import backlog_of
from darner.runs.starting import why_no_run
from darner.runs.views.listing import first_run_id
from darner.server.api import projects, sentry, settings
from darner.server.web.forms import Filled, Posted
from darner.server.web.pages.setup.frame import SettingUp, framed_page
from darner.server.web.pages.setup.steps import path_to, steps_of
from darner.server.web.visit import Visit
from darner.sources.sentry.connections import NewSentryConnection

router = APIRouter(prefix="/setup")

_ISSUES_SHOWN = 5
# What a fix needs, of a project's capabilities.
_NEEDED = ("model", "sandbox", "repository", "forge")


def _owning(visit: SettingUp) -> Visit:
    if not visit.project:
        raise NotFound("The address names no project.", "Begin at /setup.")
    with visit.instance.database.read() as connection:
        authorise(connection, visit.caller, visit.project_id, Right.CONFIGURE)
    return visit


Owning = Annotated[Visit, Depends(_owning)]


@router.get("")
def resume_setup(visit: SettingUp, new: bool = False) -> Response:
    """With no project named, the newest one that is still off, unless a new one is wanted."""
    if not visit.project:
        require_operator(visit.caller)
        with visit.instance.database.read() as connection:
            off = [one for one in visit.projects if not settings_of(connection, one.id).enabled]
        visit.project = None if new else max(off, key=lambda one: one.created_at, default=None)
    left = (step.path for step in steps_of(visit) if step.path and not step.is_done)
    return visit.redirect(next(left, None) or visit.here)


@router.get("/errors")
def show_errors(visit: Owning, source: str = "") -> Response:
    return _show_errors(visit, Filled(), source)


@router.post("/errors")
def connect_sentry(visit: Owning, form: Posted) -> Response:
    with form.catching():
        new = form.read(NewSentryConnection, project_id=visit.project_id)
        made = sentry.connect_sentry(visit.instance, visit.caller, new)
        said = f"darner reads {made.organization}/{made.sentry_project}. {made.note or ''}"
        return visit.redirect(path_to("enable", visit.project_id), said)
    return _show_errors(visit, form, "sentry")


@router.get("/enable")
def show_enabling(visit: Owning) -> Response:
    parts = {one.name: one for one in capabilities_of(visit.instance, visit.project_id)}
    backlog = backlog_of(visit.instance, visit.project_id)
    with visit.instance.database.read() as connection:
        limits, chosen = controls_of(connection), settings_of(connection, visit.project_id)
    waiting = None if backlog.enabled else backlog.model_dump(mode="json")
    each = {"cost_usd": limits.run_cost_usd, "unpriced_tokens": limits.run_unpriced_tokens}
    return framed_page(
        visit,
        "setup/enable.html",
        "enable",
        settings=chosen,
        parts=[parts[name] for name in _NEEDED],
        consent=enabling(asdict(parts["model"]), waiting, in_person=visit.caller.in_person),
        a_run=ceiling(each, backlog.priced),
        a_day=ceiling(backlog.daily_limit.model_dump(), backlog.priced),
    )


@router.post("/enable")
def turn_on(visit: Owning) -> Response:
    change = settings.SettingsChange(project_id=visit.project_id, enabled=True)
    settings.change_settings(visit.instance, visit.caller, change)
    return visit.redirect(path_to("wait", visit.project_id), "darner is on.")


@router.get("/wait")
def show_waiting(visit: Owning) -> Response:
    """Leads to the project's first run as soon as there is one."""
    found, now = _newest_issues(visit), visit.instance.now()
    with visit.instance.database.read() as connection:
        if run_id := first_run_id(connection, visit.project_id):
            return visit.redirect(f"/runs/{run_id}")
        reasons = [(issue, why_no_run(connection, issue.id, now)) for issue in found]
        is_on = settings_of(connection, visit.project_id).enabled
    if not is_on:
        return visit.redirect(path_to("enable", visit.project_id))
    return framed_page(visit, "setup/wait.html", "wait", issues=reasons)


def _show_errors(visit: Visit, form: Filled, source: str) -> Response:
    instance, caller, project_id = visit.instance, visit.caller, visit.project_id
    connected = sentry.list_sentry_connections(instance, caller, project_id).data
    if source not in (*SNIPPETS, "sentry"):
        with instance.database.read() as connection:
            link = link_of(connection, project_id)
        source = "sentry" if connected else language_of_project(instance, link)
    return framed_page(
        visit,
        "setup/errors.html",
        "errors",
        form,
        source=source,
        snippets=SNIPPETS,
        connected=connected,
        dsn=projects.get_project(instance, caller, project_id).dsn,
        is_local=instance.url.startswith(("http://127.", "http://localhost", "http://[::1]")),
        issues=_newest_issues(visit),
    )


def _newest_issues(visit: Visit) -> list[IssueSummary]:
    query = IssueQuery(project_id=visit.project_id, limit=_ISSUES_SHOWN)
    return list_issues(visit.instance, visit.caller, query).data
