"""The user behind a connection, as commands and providers see them."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec

from openprogram.errors import UserError
from openprogram.protocol.events import (
    Choice,
    CopyOffered,
    DraftOffered,
    Event,
    Progress,
    Question,
    Shown,
)
from openprogram.protocol.items import Notice, UserMessage
from openprogram.registry.invocation import as_typed
from openprogram.registry.user import Dismissed

_S = TypeVar("_S", bound=msgspec.Struct)


def well_typed(filled_in: _S) -> _S:
    """A plugin's slip must fail in its own call, as no front end could read the result."""
    return msgspec.convert(msgspec.to_builtins(filled_in), type(filled_in))


class RemoteUser:
    def __init__(self, send: Callable[[Event], None]) -> None:
        self.attended = True
        self._send: Callable[[Event], None] = lambda event: send(well_typed(event))
        self._numbers = itertools.count(1)
        self._answers: dict[int, asyncio.Future[str | None]] = {}

    def tell(self, text: str) -> None:
        self._send(Shown(Notice(text)))

    def warn(self, text: str) -> None:
        self._send(Shown(Notice(text, "warning")))

    def show(self, markdown: str) -> None:
        self._send(Shown(Notice(markdown, "markdown")))

    def progress(self, label: str, fraction: float | None = None) -> None:
        self._send(Progress(label, fraction))

    def set_draft(self, text: str) -> None:
        self._send(DraftOffered(text))

    def hand_back(self, message: UserMessage, prefix: str = "") -> None:
        self._send(DraftOffered(prefix + as_typed(message), message))

    def copy(self, text: str) -> None:
        self._send(CopyOffered(text))

    async def pick(self, title: str, choices: Sequence[Choice], *, details: str = "") -> str:
        answer = await self._answer_to(Question(next(self._numbers), title, list(choices), details))
        if all(answer != choice.value for choice in choices):
            raise UserError(f"{answer} was not one of the choices.")
        return answer

    async def confirm(self, title: str) -> bool:
        """No comes first, so that a stray Enter agrees to nothing."""
        return await self.pick(title, [Choice("no", "No"), Choice("yes", "Yes")]) == "yes"

    async def ask(self, title: str, *, secret: bool = False) -> str:
        return await self._answer_to(Question(next(self._numbers), title, secret=secret))

    def answer(self, question: int, value: str | None) -> None:
        if (waiting := self._answers.get(question)) and not waiting.done():
            waiting.set_result(value)

    async def _answer_to(self, question: Question) -> str:
        if not self.attended:
            raise UserError(f"“{question.title}” needs an answer. Run this in a terminal.")
        self._answers[question.id] = asyncio.get_running_loop().create_future()
        try:
            self._send(question)
            answer = await self._answers[question.id]
        finally:
            del self._answers[question.id]
        if answer is None:
            raise Dismissed
        return answer
