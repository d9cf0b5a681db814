"""What the Messages and Models APIs send, as far as we use it."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from openprogram.api import event_decoder

Json = dict[str, Any]


class Counts(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class Opening(Struct):
    usage: Counts | None = None


class Block(Struct):
    type: str
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    data: Any = None  # a string in redacted thinking
    id: str | None = None
    name: str | None = None
    input: Any = None


class Delta(Struct):
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    partial_json: str | None = None


class Stop(Struct):
    stop_reason: str | None = None


class Failure(Struct):
    type: str | None = None
    message: str | None = None


class MessageStart(Struct, tag="message_start"):
    message: Opening


class BlockStart(Struct, tag="content_block_start"):
    content_block: Block


class BlockDelta(Struct, tag="content_block_delta"):
    delta: Delta


class BlockStop(Struct, tag="content_block_stop"):
    pass


class MessageDelta(Struct, tag="message_delta"):
    delta: Stop
    usage: Counts | None = None


class MessageStop(Struct, tag="message_stop"):
    pass


class Error(Struct, tag="error"):
    error: Failure


Event = MessageStart | BlockStart | BlockDelta | BlockStop | MessageDelta | MessageStop | Error


class Model(Struct):
    id: str
    display_name: str | None = None
    lifecycle: str | None = None
    max_tokens: int | None = None
    max_input_tokens: int | None = None
    capabilities: Json | None = None

    @property
    def output_limit(self) -> int:
        # Every Claude in service can write 32,000 tokens. Behind a gateway there may be anything.
        return self.max_tokens or (32_000 if "claude" in self.id else 8192)


class ModelPage(Struct):
    data: list[Model]
    has_more: bool | None = None
    last_id: str | None = None


decode: Callable[[bytes], Event | None] = event_decoder(Event)
