"""Walks the OpenAPI document, so a new route is covered without being listed here."""

import re
import socket
from dataclasses import replace

import pytest

from darner.store.columns import new_id
from darner.store.database import Database
from tests.kit.deploys import make_shop
from tests.kit.instances import (
    api,
    make_project,
    opened,
    personal_token,
    project_token,
)
from tests.kit.readings import seed
from tests.kit.receivers import receiving

# These take a code or a signature in place of a token.
OPEN = re.compile(r"/healthz|/readyz|/v1/sign-in|.*/webhooks?(/.*)?")
TEXTS = (
    "shop",
    "0" * 32,
    "0" * 40,
    "0" * 64,
    "https://example.invalid",
    "2027-01-01T00:00:00Z",
    new_id(),
)
# What a schema can't say.
ALSO_NEEDED = {"change_settings": {"enabled": True}, "set_secrets": {"values": {"A": "12345678"}}}


@pytest.fixture(scope="module")
def world(tmp_path_factory, cache):
    with opened(tmp_path_factory.mktemp("home"), cache) as instance:
        client = api(instance)
        document = client.get("/openapi.json").json()
        yield instance, client, document


def operations(document):
    for path, methods in document["paths"].items():
        yield from ((method, path, operation) for method, operation in methods.items())


def smallest(schema, document, ids, name=""):
    """A value that fits a schema, with the given ids in it."""
    if name in ids:
        return ids[name]
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        return smallest(schema["anyOf"][0], document, ids)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    match schema["type"]:
        case "object":
            fields = schema.get("required", ())
            return {f: smallest(schema["properties"][f], document, ids, f) for f in fields}
        case "array":
            return [smallest(schema["items"], document, ids)] * schema.get("minItems", 0)
        case "string":
            pattern = schema.get("pattern", "")
            fits = (text for text in TEXTS if len(text) >= schema.get("minLength", 0))
            return next((text for text in fits if re.search(pattern, text)), f"no text for {name}")
    return {"boolean": False}.get(schema["type"], 1)


def request_for(method, path, operation, document, ids):
    values = {
        one["name"]: smallest(one["schema"], document, ids, one["name"])
        for one in operation.get("parameters", ())
        if one["required"]
    }
    query = {name: value for name, value in values.items() if f"{{{name}}}" not in path}
    request = {"method": method, "url": path.format(**values), "params": query}
    if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
        needed = ALSO_NEEDED.get(operation["operationId"], {})
        request["json"] = smallest(body["schema"], document, ids) | needed
    return request


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer darner_unknown", "Basic b3duZXI6"])
def test_every_route_needs_a_credential(world, header):
    _, client, document = world
    guarded = [
        (method, path) for method, path, _ in operations(document) if not OPEN.fullmatch(path)
    ]
    assert len(guarded) > 40
    for method, path in [*guarded, ("get", "/v1/no-such-route")]:
        answer = client.request(method, path, headers={"Authorization": header}, content="{")
        assert (method, path, answer.status_code) == (method, path, 401)
        assert answer.headers["WWW-Authenticate"] == "Bearer"


def test_another_projects_data_is_refused_like_data_that_does_not_exist(world, tmp_path):
    instance, client, document = world
    theirs, mine = make_shop(instance, tmp_path / "theirs"), make_project(instance, "mine")
    with receiving() as elsewhere:
        real = {"project_id": theirs.project.id, **seed(theirs, elsewhere.url)}
    unreal, walked = {name: new_id() for name in real}, set()
    for token in (personal_token(instance, mine), project_token(instance, mine)):
        headers = {"Authorization": f"Bearer {token}"}
        for method, path, operation in operations(document):
            if OPEN.fullmatch(path):
                continue
            asked, made_up = (
                request_for(method, path, operation, document, ids) for ids in (real, unreal)
            )
            if asked == made_up:
                continue
            answer = client.request(**asked, headers=headers)
            assert (method, path, answer.status_code) == (method, path, 404), answer.text
            assert answer.json() == client.request(**made_up, headers=headers).json()
            walked.add((method, path))
            if "issue_id" in path or "issue_id" in asked.get("json", {}):
                mixed = request_for(
                    method, path, operation, document, real | {"project_id": mine.id}
                )
                assert client.request(**mixed, headers=headers).status_code in (403, 404), path
        listed = client.get("/v1/projects", headers=headers).json()["data"]
        assert [one["name"] for one in listed] == ["mine"]
    assert len(walked) > 30


def test_a_body_over_the_limit_is_refused(world):
    answer = world[1].patch("/v1/settings", content=b" " * (128 * 1024 + 1))
    assert answer.status_code == 413


def test_an_outage_tells_nobody_where_the_database_is(instance):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        down = replace(instance, database=Database(f"postgresql://ana@127.0.0.1:{port}/shop"))
        stranger = api(down, "darner_" + "0" * 48)
        for path in ("/healthz", "/readyz", "/v1/me", "/mcp"):
            answer = stranger.get(path)
            assert (answer.status_code, str(port) in answer.text) == (503, False)
