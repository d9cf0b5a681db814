"""What plugins are told of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from openprogram.protocol.items import Outcome, ToolKind
from openprogram.registry.tools import Action


@dataclass(frozen=True)
class SessionOpened:
    """It was loaded, or made. Text that a plugin returns goes along with the next message."""


@dataclass(frozen=True)
class PromptSent:
    """Text that a plugin returns goes along with it. A `UserError` hands it back unsent."""

    text: str


@dataclass(frozen=True)
class ToolUse:
    item: int
    name: str
    kind: ToolKind
    arguments: Mapping[str, Any]
    action: Action


@dataclass(frozen=True)
class TurnStarted:
    """The model's request waits for this, so start anything slow in the background."""

    message: int  # the id of the item that began it


@dataclass(frozen=True)
class CallStarting:
    """It has passed the gate, and runs as soon as the plugins return."""

    use: ToolUse


@dataclass(frozen=True)
class Replied:
    """The model is done. Text that a plugin returns is sent to it, and the turn goes on."""

    text: str


@dataclass(frozen=True)
class TurnEnding:
    """However it went: a stopped call is still open. Text that is returned is shown."""

    outcome: Outcome


@dataclass(frozen=True)
class TurnEnded:
    outcome: Outcome
    reply: str


@dataclass(frozen=True)
class SessionClosed:
    """It has no terminal and no work left, and is being unloaded."""


@dataclass(frozen=True)
class SessionDeleted:
    """It is gone for good. Remove what was kept of it, and add nothing to it."""


Happening = (
    SessionOpened
    | PromptSent
    | TurnStarted
    | CallStarting
    | Replied
    | TurnEnding
    | TurnEnded
    | SessionClosed
    | SessionDeleted
)
