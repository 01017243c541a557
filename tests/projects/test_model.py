import pytest
from sqlalchemy import select

from darner.projects.model import model_to_call
from darner.store.tables.audit import audit_entries
from darner.store.tables.projects import credentials, instance_settings
from tests.kit.instances import api, make_project, personal_token
from tests.kit.model_server import HttpError, model_server

KEY = "a-key-for-this-address"
READY = {"tool_calls": [{"name": "ready", "arguments": {"ready": True}}]}


@pytest.fixture
def endpoint():
    with model_server(lambda _: server.reply) as server:
        server.reply = READY
        yield server


def save(client, server, **fields):
    new = {"provider": "endpoint", "model": "local", "url": server.url} | fields
    return client.put("/v1/model", json=new)


def test_a_model_is_tried_once_and_saved_with_its_key_unreadable(any_instance, endpoint):
    client = api(any_instance)
    answer = save(client, endpoint, key=KEY)
    assert [one["authorization"] for one in endpoint.headers] == [f"Bearer {KEY}"]
    assert "no known price, so tokens limit it: 250,000 a run" in answer.json()["model"]["limits"]
    with any_instance.database.read() as connection:
        assert model_to_call(any_instance, connection).key == KEY
        tables = (audit_entries, credentials, instance_settings)
        stored = str([connection.execute(select(table)).all() for table in tables])
    assert "model.change" in stored
    assert KEY not in stored + answer.text + client.get("/v1/model").text
    assert "darner model set" in client.delete("/v1/model").json()["problem"]
    with any_instance.database.read() as connection:
        assert connection.execute(select(credentials)).all() == []


def test_a_saved_key_stays_at_its_address_and_follows_to_no_other(instance, endpoint):
    client = api(instance)
    save(client, endpoint, key=KEY)
    priced = save(client, endpoint, model="gpt-4o").json()["model"]
    assert (priced["input_usd_per_million"], "$2.00 a run" in priced["limits"]) == (2.5, True)
    assert "needs a key" in save(client, endpoint, provider="openai").json()["message"]
    for url in (f"{endpoint.url}/other", endpoint.url):
        assert save(client, endpoint, url=url).json()["model"]["has_key"] is False
    assert [KEY in str(one) for one in endpoint.headers] == [True, True, False, False]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (HttpError(401, {"error": {"message": f"Wrong key {KEY}"}}), "answered 401"),
        ({"content": "Ready."}, "calls no tool"),
    ],
)
def test_a_model_that_fails_its_trial_replaces_nothing(instance, endpoint, reply, said):
    client = api(instance)
    save(client, endpoint)
    endpoint.reply = reply
    refusal = save(client, endpoint, model="other", key=KEY)
    assert (refusal.status_code, said in refusal.text, KEY in refusal.text) == (400, True, False)
    assert client.get("/v1/model").json()["model"]["model"] == "local"


def test_the_environment_wins(instance, endpoint, monkeypatch):
    client = api(instance)
    save(client, endpoint, key=KEY)
    monkeypatch.setenv("DARNER_MODEL_URL", f"{endpoint.url}/named")
    shown = client.get("/v1/model").json()["model"]
    assert (shown["source"], shown["has_key"]) == ("environment", False)
    assert "Unset DARNER_MODEL_URL" in save(client, endpoint).json()["remedy"]


def test_only_the_instances_owner_reads_or_changes_it(instance, endpoint):
    client = api(instance, personal_token(instance, make_project(instance)))
    answers = [client.get("/v1/model"), save(client, endpoint), client.delete("/v1/model")]
    assert ([one.status_code for one in answers], endpoint.requests) == ([403] * 3, [])
