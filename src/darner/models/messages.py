"""Prompts and replies, to and from pydantic-ai's messages."""

from dataclasses import replace
from itertools import groupby

from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from darner.records.conversation import Prompt, Reply, Said, ToolCall, ToolResult

# Providers reject a turn with nothing in it.
_NOTHING = "(nothing)"


def to_parameters(prompt: Prompt) -> ModelRequestParameters:
    tools = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=dict(tool.parameters),
            strict=False,
        )
        for tool in prompt.tools
    ]
    instructions = [InstructionPart(_encodable(prompt.instructions))] if prompt.instructions else []
    return ModelRequestParameters(function_tools=tools, instruction_parts=instructions)


def to_messages(prompt: Prompt) -> list[ModelMessage]:
    messages: list[ModelMessage] = []
    for _, turns in groupby(prompt.turns, key=lambda turn: isinstance(turn, Reply)):
        parts = []
        for turn in turns:
            if isinstance(turn, Reply):
                messages.append(_to_response(turn))
            else:
                parts.append(_to_part(turn))
        if parts:
            messages.append(ModelRequest(parts))
    return messages


def _to_part(turn: Said | ToolResult) -> UserPromptPart | ToolReturnPart:
    text = _encodable(turn.text) if turn.text.strip() else _NOTHING
    if isinstance(turn, Said):
        return UserPromptPart(text)
    return ToolReturnPart(turn.call.name, text, turn.call.id)


def _to_response(reply: Reply) -> ModelResponse:
    """pydantic-ai sends malformed arguments back wrapped in a valid object."""
    if not reply.calls and not reply.text.strip():
        return ModelResponse([TextPart(_NOTHING)])
    if reply.native:
        [response] = ModelMessagesTypeAdapter.validate_json(reply.native)
        assert isinstance(response, ModelResponse)
        return response
    parts: list[ModelResponsePart] = (
        [TextPart(_encodable(reply.text))] if reply.text.strip() else []
    )
    parts += [ToolCallPart(call.name, _encodable(call.arguments), call.id) for call in reply.calls]
    return ModelResponse(parts)


def to_reply(response: ModelResponse) -> Reply:
    """`native` keeps the reasoning and its signatures, without which providers lose the thread."""
    calls = tuple(
        ToolCall(call.tool_call_id, call.tool_name, _arguments(call))
        for call in response.tool_calls
    )
    text = response.text or ""
    reply = Reply(
        text, calls, cut_short=response.finish_reason == "length" or not (calls or text.strip())
    )
    if all(map(_is_plain, response.parts)):
        return reply
    try:
        return replace(reply, native=ModelMessagesTypeAdapter.dump_json([response]))
    except ValueError:  # Half of a surrogate pair has no UTF-8 form.
        return reply


def _is_plain(part: ModelResponsePart) -> bool:
    """Whether a reply's text and calls say all that there is in it."""
    return isinstance(part, TextPart | ToolCallPart) and not (part.id or part.provider_details)


def _arguments(call: ToolCallPart) -> str:
    return call.args if isinstance(call.args, str) and call.args else call.args_as_json_str()


def _encodable(text: str) -> str:
    """File names and command output can hold lone surrogates."""
    return text.encode(errors="replace").decode()
