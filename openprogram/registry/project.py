"""What a plugin can reach of a project and of a session."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from openprogram.protocol.items import Item
from openprogram.protocol.state import Mode, SessionState
from openprogram.registry.providers import Http
from openprogram.settings.config import Config
from openprogram.workspace import Workspace


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    path: Path  # of its SKILL.md
    source: str
    for_model: bool
    for_user: bool
    load: Callable[[str], str]  # its body, given the arguments


class Project(Protocol):
    @property
    def workspace(self) -> Workspace: ...

    @property
    def config(self) -> Config:
        """The user's, with as much of the project's as is trusted."""

    @property
    def own_config(self) -> Config:
        """The user's alone, which is the one that commands change."""

    @property
    def http(self) -> Http: ...

    @property
    def environment(self) -> Mapping[str, str]:
        """For child processes: the client's, less the providers' keys."""

    @property
    def memory(self) -> dict[str, Any]:
        """Shared by this project's sessions until it has been unused for a while."""

    def withheld_key(self, variable: str) -> str:
        """The client's value of a variable that `environment` leaves out. Never a stored key."""

    def reread(self) -> "Project":
        """The same, with the config and what is trusted as they are on disk now."""

    def skills(self) -> Sequence[Skill]: ...

    def start(
        self, work: Coroutine[Any, Any, object], ready: asyncio.Event | None = None
    ) -> asyncio.Task[object]:
        """Run `work` until the project closes. An unknown command waits for `ready` first."""

    def warn(self, text: str) -> None:
        """Tell every terminal on this project."""


class Session(Protocol):
    @property
    def state(self) -> SessionState: ...

    @property
    def project(self) -> Project: ...

    def warn(self, text: str) -> None:
        """Tell this session's terminals."""

    @property
    def is_attended(self) -> bool:
        """Whether anyone is there to answer."""

    @property
    def memory(self) -> dict[str, Any]:
        """Lasts while the session is loaded."""

    def items(self, after: int = 0) -> Sequence[Item]:
        """The transcript past an id, with child agents' items. It is read from disk each time."""

    def note(self, text: str, changed: Sequence[str] = ()) -> None:
        """Add a line to the transcript, for good. The model doesn't see it.

        `changed` names the files that what it tells of has changed.
        """

    def tell_model(self, text: str) -> None:
        """It goes along with the next message."""

    def publish(self, key: str, value: Any) -> None:
        """Keep a small JSON value in `state.published`, where views see it. None removes it."""

    def set_mode(self, mode: Mode) -> None: ...

    def keep_running(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
        """The session stays loaded, and the worker up, for as long as `work` runs."""

    async def ask(self, question: str, choices: Sequence[str] = ()) -> str:
        """During a turn: a card on every terminal. A choice, the user's own words, or ""."""
