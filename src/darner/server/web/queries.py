"""Reads a page's query into the model that the API takes, so both have the same filters."""

from typing import TypeVar

from darner.projects.lists import ProjectQuery
from darner.server.web.visit import Visit

Query = TypeVar("Query", bound=ProjectQuery)


def query_of(visit: Visit, kind: type[Query], **defaults: object) -> Query:
    """An empty value is no filter, and `all` lifts a default."""
    asked = visit.request.query_params
    given = {name: asked[name] for name in kind.model_fields if asked.get(name, "").strip()}
    chosen = {
        name: value
        for name, value in (defaults | given).items()
        if not (name in defaults and value == "all")
    }
    return kind.model_validate(chosen | {"project_id": visit.project_id})
