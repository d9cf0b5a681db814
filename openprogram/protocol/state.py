"""A session's settings and progress, as every front end sees them."""

from typing import Any, Literal

from msgspec import Struct

from openprogram.protocol.items import Outcome, UserMessage

Mode = Literal["ask", "accept-edits", "plan", "auto", "full-access", "yolo"]
EFFORTS = ("off", "low", "medium", "high", "max")
Status = Literal["new", "running", "waiting"] | Outcome


class Usage(Struct, frozen=True, omit_defaults=True):
    """Tokens. `input` includes those read from and written to the provider's cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
        )


class SessionState(Struct, frozen=True, omit_defaults=True):
    id: str
    cwd: str
    added_folders: list[str] = []
    branch: str = ""
    title: str = ""
    last_prompt: str = ""
    pinned: bool = False
    forked_from: str = ""
    model: str = ""
    agent: str = ""  # another agent, which runs in place of ours and its model
    effort: str = ""  # one of EFFORTS; empty leaves it to the model
    mode: Mode = "ask"
    allowed: list[str] = []  # rules that hold for this session
    status: Status = "new"
    queue_paused: bool = False
    activity: str = ""  # what a running turn is busy with
    turn_started: float = 0.0
    turn_tokens: int = 0  # written by the model in the latest turn
    updated: float = 0.0
    usage: Usage = Usage()
    cost: float = 0.0  # in dollars, of the requests whose price is known
    unpriced_requests: int = 0
    context_tokens: int = 0
    context_window: int = 0  # 0 when unknown
    for_model: list[str] = []  # notes that go along with the next message
    published: dict[str, Any] = {}  # by plugins, for their views

    @property
    def busy(self) -> bool:
        return self.status in ("running", "waiting")

    @property
    def needs_model(self) -> bool:
        return not (self.model or self.agent)


class Queued(Struct, frozen=True):
    """A message sent during a turn. Steering joins that turn; the rest wait for its end."""

    message: UserMessage
    steer: bool
