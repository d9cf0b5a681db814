"""A stream of chunks as model events. Calls are held back until the reply is known to be whole."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from openprogram.api import (
    CallPart,
    Finish,
    ModelError,
    ModelEvent,
    ModelRequest,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
    Usage,
    error_text,
)
from openprogram_chat.calls import Calls, written_call
from openprogram_chat.think_tags import ThinkTags
from openprogram_chat.wire import CacheCounts, Chunk, Counts, Delta, Failure

_decode = msgspec.json.Decoder(Chunk).decode
_REASONS: dict[str, Literal["stop", "length", "refusal"]] = {
    "length": "length",
    "model_length": "length",
    "content_filter": "refusal",
}
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_LASTING_STATUSES = (400, 402, 403, 413, 422)
_LASTING_FAILURES = {"invalid_request_error", "context_length_exceeded", "insufficient_quota"}


class Reply:
    def __init__(self, request: ModelRequest, context_window: int) -> None:
        self.done = False
        self._context_window = context_window
        self._tools = {tool.name for tool in request.tools}
        parts = (part for message in request.messages for part in message.parts)
        self._calls = Calls({part.id for part in parts if isinstance(part, CallPart)})
        self._text: list[str] = []
        self._thinking_field: str | None = None  # set while a thought is open
        self._reasoning_details: list[dict[str, Any]] = []
        self._tags = ThinkTags()
        self._refused = False
        self._finish_reason = ""
        self._counts = Counts()

    def ending(self) -> Iterator[ModelEvent]:
        """Nothing, if the stream broke off."""
        if not (self.done or self._finish_reason):
            return
        yield from self._say(self._tags.held.strip())
        reason = "refusal" if self._refused else _REASONS.get(self._finish_reason, "stop")
        calls = list(self._calls.finished(cut_short=reason != "stop"))
        if reason == "stop" and not calls:
            self._check_no_call_was_meant()
        yield from self._end_thought()
        if self._reasoning_details:
            yield ThinkingEnd(msgspec.json.encode(self._reasoning_details).decode())
        yield from calls
        yield Finish(reason, _usage(self._counts), self._context_window)

    def _check_no_call_was_meant(self) -> None:
        if name := written_call("".join(self._text), self._tools):
            raise ModelError(
                "transient", f"the model wrote its call to {name} as text, so it wasn't run"
            )
        if self._finish_reason == "tool_calls":
            raise ModelError("transient", "the model stopped to call a tool, but no call came")

    def read(self, batch: list[bytes]) -> Iterator[ModelEvent]:
        for data in batch:
            if data == b"[DONE]":
                self.done = True
                return
            if not data.startswith(b"{"):  # a keep-alive
                continue
            try:
                chunk = _decode(data)
            except msgspec.DecodeError as error:
                raise ModelError("transient", f"part of the reply is garbled: {error}") from error
            if chunk.error:
                raise _failure(chunk.error)
            self._counts = chunk.usage or self._counts
            for choice in chunk.choices or ():
                if choice.delta:
                    yield from self._delta(choice.delta)
                if choice.finish_reason in _BROKEN_OFF:
                    raise ModelError("transient", f"the server gave up: {choice.finish_reason}")
                self._finish_reason = choice.finish_reason or self._finish_reason

    def _delta(self, delta: Delta) -> Iterator[ModelEvent]:
        if delta.reasoning_content:
            yield self._think(delta.reasoning_content, "reasoning_content")
        elif delta.reasoning:
            yield self._think(delta.reasoning, "reasoning")
        for detail in delta.reasoning_details or ():
            self._keep(detail)
        if isinstance(delta.content, list):
            for piece in delta.content:
                yield from (self._think(inner.text or "", "") for inner in piece.thinking or ())
                yield from self._say(piece.text)
        elif delta.content:
            for is_thought, text in self._tags.split(delta.content):
                yield from [self._think(text, "")] if is_thought else self._say(text)
        if delta.refusal:
            self._refused = True
            yield from self._say(delta.refusal)
        for fragment in delta.tool_calls or ():
            yield from self._end_thought()
            yield from self._calls.add(fragment)

    def _say(self, text: str | None) -> Iterator[ModelEvent]:
        if text:
            yield from self._end_thought()
            self._text.append(text)
            yield TextDelta(text)

    def _think(self, text: str, field: str) -> ThinkingDelta:
        self._thinking_field = field
        return ThinkingDelta(text)

    def _end_thought(self) -> tuple[ThinkingEnd, ...]:
        field, self._thinking_field = self._thinking_field, None
        return () if field is None else (ThinkingEnd(field),)

    def _keep(self, detail: dict[str, Any]) -> None:
        """A signature covers a whole text, so the pieces of one are joined again."""
        last = self._reasoning_details[-1] if self._reasoning_details else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if key and all(last.get(name) == detail.get(name) for name in ("type", "index")):
            joined = (last.get(key) or "") + (detail.get(key) or "")
            last.update({name: value for name, value in detail.items() if value} | {key: joined})
        else:
            self._reasoning_details.append(detail)


def _usage(counts: Counts) -> Usage:
    cache = counts.prompt_tokens_details or CacheCounts()
    return Usage(
        counts.prompt_tokens or 0,
        counts.completion_tokens or 0,
        cache.cached_tokens or 0,
        cache.cache_write_tokens or 0,
    )


def _failure(failure: Failure | str) -> ModelError:
    if isinstance(failure, str):
        failure = Failure(failure)
    message = failure.message or "the server reported an error"
    detail = error_text({"message": message, "metadata": failure.metadata})
    if too_long := ModelError.if_too_long(detail):
        return too_long
    if failure.code == "tool_use_failed":  # Groq couldn't parse this attempt at a call
        return ModelError("transient", detail)
    if failure.code in _LASTING_STATUSES or _LASTING_FAILURES & {failure.code, failure.type}:
        return ModelError("rejected", detail)
    return ModelError("key" if failure.code == 401 else "transient", detail)
