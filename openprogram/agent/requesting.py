"""One request to the model: asked again while the cause may pass, and counted once it is done."""

import asyncio
import contextlib
import random
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import TypeVar

from openprogram.agent.agent import Agent
from openprogram.agent.journal import Journal
from openprogram.registry.conversation import (
    Finish,
    Message,
    ModelError,
    ModelEvent,
    ModelRequest,
    TextDelta,
    TextPart,
    ToolSpec,
)
from openprogram.registry.providers import ModelFacts

T = TypeVar("T")
MAX_RETRY_WAIT = 120.0
_RETRIES = {"transient": 5, "unreachable": 1}
_FIRST_RETRY_WAIT = 0.5


class Requester:
    def __init__(self, journal: Journal, agent: Agent) -> None:
        self._journal, self._agent = journal, agent
        self._facts: dict[str, asyncio.Task[list[ModelFacts]]] = {}
        self._stated_window = 0
        self.asked = self.model  # in the latest request

    @property
    def model(self) -> str:
        return self._agent.options.model or self._journal.state.model

    async def stream(
        self, system: str, messages: list[Message], tools: list[ToolSpec]
    ) -> AsyncGenerator[ModelEvent, None]:
        state, model = self._journal.state, self.model
        self.asked = model
        dialect, endpoint, name = await self._agent.models.reach(model)
        self._stated_window = endpoint.context_window
        if model not in self._facts:  # beside the request, as a first look-up is slow
            asking = self._agent.plugins.tell("model_facts", model=model, endpoint=endpoint)
            self._facts[model] = asyncio.create_task(asking)
        effort = self._agent.options.effort or state.effort
        return dialect.stream(
            endpoint, ModelRequest(name, system, messages, tools, state.id, effort)
        )

    async def with_retries(
        self, attempt: Callable[[], Awaitable[T]], on_retry: Callable[[str], None]
    ) -> T:
        attempts = 0
        while True:
            try:
                return await attempt()
            except ModelError as error:
                if (wait := retry_wait(error, attempts)) is None:
                    raise
                attempts += 1
                on_retry(cause := self._agent.models.redact(self.asked, str(error)))
                self._journal.set_activity(f"Retrying in {wait:.0f}s ({cause})")
                await asyncio.sleep(wait)

    async def answer(self, system: str, text: str) -> str:
        """A side request, which leaves nothing in the transcript."""

        async def attempt() -> str:
            pieces = []
            events = await self.stream(system, [Message("user", [TextPart(text)])], [])
            async with contextlib.aclosing(events):
                async for event in events:
                    if isinstance(event, TextDelta):
                        pieces.append(event.text)
                    elif isinstance(event, Finish):
                        await self.count(event)
                        if event.reason == "length":
                            raise ModelError("rejected", "the answer reached its length limit")
                        return "".join(pieces) if event.reason != "refusal" else ""
            raise ModelError("transient", "the reply broke off before its end")

        return await self.with_retries(attempt, lambda cause: None)

    async def count(self, finish: Finish, **fields: int) -> None:
        model = self.asked
        facts = (
            next(iter(await self._facts[model]), ModelFacts())
            if model in self._facts
            else ModelFacts()
        )
        state, usage = self._journal.state, finish.usage
        cost = facts.price(usage) if facts.price and usage.input else None
        window = self._stated_window or finish.context_window or facts.context_window
        self._journal.update(
            usage=state.usage + usage,
            cost=state.cost + (cost or 0),
            unpriced_requests=state.unpriced_requests + (cost is None),
            turn_tokens=state.turn_tokens + usage.output,
            context_window=(window if model == state.model else 0) or state.context_window,
            **fields,
        )


def retry_wait(error: ModelError, attempt: int) -> float | None:
    """Seconds until the next try, or None to give up."""
    if attempt >= _RETRIES.get(error.cause, 0):
        return None
    if error.retry_after is not None:
        return max(error.retry_after, 0) if error.retry_after <= MAX_RETRY_WAIT else None
    return _FIRST_RETRY_WAIT * (1 << attempt) * random.uniform(0.75, 1.25)
