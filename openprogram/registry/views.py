"""What plugins add to the terminal. The functions here make `api.ui` elements and blocks."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from msgspec import Struct

from openprogram.protocol.items import ToolCall
from openprogram.protocol.state import SessionState
from openprogram.protocol.transcript import Transcript


class Screen(Protocol):
    """A view's handle on the app. It is a store: follow it with `use_store`."""

    @property
    def state(self) -> SessionState: ...

    @property
    def transcript(self) -> Transcript: ...

    @property
    def has_draft(self) -> bool:
        """While there is one, plain letters belong to the composer."""

    def subscribe(self, listener: Callable[[], object]) -> Callable[[], None]: ...

    def send(self, text: str) -> None:
        """Submit a message or a command."""

    async def query(self, line: str) -> Any:
        """Run a command in the worker, and get what its handler returned, as JSON values."""

    def set_draft(self, text: str) -> None: ...

    def page(self, blocks: Sequence[Any], focus: int | None = None) -> Any:
        """An element that scrolls `blocks` as the transcript does, keeping one of them in view."""


class View(Struct, frozen=True):
    """A tab beside the conversation. `component` is called with the `Screen`."""

    name: str
    component: Callable[[Screen], Any]


class ToolRenderer(Struct, frozen=True):
    """`blocks` gives what is shown under a call's line, in place of its output."""

    tool: str
    blocks: Callable[[ToolCall], Sequence[Any]]


class StatusSegment(Struct, frozen=True):
    """A few words in the status bar. `text` is asked whenever the session changes."""

    text: Callable[[Screen], str]
    style: str = "muted"
