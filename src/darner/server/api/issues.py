"""Reads, resolves and merges issues."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from darner.issues import listing
from darner.issues.events.views import sample_views
from darner.issues.lookup import authorised_issue
from darner.issues.summaries import IssueSummary
from darner.issues.triage import change_status, merge_duplicates
from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.projects.lists import Listed
from darner.records.statuses import IssueStatus
from darner.runs.views.issue_detail import issue_detail
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.details import IssueDetail, StoredEvent
from darner.server.api.shapes import Body, WholeList
from darner.server.api.views import list_answer, view_answer

router = APIRouter(tags=["issues"])


class IssueChange(Body):
    status: IssueStatus


class IssueMerge(Body):
    duplicate_ids: list[Uuid] = Field(min_length=1, max_length=100)


@router.get("/issues")
def list_issues(
    instance: TheInstance, caller: TheCaller, query: Annotated[listing.IssueQuery, Query()]
) -> Listed[IssueSummary]:
    """Filters combine. Keep them while paging."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return listing.list_issues(instance, caller, query)


@router.get("/issues/{issue_id}", response_model=IssueDetail)
def get_issue(instance: TheInstance, caller: TheCaller, issue_id: Uuid) -> Response:
    """The id of a merged issue gives the one that it was merged into."""
    with instance.database.read() as connection:
        authorised_issue(connection, caller, issue_id, Right.READ)
    return view_answer(issue_detail(instance, issue_id))


@router.get("/issues/{issue_id}/samples", response_model=WholeList[StoredEvent])
def list_samples(instance: TheInstance, caller: TheCaller, issue_id: Uuid) -> Response:
    """The events that are kept whole, newest first."""
    with instance.database.read() as connection:
        authorised_issue(connection, caller, issue_id, Right.READ)
    found = sample_views(instance, issue_id)
    return list_answer(found)


@router.patch("/issues/{issue_id}", response_model=IssueDetail)
def change_issue(
    instance: TheInstance, caller: TheCaller, issue_id: Uuid, change: IssueChange
) -> Response:
    """Resolves, ignores or reopens it."""
    with instance.database.write() as connection:
        change_status(connection, caller, issue_id, change.status, instance.now())
    return view_answer(issue_detail(instance, issue_id))


@router.post("/issues/{issue_id}/merge", response_model=IssueDetail)
def merge_into_issue(
    instance: TheInstance, caller: TheCaller, issue_id: Uuid, merge: IssueMerge
) -> Response:
    """Moves the duplicates' events and runs into it: all of them, or none."""
    with instance.database.write() as connection:
        merge_duplicates(connection, caller, issue_id, merge.duplicate_ids, instance.now())
    return view_answer(issue_detail(instance, issue_id))
