import asyncio
import json
import threading
from dataclasses import dataclass, replace
from functools import partial

import httpx
import pytest
from mcp import MCPError
from sqlalchemy import select

from darner.projects.instance import Instance
from darner.server.app import create_app
from darner.server.listening import address_of, http_server, listen
from darner.server.mcp.catalog import OFFERED
from darner.server.mcp.shortening import MAX_BYTES
from darner.store.columns import new_id
from darner.store.schema import all_tables
from tests.kit.agents import over_http, over_stdio
from tests.kit.command import darner
from tests.kit.deploys import crash, make_shop
from tests.kit.instances import make_issue, make_project, opened, personal_token, project_token
from tests.kit.readings import HOOK_PATH, SENTRY_TOKEN, SHOWN, seed
from tests.kit.results import finished_run, proven_result


@dataclass
class World:
    instance: Instance
    url: str
    shop: object
    other: object
    # The shop's, by the name of the argument that takes each.
    ids: dict
    operator: str
    reader: str

    def call(self, *calls, token=None, project=None):
        async def session():
            async with over_http(self.url, token or self.reader, project) as client:
                return [await client.call_tool(name, arguments) for name, arguments in calls]

        return asyncio.run(session())

    def rows(self):
        with self.instance.database.read() as connection:
            tables = all_tables().tables.values()
            return {table.name: connection.execute(select(table)).all() for table in tables}


@pytest.fixture(scope="module")
def world(tmp_path_factory, cache):
    """A server with no worker, so that nothing else writes."""
    folder = tmp_path_factory.mktemp("mcp")
    with opened(folder / "home", cache) as instance, listen("127.0.0.1", 0) as listener:
        shop = make_shop(instance, folder / "shop")
        tokens = personal_token(instance), project_token(instance, shop.project, read_only=True)
        other = make_project(instance, "other")
        server, url = http_server(create_app(instance)), address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
        thread.start()
        yield World(instance, url, shop.project, other, seed(shop, url), *tokens)
        server.should_exit = True
        thread.join()


def call_everything(connect, ids):
    async def session():
        async with connect() as client:
            assert "untrusted" in client.instructions
            tools = (await client.list_tools()).tools
            assert all(tool.annotations.read_only_hint for tool in tools)
            return {
                tool.name: await client.call_tool(
                    tool.name, {name: ids[name] for name in tool.input_schema.get("required", ())}
                )
                for tool in tools
            }

    return asyncio.run(session())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", [over_http, over_stdio])
def test_the_official_client_calls_every_tool_and_nothing_changes(world, transport, mode):
    before = world.rows()
    connect = partial(transport, world.url, world.operator, "shop", mode=mode)
    results = call_everything(connect, world.ids)
    assert results.keys() == OFFERED.keys()
    for name, result in results.items():
        text = result.content[0].text
        assert not result.is_error, (name, text)
        assert SHOWN[name] in text, name
        assert json.loads(text) == result.structured_content
        assert world.shop.key not in text
        assert HOOK_PATH not in text
        assert SENTRY_TOKEN not in text
    assert world.rows() == before


def test_not_even_the_operator_reads_another_projects_ids(world):
    connect = partial(over_http, world.url, world.operator, world.other.id)
    real = call_everything(connect, world.ids)
    made_up = call_everything(connect, {name: new_id() for name in world.ids})
    assert real == made_up
    assert "not found" in real["get_run"].structured_content["message"]
    for result in real.values():
        assert not any(
            one in result.content[0].text for one in (world.shop.id, *world.ids.values())
        )


def test_a_filter_with_another_projects_id_finds_nothing(world):
    calls = [
        ("list_runs", {"issue_id": world.ids["issue_id"]}),
        ("list_runs", {"involved_resource_id": world.shop.resource_id}),
        ("list_issues", {"resource_id": world.shop.resource_id}),
        ("list_deployments", {"resource_id": world.shop.resource_id}),
    ]
    by_issue, *by_resource = world.call(*calls, token=world.operator, project="other")
    assert by_issue.structured_content["code"] == "issue_not_found"
    assert [result.structured_content["data"] for result in by_resource] == [[], [], []]


def test_a_token_of_several_projects_must_name_one_and_a_token_of_one_no_other(world):
    settings = ("get_settings", {})
    [unnamed] = world.call(settings, token=world.operator)
    [foreign] = world.call(settings, project="other")
    [own] = world.call(settings, token=personal_token(world.instance, world.other))
    assert unnamed.is_error
    assert "?project=NAME" in unnamed.structured_content["remedy"]
    assert foreign.structured_content["message"] == "project not found."
    assert own.structured_content["project_id"] == world.other.id
    assert not own.structured_content["can_update"]


def test_bad_arguments_are_tool_errors_that_name_the_cause(world):
    cases = [
        ("list_issues", {"project_id": world.other.id}, "no argument 'project_id'"),
        ("list_issues", {"limit": 1000}, "limit"),
        ("list_issues", {"status": "lost"}, "'open'"),
        ("list_issues", {"search": ["a", "b"]}, "search has the wrong type"),
        ("list_issues", {"search": "x" * 70_000}, "too long"),
        ("list_issues", {"cursor": "a\0"}, "cursor"),
        ("get_issue", {}, "issue_id"),
        ("get_issue", {"issue_id": world.ids["issue_id"] + "/samples"}, "issue_id"),
        ("get_issue", {"issue_id": "../keys"}, "issue_id"),
        ("get_run", {"run_id": new_id()}, "not found"),
    ]
    for result, (*_, cause) in zip(world.call(*(one[:2] for one in cases)), cases, strict=True):
        assert result.is_error
        assert cause in result.structured_content["message"]
        assert result.structured_content["remedy"]


def test_arguments_reach_the_route_as_they_are(world):
    found, mixed = world.call(
        ("list_issues", {"search": "never run", "status": None}),
        ("list_issues", {"search": f"&project_id={world.other.id}"}),
    )
    assert [one["title"] for one in found.structured_content["data"]] == ["ValueError: never run"]
    assert mixed.structured_content["data"] == []


def test_pages_shrink_to_fit_and_lose_no_row(world):
    project = make_project(world.instance, "wordy")
    made = {make_issue(world.instance, project, culprit="é" * 500) for _ in range(60)}
    token, seen, cursor = project_token(world.instance, project), [], None
    while cursor or not seen:
        [page] = world.call(("list_issues", {"limit": 100, "cursor": cursor}), token=token)
        assert len(page.content[0].text.encode()) <= MAX_BYTES
        seen += [one["id"] for one in page.structured_content["data"]]
        cursor = page.structured_content["next_cursor"]
    assert sorted(seen) == sorted(made)
    [page] = world.call(("list_issues", {}), token=token)
    assert len(page.structured_content["data"]) == 10


def test_a_huge_run_is_shortened_and_says_so(world):
    project = make_project(world.instance, "huge")
    plan = replace(proven_result().plan, steps=("word " * 40_000,))
    run_id = finished_run(world.instance, project, proven_result(plan=plan))
    issue_id = crash(world.instance, project)
    calls = ("get_run", {"run_id": run_id}), ("get_issue", {"issue_id": issue_id})
    run, issue = world.call(*calls, token=project_token(world.instance, project))
    assert len(run.content[0].text.encode()) <= MAX_BYTES
    assert run.structured_content["proof"]["proven"]
    assert "shortened" in run.structured_content
    assert "shortened" not in issue.structured_content


def test_one_post_needs_a_token_and_no_session_and_may_not_come_from_a_page(world):
    question = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    post = partial(httpx.post, f"{world.url}/mcp", json=question, trust_env=False, verify=False)
    signed = {"Authorization": f"Bearer {world.reader}"}
    answer = post(headers=signed)
    assert len(answer.json()["result"]["tools"]) == len(OFFERED)
    assert "mcp-session-id" not in answer.headers
    assert post().status_code == 401
    assert post(headers={**signed, "Origin": "http://page.example"}).status_code == 403


def test_a_read_that_is_left_out_cannot_be_called_by_name(world):
    async def session():
        async with over_http(world.url, world.operator, "shop") as client:
            with pytest.raises(MCPError, match="no tool 'list_keys'"):
                await client.call_tool("list_keys")

    asyncio.run(session())


def test_the_command_passes_on_why_the_server_refuses_its_token(world):
    async def session():
        async with over_stdio(world.url, "revoked") as client:
            with pytest.raises(MCPError, match="darner login"):
                await client.list_tools()
            return await client.call_tool("list_issues")

    result = asyncio.run(session())
    assert result.is_error
    assert "darner login" in result.structured_content["remedy"]


def test_the_command_without_a_sign_in_says_so_and_leaves_stdout_empty(tmp_path):
    done = darner("mcp", env={"DARNER_HOME": str(tmp_path)})
    assert (done.code, done.out) == (2, "")
    assert "darner login" in done.err
