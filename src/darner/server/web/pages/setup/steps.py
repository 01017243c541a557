"""How far the first run has come. It is read from what exists, so it resumes anywhere."""

from dataclasses import dataclass

from darner.issues.lookup import has_issues
from darner.projects.capabilities import model_capability
from darner.projects.forge.accounts import all_accounts
from darner.projects.links import link_of
from darner.projects.settings import settings_of
from darner.runs.views.listing import first_run_id
from darner.server.web.visit import Visit
from darner.sources.sentry.connections import connections_of


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    is_done: bool
    # None while it can't be taken, or not by this person.
    path: str | None


def path_to(step: str, project_id: str | None) -> str:
    return f"/setup/{step}" + f"?project={project_id}" * bool(project_id)


def steps_of(visit: Visit) -> list[Step]:
    project_id, is_operator = visit.project.id if visit.project else None, visit.caller.operator
    with visit.instance.database.read() as connection:
        has_model, has_forge = model_capability(connection).available, all_accounts(connection)
        is_linked = is_on = has_sentry = has_issue = has_run = False
        if project_id:
            is_linked = link_of(connection, project_id) is not None
            is_on = settings_of(connection, project_id).enabled
            has_sentry = bool(connections_of(connection, project_id, visit.instance.url))
            has_issue = has_issues(connection, project_id)
            has_run = first_run_id(connection, project_id) is not None
    steps = (
        ("model", "Model", has_model, is_operator),
        # A repository that git alone reaches was chosen in place of a forge.
        ("forge", "Forge", has_forge or is_linked, is_operator),
        ("repository", "Repository", is_linked, True),
        ("errors", "Errors", has_issue or has_sentry, project_id),
        ("enable", "Turn on", is_on, project_id),
        ("wait", "First fix", has_run, project_id),
    )
    return [
        Step(name, title, bool(is_done), path_to(name, project_id) if is_open else None)
        for name, title, is_done, is_open in steps
    ]
