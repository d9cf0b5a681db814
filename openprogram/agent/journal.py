"""What a turn needs from the session that it runs in."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from msgspec.structs import replace

from openprogram.agent.held_history import HeldHistory
from openprogram.protocol.items import Item, ToolCall, UserMessage
from openprogram.protocol.requests import Decide
from openprogram.protocol.state import SessionState
from openprogram.workspace import Workspace

AnyItem = TypeVar("AnyItem", bound=Item)


class Journal(Protocol):
    @property
    def state(self) -> SessionState: ...

    @property
    def last_id(self) -> int: ...

    def history(self) -> Sequence[Item]:
        """This agent's own conversation, as far as the model may still see it."""

    def items(self, after: int) -> Sequence[Item]:
        """All that was recorded since an item, with child agents' items."""

    def add(self, item: AnyItem) -> AnyItem:
        """Record a new item, and return it with its id."""

    def change(self, item: AnyItem, **fields: Any) -> AnyItem: ...

    def update(self, **fields: Any) -> None:
        """Change the session's state."""

    def set_activity(self, activity: str) -> None: ...

    def stream_text(self, item: int, text: str) -> None: ...

    def stream_output(self, item: int, tail: str) -> None: ...

    async def decision(self, call: ToolCall, still_needed: Callable[[], object]) -> Decide | None:
        """The user's answer; or None after a change of mode or rules that settles it."""

    async def steady_mode(self) -> None:
        """Wait while the user is still choosing one."""

    def take_steering(self) -> UserMessage | None:
        """Move what was sent during the turn into the history, and return the last of it."""


class ChildJournal:
    """A child agent's own conversation, kept in its parent's log, so approvals work as ever."""

    def __init__(self, parent: Journal, call: int) -> None:
        self._parent, self._call = parent, call
        self._context_tokens = 0
        self._history = HeldHistory(parent=call)
        self.decision, self.steady_mode = parent.decision, parent.steady_mode
        self.stream_text, self.stream_output = parent.stream_text, parent.stream_output

    @property
    def state(self) -> SessionState:
        return replace(self._parent.state, context_tokens=self._context_tokens)

    @property
    def last_id(self) -> int:
        return self._parent.last_id

    def history(self) -> Sequence[Item]:
        return self._history.items()

    def items(self, after: int) -> Sequence[Item]:
        return self._parent.items(after)

    def add(self, item: AnyItem) -> AnyItem:
        self._history.put(item := self._parent.add(replace(item, parent=self._call)))
        return item

    def change(self, item: AnyItem, **fields: Any) -> AnyItem:
        return self.add(replace(item, **fields))

    def update(self, **fields: Any) -> None:
        self._context_tokens = fields.pop("context_tokens", self._context_tokens)
        self._parent.update(**fields)

    def set_activity(self, activity: str) -> None:
        self._parent.set_activity(f"Child agent: {activity[:1].lower()}{activity[1:]}")

    def take_steering(self) -> UserMessage | None:
        return None


def follow_branch(journal: Journal, workspace: Workspace) -> None:
    if (branch := workspace.branch()) != journal.state.branch:
        journal.update(branch=branch, updated=journal.state.updated)
