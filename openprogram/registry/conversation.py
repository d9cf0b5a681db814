"""A request to a model and its streamed response, in no provider's dialect."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, Literal, Self, cast

from msgspec import Struct

from openprogram.protocol.state import Usage
from openprogram.registry.overflow import overflowed_window

LONGEST_TOOL_NAME = 64


def as_tool_name(text: str) -> str:
    """With only the characters that every provider takes."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)


class TextPart(Struct, frozen=True):
    text: str
    echo: str = ""  # whatever the dialect asked to get back, if this model wrote the part


class ImagePart(Struct, frozen=True):
    media_type: str
    base64: str


class ThinkingPart(Struct, frozen=True):
    """Present only when the model being asked is the one that thought it."""

    text: str
    echo: str = ""


class CallPart(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # JSON. In a request it is always an object.
    echo: str = ""


class ResultPart(Struct, frozen=True):
    call_id: str
    output: str
    failed: bool = False


Part = TextPart | ImagePart | ThinkingPart | CallPart | ResultPart


class Message(Struct, frozen=True):
    """Roles alternate, from "user". The results of a message's calls lead the next message."""

    role: Literal["user", "assistant"]
    parts: list[Part]


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    schema: dict[str, Any]


class ModelRequest(Struct, frozen=True):
    model: str  # without the provider's name
    system: str
    messages: list[Message]
    tools: list[ToolSpec] = []
    session_id: str = ""  # stable, so it serves as a cache key
    effort: str = ""  # off, low, medium, high or max: take the nearest that the model has


class TextDelta(Struct, frozen=True):
    text: str


class ThinkingDelta(Struct, frozen=True):
    text: str


class ThinkingEnd(Struct, frozen=True):
    """Closes a thinking part, which may have had no text."""

    echo: str


class TextEnd(Struct, frozen=True):
    """Closes a text part. Needed only to keep an echo, or two parts apart."""

    echo: str = ""


class CallBegun(Struct, frozen=True):
    """The model has started on a call. Its `CallPart` follows once the arguments are whole."""

    name: str


class Finish(Struct, frozen=True):
    """The last event. A stream that ends without it is broken, and none of its calls run."""

    reason: Literal["stop", "length", "refusal"] = "stop"
    usage: Usage = Usage()
    context_window: int = 0


ModelEvent = TextDelta | ThinkingDelta | ThinkingEnd | TextEnd | CallBegun | CallPart | Finish


def merged(events: Iterable[ModelEvent]) -> Iterator[ModelEvent]:
    """The same events, with each run of text or thinking deltas joined into one."""
    for kind, run in groupby(events, type):
        if kind is TextDelta or kind is ThinkingDelta:
            yield kind("".join([delta.text for delta in cast("Iterator[TextDelta]", run)]))
        else:
            yield from run


class ModelError(Exception):
    """A failed request. The agent adds the remedy, and retries when the cause may pass."""

    def __init__(
        self,
        cause: Literal["key", "model", "unreachable", "transient", "rejected", "too_long"],
        detail: str,
        retry_after: float | None = None,
        window: int = 0,
    ) -> None:
        super().__init__(detail)
        self.cause = cause
        self.retry_after = retry_after
        self.window = window  # the model's limit in tokens, where a "too_long" states it

    def is_about_images(self, model: str) -> bool:
        """Some servers say that there is no such model, when it only takes no images."""
        words = str(self).replace(model.partition("/")[2], "")
        is_refusal = self.cause in ("rejected", "model")
        return is_refusal and bool(re.search(r"(?i)image|vision|multimodal", words))

    @classmethod
    def if_too_long(cls, detail: str) -> Self | None:
        """The error, if `detail` is how some server says that the prompt doesn't fit."""
        window = overflowed_window(detail)
        return None if window is None else cls("too_long", detail, window=window)
