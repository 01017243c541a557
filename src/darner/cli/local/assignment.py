"""What `darner fix` was given to work on: an error, a failed build, or a forge's issue."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from darner.cli.local.checkout import Checkout
from darner.cli.local.error_input import is_url, load_issue
from darner.cli.secrets import own_redactor
from darner.errors.build_logs import build_error, placed
from darner.fixing.briefing.changes import describe_build
from darner.fixing.shelf import Shelf, Unreadable
from darner.fixing.views import subject_view
from darner.policy.files.committed_secrets import learn_committed_secrets
from darner.proof.views import Json
from darner.publishing.handover import Subject
from darner.records.build import FailedBuild
from darner.records.event import Event, MappedError
from darner.records.excerpts import one_line
from darner.records.problem import Problem
from darner.records.resource import Resource
from darner.records.run import Result
from darner.records.task import Task


@dataclass(frozen=True)
class Assignment:
    """An error's secrets stay in `task` until the run starts. `subject` has ids and counts."""

    task: Task
    resource: Resource
    subject: Subject = field(default_factory=Subject)
    issue_url: str = ""

    @property
    def whole_subject(self) -> Subject:
        """Ask once the task's secrets are hidden."""
        known = {name: value for name, value in vars(self.subject).items() if value}
        return replace(Subject.of(self.task), **known)

    def view(self, result: Result, checkout: Checkout) -> Json:
        if self.task.error:
            return subject_view(self.task.error, result, checkout.resource_of)
        resource = {"name": self.resource.name, "root": self.resource.root}
        title = one_line(self.task.text.partition("\n")[0], 200)
        issue: Json = {"title": title, "url": self.issue_url, "source": "forge"}
        if self.task.build and (error := self.task.build.error):
            issue = {"title": error.title, "culprit": error.path, "source": "build"}
        return {
            "resource": resource,
            "resources": [{"resource": resource, "roles": ["issue"]}],
            "issue": issue,
        }


def of_error(checkout: Checkout, error: MappedError) -> Assignment:
    try:
        Shelf(checkout.tree, str).outline(error.culprit.path)
    except Unreadable as refusal:
        remedy = "Fix that file by hand, or give --source-maps if it is a bundle."
        raise Problem(
            f"The error was raised where a model cannot look: {refusal}", remedy
        ) from None
    return Assignment(Task("error", error), checkout.resource_of(error.culprit.path))


def of_input(
    checkout: Checkout, name: str, pick: int | None, source_maps: Sequence[Path], asks: bool
) -> Assignment:
    issue = load_issue(name, pick, source_maps, asks)
    subject = Subject(
        id=issue.key.rpartition(":")[2],
        aliases=(name.partition("?")[0],) if is_url(name) else (),
        # One event is a sample, and says nothing of how often the error happens.
        event_count=issue.event_count if issue.event_count > 1 else None,
    )
    if issue.event.source == "build":
        return replace(_of_build(checkout, issue.event), subject=subject)
    return replace(of_error(checkout, checkout.locate(issue.event)), subject=subject)


def _of_build(checkout: Checkout, event: Event) -> Assignment:
    """The log that the model reads is the sandbox's."""
    redactor = own_redactor()
    learn_committed_secrets(checkout.tree, redactor)
    error = placed(build_error(event, redactor.text), checkout.tree)
    build = FailedBuild("", error, checkout.head)
    task = describe_build("The build", build, checkout.repository, redactor)
    resource = checkout.resource_of(task.path) if task.path else checkout.resources()[0]
    return Assignment(task, resource)
