"""All that a turn works with, apart from the session that it writes to."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from openprogram.agent.gate import Gate
from openprogram.agent.models import ModelAccess
from openprogram.protocol.items import Attachment, TurnOptions
from openprogram.registry.backends import Backend
from openprogram.registry.happenings import Happening
from openprogram.registry.plugins import Plugins
from openprogram.registry.project import Session
from openprogram.registry.tools import Tool


@dataclass(frozen=True)
class Agent:
    session: Session  # as plugins see it
    announce: Callable[[Happening], Awaitable[list[Attachment]]]  # for the plugins' notes
    models: ModelAccess
    plugins: Plugins
    list_tools: Callable[[], Mapping[str, Tool]]
    gate: Gate
    system: str
    options: TurnOptions
    attended: bool
    memory: dict[str, Any]  # for its tools
    backend: Backend | None = None  # another agent, in place of our loop
    is_child: bool = False
