"""What an upload asks for, and what it is answered."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import Connection, select

from darner.projects.access import Caller, Right, authorise
from darner.projects.fields import Folder, Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery, ProjectQuery
from darner.records.deployment import FULL_HASH
from darner.records.review import Severity
from darner.sources.scanners.fates import Fate
from darner.sources.scanners.sarif.allowance import MOST_ASKED, PER_DAY, PER_UPLOAD
from darner.store.paging import Order, read_page
from darner.store.tables.scanners import sarif_uploads

_NEWEST_FIRST = Order([sarif_uploads.c.uploaded_at, sarif_uploads.c.id])


class UploadOptions(ProjectQuery):
    commit: Annotated[str, StringConstraints(pattern=FULL_HASH, to_lower=True)] | None = Field(
        default=None, description="The one that was scanned, unless the file names it."
    )
    root: Folder = Field(default="", description="The repository's folder that was scanned.")
    checkout: Folder | None = Field(default=None, description="Where the scanner had its top.")
    min_severity: Severity = Severity.MAJOR
    limit: int = Field(
        default=PER_UPLOAD,
        ge=1,
        le=MOST_ASKED,
        description=f"The most new issues. Only a person may ask for more than {PER_DAY}.",
    )
    dry_run: bool = False


class UploadedFinding(BaseModel):
    fate: Fate
    rule: str
    title: str
    path: str
    line: int | None
    severity: Severity
    security_impact: bool
    issue_id: Uuid | None
    run_id: Uuid | None
    no_run: str | None = Field(description="Why a new issue has no run.")


class Upload(BaseModel):
    id: Uuid
    uploaded_at: Moment
    uploaded_by: str
    commit: str
    tools: list[str]
    private: bool | None = Field(description="Whether the repository is, if a forge tells.")
    dry_run: bool
    repeated: bool = Field(description="The same results came before, for the same commit.")
    min_severity: Severity
    result_count: int
    counts: dict[Fate, int] = Field(description="What became of the results.")
    findings: list[UploadedFinding] = Field(description="The first 50 with an issue, new first.")
    notes: list[str] = Field(description="Why results were left, and what to do about it.")


def saved_upload(connection: Connection, upload_id: str) -> Upload | None:
    report = connection.scalar(select(sarif_uploads.c.report).filter_by(id=upload_id))
    return Upload.model_validate(report) if report else None


def list_uploads(instance: Instance, caller: Caller, query: ListQuery) -> Listed[Upload]:
    own = select(sarif_uploads).filter_by(project_id=query.project_id)
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
        rows, cursor = read_page(connection, own, _NEWEST_FIRST, query.paging(instance, caller))
    data = [Upload.model_validate(row.report) for row in rows]
    return Listed(data=data, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)
