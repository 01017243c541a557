"""A message, which is also the payload of a webhook."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel
from sqlalchemy import select

from darner.delivery.notifications.notices import Notice
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records.excerpts import one_line
from darner.records.times import iso
from darner.store.columns import new_id, storable
from darner.store.tables.projects import projects

TEST = "test"
_TITLE_LENGTH = 200


class ToldProject(BaseModel):
    id: str
    name: str


class ToldIssue(BaseModel):
    id: str
    title: str
    environment: str
    url: str


class ToldPull(BaseModel):
    number: int
    url: str


class ToldRun(BaseModel):
    id: str
    title: str
    url: str
    pull_request: ToldPull | None
    hold_codes: list[str]
    hold_reason: str | None


class Told(BaseModel):
    project: ToldProject
    issues: list[ToldIssue]
    run: ToldRun | None


class Message(BaseModel):
    id: str
    type: str
    timestamp: str
    data: Told

    @classmethod
    def of(cls, instance: Instance, project_id: str, notices: Sequence[Notice]) -> Self:
        """The notices have one topic. With none, it is a test."""
        with instance.database.read() as connection:
            name = connection.scalar(select(projects.c.name).filter_by(id=project_id)) or ""
        redactor = redactor_for(instance, project_id)

        def shown(text: str) -> str:
            return one_line(redactor.text(storable(text)), _TITLE_LENGTH)

        issues = [
            ToldIssue(
                id=one.issue_id,
                title=shown(one.issue_title),
                environment=shown(one.environment),
                url=f"{instance.url}/issues/{one.issue_id}",
            )
            for one in notices
        ]
        last, run = notices[-1] if notices else None, None
        if last and last.run_id:
            number, url = last.pull_number, last.pull_url
            run = ToldRun(
                id=last.run_id,
                title=shown(last.run_title or last.issue_title),
                url=f"{instance.url}/runs/{last.run_id}",
                pull_request=ToldPull(number=number, url=url) if number and url else None,
                hold_codes=list(last.codes),
                hold_reason=last.reason or None,
            )
        return cls(
            id=f"msg_{new_id().replace('-', '')}",
            type=last.topic.value if last else TEST,
            timestamp=iso(last.time if last else instance.now()),
            data=Told(project=ToldProject(id=project_id, name=name), issues=issues, run=run),
        )
