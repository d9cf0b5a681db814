"""A Messages stream as model events. Blocks come one after another."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from openprogram.api import (
    CallBegun,
    CallPart,
    Finish,
    ModelError,
    ModelEvent,
    TextDelta,
    TextEnd,
    ThinkingDelta,
    ThinkingEnd,
    Usage,
)
from openprogram_anthropic import wire

_REASONS: dict[str | None, Literal["stop", "length", "refusal"]] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}
_UNFINISHED = ("pause_turn", "schema_enforcement_failed")
_CAUSES: dict[str | None, Literal["key", "model", "rejected"]] = {
    "authentication_error": "key",
    "not_found_error": "model",
    "invalid_request_error": "rejected",
    "permission_error": "rejected",
    "billing_error": "rejected",
}


class Reply:
    def __init__(self, context_window: int) -> None:
        self._finish: Finish | None = None
        self._context_window = context_window
        self._block = wire.Block("")
        self._arguments: list[str] = []
        self._last_call: CallPart | None = None  # held until we know that no limit cut it short
        self._stop_reason: str | None = None
        self._counts = wire.Counts()

    @property
    def done(self) -> bool:
        return self._finish is not None

    def ending(self) -> list[Finish]:
        return [self._finish] if self._finish else []

    def read(self, batch: list[bytes]) -> Iterator[ModelEvent]:
        for data in batch:
            match wire.decode(data):
                case wire.BlockDelta(delta):
                    yield from self._extend_block(delta)
                case wire.BlockStart(block):
                    yield from self._release_call()
                    yield from self._open_block(block)
                case wire.BlockStop():
                    yield from self._close_block()
                case wire.MessageStart(message):
                    self._count(message.usage)
                case wire.MessageDelta(stop, counts):
                    self._stop_reason = stop.stop_reason or self._stop_reason
                    self._count(counts)
                case wire.MessageStop():
                    yield from self._end()
                case wire.Error(failure):
                    raise _failure(failure)

    def _open_block(self, block: wire.Block) -> Iterator[ModelEvent]:
        self._block, self._arguments = block, []
        if block.type == "tool_use":
            yield CallBegun(block.name or "")
        yield from self._extend_block(wire.Delta(block.text, block.thinking))

    def _extend_block(self, delta: wire.Delta) -> Iterator[ModelEvent]:
        if delta.text:
            yield TextDelta(delta.text)
        elif delta.thinking:
            yield ThinkingDelta(delta.thinking)
        elif delta.partial_json:
            self._arguments.append(delta.partial_json)
        elif delta.signature:
            self._block.signature = delta.signature

    def _close_block(self) -> Iterator[ModelEvent]:
        match block := self._block:
            case wire.Block("text"):
                yield TextEnd()
            case wire.Block("thinking" | "redacted_thinking"):
                seal = block.signature or block.data
                yield ThinkingEnd(f"{block.type}:{seal}" if seal else "")
            case wire.Block("tool_use", id=str(call_id), name=str(name)):
                at_start = msgspec.json.encode(block.input or {}).decode()
                self._last_call = CallPart(call_id, name, "".join(self._arguments) or at_start)

    def _release_call(self) -> Iterator[CallPart]:
        if self._last_call:
            yield self._last_call
            self._last_call = None

    def _count(self, counts: wire.Counts | None) -> None:
        """Counts are running totals, and one that is left out stands."""
        for name, total in msgspec.structs.asdict(counts or wire.Counts()).items():
            if total:
                setattr(self._counts, name, total)

    def _end(self) -> Iterator[ModelEvent]:
        if self._stop_reason in _UNFINISHED:
            raise ModelError("transient", f"the reply ended with {self._stop_reason}")
        reason = _REASONS.get(self._stop_reason, "stop")
        if reason == "stop":
            yield from self._release_call()
        read = self._counts.cache_read_input_tokens or 0
        written = self._counts.cache_creation_input_tokens or 0
        fresh = self._counts.input_tokens or 0
        usage = Usage(fresh + read + written, self._counts.output_tokens or 0, read, written)
        self._finish = Finish(reason, usage, self._context_window)


def _failure(failure: wire.Failure) -> ModelError:
    detail = failure.message or "the server reported an error"
    cause = _CAUSES.get(failure.type)
    return ModelError.if_too_long(detail) or ModelError(cause or "transient", detail)
