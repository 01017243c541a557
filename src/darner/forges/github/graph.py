"""Asks GitHub's GraphQL API, which alone knows of earlier texts and of the merge queue."""

from datetime import datetime
from typing import Any

import msgspec

from darner.forges.github.api import Api, page_numbers
from darner.forges.github.refusals import Detail, graph_refusal, refusal
from darner.forges.github.transport import Shape, unreadable
from darner.records.pulls import Person

ACTOR = "{ __typename login }"
WRITING = f"id author {ACTOR} body createdAt lastEditedAt"
_PAGE = """query($id: ID!, $after: String) {{ node(id: $id) {{ ... on {kind} {{
  page: {field}(first: 100, after: $after {arguments}) {{
    pageInfo {{ hasNextPage endCursor }} nodes {{ {selection} }}
}} }} }} }}"""


class Node(msgspec.Struct, rename="camel", tag_field="__typename"):
    """A subclass that is one of several kinds has its GraphQL type's name."""


class Actor(msgspec.Struct):
    login: str
    kind: str = msgspec.field(name="__typename", default="User")


class Writing(Node):
    id: str
    author: Actor | None
    body: str
    created_at: datetime
    last_edited_at: datetime | None


class IssueComment(Writing):
    pass


class _Reply(msgspec.Struct):
    data: dict[str, Any] | None = None
    errors: list[Detail] = []


class _PageInfo(msgspec.Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None


class _Page(msgspec.Struct, rename="camel"):
    page_info: _PageInfo
    nodes: list[Any]


def person(actor: Actor | None) -> Person:
    """GraphQL leaves `[bot]` off a bot's login, which could then pass for a person's."""
    if actor and actor.kind == "Bot":
        return Person(f"{actor.login.removesuffix('[bot]')}[bot]", is_bot=True)
    return Person(actor.login if actor else "ghost")


def viewer(api: Api) -> str:
    """Unlike `GET /user`, this also answers to a workflow's token."""
    return _converted(_query(api, "{ viewer { login } }").get("viewer"), Actor).login


def ask(api: Api, query: str, shape: type[Shape], **variables: str | int) -> Shape:
    """The query takes the repository as `$owner` and `$name`, and its `repository` is given."""
    owner, _, name = api.full_name.partition("/")
    data = _query(api, query, owner=owner, name=name, **variables)
    return _converted(data.get("repository"), shape)


def mutate(api: Api, mutation: str, **variables: str) -> None:
    _query(api, mutation, **variables)


def nodes(
    api: Api, node_id: str, connection: str, selection: str, shape: type[Shape], arguments: str = ""
) -> list[Shape]:
    """Everything in one node's `connection`, which is named as `Type.field`."""
    kind, field = connection.split(".")
    query = _PAGE.format(kind=kind, field=field, arguments=arguments, selection=selection)
    found: list[Shape] = []
    after = None
    for _ in page_numbers():
        node = _converted(_query(api, query, id=node_id, after=after).get("node"), dict[str, _Page])
        page = _converted(node.get("page"), _Page)
        found += (_converted(each, shape) for each in page.nodes if each is not None)
        if not page.page_info.has_next_page:
            break
        after = page.page_info.end_cursor
    return found


def _query(api: Api, query: str, **variables: str | int | None) -> dict[str, Any]:
    answer = api.send("POST", api.transport.graphql, {"query": query, "variables": variables})
    if answer.status != 200:
        raise refusal(answer)
    reply = answer.read(_Reply)
    if reply.errors or reply.data is None:
        raise graph_refusal(answer, reply.errors)
    return reply.data


def _converted(value: object, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise unreadable(str(error)) from None
