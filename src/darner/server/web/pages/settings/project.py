"""A project's settings, with the same warnings and questions as at a terminal."""

from dataclasses import asdict
from functools import partial

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects import capabilities
from darner.projects.links import link_of
from darner.projects.saving import check_change
from darner.records.consent import Consent, consents_for, enabling
from darner.records.plurals import counted
from darner.runs.backlog import backlog_of
from darner.server.api import projects as projects_api
from darner.server.api import settings as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.pages.settings.edits import Field, Json, change_in, fields_in, texts_of
from darner.server.web.pages.settings.fields import ENABLED, GENERAL, PAGES, Page
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}")
ENTRIES = [
    Entry("main", 90, "Settings", "/settings", "settings", "s"),
    *(Entry("Project", order, page.title, page.path) for order, page in enumerate(PAGES)),
]


def _add_routes(page: Page) -> None:
    @router.get(page.path)
    def show_settings(visit: SignedIn) -> Response:
        return _show(visit, page, Filled())

    @router.post(page.path)
    def save_settings(visit: SignedIn, form: Posted) -> Response:
        return _show(visit, page, form) if form.text("back") else _save(visit, page, form)


for _page in PAGES:
    _add_routes(_page)


@router.post("/settings/delete")
def delete_project(visit: SignedIn, form: Posted) -> Response:
    assert visit.project
    if form.text("name") != visit.project.name:
        form.refuse("name", "That is not the project's name.")
        return _show(visit, GENERAL, form)
    projects_api.delete_project(visit.instance, visit.caller, visit.project_id)
    return visit.redirect("/", f"Deleted {visit.project.name}.")


def _save(visit: Visit, page: Page, form: Filled) -> Response:
    saved = _saved(visit)
    change = change_in(form, _fields(page), saved, partial(_check, visit))
    if form.errors:
        return _show(visit, page, form)
    if not change:
        return visit.redirect(visit.here + page.path, "Nothing has changed.", "")
    consents = _consents(visit, saved, change)
    questions = " ".join(consent.question for consent in consents)
    if consents and form.text("agreed") != questions:
        return visit.page(
            "settings/consent.html", page=page, form=form, consents=consents, questions=questions
        )
    with form.catching():
        started = api.change_settings(visit.instance, visit.caller, _body(visit, change))
        queued = f" Queued {counted(len(started.started_runs), 'run')}."
        return visit.redirect(
            visit.here + page.path, "Saved." + queued * bool(started.started_runs)
        )
    return _show(visit, page, form)


def _show(visit: Visit, page: Page, form: Filled) -> Response:
    saved = _saved(visit)
    return visit.page(
        "settings/general.html" if page is GENERAL else "settings/policy.html",
        form.status,
        page=page,
        form=form,
        saved=saved,
        texts=texts_of(form, _fields(page), saved),
        lacking=_lacking(visit),
    )


def _fields(page: Page) -> list[Field]:
    return fields_in(page.groups) + [ENABLED] * (page is GENERAL)


def _saved(visit: Visit) -> Json:
    return api.get_settings(visit.instance, visit.caller, visit.project_id).model_dump(mode="json")


def _body(visit: Visit, change: Json) -> api.SettingsChange:
    return api.SettingsChange(project_id=visit.project_id, **change)


def _check(visit: Visit, change: Json) -> None:
    with visit.instance.database.read() as connection:
        check_change(connection, visit.caller, visit.project_id, _body(visit, change).change)


def _consents(visit: Visit, saved: Json, change: Json) -> list[Consent]:
    consents = consents_for(saved, change)
    if not change.get("enabled"):
        return consents
    with visit.instance.database.read() as connection:
        model = asdict(capabilities.model_capability(connection))
    backlog = (
        None if saved["enabled"] else backlog_of(visit.instance, visit.project_id).model_dump()
    )
    return [enabling(model, backlog, in_person=visit.caller.in_person), *consents]


def _lacking(visit: Visit) -> dict[str, capabilities.Capability]:
    """By field, what keeps it from being turned on."""
    with visit.instance.database.read() as connection:
        link = link_of(connection, visit.project_id)
        needs = {
            "autonomy": capabilities.merging(link),
            "code_quality.enabled": capabilities.code_quality(link),
            "review_fixes.enabled": capabilities.review_fixes(connection, link),
        }
    return {name: need for name, need in needs.items() if not need.available}
