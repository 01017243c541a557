"""Sets out what an attempt works with: the repository, the task and a workshop."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property

from sqlalchemy import select

from darner.forges.interface import ForgeError
from darner.git import mirror
from darner.git.history import latest_tag
from darner.git.repository import Repository
from darner.projects.binding import blocker_of
from darner.projects.links import Link, link_of
from darner.projects.mirrors import fetch_repository, mirrored
from darner.projects.resources import sync_resources
from darner.projects.secrets import redactor_for
from darner.proof.baselines import BaselineCache
from darner.proof.commands.choice import choose_resource, choose_resources
from darner.proof.commands.settings import Settings, committed_settings
from darner.proof.workshop import Workshop
from darner.records.excerpts import one_line
from darner.records.failures import FailureCode
from darner.records.problem import Outage, Problem
from darner.records.resource import Resource
from darner.records.skips import SkipCode
from darner.records.task import Task
from darner.records.tree import MemoryTree, Tree
from darner.redaction.redactor import Redactor
from darner.runs.brief import Brief, brief_of
from darner.runs.briefing import settle_brief
from darner.runs.claim import Claim
from darner.runs.endings import Ending
from darner.runs.flagged import flagged_values
from darner.runs.sandboxes import sandbox_for
from darner.sandbox.interface import Limits
from darner.store.tables.projects import resources


@dataclass(frozen=True)
class Site:
    """Without a repository, the tree is empty and there is no workshop."""

    claim: Claim
    brief: Brief
    link: Link | None
    repository: Repository | None
    # The run is over, so nothing more is recorded for it.
    has_ended: bool = False

    @cached_property
    def redactor(self) -> Redactor:
        """The run's own, since it learns from the code that it reads."""
        redactor = copy(redactor_for(self.claim.instance, self.claim.run.project_id))
        redactor.learn(self.flagged, any_length=True)
        return redactor

    @cached_property
    def flagged(self) -> set[str]:
        """What may be the secret that a finding is about."""
        stated, repository = self.brief.stated, self.repository
        return flagged_values(repository, stated.secrets_at) if stated and repository else set()

    @cached_property
    def tree(self) -> Tree:
        base = self.brief.base
        return self.repository.tree(base) if self.repository and base else MemoryTree({})

    @cached_property
    def task(self) -> Task:
        return self.brief.task(self.tree)

    @cached_property
    def resource(self) -> Resource:
        """The commands of the part that is most to blame, or else of the issue's resource."""
        if self.task.path:
            return self._resource_of(self.task.path)
        with self.claim.instance.database.read() as connection:
            root = connection.scalar(
                select(resources.c.root).filter_by(id=self.claim.run.resource_id)
            )
        root = root or (self.link.root_directory if self.link else "")
        if root:
            return self._resource_of(f"{root}/")
        return choose_resources(self.tree, self._declared, Settings())[0]

    @cached_property
    def workshop(self) -> Workshop:
        assert self.repository and self.brief.base
        instance, configuration = self.claim.instance, self.claim.instance.configuration
        return Workshop(
            sandbox_for(instance, self.claim.run.project_id, needs_image=bool(self.resource.image)),
            self.tree,
            self._resource_of,
            BaselineCache(configuration.cache / "baselines"),
            Limits(seconds=configuration.command_seconds, memory_mb=configuration.memory_mb),
            tag=latest_tag(self.repository, self.brief.base),
            tell=self.tell,
            scope=self.claim.run.project_id,
        )

    def tell(self, progress: str) -> None:
        if not self.has_ended:
            self.claim.note(activity=one_line(self.redactor.text(progress), 200))

    @cached_property
    def _resource_of(self) -> Callable[[str], Resource]:
        tree, declared = self.tree, self._declared
        return cache(lambda path: choose_resource(tree, path, declared, Settings()))

    @cached_property
    def _declared(self) -> list[Settings]:
        tree, project_id = self.tree, self.claim.run.project_id
        try:
            declared = committed_settings(tree)
        except Problem as problem:
            raise Ending.failed(FailureCode.CONFIGURATION_INVALID, str(problem)) from None
        # A pull request's branch, or a finding's older commit, says nothing of production.
        if not (self.brief.earlier or self.task.kind == "finding" or self.has_ended):
            with self.claim.write() as connection:
                sync_resources(connection, project_id, declared, self.claim.instance.now())
        return declared


def open_site(claim: Claim, *, public: bool = False) -> Site:
    """`public` is the repository's visibility, and counts only as the brief is settled."""
    run = claim.run
    with claim.instance.database.read() as connection:
        link, brief = link_of(connection, run.project_id), brief_of(connection, run.id)
        blocker = blocker_of(connection, run.project_id)
    identity = link.identity if link else None
    if (blocker and blocker.stops_runs) or (brief and brief.repository not in (None, identity)):
        raise Ending.skipping(SkipCode.REPOSITORY_CHANGED)
    if brief is None:
        repository = _fetched(claim, link)
        return Site(claim, settle_brief(claim, link, repository, public=public), link, repository)
    if link is None or brief.base is None:
        return Site(claim, brief, link, None)
    repository = mirrored(claim.instance, link)
    if not (repository and repository.find_commit(brief.base)):
        repository = _fetched(claim, link)
    if not (repository and repository.find_commit(brief.base)):
        detail = f"The repository no longer gives {brief.base[:12]}, where the run began."
        raise Ending.skipping(SkipCode.BASE_MOVED, detail)
    return Site(claim, brief, link, repository)


def _fetched(claim: Claim, link: Link | None) -> Repository | None:
    try:
        return fetch_repository(claim.instance, link) if link else None
    except Outage as outage:
        if not claim.is_last_attempt:
            raise claim.retry(FailureCode.REPOSITORY_UNAVAILABLE, outage.cause) from None
    except (mirror.RemoteError, ForgeError):
        pass
    return None
