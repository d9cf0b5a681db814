"""The two calls to a Chat Completions server."""

from collections.abc import AsyncGenerator

from openprogram.api import (
    Endpoint,
    Fallback,
    ModelError,
    ModelEvent,
    ModelInfo,
    ModelRequest,
    effort_fallback,
    get_listing,
    stream_reply,
)
from openprogram_chat.reply import Reply
from openprogram_chat.request import request_body
from openprogram_chat.wire import ModelList


def stream(endpoint: Endpoint, request: ModelRequest) -> AsyncGenerator[ModelEvent, None]:
    counted = Fallback([True, False], _blames_counting, key=("stream_options", endpoint.url))
    # Servers word it freely. A wrong guess costs a few requests, and isn't remembered.
    level = effort_fallback(endpoint, request, "effort|reasoning|think")
    return stream_reply(
        endpoint,
        f"{endpoint.url}/chat/completions",
        endpoint.bearer,
        body=lambda: request_body(request, endpoint.host, level.current, counted=counted.current),
        reader=lambda: Reply(request, endpoint.context_window),
        fallbacks=[counted, level],
    )


async def models(endpoint: Endpoint) -> list[ModelInfo]:
    try:
        listed = await get_listing(endpoint, f"{endpoint.url}/models", endpoint.bearer, ModelList)
    except ModelError as error:
        if error.cause == "rejected" and "API key" in str(error):  # Gemini says it with a 400
            raise ModelError("key", str(error)) from error
        raise
    return [
        ModelInfo(
            model.id.removeprefix("models/") if model.owned_by == "google" else model.id,
            f"{model.context_length:,} tokens" if model.context_length else "",
        )
        for model in listed.data or ()
    ]


def _blames_counting(error: ModelError) -> bool:
    return "stream_options" in str(error)
