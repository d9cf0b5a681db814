"""From a front end to the worker. Each is answered by a `Done` or a `Failed` with its id."""

import os
from typing import Literal

from msgspec import Struct

from openprogram.protocol.items import Attachment, ToolKind, UserMessage
from openprogram.protocol.state import Mode


def new_key() -> str:
    """For a `Submit`."""
    return os.urandom(16).hex()


class _Request(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    id: int = 0


class Open(_Request, frozen=True, tag="open"):
    """Attach to `session`, to the latest one in `cwd`, or to a new one."""

    cwd: str
    environment: dict[str, str] = {}
    session: str = ""
    create: bool = False  # make `session` if there is none with that id
    latest: bool = False
    model: str = ""
    agent: str = ""
    mode: Mode | None = None
    added_folders: list[str] = []
    observe: bool = False
    client: str = ""  # lets a client that reconnects keep control
    has_views: bool = False
    attended: bool = True  # whether anyone is there to answer questions


class Submit(_Request, frozen=True, tag="submit"):
    """A message or a slash command. The result says whether it became a message.

    Sent again with the same key, a message counts once.
    """

    key: str
    text: str
    attachments: list[Attachment] = []
    mentions: list[str] = []  # paths to attach, where they exist
    pastes: list[tuple[int, int]] = []
    steer: bool = True
    in_order: bool = False  # behind the queue, even a paused one


class Cancel(_Request, frozen=True, tag="cancel"):
    """Stop this connection's running command, or else the turn."""


class Decide(_Request, frozen=True, tag="decide"):
    """The first valid one for an item wins."""

    item: int
    approve: bool = False
    feedback: str = ""  # the reason for a denial, or the answer to a question
    scope: Literal["once", "session", "always"] = "once"
    edit: str | None = None  # a new value for the call's editable argument; it then asks again


class Answer(_Request, frozen=True, tag="answer"):
    question: int
    value: str | None = None  # None dismisses it


class SetMode(_Request, frozen=True, tag="set_mode"):
    mode: Mode


class ListCommands(_Request, frozen=True, tag="list_commands"):
    """The result is a `Catalog`."""

    wait: bool = False  # for servers that are still starting


class Complete(_Request, frozen=True, tag="complete"):
    """The result is the `Completions` for a command line, which ends at the caret."""

    text: str


class Expand(_Request, frozen=True, tag="expand"):
    """The result is the text that a command line would send."""

    text: str


class Query(_Request, frozen=True, tag="query"):
    """The result is what a command's handler returns."""

    text: str


class ListSessions(_Request, frozen=True, tag="list_sessions"):
    """The result is a list of `SessionState`, newest first."""


class ListOlder(_Request, frozen=True, tag="list_older"):
    """The result is a `Page` of the items before one."""

    before: int


class ListCalls(_Request, frozen=True, tag="list_calls"):
    """The result is a list of the session's latest `ToolCall`s of one kind."""

    kind: ToolKind


class FindFiles(_Request, frozen=True, tag="find_files"):
    """The result is a list of paths, best first. Folders end in a slash."""

    query: str
    refresh: bool = False


class Unqueue(_Request, frozen=True, tag="unqueue"):
    """Take a message out of the queue. The result says whether it was still there."""

    message: UserMessage


class Pong(_Request, frozen=True, tag="pong"):
    """Does nothing, but shows that both ends are alive."""


class Refresh(_Request, frozen=True, tag="refresh"):
    """The user has been elsewhere, and may have changed branch."""


class Shutdown(_Request, frozen=True, tag="shutdown"):
    """The result says whether it stops. Every version must understand this one."""

    only_if_idle: bool = False


Request = (
    Open
    | Submit
    | Cancel
    | Decide
    | Answer
    | SetMode
    | ListCommands
    | Complete
    | Expand
    | Query
    | ListSessions
    | ListOlder
    | ListCalls
    | FindFiles
    | Unqueue
    | Pong
    | Refresh
    | Shutdown
)
