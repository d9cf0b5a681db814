"""The tour's dialect, which streams a step of the script as a model would."""

import asyncio
import re
from collections.abc import AsyncGenerator

import msgspec

from openprogram.api import (
    CallBegun,
    CallPart,
    Endpoint,
    Finish,
    ModelEvent,
    ModelInfo,
    ModelRequest,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
)
from openprogram_tour.script import next_step

SECONDS_A_WORD = 1 / 200


async def stream(endpoint: Endpoint, request: ModelRequest) -> AsyncGenerator[ModelEvent, None]:
    step = await asyncio.to_thread(next_step, request.messages)
    if step.thinking:
        async for word in _paced(step.thinking):
            yield ThinkingDelta(word)
        yield ThinkingEnd(echo="")
    async for word in _paced(step.text):
        yield TextDelta(word)
    for index, (name, arguments) in enumerate(step.calls):
        yield CallBegun(name)
        call_id = f"tour-{len(request.messages)}-{index}"
        yield CallPart(call_id, name, msgspec.json.encode(arguments).decode())
    yield Finish()


async def models(endpoint: Endpoint) -> list[ModelInfo]:
    return [ModelInfo("scripted", "plays the --demo tour")]


async def _paced(text: str) -> AsyncGenerator[str, None]:
    for word in re.findall(r"\S+\s*", text):
        await asyncio.sleep(SECONDS_A_WORD)
        yield word
