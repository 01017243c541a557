"""Finds a scanner's finding in the repository's code."""

from copy import copy
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from darner.fixing.outline import enclosing
from darner.fixing.shelf import Shelf, clip_line
from darner.policy.files.flagged_secrets import with_code
from darner.projects.forge.accounts import forge_of
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.secrets import redactor_for
from darner.records.excerpts import excerpt, one_line
from darner.records.finding import Finding
from darner.records.refusals import Conflict
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor
from darner.sources.scanners.fates import Fate

_MOST_LINES = 10


@dataclass
class Checkout:
    """A commit of the production branch. `private` is None where no forge tells."""

    commit: str
    is_head: bool
    tree: Tree
    private: bool | None
    redactor: Redactor

    def __post_init__(self) -> None:
        self._shelf = Shelf(self.tree, self.redactor.source)

    def place(self, finding: Finding) -> Finding | Fate:
        """With its code and function, which name it wherever it moves, and with secrets hidden."""
        path, first = finding.path, finding.line
        if path not in self.tree.paths:
            return Fate.NOT_IN_REPOSITORY
        if not self._shelf.can_read(path):
            return Fate.UNREADABLE
        lines, hide = self._shelf.lines(path), self.redactor.text
        if first:
            if first > len(lines):
                return Fate.NOT_IN_REPOSITORY
            last = min(max(finding.end_line or 0, first), first + _MOST_LINES - 1, len(lines))
            around = enclosing(self._shelf.outline(path), first)
            finding = replace(
                finding,
                end_line=last,
                symbol=hide(".".join(definition.name for definition in around)) or None,
            )
            finding = with_code(finding, lines[first - 1 : last], clip_line)
        return replace(
            finding,
            commit=self.commit,
            title=one_line(hide(finding.title), 120),
            explanation=excerpt(hide(finding.explanation), 2000, head=1),
        )


def required_link(connection: Connection, project_id: str) -> Link:
    if link := link_of(connection, project_id):
        return link
    raise Conflict("The project has no repository.", "Connect one with `darner git connect`.")


def check_out(instance: Instance, link: Link, commit: str | None = None) -> Checkout:
    """By default, the production branch's head. It fetches, so call it in no transaction."""
    repository, branch = fetch_repository(instance, link), link.production_branch
    if not (head := repository.tip(branch)):
        raise Conflict(f"{link.full_name} has no branch {branch}.", "See `darner git connect`.")
    if not repository.holds(head, commit := commit or head):
        raise Conflict(
            f"The commit {commit[:12]} is not on {branch} in {link.full_name}.",
            f"darner takes only results for {branch}. Check the project and the commit.",
        )
    forge = forge_of(instance, link)
    private = forge.is_private() if forge else None
    # It learns the secrets in the files that it reads, which other callers need not share.
    redactor = copy(redactor_for(instance, link.project_id))
    return Checkout(commit, commit == head, repository.tree(commit), private, redactor)
