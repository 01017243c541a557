import re

import pytest

from darner.server.app import create_api
from darner.server.mcp.catalog import LEFT_OUT, OFFERED
from darner.server.mcp.protocol import compact
from darner.server.mcp.reads import offered_reads

SECRET = re.compile(r"(^|_)(dsn|key|token|secret|password|webhook_url|email)$")
# A scanner's name for a finding, and darner's own addresses, which are the same for everyone.
HARMLESS = {"Finding": "key", "SentryConnection": "webhook_url", "AikidoConnection": "webhook_url"}


@pytest.fixture(scope="module")
def document():
    return create_api()[0].openapi()


def reads_in(document):
    found = [methods["get"] for methods in document["paths"].values() if "get" in methods]
    return {operation["operationId"]: operation for operation in found}


def fields_in(schema, shared):
    """At any depth. Each shared schema is taken out of `shared` as it is met."""
    if isinstance(schema, dict):
        harmless = {HARMLESS.get(str(schema.get("title")))}
        yield from set(schema.get("properties", ())) - harmless
        yield from fields_in(shared.pop(schema.get("$ref", "").rpartition("/")[2], None), shared)
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from fields_in(part, shared)


def secrets_in(document, name):
    answer = reads_in(document)[name]["responses"]["200"]
    fields = fields_in(answer, dict(document["components"]["schemas"]))
    return {field for field in fields if SECRET.search(field) and not field.startswith("has_")}


def test_every_read_is_offered_or_left_out_on_purpose(document):
    """Decide on a new GET route in server/mcp/catalog.py."""
    assert sorted(reads_in(document)) == sorted([*OFFERED, *LEFT_OUT])


def test_no_tool_answers_with_a_field_named_like_a_credential(document):
    assert secrets_in(document, "list_keys") == {"key", "dsn"}
    assert {name: found for name in OFFERED if (found := secrets_in(document, name))} == {}


def test_every_tool_reads_a_project_or_one_thing_by_its_id(document):
    for name, read in offered_reads(document).items():
        assert read.takes_project or "{" in read.path, name
        assert "project_id" not in read.arguments


def test_a_route_that_nobody_decided_on_or_that_writes_is_no_tool():
    paths = {
        "/new": {"get": {"operationId": "list_news"}},
        "/issues": {"post": {"operationId": "list_issues"}},
    }
    assert offered_reads({"paths": paths, "components": {"schemas": {}}}) == {}


def test_schemas_keep_the_apis_rules_in_their_plainest_form(document):
    reads = offered_reads(document)
    assert reads["get_run"].tool.input_schema == {
        "type": "object",
        "properties": {"run_id": {"type": "string", "format": "uuid"}},
        "required": ["run_id"],
        "additionalProperties": False,
    }
    runs = reads["list_runs"].arguments
    assert runs["limit"] == {"type": "integer", "minimum": 1, "maximum": 100, "default": 10}
    assert {"bug", "uncategorized"} < set(runs["category"]["enum"])
    assert not re.search(r'"(\$ref|anyOf)"', compact([one.arguments for one in reads.values()]))
