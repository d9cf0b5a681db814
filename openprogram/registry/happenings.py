"""What plugins are told of."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from openprogram.protocol.items import Outcome, ToolKind
from openprogram.registry.tools import Action


class SessionOpened(Struct, frozen=True):
    """It was loaded, or made. Text that a plugin returns goes along with the next message."""


class PromptSent(Struct, frozen=True):
    """Text that a plugin returns goes along with it. A `UserError` hands it back unsent."""

    text: str


class ToolUse(Struct, frozen=True):
    item: int
    name: str
    kind: ToolKind
    arguments: Mapping[str, Any]
    action: Action


class TurnStarted(Struct, frozen=True):
    """The model's request waits for this, so start anything slow in the background."""

    message: int  # the id of the item that began it


class MessageDelivered(Struct, frozen=True):
    """It begins or steers a turn, perhaps after a wait. Text that a plugin returns goes along."""


class CallStarting(Struct, frozen=True):
    """It has passed the gate, and runs as soon as the plugins return."""

    use: ToolUse


class Replied(Struct, frozen=True):
    """The model is done. Text that a plugin returns is sent to it, and the turn goes on."""

    text: str


class TurnEnding(Struct, frozen=True):
    """However it went: a stopped call is still open. Text that is returned is shown."""

    outcome: Outcome
    reply: str


class TurnEnded(Struct, frozen=True):
    outcome: Outcome
    reply: str


class SessionClosed(Struct, frozen=True):
    """It has no terminal and no work left, and is being unloaded."""


class SessionDeleted(Struct, frozen=True):
    """It is gone for good. Remove what was kept of it, and add nothing to it."""


Happening = (
    SessionOpened
    | PromptSent
    | TurnStarted
    | MessageDelivered
    | CallStarting
    | Replied
    | TurnEnding
    | TurnEnded
    | SessionClosed
    | SessionDeleted
)
