"""A conversation as a Chat Completions body, in the role order that the strictest servers want."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from openprogram.api import (
    CallPart,
    ImagePart,
    ModelRequest,
    Part,
    ResultPart,
    TextPart,
    ThinkingPart,
    ToolSpec,
)

Json = dict[str, Any]

_NO_REPLY = "(no reply yet)"
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_MISTRAL_FAMILY = re.compile(r"[sx]tral(?![a-z])", re.IGNORECASE)


def request_body(
    request: ModelRequest, host: str, level: str = "", *, counted: bool = False
) -> Json:
    messages = [{"role": "system", "content": request.system}] if request.system else []
    for message in request.messages:
        if message.role == "assistant":
            messages.append(_assistant(message.parts))
        else:
            messages.extend(_results_and_user(message.parts))
    _meet_demands(messages, host, request.model)
    if host == "openrouter.ai" and "anthropic/" in request.model:
        _ask_for_caching(messages)
    body = {"model": request.model, "messages": messages, "stream": True}
    if request.tools:
        body["tools"] = [_tool(tool) for tool in request.tools]
    if counted:
        body["stream_options"] = {"include_usage": True}
    if level:
        body["reasoning_effort"] = level
    return body


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _results_and_user(parts: list[Part]) -> Iterator[Json]:
    results = [part for part in parts if isinstance(part, ResultPart)]
    said = [part for part in parts if isinstance(part, TextPart | ImagePart)]
    for result in results:
        yield {"role": "tool", "tool_call_id": result.call_id, "content": result.output}
    if results and said:  # many chat templates refuse a user's message straight after a tool's
        yield {"role": "assistant", "content": _NO_REPLY}
    if any(isinstance(part, ImagePart) for part in said):
        yield {"role": "user", "content": [_content(part) for part in said]}
    elif said:
        yield {"role": "user", "content": _text(parts)}


def _content(part: TextPart | ImagePart) -> Json:
    if isinstance(part, TextPart):
        return {"type": "text", "text": part.text}
    url = f"data:{part.media_type};base64,{part.base64}"
    return {"type": "image_url", "image_url": {"url": url}}


def _text(parts: list[Part]) -> str:
    return "\n\n".join(part.text for part in parts if isinstance(part, TextPart))


def _assistant(parts: list[Part]) -> Json:
    message: Json = {"role": "assistant", "content": _text(parts)}
    if calls := [_call(part) for part in parts if isinstance(part, CallPart)]:
        message["tool_calls"] = calls
    elif not message["content"]:
        message["content"] = _NO_REPLY
    # Reasoning goes back the way it came. Its echo is signed details, or the name of its field.
    for thought in (part for part in parts if isinstance(part, ThinkingPart)):
        if thought.echo.startswith("["):
            message["reasoning_details"] = msgspec.json.decode(thought.echo)
        elif thought.echo in ("reasoning", "reasoning_content"):
            message[thought.echo] = message.get(thought.echo, "") + thought.text
    return message


def _call(part: CallPart) -> Json:
    function = {"name": part.name, "arguments": part.arguments}
    call = {"id": part.id, "type": "function", "function": function}
    if part.echo.startswith('{"extra_content":'):
        call |= msgspec.json.decode(part.echo)
    return call


def _meet_demands(messages: list[Json], host: str, model: str) -> None:
    """Make the turns of other models pass for this one's."""
    for message in messages:
        calls = message.get("tool_calls", ())
        if host == "generativelanguage.googleapis.com" and calls:
            calls[0].setdefault("extra_content", _UNSIGNED)
        if host == "api.deepseek.com" and message["role"] == "assistant":
            message.setdefault("reasoning_content", "")
        if _MISTRAL_FAMILY.search(model):
            for call in calls:
                call["id"] = _nine_characters(call["id"])
            if message["role"] == "tool":
                message["tool_call_id"] = _nine_characters(message["tool_call_id"])


def _ask_for_caching(messages: list[Json]) -> None:
    """Claude caches only up to a marked part: here the system prompt, and the whole."""
    for message in (messages[0], messages[-1]):
        if isinstance(text := message["content"], str):
            message["content"] = [{"type": "text", "text": text}]
        message["content"][-1]["cache_control"] = {"type": "ephemeral"}


def _nine_characters(call_id: str) -> str:
    if len(call_id) == 9 and call_id.isalnum():
        return call_id
    return hashlib.sha256(call_id.encode()).hexdigest()[:9]
