"""The calls to Anthropic, and what the worker remembers of their answers."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from urllib.parse import quote

import msgspec

from openprogram.api import (
    Endpoint,
    Fallback,
    ModelError,
    ModelEvent,
    ModelInfo,
    ModelRequest,
    ThinkingPart,
    get_listing,
    stream_reply,
)
from openprogram_anthropic.effort import blames_effort, options_to_try
from openprogram_anthropic.reply import Reply
from openprogram_anthropic.request import request_body
from openprogram_anthropic.wire import Json, Model, ModelPage

_VERSION = "2026-10-21"

_descriptions: dict[tuple[str, str], Model] = {}
# A signature binds a thought to all that came before it, so compaction or a new tool voids it.
_void_echoes: set[str] = set()


async def stream(endpoint: Endpoint, request: ModelRequest) -> AsyncGenerator[ModelEvent, None]:
    model = await _describe(endpoint, request.model)
    is_described = (endpoint.url, request.model) in _descriptions  # or else `model` is a guess
    key = ("thinking", endpoint.url, request.model, request.effort) if is_described else None
    effort = Fallback(options_to_try(request.effort, model), blames_effort, key)
    echoes = _thinking_echoes(request) - _void_echoes
    voided = Fallback([set(), echoes] if echoes else [echoes], _blames_thinking)

    def body() -> Json:
        _void_echoes.update(voided.current)
        return request_body(request, model, _void_echoes) | effort.current

    events = stream_reply(
        endpoint,
        _url(endpoint, "messages"),
        _headers(endpoint),
        body=body,
        reader=lambda: Reply(endpoint.context_window or model.max_input_tokens or 0),
        fallbacks=[voided, effort],
    )
    async with aclosing(events):
        async for event in events:
            yield event


async def models(endpoint: Endpoint) -> list[ModelInfo]:
    found: list[ModelInfo] = []
    first_page = url = _url(endpoint, "models?limit=1000")
    while True:
        page = await get_listing(endpoint, url, _headers(endpoint), ModelPage)
        found += [
            ModelInfo(model.id, model.display_name or "")
            for model in page.data
            if model.lifecycle != "retired"
        ]
        following = f"{first_page}&after_id={quote(page.last_id or '')}"
        if not (page.has_more and page.last_id) or following == url:
            return found
        url = following


async def _describe(endpoint: Endpoint, name: str) -> Model:
    """A gateway may serve messages and nothing else, which leaves only the name known."""
    if known := _descriptions.get((endpoint.url, name)):
        return known
    url = _url(endpoint, f"models/{quote(name, safe='')}")
    try:
        model = msgspec.convert(await endpoint.http.get(url, _headers(endpoint)), Model)
    except msgspec.ValidationError:
        model = Model(name)
    except ModelError as error:
        if error.cause == "unreachable":
            raise
        model = Model(name)
        if error.cause in ("key", "transient"):  # worth asking again
            return model
    return _descriptions.setdefault((endpoint.url, name), model)


def _thinking_echoes(request: ModelRequest) -> set[str]:
    parts = (part for message in request.messages for part in message.parts)
    return {part.echo for part in parts if isinstance(part, ThinkingPart) and part.echo}


def _blames_thinking(error: ModelError) -> bool:
    return error.cause == "rejected" and "thinking` block" in str(error)


def _url(endpoint: Endpoint, path: str) -> str:
    return f"{endpoint.url.removesuffix('/v1')}/v1/{path}"


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"anthropic-version": _VERSION} | ({"x-api-key": endpoint.key} if endpoint.key else {})
