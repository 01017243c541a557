"""What a run works from. It is settled on the first attempt, and every retry gets the same."""

from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, insert, select

from darner.errors.mapping import map_error
from darner.errors.stored import decode_stored
from darner.fixing.briefing.error_text import describe_event
from darner.fixing.shelf import Shelf
from darner.policy.patches.rules import PatchRules
from darner.projects.settings import Settings
from darner.records.lineage import Revert
from darner.records.patch import Patch
from darner.records.pulls import Target
from darner.records.skips import SkipCode
from darner.records.storing import from_document, to_document
from darner.records.task import ParentFix, Task
from darner.records.tree import Tree
from darner.store.tables.runs import run_briefs


@dataclass(frozen=True)
class Brief:
    """It has a stored `event`, a `text` or a `stated` task. With no `base`, no code can be read.

    `repository` is its link's identity. `deployed` is the commit that threw the error, when that
    is known. The fix is made on `base`: the production branch's head, the commit that a finding
    was found in, or the head of the `target`.
    """

    event: bytes = b""
    text: str = ""
    repository: str | None = None
    base: str | None = None
    deployed: str | None = None
    rules: PatchRules = field(default_factory=PatchRules)
    diagnose_only: bool = False
    earlier: Patch = field(default_factory=Patch)
    feedback: str = ""
    # For a revision, the commit of the pull request's branch that `earlier` was read from.
    revises: str | None = None
    parent: ParentFix | None = None
    # Why its lineage lets it open nothing.
    refusal: SkipCode | None = None
    reverts: Revert | None = None
    stated: Task | None = None
    target: Target | None = None

    @property
    def must_reproduce(self) -> bool:
        """Only the error itself can show that the branch's head has the deployed bug."""
        return bool(self.event) and self.deployed is None

    def task(self, tree: Tree) -> Task:
        asked = self.stated or Task("text", text=self.text)
        revision = replace(asked, earlier=self.earlier, feedback=self.feedback, parent=self.parent)
        if not self.event:
            return revision
        event = decode_stored(self.event)
        error = map_error(event, tree)
        if error and Shelf(tree, str).can_read(error.culprit.path):
            return replace(revision, kind="error", error=error)
        return replace(revision, kind="error", text=describe_event(event))

    def why_no_fix(self, task: Task) -> SkipCode | None:
        """A fix that could never open is not paid for."""
        if self.diagnose_only:
            return SkipCode.DIAGNOSE_ONLY
        if self.refusal:
            return self.refusal
        if self.base is None or (self.must_reproduce and task.error is None):
            return SkipCode.SOURCE_UNAVAILABLE
        return None


def rules_of(settings: Settings, *, public: bool) -> PatchRules:
    paths = settings.merge_policy.human_review_paths
    return PatchRules(**settings.patch_policy.model_dump(), human_review_paths=paths, public=public)


def brief_of(connection: Connection, run_id: str) -> Brief | None:
    saved = connection.scalar(select(run_briefs.c.brief).filter_by(run_id=run_id))
    return from_document(saved, Brief) if saved else None


def save_brief(connection: Connection, run_id: str, brief: Brief) -> None:
    connection.execute(insert(run_briefs).values(run_id=run_id, brief=to_document(brief)))
