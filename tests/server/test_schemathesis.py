"""Sends generated requests to every route. With FUZZ_EXAMPLES=200: at length, on SQLite too."""

import os
import random
import re
import socket
import threading
from contextlib import contextmanager

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from darner.projects.people.tokens import identify
from darner.records.holds import Hold, HoldCode
from darner.records.run import Fix
from darner.server.app import create_app
from darner.server.listening import address_of, http_server, listen
from tests.kit import readings
from tests.kit.aikido import FakeAikido
from tests.kit.deploys import make_shop
from tests.kit.handovers import BLOCKED
from tests.kit.instances import (
    make_project,
    make_run,
    opened,
    personal_token,
    project_token,
)
from tests.kit.receivers import receiving
from tests.kit.results import finished_run, make_resource, proven_result
from tests.kit.sentry import fake_sentry

AT_LENGTH = int(os.environ.get("FUZZ_EXAMPLES", 0))
EXAMPLES = {GenerationMode.POSITIVE: AT_LENGTH or 4, GenerationMode.NEGATIVE: AT_LENGTH // 2 or 2}
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
PLACE = re.compile(r"(^|_)(url|uri|host|server|address|endpoint|region|path|file|folder)$")


@contextmanager
def served(instance, listener):
    server = http_server(create_app(instance))
    thread = threading.Thread(target=server.run, args=([listener.dup()],))
    thread.start()
    try:
        yield
    finally:
        server.should_exit = server.force_exit = True
        thread.join()


def seed(instance, folder, url):
    """Real values for each field that takes one: those to use, and those that may be deleted."""
    shop = make_shop(instance, folder)
    project, spare = shop.project, make_project(instance, "spare")
    issue_ids = [shop.crash(name=f"step_{n}") for n in range(6)]
    fix = proven_result().fix
    held = Fix(fix.patch, ("Counts once",), holds=(Hold(HoldCode.PATH, ("a",), "Meant?"),))
    run_ids = [
        finished_run(instance, project, proven_result(fix=held, review=BLOCKED), issue_ids[0]),
        finished_run(instance, project, status="awaiting_approval", pull_request_skipped=None),
        finished_run(instance, project, pull_request_skipped="ungated_workflows"),
        make_run(instance, project, failure_code="spend_limit"),
    ]
    read = readings.seed(shop, url)
    used = {
        **{name: [read[name]] for name in ("scan_id", "review_id")},
        "project_id": [project.id],
        **dict.fromkeys(("resource_id", "involved_resource_id"), (project.resource_id,)),
        **dict.fromkeys(("issue_id", "duplicate_ids"), issue_ids),
        "run_id": run_ids,
        "deployment_id": [shop.report().id],
        "resource": ["shop"],
        "commit": [shop.head],
        "source_map": ['{"version": 3, "sources": ["a.js"], "names": [], "mappings": "AAAA"}'],
    }
    tokens = project_token(instance, spare), personal_token(instance, spare, "viewer")
    with instance.database.read() as connection:
        robot, viewer = (identify(connection, token, instance.now()) for token in tokens)
    spared = {
        "project_id": [spare.id],
        "resource_id": [make_resource(instance, spare, "old")],
        "token_id": [robot.token_id],
        "person_id": [viewer.person_id],
    }
    return used, spared


def with_real_ids(value, ids, chance, name=""):
    if isinstance(value, dict):
        return {key: with_real_ids(item, ids, chance, key) for key, item in value.items()}
    if isinstance(value, list):
        return [with_real_ids(item, ids, chance, name) for item in value]
    if not (isinstance(value, str) and name in ids):
        return value
    swapped = UUID.fullmatch(value) if name.endswith(("_id", "_ids")) else chance.random() < 0.8
    return chance.choice(ids[name]) if swapped else value


def spoilt(body):
    """The body with a NUL, and with half a surrogate pair, in each of its texts in turn."""
    if isinstance(body, str) and not UUID.fullmatch(body):
        yield from (body + "\0", body + "\ud800")
    elif isinstance(body, dict):
        for key, item in body.items():
            yield from ({**body, key: changed} for changed in spoilt(item))
    elif isinstance(body, list) and body:
        yield from ([changed, *body[1:]] for changed in spoilt(body[0]))


def fields_of(operation, document):
    content = operation.definition.raw.get("requestBody", {}).get("content", {})
    names = [one["name"] for one in operation.definition.raw.get("parameters", ())]
    for media in content.values():
        model = media["schema"].get("$ref", "").rpartition("/")[2]
        names += document["components"]["schemas"].get(model, {}).get("properties", ())
    return names


@pytest.fixture
def strays(monkeypatch):
    """Refuses and records each look-up of a host other than loopback."""
    found, look_up = [], socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            found.append(host)
            raise socket.gaierror
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    return found


def fuzz(operation, session, ids, pinned):
    """The statuses that it answered with."""
    statuses, chance = set(), random.Random(operation.label)

    def send(case):
        if isinstance(case.body, dict):
            case.body |= pinned
        elif pinned:
            case.body = None
        answer = case.call(session=session, allow_redirects=False, timeout=120)
        statuses.add(answer.status_code)
        case.validate_response(answer, checks=CHECKS)

    takes_input = operation.body or operation.query or operation.path_parameters
    for mode, count in EXAMPLES.items():
        if mode is GenerationMode.NEGATIVE and not takes_input:
            continue

        @settings(max_examples=count, phases=[Phase.generate])
        @given(operation.as_strategy(mode))
        def check(case):
            case.headers.pop("Authorization", None)
            for part in ("path_parameters", "query", "body"):
                setattr(case, part, with_real_ids(getattr(case, part), ids, chance))
            send(case)
            variants = list(spoilt(case.body)) if isinstance(case.body, dict) else []
            for body in chance.sample(variants, min(len(variants), 2)):
                answer = session.request(**case.as_transport_kwargs() | {"json": body | pinned})
                assert answer.status_code < 500, f"{operation.label} {body!a}"

        check()
    return statuses


@pytest.mark.parametrize("database", ["postgresql", *["sqlite"] * bool(AT_LENGTH)])
def test_no_request_gives_a_server_error(database, postgres, tmp_path, cache, strays):
    url = postgres.new_database() if database == "postgresql" else None
    with (
        opened(tmp_path / "home", cache, database_url=url, sandbox="bubblewrap") as instance,
        listen("127.0.0.1", 0) as listener,
        served(instance, listener),
        fake_sentry(instance.now) as elsewhere,
        receiving(FakeAikido) as aikido,
        requests.Session() as session,
    ):
        used, spared = seed(instance, tmp_path / "repository", elsewhere.url)
        aikido.now = instance.now
        session.trust_env, address = False, address_of(listener)
        session.headers["Authorization"] = f"Bearer {personal_token(instance)}"
        document = session.get(f"{address}/openapi.json").json()
        schema = schemathesis.openapi.from_dict(document)
        schema.config.update(base_url=address)
        schema.config.generation.update(with_security_parameters=False)
        # Every field that names a place, with the only place that the server may be sent to.
        servers = (
            "sentry-connections",
            "forges",
            "forge-apps",
            "forge-logins",
            "model",
            "notification-destinations",
            "slack/workspaces",
        )
        pins = {f"/v1/{path}": {"url": elsewhere.url} for path in servers} | {
            # An address wins over the region, which would name one of Aikido's own hosts.
            "/v1/aikido-connection": {"url": aikido.url, "region": "eu"},
            "/v1/git-connection": {"url": str(tmp_path / "repository")},
            "/v1/fix-requests": {"issue": "#1"},
        }
        # What deletes goes last, and the spare project after all that is in it.
        operations = sorted(
            (found.ok() for found in schema.get_all_operations()),
            key=lambda one: (one.method == "delete", one.path.startswith("/v1/projects/")),
        )
        answered = {}
        for operation in operations:
            pinned = pins.get(operation.path, {}) if operation.body else {}
            places = set(filter(PLACE.search, fields_of(operation, document)))
            assert places <= pinned.keys(), f"{operation.label} names a place: pin it"
            ids = spared if operation.method == "delete" else used
            answered[operation.label] = fuzz(operation, session, ids, pinned)
        assert session.get(f"{address}/v1/runs/{used['run_id'][0]}").status_code == 200
    assert not strays
    reads = {label: found for label, found in answered.items() if label.startswith("GET")}
    assert [label for label, found in reads.items() if 200 not in found] == []
    print(*answered.items(), sep="\n")
