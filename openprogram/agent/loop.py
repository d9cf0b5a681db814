"""One turn: ask the model, run its calls, and go on until it has nothing more to do."""

import contextlib
import dataclasses
from typing import NamedTuple

from openprogram.agent.agent import Agent
from openprogram.agent.calls import Calls
from openprogram.agent.consultation import Consultation
from openprogram.agent.history import spoken, steps
from openprogram.agent.journal import ChildJournal, Journal
from openprogram.agent.recorder import JournalRecorder
from openprogram.agent.snippets import run_snippets
from openprogram.errors import UserError
from openprogram.protocol.items import Outcome, Reply, Thinking, ToolCall, UserMessage
from openprogram.registry.backends import Backend
from openprogram.registry.happenings import MessageDelivered, Replied

MAX_STEPS = 500
_CHILD = "\n\nAnother agent gave you this task, and sees only your last reply: make that complete."
_CUT_SHORT = {
    "length": "The reply reached the model's length limit. Ask it to go on.",
    "refusal": "The model declined to go on.",
}


class Ending(NamedTuple):
    outcome: Outcome
    reason: str = ""
    remark: str = ""


_ENDLESS = Ending("incomplete", f"The turn stopped after {MAX_STEPS} steps. Ask it to go on.")
_NO_REPLY = Ending("incomplete", "The model ended its turn with no reply.")


class Turn:
    """Failures are `UserError`s. Cancel its task to stop it."""

    def __init__(self, journal: Journal, agent: Agent) -> None:
        self._journal, self._agent = journal, agent
        self._calls = Calls(journal, agent, self._delegate)
        self.consultation = Consultation(journal, agent, self._calls.offer)

    async def run(self, message: UserMessage) -> Ending:
        journal, message = self._journal, await self._deliver(message)
        if message.snippets:
            self._calls.offer()
            message = await run_snippets(message, self._calls, journal)
        if backend := self._agent.backend:
            return await self._hand_over(backend, message)
        for _ in range(MAX_STEPS):
            response, finish = await self.consultation.respond()
            if finish.reason != "refusal":
                await self._calls.run(response.calls, response.step, response.model)
            if finish.reason == "length" and (name := response.unfinished_call):
                return self._lose_call(name)
            if finish.reason != "stop":
                return Ending("incomplete", _CUT_SHORT[finish.reason])
            if await self._take_steering() or response.calls:
                continue
            if not response.text:
                return Ending("completed") if self._has_answered() else _NO_REPLY
            if answer := await self._answer_to(response.text):
                journal.add(UserMessage(answer))
            elif not await self._take_steering():
                return Ending("completed")
        return _ENDLESS

    async def _take_steering(self) -> bool:
        if message := self._journal.take_steering():
            await self._deliver(message)
        return message is not None

    async def _deliver(self, message: UserMessage) -> UserMessage:
        """With the plugins' notes last, and once only, though a failed turn may have left them."""
        if self._agent.is_child or not (notes := await self._agent.announce(MessageDelivered())):
            return message
        others = [each for each in message.attachments if each not in notes]
        return self._journal.change(message, attachments=[*others, *notes])

    def _has_answered(self) -> bool:
        """An answer may have come along with calls that do nothing, such as a checklist's."""
        last = steps(i for i in self.consultation.context() if not isinstance(i, Thinking))[-1]
        is_idle = all(item.kind == "think" for item in last if isinstance(item, ToolCall))
        return is_idle and any(isinstance(item, Reply) for item in last)

    def _lose_call(self, name: str) -> Ending:
        cut = f"The {name} call reached the model's length limit, so it was not run."
        if not self._agent.is_child:
            self._agent.session.tell_model(f"{cut} Do that work in smaller calls.")
        return Ending("incomplete", f"{cut} Ask it to go on.")

    async def _hand_over(self, backend: Backend, message: UserMessage) -> Ending:
        """Another agent can't be steered, so what is sent meanwhile waits for the turn's end."""
        journal = self._journal
        for _ in range(MAX_STEPS):
            journal.set_activity(f"Waiting for {backend.title}")
            with contextlib.closing(JournalRecorder(journal, self._agent)) as recorder:
                outcome = await backend.run(message, recorder)
            (last,) = journal.items(journal.last_id - 1)
            reply = last.text if outcome == "completed" and isinstance(last, Reply) else ""
            if not (reply and (answer := await self._answer_to(reply))):
                return Ending(
                    outcome, f"{backend.title} stopped short." * (outcome == "incomplete")
                )
            message = journal.add(UserMessage(answer))
        return _ENDLESS

    async def _answer_to(self, reply: str) -> str:
        """A plugin may answer the reply, as when a plan is approved."""
        agent = self._agent
        if agent.is_child:
            return ""
        await self._journal.steady_mode()
        answers = await agent.plugins.tell("event", event=Replied(reply), session=agent.session)
        return "\n\n".join(map(str, answers))

    async def _delegate(self, call: int, task: str) -> str:
        if self._agent.is_child:
            raise UserError("A child agent can't start another.")
        journal = ChildJournal(self._journal, call)
        child = dataclasses.replace(
            self._agent, system=self._agent.system + _CHILD, memory={}, is_child=True
        )
        ending = await Turn(journal, child).run(journal.add(UserMessage(task)))
        if ending.outcome != "completed":
            raise UserError(ending.reason)
        replies = [item for item in spoken(journal.history()) if isinstance(item, Reply)]
        return "\n\n".join(each.text for each in replies if each.step == replies[-1].step)
