"""Keeps each review's copy of its pull request fresh, so that reading a review asks no forge."""

from dataclasses import replace
from typing import Any

from sqlalchemy import select, update

from darner.forges.interface import Forge
from darner.projects.forge.accounts import forge_of
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.secrets import redactor_for
from darner.records.excerpts import one_line
from darner.records.pulls import PullRequest
from darner.records.refusals import Conflict, NotFound
from darner.records.storing import to_document
from darner.sources.review.codes import ReviewCode
from darner.store.columns import storable
from darner.store.tables.reviews import reviews

_MAX_TITLE = 200


def forge_holding(instance: Instance, review: Any) -> tuple[Forge, Link]:
    """Those of the review's project, while they still lead to the repository that it read."""
    with instance.database.read() as connection:
        link = link_of(connection, review.project_id)
    if link and link.repository_key == review.repository and (forge := forge_of(instance, link)):
        return forge, link
    raise Conflict.of(ReviewCode.REPOSITORY_CHANGED)


def read_pull(instance: Instance, forge: Forge, link: Link, number: int) -> PullRequest:
    """As it stands, in the form that is kept: without its body, and with secrets hidden."""
    if (found := forge.pull_request(number)) is None:
        raise NotFound.of(ReviewCode.PULL_NOT_FOUND)
    title = one_line(redactor_for(instance, link.project_id).text(found.title), _MAX_TITLE)
    pull = replace(found, title=storable(title), body="", labels=())
    with instance.database.write() as connection:
        own = update(reviews).filter_by(**_reviews_of(link, number))
        connection.execute(own.values(pull=to_document(pull)))
    return pull


def hear_pull_change(instance: Instance, forge: Forge, link: Link, number: int) -> None:
    with instance.database.read() as connection:
        known = select(reviews.c.id).filter_by(**_reviews_of(link, number))
        is_reviewed = connection.scalar(known.limit(1))
    if is_reviewed:
        read_pull(instance, forge, link, number)


def _reviews_of(link: Link, number: int) -> dict[str, object]:
    return {"project_id": link.project_id, "repository": link.repository_key, "number": number}
