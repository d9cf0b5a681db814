"""The `Recorder` that another agent writes through. It uses our own gate, cards and hooks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from msgspec.structs import replace

from openprogram.agent.agent import Agent
from openprogram.agent.approval import seek_approval
from openprogram.agent.calls import conclude
from openprogram.agent.journal import Journal
from openprogram.agent.response import Response
from openprogram.errors import UserError
from openprogram.protocol.items import ToolCall, UserMessage
from openprogram.protocol.state import Usage
from openprogram.registry.conversation import TextDelta, ThinkingDelta
from openprogram.registry.happenings import CallStarting, ToolUse
from openprogram.registry.tools import Action, Result
from openprogram.text.phrases import count


class JournalRecorder:
    def __init__(self, journal: Journal, agent: Agent) -> None:
        self.session = agent.session
        self._journal, self._agent = journal, agent
        self._response: Response | None = None
        self._uses: dict[int, ToolUse] = {}

    @asynccontextmanager
    async def watching(self, message: UserMessage) -> AsyncIterator[None]:
        async def run() -> Result:
            raise NotImplementedError

        tell, amend, session = self._agent.plugins.tell, self._agent.plugins.amend, self.session
        use = ToolUse(message.id, session.state.agent, "other", {}, Action(message.text, run))
        await tell("event", event=CallStarting(use), session=session)
        yield
        result = await amend(
            "after_tool", "result", Result(""), session.warn, use=use, session=session
        )
        calls = [item for item in self._journal.items(message.id) if isinstance(item, ToolCall)]
        if unclaimed := sorted(set(result.changed).difference(*(call.changed for call in calls))):
            call = self.add(
                ToolCall("", "edit", kind="edit", subject=count(len(unclaimed), "file"))
            )
            await self.ended(call, Result("", "also changed during this turn", changed=unclaimed))

    def say(self, text: str) -> None:
        self._writing().take(TextDelta(text))

    def think(self, text: str) -> None:
        self._writing().take(ThinkingDelta(text))

    def add(self, call: ToolCall) -> ToolCall:
        step = self._writing().step
        self.close()
        return self._journal.add(replace(call, step=step))

    def change(self, call: ToolCall, **fields: Any) -> ToolCall:
        return self._journal.change(call, **fields)

    async def approve(self, call: ToolCall, action: Action) -> ToolCall:
        use = ToolUse(call.id, call.name, call.kind, call.arguments, action)
        try:
            await self._agent.plugins.tell("before_tool", use=use, session=self.session)
        except UserError as error:
            return self.change(call, status="denied", summary=str(error), output=str(error))
        call = self.change(await seek_approval(call, use, self._journal, self._agent))
        return call if call.finished else await self.starting(call, action)

    async def starting(self, call: ToolCall, action: Action) -> ToolCall:
        if call.id not in self._uses:
            use = self._uses[call.id] = ToolUse(
                call.id, call.name, call.kind, call.arguments, action
            )
            self._journal.set_activity(f"Running {call.name}")
            await self._agent.plugins.tell("event", event=CallStarting(use), session=self.session)
        return self.change(call, status="running")

    async def ended(self, call: ToolCall, result: Result) -> ToolCall:
        return await conclude(
            call, self._uses.pop(call.id, None), result, self._journal, self._agent
        )

    def measure(self, context_tokens: int, context_window: int) -> None:
        self._journal.update(context_tokens=context_tokens, context_window=context_window)

    def spend(self, usage: Usage, cost: float = 0.0) -> None:
        state = self._journal.state
        self._journal.update(
            usage=state.usage + usage,
            cost=state.cost + cost,
            turn_tokens=state.turn_tokens + usage.output,
        )

    def close(self) -> None:
        if self._response:
            self._response.close()
        self._response = None

    def _writing(self) -> Response:
        self._response = self._response or Response(self._journal, self._journal.state.agent)
        return self._response
