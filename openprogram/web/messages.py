"""What the page may send. Each is answered by a `Done` or a `Failed` with its id."""

import zlib

from msgspec import Struct

from openprogram.protocol import requests
from openprogram.protocol.items import UserMessage


class _Message(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    id: int = 0


class Send(_Message, frozen=True, tag="send"):
    """A message or a command. The result is an action, if that is the page's to carry out."""

    text: str
    key: str = ""
    steer: bool = True
    images: dict[str, bytes] = {}  # by their labels in `text`


class Suggest(_Message, frozen=True, tag="suggest"):
    """The result is the menu for `text`, which ends at the caret."""

    text: str


class Respond(_Message, frozen=True, tag="respond"):
    """A reply to a waiting call that takes words: a reason, an answer or an edit."""

    item: int
    text: str
    is_edit: bool = False


class TakeBack(_Message, frozen=True, tag="take_back"):
    """From the queue to the draft. Places shift as the queue moves, so the text is named."""

    checksum: int

    @classmethod
    def of(cls, message: UserMessage) -> "TakeBack":
        return cls(zlib.crc32(message.text.encode()))


class LoadOlder(_Message, frozen=True, tag="older"):
    pass


class ShowSessions(_Message, frozen=True, tag="sessions"):
    pass


class ShowReport(_Message, frozen=True, tag="report"):
    until: int = 0  # an item; 0 is now


class ShowRecord(_Message, frozen=True, tag="record"):
    item: int


Message = (
    Send
    | Suggest
    | Respond
    | TakeBack
    | LoadOlder
    | ShowSessions
    | ShowReport
    | ShowRecord
    | requests.Answer
    | requests.Cancel
    | requests.Decide
    | requests.Pong
)
