"""One server's life. A single task owns its connection, from the launch to the last process."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Literal

from openprogram.api import McpServer, Project, User, UserError
from openprogram_mcp.failures import Disconnected, NeedsLogin, explain, root_of
from openprogram_mcp.launch import Launch
from openprogram_mcp.offer import Offer
from openprogram_mcp.tail import Tail

if TYPE_CHECKING:
    from openprogram_mcp.connection import Connection

START_SECONDS = 60.0  # a first `npx` has a package to fetch
PATIENCE_SECONDS = 5.0  # under the time that `doctor` gives all plugins' checks
LAST_WORDS = "It last said: "
State = Literal["off", "starting", "ready", "crashed", "failed", "needs login"]
_Life = asyncio.Task[object]


async def load_sdk() -> None:
    await asyncio.to_thread(importlib.import_module, "openprogram_mcp.connection")


class Server:
    """One that crashed keeps its offer, so that there is a next call to start it again."""

    def __init__(self, name: str, settings: McpServer) -> None:
        self.name, self.settings = name, settings
        self.state: State = "off"
        self.problem = ""
        self.offer = Offer()
        self.stderr = Tail()
        self._connection: Connection | None = None
        self._life: _Life | None = None
        self._settled = asyncio.Event()

    def start(self, project: Project, after: _Life | None = None) -> None:
        """It waits for the last run to end, which may hold a port or a lock."""
        after = self.stop() or after
        self.state, self.problem, self.stderr = "starting", "", Tail()
        self._settled = asyncio.Event()
        self._life = project.start(self._live(project, after), self._settled)

    def stop(self) -> _Life | None:
        """Returns the task that is now clearing up."""
        self.state, self._connection = "off", None
        if self._life and not self._life.cancelling():
            self._life.cancel()
        return self._life

    async def settled(self) -> None:
        while self.state == "starting" and not self._settled.is_set():
            await self._settled.wait()

    @asynccontextmanager
    async def connected(self, project: Project) -> AsyncIterator["Connection"]:
        """For one request. It is never sent again, as it may have had its effect."""
        if self.state == "crashed":
            self.start(project)
        await self.settled()
        if not (connection := self._connection) or not (life := self._life):
            raise UserError(f"The MCP server {self.name} is not running. {self.problem}".strip())
        try:
            async with asyncio.timeout(self.settings.timeout):
                yield connection
        except TimeoutError:
            waited = f"{self.settings.timeout:g} s"
            raise UserError(f"The MCP server {self.name} gave no answer in {waited}.") from None
        except Disconnected:
            await asyncio.wait([life])  # its exit code is known only then
            lost = f"The MCP server {self.name} stopped before it answered. {self.problem}"
            raise UserError(lost.strip()) from None

    async def _live(self, project: Project, after: _Life | None) -> None:
        if after:
            await asyncio.wait([after])
        deadline = asyncio.timeout(START_SECONDS)

        def is_current() -> bool:
            return self._life is life and self.state != "off"

        def take(offer: Offer) -> None:
            if is_current():
                deadline.reschedule(None)
                self.state, self.offer, self._connection = "ready", offer, connection
                self._settled.set()

        life = asyncio.current_task()
        try:
            launch = Launch.of(self.settings, project)
            self.stderr.secrets = launch.secrets
            await load_sdk()
            from openprogram_mcp.connection import Connection

            connection = Connection(launch, self.stderr, take)
            async with deadline:
                await connection.run()
        except Exception as error:
            if is_current():
                too_slow = UserError(f"It was not ready in {START_SECONDS:g} s.")
                project.warn(self._note_end(too_slow if deadline.expired() else root_of(error)))

    def _note_end(self, error: BaseException) -> str:
        """Returns what to tell the user."""
        self._connection = None
        if isinstance(error, NeedsLogin):
            self.state, self.offer = "needs login", Offer()
            self.problem = f"Run /mcp login {self.name}."
            return f"The MCP server {self.name} needs a login. {self.problem}"
        last_words = [LAST_WORDS + line for line in self.stderr.last(1)]
        self.problem = " ".join([self.stderr.masked(explain(error)), *last_words])
        if self.state == "ready":
            self.state = "crashed"
            return f"The MCP server {self.name} stopped; its next call restarts it. {self.problem}"
        self.state, self.offer = "failed", Offer()
        retry = f"/mcp restart {self.name} tries again"
        return f"The MCP server {self.name} did not start; {retry}. {self.problem}"


async def wait_briefly(servers: Iterable[Server], user: User | None = None) -> None:
    """So that a command tells how a start ended, unless it is slow."""
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            for server in servers:
                if user and server.state == "starting":
                    user.progress(f"Starting {server.name}")
                await server.settled()
