"""A project that is on, and linked to a scene's repository through a forge account."""

from sqlalchemy import select, update

from darner.projects.binding import blocker_of
from darner.projects.forge.accounts import add_account
from darner.projects.repositories import connect_repository
from darner.sources.forge.pauses import POLL_SECONDS
from darner.sources.forge_polls.polling import poll_forges
from darner.store.tables.forges import forge_issues
from darner.store.tables.projects import projects
from darner.store.tables.runs import run_tasks, runs
from tests.kit.instances import make_project


def url_of(scene):
    return f"{scene.connection.url}/{scene.full_name}"


def linked_project(instance, scene, name="shop", **settings):
    project = make_project(instance, name, **{"enabled": True, **settings})
    add_account(instance, scene.connection)
    connect_repository(instance, project.id, url_of(scene))
    return project


def change_project(instance, project, **columns):
    with instance.database.write() as connection:
        connection.execute(update(projects).filter_by(id=project.id).values(columns))


def blocker(instance, project):
    with instance.database.read() as connection:
        return blocker_of(connection, project.id)


def poll(instance, after=POLL_SECONDS):
    """Lets that many seconds pass, and waits for the polls that are then due. Gives their count."""
    instance.now.advance(after)
    threads = poll_forges(instance)
    for thread in threads:
        thread.join()
    return len(threads)


def watched_project(instance, scene, name="shop", **settings):
    """Linked, and polled once, so that what happens next is heard."""
    project = linked_project(instance, scene, name, **settings)
    poll(instance)
    return project


def runs_of(instance, project):
    """Oldest first, each with its task's `text` and its forge issue's `number`."""
    joined = runs.outerjoin(run_tasks).join(
        forge_issues, forge_issues.c.issue_id == runs.c.issue_id
    )
    every = select(runs, run_tasks.c.text, forge_issues.c.number).select_from(joined)
    own = every.where(runs.c.project_id == project.id).order_by("created_at", "number")
    with instance.database.read() as connection:
        return connection.execute(own).all()
