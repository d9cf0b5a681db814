"""A conversation as a Messages body."""

import hashlib
import re
from collections.abc import Container

import msgspec

from openprogram.api import (
    CallPart,
    ImagePart,
    ModelRequest,
    Part,
    ResultPart,
    TextPart,
    ThinkingPart,
)
from openprogram_anthropic.wire import Json, Model

_CACHED = {"type": "ephemeral"}
_VALID_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")


def request_body(request: ModelRequest, model: Model, void_echoes: Container[str]) -> Json:
    body: Json = {
        "model": request.model,
        "max_tokens": model.output_limit,
        "stream": True,
        "cache_control": _CACHED,  # follows the conversation's end, with no mark in any message
    }
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in request.tools
        ]
    if request.system:  # marked too, so that a new or compacted session finds it cached
        body["system"] = [{"type": "text", "text": request.system, "cache_control": _CACHED}]
    body["messages"] = [
        {"role": message.role, "content": blocks}
        for message in request.messages
        if (blocks := [block for part in message.parts if (block := _block(part, void_echoes))])
    ]
    return body


def _block(part: Part, void_echoes: Container[str]) -> Json | None:
    """None for what the API refuses: blank text, and thinking that has no good signature."""
    match part:
        case TextPart(text) if text.strip():
            return {"type": "text", "text": text}
        case ImagePart(media_type, base64):
            source = {"type": "base64", "media_type": media_type, "data": base64}
            return {"type": "image", "source": source}
        case ThinkingPart(text, echo) if echo and echo not in void_echoes:
            kind, _, seal = echo.partition(":")
            if kind == "redacted_thinking":
                return {"type": kind, "data": seal}
            return {"type": "thinking", "thinking": text, "signature": seal}
        case CallPart(call_id, name, arguments):
            given = msgspec.Raw(arguments)
            return {"type": "tool_use", "id": _valid(call_id), "name": name, "input": given}
        case ResultPart(call_id, output, failed):
            return {
                "type": "tool_result",
                "tool_use_id": _valid(call_id),
                "content": output or "(no output)",
                "is_error": failed,
            }
    return None


def _valid(call_id: str) -> str:
    """Other providers' ids may hold any character. A hash keeps them apart and the same."""
    if _VALID_ID.fullmatch(call_id):
        return call_id
    return f"toolu_{hashlib.sha256(call_id.encode()).hexdigest()[:24]}"
