"""What darner can do for a project as things stand, and what is missing for the rest."""

import os
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from sqlalchemy import Connection, select

from darner.models.choice import is_model_configured
from darner.projects.binding import BlockerCode
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.model import model_named
from darner.projects.runners import count_online, uses_runners
from darner.projects.sign_off import sign_off_of
from darner.projects.workers import count_workers
from darner.records.problem import Problem
from darner.sandbox.choice import Backend, open_sandbox
from darner.store.tables.sentry import sentry_connections

_LINK_A_FORGE = "Run `darner forge add`, and then `darner git connect`."


@dataclass(frozen=True)
class Capability:
    name: str
    status: Literal["available", "unavailable"]
    # What is in use, or what is wrong.
    message: str
    code: Literal["feature_unavailable", "not_configured"] | None = None
    remedy: str | None = None
    # The outside server that this part talks to.
    host: str | None = None

    @property
    def available(self) -> bool:
        return self.status == "available"


def capabilities_of(instance: Instance, project_id: str) -> list[Capability]:
    with instance.database.read() as connection:
        link, sentry = link_of(connection, project_id), _sentry(connection, project_id)
        model, fixes = model_capability(connection), review_fixes(connection, link)
    return [
        Capability("darner", "available", "Takes in errors, diagnoses them and proves fixes."),
        merging(link),
        code_quality(link),
        fixes,
        model,
        _workers(instance),
        _sandbox(instance),
        _repository(link),
        _forge(link),
        sentry,
        _source_maps(),
    ]


def merging(link: Link | None) -> Capability:
    if link and link.forge_account_id and link.repository_id:
        return Capability("darner.merge", "available", "Merges proven fixes once you turn it on.")
    message = "darner merges only in a repository that is linked through a forge."
    return _unavailable("darner.merge", message, _LINK_A_FORGE)


def code_quality(link: Link | None) -> Capability:
    name = "darner.code_quality"
    if link is None:
        message = "Code Quality needs a repository to read."
        return _unavailable(name, message, "Run `darner git connect`.")
    return Capability(name, "available", "Scans what each deploy changes once you turn it on.")


def review_fixes(connection: Connection, link: Link | None) -> Capability:
    name = "darner.review_fixes"
    if not sign_off_of(connection):
        message = "Fixes for review findings need a security sign-off, and none is recorded."
        return _unavailable(name, message, "The instance's owner runs `darner findings sign-off`.")
    if not (link and link.forge_account_id):
        message = "darner fixes review findings only in a repository linked through a forge."
        return _unavailable(name, message, _LINK_A_FORGE)
    return Capability(name, "available", "Fixes the findings of a review once you turn it on.")


def has_sandbox(instance: Instance) -> bool:
    return _sandbox(instance).available


def _unavailable(name: str, message: str, remedy: str) -> Capability:
    return Capability(name, "unavailable", message, "feature_unavailable", remedy)


def _missing(name: str, message: str, remedy: str) -> Capability:
    return Capability(name, "unavailable", message, "not_configured", remedy)


def model_capability(connection: Connection) -> Capability:
    try:
        choice = model_named(connection)
    except Problem as problem:
        remedy = problem.remedy.replace("give --model-url", "set DARNER_MODEL_URL")
        restart = " Then restart `darner serve`." * is_model_configured(os.environ)
        return _missing("model", problem.cause, remedy + restart)
    host = urlsplit(choice.url).netloc
    message = f"{choice.name} at {host}" if host else choice.name
    return Capability("model", "available", message, host=host or None)


def _workers(instance: Instance) -> Capability:
    if instance.database.is_sqlite:
        return Capability("workers", "available", "the server's own")
    with instance.database.read() as connection:
        online = count_workers(connection, instance.now())
    if not online:
        message = "No worker is running, so no run starts and nothing merges."
        return _unavailable("workers", message, "Start one with `darner worker`.")
    return Capability("workers", "available", f"{online} online")


def _sandbox(instance: Instance) -> Capability:
    configuration = instance.configuration
    with instance.database.read() as connection:
        is_remote = uses_runners(connection, configuration)
        online = count_online(connection, instance.now()) if is_remote else 0
    if not is_remote and configuration.sandbox != "runners":
        return _own_sandbox(configuration.cache, configuration.sandbox)
    if not online:
        remedy = "Start one with `darner runner`, using a token from `darner runners add`."
        return _unavailable("sandbox", "No sandbox runner is available, so runs wait.", remedy)
    return Capability("sandbox", "available", f"{online} runner{'s' * (online > 1)} online")


@cache
def _own_sandbox(folder: Path, backend: Backend) -> Capability:
    """Tried once, since that starts a process."""
    try:
        sandbox = open_sandbox(folder, backend=backend)
    except Problem as problem:
        message = f"{problem.cause} Without one, fixes are unproven."
        return _missing("sandbox", message, f"{problem.remedy} Then restart `darner serve`.")
    return Capability("sandbox", "available", sandbox.name)


def _repository(link: Link | None) -> Capability:
    if link is None:
        return _missing("repository", "No repository is connected.", "Run `darner git connect`.")
    return Capability("repository", "available", link.full_name)


def _forge(link: Link | None) -> Capability:
    if not (link and link.forge_account_id):
        lack = BlockerCode.FORGE_REQUIRED
        return _missing("forge", lack.message, lack.remedy)
    host = urlsplit(link.url).netloc
    if link.trouble:
        return replace(_missing("forge", link.trouble, link.trouble_remedy or ""), host=host)
    return Capability("forge", "available", host, host=host)


def _sentry(connection: Connection, project_id: str) -> Capability:
    own = select(sentry_connections).filter_by(project_id=project_id).order_by("connected_at")
    if not (found := [one for one in connection.execute(own) if one.sealed_token]):
        message = "No Sentry or GlitchTip is connected."
        return _missing("sentry", message, "If you have one, run `darner sentry connect`.")
    for one in found:
        if one.failures and one.last_error:
            trouble = _missing("sentry", one.last_error["message"], one.last_error["remedy"])
            return replace(trouble, host=urlsplit(one.server).netloc)
    names = ", ".join(f"{one.organization}/{one.sentry_project}" for one in found)
    return Capability("sentry", "available", names, host=urlsplit(found[0].server).netloc)


def _source_maps() -> Capability:
    if find_spec("symbolic") is None:
        message = "The symbolic package is missing, so minified frames stay minified."
        return _missing("source_maps", message, "Run `pip install symbolic` on the server.")
    return Capability("source_maps", "available", "applied once uploaded")
