"""Each provider's replies, checked against its SDK's own types as they are made."""

from anthropic.types.beta import BetaMessage
from google.genai.types import GenerateContentResponse
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from tests.kit.model_server import HttpError, as_text, chat_completion

INPUT, CACHED, OUTPUT = 1000, 600, 50
SIGNATURE = "c2lnbmVkIHRob3VnaHQh"


def _anthropic(request, reply):
    blocks = [{"type": "thinking", "thinking": "hm", "signature": SIGNATURE}]
    blocks += [{"type": "text", "text": reply["content"]}] if reply.get("content") else []
    for call in reply.get("tool_calls", []):
        blocks.append(
            {"type": "tool_use", "id": "toolu_1", "name": call["name"], "input": call["arguments"]}
        )
    stop = {"cut": "max_tokens", "refused": "refusal"}.get(reply.get("end"), "end_turn")
    usage = {
        "input_tokens": INPUT - CACHED,
        "cache_read_input_tokens": CACHED,
        "output_tokens": OUTPUT,
    }
    body = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }
    BetaMessage.model_validate(body)
    return body


def _openai(request, reply):
    output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}]
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    if reply.get("end") == "refused":
        output.append({**message, "content": [{"type": "refusal", "refusal": "No."}]})
    elif reply.get("content"):
        text = {"type": "output_text", "text": reply["content"], "annotations": []}
        output.append({**message, "content": [text]})
    for call in reply.get("tool_calls", []):
        ids = {"type": "function_call", "id": "fc_1", "call_id": "call_1"}
        output.append({**ids, "name": call["name"], "arguments": as_text(call["arguments"])})
    cut = reply.get("end") == "cut"
    body = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": request["model"],
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": INPUT,
            "input_tokens_details": {"cached_tokens": CACHED, "cache_write_tokens": 0},
            "output_tokens": OUTPUT,
            "output_tokens_details": {"reasoning_tokens": 10},
            "total_tokens": INPUT + OUTPUT,
        },
    }
    Response.model_validate(body)
    return body


def _google(request, reply):
    parts = [{"text": reply["content"]}] if reply.get("content") else []
    for call in reply.get("tool_calls", []):
        function = {"name": call["name"], "args": call["arguments"]}
        parts.append({"functionCall": function, "thoughtSignature": SIGNATURE})
    ends = {"cut": "MAX_TOKENS", "refused": "SAFETY", "garbled": "MALFORMED_FUNCTION_CALL"}
    candidate = {"content": {"role": "model", "parts": parts}} if parts else {}
    body = {
        "candidates": [{**candidate, "finishReason": ends.get(reply.get("end"), "STOP")}],
        "usageMetadata": {
            "promptTokenCount": INPUT,
            "cachedContentTokenCount": CACHED,
            "candidatesTokenCount": OUTPUT - 10,
            "thoughtsTokenCount": 10,
            "totalTokenCount": INPUT + OUTPUT,
        },
    }
    GenerateContentResponse.model_validate(body)
    return body


def _endpoint(request, reply):
    ends = {"cut": {"finish_reason": "length"}, "refused": {"refusal": "No."}}
    usage = {
        "prompt_tokens": INPUT,
        "prompt_tokens_details": {"cached_tokens": CACHED},
        "completion_tokens": OUTPUT,
        "total_tokens": INPUT + OUTPUT,
    }
    body = chat_completion(request, {"usage": usage, **reply, **ends.get(reply.get("end"), {})})
    ChatCompletion.model_validate(body)
    return body


FORMATS = {"anthropic": _anthropic, "openai": _openai, "google": _google, "endpoint": _endpoint}

# Status, the provider's name for the error, and its message.
_OPENAI_ERRORS = {
    "bad key": (401, "invalid_api_key", "Incorrect API key provided: {key}. Find yours online."),
    "unknown model": (404, "model_not_found", "The model does not exist."),
    "no credit": (429, "insufficient_quota", "You exceeded your current quota."),
    "overflow": (400, "context_length_exceeded", "Your input exceeds the context window."),
    "rate limit": (429, "rate_limit_exceeded", "Rate limit reached."),
    "outage": (503, "server_error", "The engine is currently overloaded."),
}
_ERRORS = {
    "anthropic": {
        "bad key": (401, "authentication_error", "invalid x-api-key {key}"),
        "unknown model": (404, "not_found_error", "model: unknown"),
        "no credit": (400, "invalid_request_error", "Your credit balance is too low."),
        "overflow": (400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
        "rate limit": (429, "rate_limit_error", "This request would exceed your rate limit."),
        "outage": (529, "overloaded_error", "Overloaded"),
    },
    "google": {
        "bad key": (400, "INVALID_ARGUMENT", "API key not valid: {key}."),
        "unknown model": (404, "NOT_FOUND", "models/unknown is not found for API version v1beta."),
        "no credit": (400, "FAILED_PRECONDITION", "Please enable billing on your project."),
        "overflow": (
            400,
            "INVALID_ARGUMENT",
            "The input token count (9) exceeds the maximum number of tokens allowed (8).",
        ),
        "rate limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
        "outage": (503, "UNAVAILABLE", "The model is overloaded."),
    },
    "openai": _OPENAI_ERRORS,
    "endpoint": _OPENAI_ERRORS,
}


def error(provider, kind, key="", headers=None):
    status, name, message = _ERRORS[provider][kind]
    message = message.format(key=key)
    bodies = {
        "anthropic": {"type": "error", "error": {"type": name, "message": message}},
        "google": {"error": {"code": status, "status": name, "message": message}},
    }
    other = {"error": {"type": name, "code": name, "param": None, "message": message}}
    return HttpError(status, bodies.get(provider, other), headers or {})
