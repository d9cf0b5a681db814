"""One turn: ask the model, run its calls, and go on until it has nothing more to do."""

import asyncio
import contextlib
import dataclasses
from typing import NamedTuple

from openprogram.agent import compaction, summary, tokens
from openprogram.agent.agent import Agent
from openprogram.agent.calls import Calls
from openprogram.agent.history import (
    Spoken,
    in_context,
    latest_compaction,
    spoken,
    steps,
    to_messages,
)
from openprogram.agent.journal import ChildJournal, Journal
from openprogram.agent.recorder import JournalRecorder
from openprogram.agent.refused_images import RefusedImages
from openprogram.agent.requesting import Requester
from openprogram.agent.response import Response
from openprogram.agent.snippets import run_snippets
from openprogram.errors import UserError
from openprogram.protocol.items import Notice, Outcome, Reply, Thinking, ToolCall, UserMessage
from openprogram.registry.backends import Backend
from openprogram.registry.conversation import Finish, ModelError
from openprogram.registry.happenings import Replied
from openprogram.text.phrases import short_number

MAX_STEPS = 500
_REFUSALS_TRIED = 3
_GROWTH_WORTH_A_RETRY = 0.1  # of the window
_TRUNCATED_BELOW = 0.55  # of what was sent, by our estimate
_LEAST_BELIEVED = 1000  # servers that don't count report a token or a hundred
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
        self._requester = Requester(journal, agent)
        self._images = RefusedImages(agent.memory)
        self._learned_window = 0
        self._futile_below = 0.0  # a size at which compacting has just failed or saved nothing

    async def run(self, message: UserMessage) -> Ending:
        journal, requester = self._journal, self._requester
        if message.snippets:
            self._calls.offer()
            message = await run_snippets(message, self._calls, journal)
        if backend := self._agent.backend:
            return await self._hand_over(backend, message)
        for _ in range(MAX_STEPS):
            try:
                response, finish = await self._ask_within_the_window()
            except ModelError as error:
                raise self._agent.models.explain(requester.asked, error) from error
            if finish.reason != "refusal":
                await self._calls.run(response.calls, response.step, response.model)
            if finish.reason == "length" and (name := response.unfinished_call):
                return self._lose_call(name)
            if finish.reason != "stop":
                return Ending("incomplete", _CUT_SHORT[finish.reason])
            if journal.take_steering() or response.calls:
                continue
            if not response.text:
                return Ending("completed") if self._has_answered() else _NO_REPLY
            if answer := await self._answer_to(response.text):
                journal.add(UserMessage(answer))
            elif not journal.take_steering():
                return Ending("completed")
        return _ENDLESS

    async def compact(self, focus: str = "", turns_kept: int = 1) -> bool:
        """Whether it made room."""
        journal, overhead = self._journal, self._overhead()
        window = self._window() or max(2 * (overhead + tokens.of_items(self._context())), 32_000)
        summariser = summary.Summariser(self._requester.answer, window, focus)
        journal.set_activity("Compacting")
        try:
            async with asyncio.timeout(summary.MAX_SECONDS):
                made = await compaction.compact(
                    journal.history(), overhead, window, summariser, turns_kept
                )
        except ModelError as error:
            cause = self._agent.models.explain(self._requester.asked, error)
            raise UserError(f"Compaction failed, so nothing changed. {cause}") from error
        except TimeoutError as error:
            raise UserError("Compaction took too long, so nothing changed.") from error
        if made:
            journal.add(made)
            journal.update(context_tokens=made.after)
        return made is not None

    def _has_answered(self) -> bool:
        """An answer may have come along with calls that do nothing, such as a checklist's."""
        last = steps(i for i in self._context() if not isinstance(i, Thinking))[-1]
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

    async def _ask_within_the_window(self) -> tuple[Response, Finish]:
        await self._compact_if_nearly_full()
        for attempt in range(_REFUSALS_TRIED + 1):
            try:
                return await self._ask()
            except ModelError as error:
                if attempt == _REFUSALS_TRIED:
                    raise
                if self._images.learn(error, self._context(), self._requester.asked):
                    going_on = "The model refused an image, so the earlier ones are left out."
                    self._journal.add(Notice(going_on, "warning"))
                    continue
                if error.cause != "too_long":
                    raise
                # It didn't fit, so the window is smaller than our estimate, whatever was stated.
                size = int((self._overhead() + tokens.of_items(self._context())) * 0.9)
                self._learned_window = min(error.window or size, size)
                if not self._agent.options.model:
                    self._journal.update(context_window=self._learned_window)
                if not await self.compact(turns_kept=2):
                    raise
        raise AssertionError

    async def _compact_if_nearly_full(self) -> None:
        if not (window := self._window()):
            return
        size = self._overhead() + tokens.of_items(self._context())
        is_full = max(size, self._journal.state.context_tokens) > window * compaction.FULL_AT
        if not is_full or size < min(self._futile_below, window):
            return
        try:
            if await self.compact(turns_kept=2):
                return
        except UserError as error:
            if size > window:
                raise
            self._journal.add(Notice(str(error), "warning"))
        self._futile_below = size + window * _GROWTH_WORTH_A_RETRY

    async def _ask(self) -> tuple[Response, Finish]:
        journal, requester = self._journal, self._requester
        response = Response(journal, requester.model)

        async def attempt() -> Finish:
            response.model = requester.model  # the user may have switched while it waited
            journal.set_activity("Waiting for the model")
            messages = to_messages(self._context(), response.model)
            events = await requester.stream(self._agent.system, messages, self._calls.offer())
            return await response.record(events)

        def start_over(cause: str) -> None:
            if response.text:
                journal.add(Notice(f"Asking again, because {cause}.", "warning"))
            response.discard()

        context = self._context()
        finish = await requester.with_retries(attempt, start_over)
        await requester.count(finish, context_tokens=finish.usage.input + finish.usage.output)
        self._warn_of_truncation(self._overhead() + tokens.of_items(context), finish.usage.input)
        return response, finish

    def _warn_of_truncation(self, sent: int, read: int) -> None:
        memory, provider = self._agent.session.memory, self._requester.model.partition("/")[0]
        is_cut = _LEAST_BELIEVED <= read < sent * _TRUNCATED_BELOW
        if (
            is_cut
            and self._agent.models.is_self_hosted(provider)
            and not memory.get("told of truncation")
        ):
            memory["told of truncation"] = True
            text = (
                f"About {short_number(sent)} tokens were sent, but the server read {read:,}: it "
                "seems to cut the prompt. Raise its context length (for Ollama, with "
                f"OLLAMA_CONTEXT_LENGTH), or set context_window = {read} under "
                f"[providers.{provider}] so that it is compacted."
            )
            self._journal.add(Notice(text, "warning"))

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

    def _context(self) -> list[Spoken]:
        items = self._journal.history()
        context = in_context(items, latest_compaction(items))
        return list(self._images.left_out_of(context, self._requester.model))

    def _overhead(self) -> int:
        return tokens.of_text(self._agent.system) + tokens.of_tools(self._calls.offer())

    def _window(self) -> int:
        stored = 0 if self._agent.options.model else self._journal.state.context_window
        known = (self._agent.models.window(self._requester.model) or stored, self._learned_window)
        return min(filter(None, known), default=0)
