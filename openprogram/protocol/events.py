"""From the worker to a front end.

Events with a `seq` are committed to the log before anyone sees them. The others are transient.
"""

from typing import Any

from msgspec import Struct

from openprogram.protocol.items import Item, Notice, UserMessage
from openprogram.protocol.state import Queued, SessionState


class Page(Struct, frozen=True):
    items: list[Item]
    has_older: bool


class CommandInfo(Struct, frozen=True):
    name: str
    description: str
    argument_hint: str
    source: str
    path: str | None
    aliases: tuple[str, ...]
    action: str  # set when the front end runs it itself
    hidden: bool


class PluginSource(Struct, frozen=True, omit_defaults=True):
    name: str
    origin: str  # builtin, package, user or project
    target: str = ""  # of an entry point
    path: str = ""
    digest: str = ""


class Catalog(Struct, frozen=True):
    commands: list[CommandInfo]
    problems: list[str] = []
    terminal_plugins: list[PluginSource] = []
    needs_trust: bool = False


class Choice(Struct, frozen=True, omit_defaults=True):
    value: str
    label: str
    detail: str = ""


class Completions(Struct, frozen=True):
    choices: list[Choice] = []
    preview: str = ""
    is_open_ended: bool = False  # what is typed may be right without being one of them


class _Event(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class Attached(_Event, frozen=True, tag="attached"):
    """The session as it stands. Events follow with no gap."""

    state: SessionState
    page: Page
    queue: list[Queued]


class ItemChanged(_Event, frozen=True, tag="item"):
    item: Item
    seq: int = 0


class StateChanged(_Event, frozen=True, tag="state"):
    state: SessionState
    seq: int = 0


class QueueChanged(_Event, frozen=True, tag="queue"):
    queue: list[Queued]
    seq: int = 0


class TextAdded(_Event, frozen=True, tag="text"):
    item: int
    text: str


class OutputChanged(_Event, frozen=True, tag="output"):
    """The latest lines of a running tool."""

    item: int
    tail: str


class Shown(_Event, frozen=True, tag="shown"):
    """A command's output, for this front end alone."""

    notice: Notice


class Question(_Event, frozen=True, tag="question"):
    """A pick when it has choices; else a line of text."""

    id: int
    title: str
    choices: list[Choice] = []
    details: str = ""
    secret: bool = False


class Progress(_Event, frozen=True, tag="progress"):
    """How far a command has come. An empty label ends it."""

    label: str
    fraction: float | None = None


class DraftOffered(_Event, frozen=True, tag="draft"):
    text: str
    message: UserMessage | None = None  # that it comes from, for its pastes and images


class ViewOpened(_Event, frozen=True, tag="view"):
    name: str


class CopyOffered(_Event, frozen=True, tag="copy"):
    text: str


class ControlChanged(_Event, frozen=True, tag="control"):
    is_yours: bool
    is_held: bool


class OthersWaiting(_Event, frozen=True, tag="others_waiting"):
    """How many sessions wait for an answer that no window is showing."""

    sessions: int


class Ping(_Event, frozen=True, tag="ping"):
    """Send any request soon, or lose control of the session."""


class Done(_Event, frozen=True, tag="done"):
    request: int
    result: Any = None


class Failed(_Event, frozen=True, tag="failed"):
    request: int
    message: str  # empty when the user called it off


Durable = ItemChanged | StateChanged | QueueChanged
SessionEvent = Attached | Durable | TextAdded | OutputChanged | Shown
# For the front end, and not its transcript.
Aside = DraftOffered | ViewOpened | CopyOffered | OthersWaiting
Event = SessionEvent | Aside | Question | Progress | ControlChanged | Ping | Done | Failed
