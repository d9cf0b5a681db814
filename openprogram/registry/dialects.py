"""What every dialect does: reading a stream, settling for less, and listing models."""

import re
from collections.abc import AsyncGenerator, Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import Any, Generic, Protocol, TypeVar, get_args

import msgspec

from openprogram.registry.conversation import ModelError, ModelEvent, ModelRequest, merged
from openprogram.registry.providers import Endpoint

T = TypeVar("T")

NEAREST_EFFORTS = {
    "off": ("none", "minimal", "low", "medium"),
    "low": ("low", "medium"),
    "medium": ("medium", "high"),
    "high": ("high", "medium"),
    "max": ("max", "xhigh", "high"),
}

_accepted: dict[Hashable, int] = {}


class ReplyReader(Protocol):
    """Turns one stream into model events."""

    @property
    def done(self) -> bool:
        """Whether the reply is whole. Some servers hold the stream open after that."""

    def read(self, batch: list[bytes]) -> Iterable[ModelEvent]: ...

    def ending(self) -> Iterable[ModelEvent]:
        """What was held back, then the `Finish`. Nothing, if the stream broke off."""


class _AnyEvent(msgspec.Struct):
    type: str | None = None


def event_decoder(union: Any) -> Callable[[bytes], Any]:
    """Decodes to one of the tagged structs in `union`, or to None for any other kind of event."""
    known = {event.__struct_config__.tag for event in get_args(union)}
    events, any_events = msgspec.json.Decoder(union), msgspec.json.Decoder(_AnyEvent)

    def decode(data: bytes) -> Any:
        try:
            try:
                return events.decode(data)
            except msgspec.DecodeError:
                if data.startswith(b"{") and any_events.decode(data).type in known:
                    raise
                return None
        except msgspec.DecodeError as error:
            raise ModelError("transient", f"part of the reply is garbled: {error}") from error

    return decode


def error_text(body: object) -> str:
    """The words in a decoded error, however its server wraps them."""
    match body:
        case [first, *_]:  # Gemini
            return error_text(first)
        case {"metadata": {"raw": str(raw)}}:  # OpenRouter, passing on its provider's
            with suppress(msgspec.DecodeError):
                return error_text(msgspec.json.decode(raw))
            return raw
        case dict() if inner := body.get("error") or body.get("message") or body.get("detail"):
            return error_text(inner)
    return str(body)


class Fallback(Generic[T]):
    """Part of a request that a server may refuse, and its options, the best first.

    Once an option has got a reply, later requests with the same `key` begin at it.
    """

    def __init__(
        self, options: Sequence[T], is_blamed: Callable[[ModelError], bool], key: Hashable = None
    ) -> None:
        self._options, self._is_blamed, self._key = options, is_blamed, key
        self._position = _accepted.get(key, 0)

    @property
    def current(self) -> T:
        return self._options[self._position]

    def give_way(self, error: ModelError) -> bool:
        """Move to the next option, if there is one and `error` is about this one."""
        if gives_way := self._position + 1 < len(self._options) and self._is_blamed(error):
            self._position += 1
        return gives_way

    def remember(self) -> None:
        if self._position and self._key is not None:
            _accepted[self._key] = self._position


def effort_fallback(endpoint: Endpoint, request: ModelRequest, wording: str) -> Fallback[str]:
    """The levels nearest to the request's, then "", which leaves it to the model.

    `wording` is a pattern for how servers refuse a level, other than by quoting it.
    """
    levels = NEAREST_EFFORTS.get(request.effort, ())
    pattern = "|".join([wording, *(f"'{level}'" for level in levels)])

    def is_blamed(error: ModelError) -> bool:
        return error.cause == "rejected" and bool(re.search(pattern, str(error), re.IGNORECASE))

    key = ("effort", endpoint.dialect, endpoint.url, request.model, request.effort)
    return Fallback([*levels, ""], is_blamed, key)


async def stream_reply(
    endpoint: Endpoint,
    url: str,
    headers: Mapping[str, str],
    *,
    body: Callable[[], Any],
    reader: Callable[[], ReplyReader],
    fallbacks: Sequence[Fallback[Any]] = (),
) -> AsyncGenerator[ModelEvent, None]:
    """Posts `body()`, and again for as long as a refusal makes one of `fallbacks` give way."""
    has_begun = False
    while True:
        reply = reader()
        try:
            async with aclosing(endpoint.http.stream(url, headers, body())) as batches:
                async for batch in batches:
                    for event in merged(reply.read(batch)):
                        has_begun = True
                        yield event
                    if reply.done:
                        break
            break
        except ModelError as error:
            # Only the agent can take back a reply that the user has seen the start of.
            if has_begun or not any(fallback.give_way(error) for fallback in fallbacks):
                raise
    for fallback in fallbacks:
        fallback.remember()
    for event in reply.ending():
        yield event


async def get_listing(
    endpoint: Endpoint, url: str, headers: Mapping[str, str], shape: type[T]
) -> T:
    """A server's list of models, as the struct `shape`."""
    try:
        return msgspec.convert(await endpoint.http.get(url, headers), shape)
    except msgspec.ValidationError as error:
        raise ModelError("rejected", f"{url} didn't answer with a list of models") from error
