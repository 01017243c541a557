"""Finds a repository's projects, and the commands that set up, test and lint each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from darner.proof.commands.ecosystems import ECOSYSTEMS, Ecosystem, ecosystem_of
from darner.proof.commands.folder import Folder, aside_folder, holds, in_test_folder, is_borrowed
from darner.proof.commands.found import Found
from darner.proof.commands.services import Service, detect_services, start_all
from darner.records.resource import Resource
from darner.records.tree import Tree

TOP = "root"
"""The name of the resource at the top. Any other is named by its folder."""


@dataclass(frozen=True)
class Project:
    folder: Folder
    ecosystem: Ecosystem

    @cached_property
    def found(self) -> Found:
        return self.ecosystem.detect(self.folder)

    @cached_property
    def services(self) -> list[Service]:
        return detect_services(self.folder, self.found.packages) if self.found.test else []

    @property
    def resource(self) -> Resource:
        name = self.folder.root or TOP
        present = (each for each in ECOSYSTEMS if each.is_project(self.folder))
        if next(present, self.ecosystem) is not self.ecosystem:
            name += f"-{self.ecosystem.name}"
        services, env = start_all([service for service in self.services if service.certain])
        found = self.found
        commands = (found.setup, found.test, found.lint, services)
        env = {**found.env, **env}
        return Resource(name, self.folder.root, *commands, env=env, build=found.build)

    def holds(self, other: "Project") -> bool:
        return other is not self and holds(self.folder.root, other.folder.root)


def detect_resources(tree: Tree) -> list[Resource]:
    """Every project but examples, fixtures, docs and vendored code, in the order of their roots."""
    return [project.resource for project in detect_projects(tree)]


def detect_projects(tree: Tree) -> list[Project]:
    projects = sorted(_projects(tree), key=lambda project: project.folder.root)
    if not projects:
        top = Folder(tree)
        languages = {ecosystem_of(path) for path in tree.paths if not aside_folder(path)}
        loose = [Project(top, ecosystem) for ecosystem in ECOSYSTEMS if ecosystem in languages]
        return [project for project in loose if project.found.test][:1] or loose[:1]
    return [project for project in projects if _stands_alone(project, projects)]


def _projects(tree: Tree) -> Iterator[Project]:
    for ecosystem in ECOSYSTEMS:
        roots = {
            f"/{path}".removesuffix(f"/{manifest}")[1:]
            for path in tree.paths
            if path.endswith(ecosystem.manifests)
            for manifest in ecosystem.manifests
            if f"/{path}".endswith(f"/{manifest}")
        }
        for folder in (Folder(tree, root) for root in roots if not _is_aside(root)):
            if ecosystem.is_project(folder):
                yield Project(folder, ecosystem)


def _is_aside(root: str) -> bool:
    return bool(aside_folder(root + "/")) or in_test_folder(root + "/")


def _stands_alone(project: Project, projects: list[Project]) -> bool:
    """Without tests, a workspace's top or a part of a tested project is not worth listing."""
    return bool(project.found.test) or not any(
        (project.holds(other) and (other.folder != project.folder or other.found.test))
        or (other.holds(project) and other.ecosystem is project.ecosystem and other.found.test)
        for other in projects
    )


def detect_resource(tree: Tree, path: str) -> Resource:
    """The nearest project above a file that is in its language and has tests, else the nearest."""
    language = ecosystem_of(path)
    folders = list(Folder(tree, path.rpartition("/")[0]).upwards())
    folders = [folder for folder in folders if not is_borrowed(folder.root + "/")]
    ecosystems = [language] if language else ECOSYSTEMS
    projects = [Project(f, each) for f in folders for each in ecosystems if each.is_project(f)]
    if not projects:
        # A script in a project of another language is still tested by that project's suite.
        projects = [Project(folders[-1], language)] if language else []
        projects += [Project(f, each) for f in folders for each in ECOSYSTEMS if each.is_project(f)]
    return _best(projects) or Resource(TOP)


def detect_in(tree: Tree, root: str, preferred: Sequence[Ecosystem] = ()) -> Resource:
    """The project in exactly this folder, of a preferred language when any is given."""
    folder = Folder(tree, root)
    present = [ecosystem for ecosystem in ECOSYSTEMS if ecosystem.is_project(folder)]
    ecosystems = [each for each in present if each in preferred] or preferred or present
    projects = [Project(folder, ecosystem) for ecosystem in ecosystems or ECOSYSTEMS]
    return _best(projects) or Resource(root or TOP, root)


def _best(projects: list[Project]) -> Resource | None:
    tested = (project for project in projects if project.found.test)
    return next(tested, projects[0]).resource if projects else None
