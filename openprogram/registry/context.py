"""All that a command's handler can reach. It runs in the worker, the same for every front end."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from openprogram.protocol.items import Item, ToolCall, UserMessage
from openprogram.protocol.requests import Decide
from openprogram.protocol.state import Mode, Queued, SessionState
from openprogram.registry.backends import Backend
from openprogram.registry.project import Project, Session
from openprogram.registry.providers import ModelInfo, Provider
from openprogram.registry.tools import Tool
from openprogram.registry.user import User
from openprogram.settings.grants import Grants


class PluginInfo(NamedTuple):
    name: str
    origin: str
    gives: list[str]
    problem: str = ""


class Check(NamedTuple):
    name: str
    is_fine: bool
    finding: str  # with the remedy, if it isn't


class Hit(NamedTuple):
    session: SessionState
    item: int
    excerpt: str


class Models(Protocol):
    """The providers, as one session sees them. Failures are `UserError`s with a remedy."""

    @property
    def providers(self) -> Mapping[str, Provider]: ...

    def provider(self, name: str) -> Provider: ...

    def window(self, model: str, reported: int) -> int:
        """In tokens: as the config has it, or else as was reported."""

    def key_source(self, provider: Provider) -> str:
        """Where its key comes from: "environment", "stored", or "" with none."""

    def is_self_hosted(self, name: str) -> bool:
        """Whether it is anything but a service at its own address, which needs a key."""

    async def offered(self, provider: Provider) -> list[ModelInfo]: ...

    async def log_in(self, provider: Provider, key: str) -> None:
        """Check the key with the provider, then store it."""

    def log_out(self, provider: Provider) -> bool:
        """Whether there was a stored key to remove."""


class Sessions(Protocol):
    """Every stored session. The start of an id will do for it."""

    def all(self) -> Sequence[SessionState]:
        """Newest first."""

    def find(self, id: str) -> SessionState: ...

    def items(self, id: str) -> Sequence[Item]: ...

    def search(self, query: str) -> Sequence[Hit]:
        """One hit a session, for the newest hundred that have a message with every word."""

    def label(self, id: str, *, title: str | None = None, pinned: bool | None = None) -> None: ...

    def is_in_use(self, id: str) -> bool:
        """Whether it is open in a window, or working."""

    def delete(self, id: str) -> None:
        """For good. One that is in use is refused."""


class Turns(Protocol):
    """This session's running turn, and what waits on it or behind it."""

    @property
    def queue(self) -> Sequence[Queued]: ...

    def unqueue(self, position: int) -> UserMessage: ...

    def promote(self, position: int) -> None:
        """Send a queued message now: into the running turn, or as a new one."""

    def resume_queue(self) -> None:
        """The queue pauses after a turn that didn't complete."""

    def cancel(self) -> None: ...

    def compact(self, focus: str = "") -> None: ...

    def waiting(self) -> list[ToolCall]:
        """Approvals and questions."""

    def decide(self, decision: Decide) -> None: ...

    def context_usage(self) -> dict[str, int]:
        """What would fill the next request, in estimated tokens, by label."""


class CommandContext(Protocol):
    @property
    def arguments(self) -> str: ...
    @property
    def user(self) -> User: ...
    @property
    def state(self) -> SessionState: ...
    @property
    def session(self) -> Session: ...
    @property
    def project(self) -> Project: ...
    @property
    def turns(self) -> Turns: ...
    @property
    def sessions(self) -> Sessions: ...
    @property
    def models(self) -> Models: ...
    @property
    def tools(self) -> Sequence[Tool]: ...
    @property
    def grants(self) -> Grants: ...

    def plugins(self) -> list[PluginInfo]: ...

    async def checks(self) -> list[Check]: ...

    def new_session(self, *, cwd: Path | None = None, model: str = "") -> None:
        """Move this front end to a fresh session. What isn't given carries over."""

    def resume(self, session_id: str) -> None: ...

    def fork(self, before: int | None = None) -> None:
        """Move to a copy of this session: its ended turns, or its items before one."""

    def take_control(self) -> None: ...

    def require_control(self) -> None:
        """Raises if this terminal only watches. Call it before changing the session's files."""

    def set_mode(self, mode: Mode) -> None: ...

    def set_effort(self, effort: str) -> None: ...

    def set_allowed(self, rules: Sequence[str]) -> None:
        """The rules that hold for this session alone."""

    async def set_model(self, model: str) -> None:
        """Switch this session to `PROVIDER/MODEL`, once the provider has it ready."""

    def backends(self) -> list[Backend]: ...

    def set_agent(self, name: str) -> None:
        """Run this session on another agent; or on ours, with no name."""

    def save_setting(self, *names: str, value: object) -> None:
        """Write one value to the user's config.toml, under its tables' names. None removes it."""

    async def review_trust(self, answer: bool | None = None) -> None:
        """Show what the project asks for, and ask; or settle it with `answer`."""

    def open_view(self, name: str) -> bool:
        """False where there are no views, as in line mode: show something instead."""

    async def send(self, text: str, *, steer: bool = True) -> None:
        """Submit a message or a command, as if it were typed."""
