"""The real SDKs, against loopback servers that speak each provider's format."""

import asyncio
import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest

from darner.models import remote, wire
from darner.models.choice import PROVIDERS, choose_model
from darner.models.providers import open_model
from darner.models.transcript import Transcript
from darner.records.conversation import Prompt, Reply, Said, Tool, ToolCall, ToolResult
from darner.records.failures import ContextOverflow, RunFailure
from tests.kit.model_server import HttpError, model_server
from tests.models.wire_formats import CACHED, FORMATS, INPUT, OUTPUT, SIGNATURE, error

KEY = "made-up-key-0001"
SCHEMA = {
    "type": "object",
    "properties": {"path": {"type": "string"}, "lines": {"type": "integer", "minimum": 1}},
    "required": ["path"],
}
PROMPT = Prompt("fixer", "Fix the bug.", (Tool("read", "Read a file.", SCHEMA),), (Said("Hello"),))
READ = {"content": "Looking.", "tool_calls": [{"name": "read", "arguments": {"path": "a.py"}}]}


@pytest.fixture(params=FORMATS)
def provider(request):
    return request.param


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between tries, which take no time."""
    seconds = []

    async def sleep(delay):
        seconds.append(delay)

    monkeypatch.setattr(remote, "sleep", sleep)
    return seconds


def choice_at(provider, url, name=None):
    if provider == "endpoint":
        return choose_model(name, url, {"DARNER_MODEL_KEY": KEY})
    known = PROVIDERS[provider]
    base = url if provider == "openai" else url.removesuffix("/v1")
    return choose_model(name, None, {known.key_variables[0]: KEY, known.url_variable: base})


def ask(choice, prompt=PROMPT, transcript=None):
    async def once():
        model = open_model(choice, transcript)
        try:
            return await model.ask(prompt, 777)
        finally:
            await model.close()

    return asyncio.run(once())


@contextmanager
def serving(provider, *answers):
    """Gives the answers in turn, and then the last one again."""
    left = list(answers)
    with model_server(lambda _: left.pop(0) if left[1:] else left[0], FORMATS[provider]) as server:
        yield server, choice_at(provider, server.url)


def failure(choice):
    with pytest.raises(RunFailure) as caught:
        ask(choice)
    assert KEY not in caught.value.detail
    assert "\n" not in caught.value.detail
    return caught.value


def values_under(key, value):
    if isinstance(value, dict):
        yield from [value[key]] if key in value else []
        value = list(value.values())
    for inner in value if isinstance(value, list) else []:
        yield from values_under(key, inner)


def test_a_reply_has_its_text_calls_and_usage(provider):
    with serving(provider, READ) as (_, choice):
        reply = ask(choice)
    [call] = reply.calls
    assert (reply.text, call.name, json.loads(call.arguments)) == (
        "Looking.",
        "read",
        {"path": "a.py"},
    )
    assert not reply.cut_short
    usage = reply.usage
    assert (usage.calls, usage.input_tokens, usage.cached_input_tokens) == (1, INPUT, CACHED)
    assert usage.output_tokens == OUTPUT
    if provider == "endpoint":
        assert usage.cost_usd is None
    else:
        assert 0 < usage.cost_usd < open_model(choice).worst_cost(INPUT, OUTPUT)


def test_a_request_has_the_instructions_the_cap_and_the_schema_as_given(provider):
    with serving(provider, READ) as (server, choice):
        ask(choice)
    [request] = server.requests
    cap, schema = {
        "anthropic": ("max_tokens", "input_schema"),
        "openai": ("max_output_tokens", "parameters"),
        "google": ("maxOutputTokens", "parameters_json_schema"),
        "endpoint": ("max_tokens", "parameters"),
    }[provider]
    assert list(values_under(cap, request)) == [777]
    assert list(values_under(schema, request)) == [SCHEMA]
    assert json.dumps(request).count("Fix the bug.") == 1
    assert not any([*values_under("strict", request), *values_under("stream", request)])
    assert not any(values_under("store", request))
    assert request.get("tool_choice", "auto") in ("auto", {"type": "auto"})
    assert KEY in json.dumps(server.headers)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_signed_reasoning_goes_back_to_its_provider(provider):
    with serving(provider, READ) as (server, choice):
        reply = ask(choice)
        ask(
            choice, replace(PROMPT, turns=(*PROMPT.turns, reply, ToolResult(reply.calls[0], "x=1")))
        )
    assert SIGNATURE in json.dumps(server.requests[1])
    assert "x=1" in json.dumps(server.requests[1])


def test_anthropic_is_asked_to_cache_the_instructions_and_the_conversation():
    with serving("anthropic", READ) as (server, choice):
        ask(choice)
    [request] = server.requests
    assert request["system"][-1]["cache_control"]["type"] == "ephemeral"
    assert request["messages"][-1]["content"][-1]["cache_control"]["type"] == "ephemeral"


@pytest.mark.parametrize("arguments", ['{"path": "a', "[1]", "", "\ud83d"])
def test_malformed_arguments_in_the_history_go_back_as_an_object(provider, arguments):
    call = ToolCall("call_1", "read", arguments)
    turns = (Said("Hello \udc80"), Reply(calls=(call,)), ToolResult(call, "Not JSON."))
    with serving(provider, READ) as (server, choice):
        ask(choice, replace(PROMPT, turns=turns))
    name = {"anthropic": "input", "google": "args"}.get(provider, "arguments")
    [sent] = values_under(name, server.requests[0])
    assert isinstance(json.loads(sent) if name == "arguments" else sent, dict)


@pytest.mark.parametrize("provider", ["openai", "endpoint"])
def test_malformed_arguments_reach_the_caller_as_written_and_can_be_answered(provider):
    with serving(provider, {"tool_calls": [{"name": "read", "arguments": '{"pa'}]}) as (
        server,
        choice,
    ):
        reply = ask(choice)
        ask(choice, replace(PROMPT, turns=(Said("Hi"), reply, ToolResult(reply.calls[0], ""))))
    assert reply.calls[0].arguments == '{"pa'
    [sent] = values_under("arguments", server.requests[1])
    assert isinstance(json.loads(sent), dict)


@pytest.mark.parametrize("answer", [{}, {"end": "cut"}, {"end": "cut", "content": "Half a"}])
def test_an_empty_or_truncated_answer_is_a_reply_that_can_be_followed(provider, answer):
    with serving(provider, answer) as (server, choice):
        reply = ask(choice)
        ask(choice, replace(PROMPT, turns=(Said("Hello"), reply, Said("Go on"))))
    assert (reply.text, reply.cut_short) == (answer.get("content", ""), True)
    assert reply.usage.input_tokens == INPUT
    assert (reply.text or "(nothing)") in json.dumps(server.requests[1])


def test_a_call_that_gemini_garbles_is_an_empty_reply():
    with serving("google", {"end": "garbled"}) as (_, choice):
        assert ask(choice).cut_short


def test_a_refusal_has_its_own_code(provider):
    with serving(provider, {"end": "refused"}) as (_, choice):
        assert failure(choice).code == "model_refused"


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("google", HttpError(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
        ("endpoint", HttpError(400, {"error": {"code": "content_filter", "message": "No."}})),
    ],
)
def test_a_blocked_prompt_is_a_refusal(provider, answer):
    with serving(provider, answer) as (_, choice):
        assert failure(choice).code == "model_refused"


@pytest.mark.parametrize("kind", ["bad key", "unknown model", "no credit", "overflow"])
def test_a_rejected_request_is_not_repeated(provider, kind):
    with serving(provider, error(provider, kind, KEY)) as (server, choice):
        failed = failure(choice)
    assert failed.code == "model_request_rejected"
    assert isinstance(failed, ContextOverflow) == (kind == "overflow")
    assert len(server.requests) == 1


def test_a_detail_quotes_the_provider_without_even_part_of_the_key():
    with serving("openai", error("openai", "bad key", "made-u******0001")) as (server, choice):
        detail = failure(choice).detail
    assert detail == f"{server.url} answered 401: Incorrect API key provided: [redacted]."


@pytest.mark.parametrize("kind", ["rate limit", "outage"])
def test_a_lasting_outage_ends_after_a_few_tries(provider, kind, waits):
    with serving(provider, error(provider, kind)) as (server, choice):
        assert failure(choice).code == "model_unavailable"
    assert (len(server.requests), waits) == (5, [1, 4, 15, 40])


def test_retry_after_is_honoured(provider, waits):
    limited = error(provider, "rate limit", headers={"Retry-After": "7"})
    with serving(provider, limited, READ) as (_, choice):
        assert ask(choice).text == "Looking."
    assert waits == [7]


def test_a_retry_after_of_an_hour_is_not_waited_for(provider, waits):
    limited = error(provider, "rate limit", headers={"Retry-After": "3600"})
    with serving(provider, limited, READ) as (_, choice):
        assert failure(choice).code == "model_unavailable"
    assert waits == []


@pytest.mark.parametrize(
    "answer",
    [
        HttpError(200, b"<html>Welcome</html>", {"Content-Type": "text/html"}),
        HttpError(200, b'{"id": "cut'),
        HttpError(200, {"choices": 3, "content": 3, "output": 3, "candidates": 3}),
        HttpError(200, {}),
        HttpError(504, b"upstream timed out"),
        HttpError(0),
    ],
    ids=["html", "cut json", "wrong types", "no fields", "gateway timeout", "hang-up"],
)
def test_a_call_that_may_have_been_billed_is_not_repeated(provider, answer):
    with serving(provider, answer) as (server, choice):
        assert failure(choice).code == "model_unavailable"
    assert len(server.requests) == 1


def test_a_call_that_times_out_is_not_repeated(provider, monkeypatch):
    deadlines, real, over = [], asyncio.timeout, threading.Event()

    def timeout(seconds):
        deadlines.append((asyncio.get_running_loop(), real(seconds)))
        return deadlines[-1][1]

    def outlast_the_deadline(_):
        loop, deadline = deadlines[0]
        loop.call_soon_threadsafe(deadline.reschedule, 0)
        over.wait(30)
        return READ

    monkeypatch.setattr(asyncio, "timeout", timeout)
    with model_server(outlast_the_deadline, FORMATS[provider]) as server:
        failed = failure(choice_at(provider, server.url))
        over.set()
    assert (failed.code, len(server.requests)) == ("model_unavailable", 1)
    assert "in time" in failed.detail


def test_no_sdk_shortens_the_time_that_a_call_may_take(provider, monkeypatch):
    limits, real = [], wire.open_client

    async def note(request):
        limits.append(request.extensions["timeout"]["read"])

    def open_client(*arguments):
        client = real(*arguments)
        client.event_hooks["request"].append(note)
        return client

    monkeypatch.setattr(wire, "open_client", open_client)
    with serving(provider, READ) as (_, choice):
        ask(choice)
    assert limits == [wire.CALL_SECONDS]


def test_an_address_where_nothing_listens_fails_soon(provider, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        failed = failure(choice_at(provider, f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"))
    assert (failed.code, waits) == ("model_unavailable", [1, 4])
    assert "No connection" in failed.detail


def test_a_redirect_is_not_followed(provider):
    with serving(provider, READ) as (elsewhere, _):
        moved = HttpError(307, headers={"Location": elsewhere.url})
        with serving(provider, moved) as (_, choice):
            assert failure(choice).code == "model_unavailable"
    assert elsewhere.requests == []


def test_an_endpoint_gets_nothing_of_an_openai_account(monkeypatch):
    account = {
        "OPENAI_API_KEY": "private-1",
        "OPENAI_ORG_ID": "private-2",
        "OPENAI_PROJECT_ID": "private-3",
        "OPENAI_CUSTOM_HEADERS": "X-Gateway-Key: private-4",
    }
    for name, value in account.items():
        monkeypatch.setenv(name, value)
    with model_server(lambda _: READ) as server:
        ask(choose_model("openai:llama3:8b", server.url, account))
    assert "private" not in json.dumps(server.headers)
    assert "authorization" not in server.headers[0]
    assert (server.paths, server.requests[0]["model"]) == (["/v1/chat/completions"], "llama3:8b")


def test_an_openai_model_behind_a_gateway_is_priced_and_capped_in_its_own_way():
    with model_server(lambda _: READ) as server:
        reply = ask(choose_model(PROVIDERS["openai"].default_model, server.url, {}))
    assert server.requests[0]["max_completion_tokens"] == 777
    assert reply.usage.cost_usd > 0


def test_usage_is_estimated_when_an_endpoint_reports_none():
    with model_server(lambda _: {"content": "word" * 100, "usage": None}) as server:
        prompt = replace(PROMPT, turns=(Said("word" * 1000),))
        usage = ask(choose_model(None, server.url, {}), prompt).usage
    assert 1000 < usage.input_tokens < 1100
    assert usage.output_tokens == 100


def test_half_a_surrogate_pair_in_an_answer_does_not_end_the_conversation():
    with model_server(lambda _: {"content": "Done \ud83d"}) as server:
        choice = choose_model(None, server.url, {})
        reply = ask(choice)
        assert (
            ask(choice, replace(PROMPT, turns=(Said("Hi"), reply, Said("More")))).text[:4] == "Done"
        )


def test_the_transcript_holds_each_body_as_sent_and_never_the_key(provider, tmp_path):
    path = tmp_path / "calls.jsonl"
    answers = (error(provider, "outage"), READ, error(provider, "bad key", KEY))
    with serving(provider, *answers) as (server, choice):
        transcript = Transcript(path)
        ask(choice, transcript=transcript)
        with pytest.raises(RunFailure):
            ask(choice, transcript=transcript)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert [line["kind"] for line in lines[1::2]] == ["error", "reply", "error"]
    assert [line["body"] for line in lines[::2]] == server.requests
    assert lines[3]["body"] == FORMATS[provider](server.requests[1], READ)
    assert KEY not in path.read_text()


def test_nothing_is_sent_that_the_transcript_cannot_record(provider, tmp_path):
    transcript = Transcript(tmp_path / "t")
    (tmp_path / "t").unlink()
    (tmp_path / "t").mkdir()
    with serving(provider, READ) as (server, choice), pytest.raises(RunFailure) as caught:
        ask(choice, transcript=transcript)
    assert "Cannot write" in caught.value.detail
    assert server.requests == []


def test_calls_run_at_once_and_each_is_recorded_under_its_speaker(tmp_path):
    both = threading.Barrier(2, timeout=30)

    def echo(request):
        both.wait()
        return {"content": request["messages"][-1]["content"]}

    async def converse(url):
        model = open_model(choose_model(None, url, {}), Transcript(tmp_path / "t"))
        prompts = [Prompt(name, "", (), (Said(f"I am {name}"),)) for name in ("one", "two")]
        await asyncio.gather(*(model.ask(prompt, 100) for prompt in prompts))
        await model.close()

    with model_server(echo) as server:
        asyncio.run(converse(server.url))
    lines = [json.loads(line) for line in (tmp_path / "t").read_text().splitlines()]
    assert [f"I am {line['speaker']}" in json.dumps(line["body"]) for line in lines] == [True] * 4


ONE_CALL = """
import asyncio, json, sys
reached = set()
sys.addaudithook(lambda event, args: event in ("socket.connect", "socket.getaddrinfo")
                 and reached.add(args[1][0] if event == "socket.connect" else args[0]))
from darner.models import budget, choice, providers
from darner.records.conversation import Prompt, Said
heavy = ("pydantic_ai", "openai", "anthropic", "google.genai")
sdks = lambda: [name for name in heavy if name in sys.modules]
before = sdks()
model = providers.open_model(choice.choose_model(None, sys.argv[1], {}))
asyncio.run(model.ask(Prompt("fixer", "", (), (Said("Hello"),)), 100))
print(json.dumps([before, sdks(), sorted(reached)]))
"""


def test_a_call_loads_one_sdk_reaches_one_host_and_prints_nothing():
    with model_server(lambda _: READ) as server:
        done = subprocess.run([sys.executable, "-c", ONE_CALL, server.url], capture_output=True)
    assert done.stderr == b""
    assert json.loads(done.stdout) == [[], ["pydantic_ai", "openai"], ["127.0.0.1"]]
