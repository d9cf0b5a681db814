"""Recording one streamed response as it arrives."""

import contextlib
from collections.abc import AsyncGenerator

from openprogram.agent.journal import Journal
from openprogram.protocol.items import Reply, Thinking
from openprogram.registry.conversation import (
    CallBegun,
    CallPart,
    Finish,
    ModelError,
    ModelEvent,
    TextDelta,
    TextEnd,
    ThinkingDelta,
    ThinkingEnd,
)


class Response:
    def __init__(self, journal: Journal, model: str) -> None:
        self.step = journal.last_id
        self.calls: list[CallPart] = []
        self.written: list[Reply | Thinking] = []
        self._journal, self.model = journal, model
        self._begun: list[str] = []
        self._open: Reply | Thinking | None = None
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return "\n\n".join(item.text for item in self.written if isinstance(item, Reply)).strip()

    @property
    def unfinished_call(self) -> str:
        """The name of one that was begun, but never became whole."""
        return self._begun[-1] if len(self._begun) > len(self.calls) else ""

    async def record(self, events: AsyncGenerator[ModelEvent, None]) -> Finish:
        try:
            async with contextlib.aclosing(events):
                async for event in events:
                    if isinstance(event, Finish):
                        self.close()
                        return event
                    self.take(event)
        finally:
            # Thinking that was cut short has no signature, and providers reject it.
            self.close(discarded=isinstance(self._open, Thinking))
        raise ModelError("transient", "the reply broke off before its end")

    def discard(self) -> None:
        for item in self.written:
            self._journal.change(item, discarded=True)
        self.written, self.calls, self._begun = [], [], []

    def take(self, event: ModelEvent) -> None:
        match event:
            case TextDelta(text) if text:
                self._write(Reply, text)
            case ThinkingDelta(text) if text:
                self._write(Thinking, text)
            case TextEnd(echo) if isinstance(self._open, Reply):
                self.close(echo=echo)
            case ThinkingEnd(echo):
                self._write(Thinking, "")
                self.close(echo=echo)
            case CallBegun(name):
                self._begun.append(name)
                self._journal.set_activity(f"Preparing {name}")
            case CallPart():
                self.calls.append(event)

    def _write(self, kind: type[Reply] | type[Thinking], text: str) -> None:
        if not isinstance(self._open, kind):
            self.close()
            self._open = self._journal.add(kind(streaming=True, step=self.step, model=self.model))
            self._journal.set_activity("Writing" if kind is Reply else "Thinking")
        self._pieces.append(text)
        self._journal.stream_text(self._open.id, text)

    def close(self, echo: str = "", discarded: bool = False) -> None:
        if item := self._open:
            text, self._pieces, self._open = "".join(self._pieces), [], None
            self.written.append(
                self._journal.change(
                    item, text=text, streaming=False, echo=echo, discarded=discarded
                )
            )
