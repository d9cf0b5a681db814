"""The two calls to OpenAI."""

import re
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
from openprogram_openai.reply import Reply
from openprogram_openai.request import request_body
from openprogram_openai.wire import ModelList

# The listing says nothing of what a model can do, so its name has to.
_CHATS = re.compile(r"(ft:)?(gpt-|o\d|codex-)")
_SPECIALIZES = re.compile(r"audio|image|instruct|live|realtime|search|transcribe|tts")


def stream(endpoint: Endpoint, request: ModelRequest) -> AsyncGenerator[ModelEvent, None]:
    # Only verified organizations may read some models' summaries.
    summarized = Fallback([True, False], _blames_summary, ("summary", endpoint.key, request.model))
    level = effort_fallback(endpoint, request, "effort")
    return stream_reply(
        endpoint,
        f"{endpoint.url}/responses",
        endpoint.bearer,
        body=lambda: request_body(request, level.current, summarized=summarized.current),
        reader=lambda: Reply(endpoint.context_window),
        fallbacks=[summarized, level],
    )


async def models(endpoint: Endpoint) -> list[ModelInfo]:
    listed = await get_listing(endpoint, f"{endpoint.url}/models", endpoint.bearer, ModelList)
    return [
        ModelInfo(model.id, f"ends {model.shutdown_date}" if model.shutdown_date else "")
        for model in sorted(listed.data, key=lambda model: -model.created)
        if _CHATS.match(model.id) and not _SPECIALIZES.search(model.id)
    ]


def _blames_summary(error: ModelError) -> bool:
    return bool(re.search(r"reasoning.summar", str(error)))
