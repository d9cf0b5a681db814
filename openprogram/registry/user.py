"""Talking to the user, whatever the front end."""

from collections.abc import Sequence
from typing import Protocol

from openprogram.protocol.events import Choice
from openprogram.protocol.items import UserMessage


class Dismissed(Exception):
    """The user closed a question. Left uncaught, it ends the command quietly."""


class User(Protocol):
    """A question raises `Dismissed` when it is closed, and `UserError` with nobody to ask."""

    def tell(self, text: str) -> None:
        """One plain line."""

    def warn(self, text: str) -> None: ...

    def show(self, markdown: str) -> None: ...

    def progress(self, label: str, fraction: float | None = None) -> None:
        """Shown until the next call, the next question or the command's end."""

    def set_draft(self, text: str) -> None: ...

    def hand_back(self, message: UserMessage, prefix: str = "") -> None:
        """To the composer, as it was written."""

    def copy(self, text: str) -> None: ...

    async def pick(self, title: str, choices: Sequence[Choice], *, details: str = "") -> str:
        """The chosen `value`. `details` is plain text to read first."""

    async def confirm(self, title: str) -> bool: ...

    async def ask(self, title: str, *, secret: bool = False) -> str: ...
