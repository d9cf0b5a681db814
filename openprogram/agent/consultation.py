"""Getting the model's next response, with a history that it can take."""

import asyncio
from collections.abc import Callable

from openprogram.agent import compaction, summary, tokens
from openprogram.agent.agent import Agent
from openprogram.agent.history import (
    Spoken,
    in_context,
    latest_compaction,
    to_messages,
)
from openprogram.agent.journal import Journal
from openprogram.agent.refused_images import RefusedImages
from openprogram.agent.requesting import Requester
from openprogram.agent.response import Response
from openprogram.errors import UserError
from openprogram.protocol.items import Notice
from openprogram.registry.conversation import Finish, ModelError, ToolSpec
from openprogram.text.phrases import short_number

_REFUSALS_TRIED = 3
_GROWTH_WORTH_A_RETRY = 0.1  # of the window
_TRUNCATED_BELOW = 0.55  # of what was sent, by our estimate
_LEAST_BELIEVED = 1000  # servers that don't count report a token or a hundred


class Consultation:
    """It lasts for one turn. Failures are `UserError`s."""

    def __init__(
        self, journal: Journal, agent: Agent, offer_tools: Callable[[], list[ToolSpec]]
    ) -> None:
        self._journal, self._agent, self._offer_tools = journal, agent, offer_tools
        self._requester = Requester(journal, agent)
        self._images = RefusedImages(agent.memory)
        self._learned_window = 0
        self._futile_below = 0.0  # a size at which compacting has just failed or saved nothing

    async def respond(self) -> tuple[Response, Finish]:
        try:
            return await self._ask_within_the_window()
        except ModelError as error:
            raise self._agent.models.explain(self._requester.asked, error) from error

    async def compact(self, focus: str = "", turns_kept: int = 1) -> bool:
        """Whether it made room."""
        journal, overhead = self._journal, self._overhead()
        window = self._window() or max(2 * (overhead + tokens.of_items(self.context())), 32_000)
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

    async def _ask_within_the_window(self) -> tuple[Response, Finish]:
        await self._compact_if_nearly_full()
        for attempt in range(_REFUSALS_TRIED + 1):
            try:
                return await self._ask()
            except ModelError as error:
                if attempt == _REFUSALS_TRIED:
                    raise
                if self._images.learn(error, self.context(), self._requester.asked):
                    going_on = "The model refused an image, so the earlier ones are left out."
                    self._journal.add(Notice(going_on, "warning"))
                    continue
                if error.cause != "too_long":
                    raise
                # It didn't fit, so the window is smaller than our estimate, whatever was stated.
                size = int((self._overhead() + tokens.of_items(self.context())) * 0.9)
                self._learned_window = min(error.window or size, size)
                if not self._agent.options.model:
                    self._journal.update(context_window=self._learned_window)
                if not await self.compact(turns_kept=2):
                    raise
        raise AssertionError

    async def _compact_if_nearly_full(self) -> None:
        if not (window := self._window()):
            return
        size = self._overhead() + tokens.of_items(self.context())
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
        response, context = Response(journal, requester.model), self.context()

        async def attempt() -> Finish:
            response.model = requester.model  # the user may have switched while it waited
            journal.set_activity("Waiting for the model")
            messages = to_messages(context, response.model)
            events = await requester.stream(self._agent.system, messages, self._offer_tools())
            return await response.record(events)

        def start_over(cause: str) -> None:
            if response.text:
                journal.add(Notice(f"Asking again, because {cause}.", "warning"))
            response.discard()

        finish = await requester.with_retries(attempt, start_over)
        await requester.count(finish, context_tokens=finish.usage.input + finish.usage.output)
        if not any(each.is_image for item in context for each in getattr(item, "attachments", ())):
            # An image's tokens can't be guessed well enough to tell.
            sent = self._overhead() + tokens.of_items(context)
            self._warn_of_truncation(sent, finish.usage.input)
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

    def context(self) -> list[Spoken]:
        items = self._journal.history()
        context = in_context(items, latest_compaction(items))
        return list(self._images.left_out_of(context, self._requester.model))

    def _overhead(self) -> int:
        return tokens.of_text(self._agent.system) + tokens.of_tools(self._offer_tools())

    def _window(self) -> int:
        stored = 0 if self._agent.options.model else self._journal.state.context_window
        known = (self._agent.models.window(self._requester.model, stored), self._learned_window)
        return min(filter(None, known), default=0)
