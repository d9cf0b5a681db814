"""A Responses stream as model events."""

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
from openprogram_openai import wire

_PASSING_FAILURES = (
    None,
    "server_error",
    "server_is_overloaded",
    "rate_limit_exceeded",
    "slow_down",
)


class Reply:
    def __init__(self, context_window: int) -> None:
        self._finish: Finish | None = None
        self._context_window = context_window
        self._refused = False

    @property
    def done(self) -> bool:
        return self._finish is not None

    def ending(self) -> list[Finish]:
        return [self._finish] if self._finish else []

    def read(self, batch: list[bytes]) -> Iterator[ModelEvent]:
        for data in batch:
            match event := wire.decode(data):
                case wire.TextAdded(text) if text:
                    yield TextDelta(text)
                case wire.SummaryAdded(text) | wire.ReasoningAdded(text) if text:
                    yield ThinkingDelta(text)
                case wire.RefusalAdded(text) if text:
                    self._refused = True
                    yield TextDelta(text)
                case wire.SummaryBegun(index) if index:
                    yield ThinkingDelta("\n\n")
                case wire.ItemBegun(item) if item.type == "function_call":
                    yield CallBegun(item.name or "")
                case wire.ItemDone(item):
                    yield from _closing(item)
                case wire.Completed(response):
                    self._end("refusal" if self._refused else "stop", response)
                case wire.Incomplete(response):
                    filtered = response.incomplete_details == wire.Shortfall("content_filter")
                    self._end("refusal" if filtered else "length", response)
                case wire.Failed(response):
                    raise _failure(response.error or wire.Failure())
                case wire.Error():
                    raise _failure(event.error or event)

    def _end(self, reason: Literal["stop", "length", "refusal"], response: wire.Response) -> None:
        counts = response.usage or wire.Counts()
        cache = counts.input_tokens_details or wire.CacheCounts()
        usage = Usage(
            counts.input_tokens or 0,
            counts.output_tokens or 0,
            cache.cached_tokens or 0,
            cache.cache_write_tokens or 0,
        )
        self._finish = Finish(reason, usage, self._context_window)


def _closing(item: wire.Item) -> Iterator[ModelEvent]:
    match item.type:
        case "reasoning" if item.encrypted_content:
            summary = item.summary or []
            yield ThinkingEnd(
                _echo(item, summary=summary, encrypted_content=item.encrypted_content)
            )
        case "reasoning":
            yield ThinkingEnd("")
        case "message":
            yield TextEnd(_echo(item, phase=item.phase) if item.phase else _echo(item))
        case "function_call" if item.call_id and item.name and item.status != "incomplete":
            yield CallPart(item.call_id, item.name, item.arguments or "{}", _echo(item))


def _echo(item: wire.Item, **fields: object) -> str:
    return msgspec.json.encode({"id": item.id, **fields}).decode() if item.id else ""


def _failure(failure: wire.Failure) -> ModelError:
    detail = failure.message or "the response failed"
    if too_long := ModelError.if_too_long(detail):
        return too_long
    return ModelError("transient" if failure.code in _PASSING_FAILURES else "rejected", detail)
