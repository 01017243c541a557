"""Reviews as the API and the web app show them. No forge is asked."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from darner.projects.access import Caller, Right
from darner.projects.capabilities import has_sandbox
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.records.codes import Code
from darner.records.conversation import Usage
from darner.records.diagnosis import Category
from darner.records.pulls import Delivery, PullRequest, PullState
from darner.records.review import Severity
from darner.records.statuses import RunTrigger
from darner.records.storing import from_document
from darner.redaction.redactor import Redactor
from darner.runs.spending import usage_of
from darner.runs.views.summaries import RunSummary, run_summaries
from darner.sources.review.codes import Reason
from darner.sources.review.rules import ReviewStatus, chosen, why_no_fix, why_unfixable
from darner.sources.review.standing import findings_of, fix_standing, fixes_of, review_for
from darner.store.columns import storable
from darner.store.paging import Order, read_page
from darner.store.tables.reviews import review_findings, reviews

MAX_NUMBER = 10**9 - 1
_NEWEST_FIRST = Order((reviews.c.created_at, reviews.c.id))


class ReviewQuery(ListQuery):
    number: int | None = Field(default=None, ge=1, le=MAX_NUMBER, description="A pull request's.")


class ReviewedPull(BaseModel):
    """As darner last saw it."""

    number: int
    url: str
    title: str
    author: str
    state: PullState
    branch: str
    base_branch: str
    head_sha: str
    from_fork: bool


class PullReviewSummary(BaseModel):
    id: Uuid
    project_id: Uuid
    status: ReviewStatus
    reason: Reason | None = Field(description="Why it waits, failed or was refused.")
    pull_request: ReviewedPull
    head_sha: str = Field(description="The commit that it reads.")
    trigger: RunTrigger
    started_by: str
    created_at: Moment
    finished_at: Moment | None
    severities: dict[Severity, int] = Field(description="How many findings have each, worst first.")


class FindingExcerpt(BaseModel):
    first_line: int
    lines: list[str]


class PullFinding(BaseModel):
    id: Uuid
    rule: str
    title: str
    explanation: str
    severity: Severity
    category: Category
    security_impact: bool
    path: str
    line: int | None
    end_line: int | None
    excerpt: FindingExcerpt | None
    published: bool
    run_id: Uuid | None = Field(description="The latest run that was asked to fix it.")
    unfixable: Reason | None = Field(description="What rules out this finding alone.")


class FindingsFix(BaseModel):
    delivery: Delivery
    finding_ids: list[Uuid]
    run: RunSummary


class FixOffer(BaseModel):
    """What the caller can start. Whether they can push is asked only when they do."""

    finding_ids: list[Uuid] = Field(description="Those that a request for all would fix.")
    why_not_stacked: Reason | None
    why_not_commit: Reason | None


class PullReview(PullReviewSummary):
    base_sha: str | None = Field(description="The merge base.")
    files_read: int | None
    rejected: int | None = Field(description="Claims that the second reading did not confirm.")
    truncated: bool = Field(description="Part of the change was not read.")
    tokens: int
    cost_usd: float | None = Field(description="Null for a model with no known price.")
    findings: list[PullFinding]
    fixes: list[FindingsFix]
    offer: FixOffer


def list_reviews(
    instance: Instance, caller: Caller, query: ReviewQuery
) -> Listed[PullReviewSummary]:
    redactor = redactor_for(instance, query.project_id)
    found = select(reviews).filter_by(project_id=query.project_id)
    found = found.filter_by(number=query.number) if query.number else found
    with instance.database.read() as connection:
        rows, cursor = read_page(connection, found, _NEWEST_FIRST, query.paging(instance, caller))
        data = _summaries(connection, rows, redactor)
    return Listed(data=data, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def review_detail(instance: Instance, caller: Caller, review_id: str) -> PullReview:
    with instance.database.read() as connection:
        review = review_for(connection, caller, review_id, Right.READ)
    redactor, sandbox = redactor_for(instance, review.project_id), has_sandbox(instance)
    with instance.database.read() as connection:
        standing = fix_standing(connection, caller, review, instance.now(), has_sandbox=sandbox)
        (summary,) = _summaries(connection, [review], redactor)
        rows, fixes = findings_of(connection, review_id), fixes_of(connection, review_id)
        summaries = run_summaries(connection, [fix.run_id for fix in fixes], redactor)
        usage = sum(usage_of(connection, review_id), Usage())
    run_of = {one: fix.run_id for fix in fixes for one in fix.finding_ids}
    return PullReview(
        **dict(summary),
        base_sha=review.base_sha,
        files_read=review.files_read,
        rejected=review.rejected,
        truncated=review.truncated,
        tokens=usage.tokens,
        cost_usd=usage.cost_usd,
        findings=[
            _finding(row, redactor, run_of.get(row.id), why_unfixable(standing, row.id))
            for row in rows
        ],
        fixes=[
            FindingsFix(delivery=fix.delivery, finding_ids=fix.finding_ids, run=run)
            for fix, run in zip(fixes, summaries, strict=True)
        ],
        offer=FixOffer(
            finding_ids=list(chosen(standing)),
            why_not_stacked=_reason(why_no_fix(standing, Delivery.STACKED)),
            why_not_commit=_reason(why_no_fix(standing, Delivery.COMMIT)),
        ),
    )


def _summaries(
    connection: Connection, rows: Sequence[Any], redactor: Redactor
) -> list[PullReviewSummary]:
    counts = {row.id: Counter[Severity]() for row in rows}
    found = select(*review_findings.c["review_id", "severity"]).order_by("position")
    for one, severity in connection.execute(found.where(review_findings.c.review_id.in_(counts))):
        counts[one][Severity(severity)] += 1
    return [
        PullReviewSummary(
            **row._mapping,
            pull_request=_pull(from_document(row.pull, PullRequest), redactor),
            severities=counts[row.id],
        )
        for row in rows
    ]


def _pull(pull: PullRequest, redactor: Redactor) -> ReviewedPull:
    return ReviewedPull(
        number=pull.number,
        url=pull.url,
        title=redactor.text(pull.title),
        author=pull.author.login,
        state=pull.state,
        branch=pull.head_branch,
        base_branch=pull.base_branch,
        head_sha=pull.head_commit,
        from_fork=not pull.same_repository,
    )


def _finding(
    row: Any, redactor: Redactor, run_id: str | None, unfixable: Code | None
) -> PullFinding:
    """Hidden again, for a secret that darner has learnt of since."""

    def shown(text: str) -> str:
        return storable(redactor.text(text))

    texts = {name: shown(row.finding[name]) for name in ("title", "explanation", "path")}
    excerpt = row.excerpt and FindingExcerpt(
        first_line=row.excerpt["first_line"],
        lines=storable(redactor.source("\n".join(row.excerpt["lines"]))).split("\n"),
    )
    own = {"id": row.id, "published": row.published, "excerpt": excerpt, "run_id": run_id}
    return PullFinding(**row.finding | texts | own, unfixable=_reason(unfixable))


def _reason(code: Code | None) -> Reason | None:
    return Reason.of(code) if code else None
