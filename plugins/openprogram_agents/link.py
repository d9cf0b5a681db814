"""A running agent, with one session open on it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, Self, cast

import acp
from acp import schema
from pydantic import ValidationError

from openprogram.api import Session, UserError, plain, redact
from openprogram_agents.modes import Modes
from openprogram_agents.process import AgentProcess
from openprogram_agents.recipes import Recipe

START_SECONDS = 60
MAX_COMMANDS = 500
_LOGIN_NEEDED = -32000
_LONGEST_CAUSE = 300
_Opened = schema.NewSessionResponse | schema.LoadSessionResponse | schema.ResumeSessionResponse


class Offered(NamedTuple):
    name: str
    description: str
    hint: str


class Request(NamedTuple):
    """For permission. The answer is an option's id, or None to call it off."""

    call: schema.ToolCallUpdate
    options: list[schema.PermissionOption]
    answer: asyncio.Future[str | None]


class Link:
    """The SDK calls `session_update` and `request_permission`."""

    def __init__(self, recipe: Recipe, process: AgentProcess) -> None:
        self.recipe, self._process = recipe, process
        self.session_id = ""
        self.modes = Modes()
        self.commands: list[Offered] = []
        self.abilities = schema.AgentCapabilities()
        self.listener: Callable[[object], None] | None = None  # the running turn
        self._is_closing = asyncio.Event()
        self.agent = acp.connect_to_agent(cast(acp.Client, self), process)

    @classmethod
    async def open(cls, recipe: Recipe, session: Session) -> Self:
        link = cls(recipe, await AgentProcess.start(recipe, session.project))
        session.project.start(link._live())
        try:
            async with link.explained(), asyncio.timeout(START_SECONDS):
                await link._greet()
                await link._open_session(session)
        except BaseException:
            await link.close()
            raise
        return link

    @property
    def is_alive(self) -> bool:
        return not self._process.has_ended

    async def close(self) -> None:
        self._is_closing.set()
        await self._process.close()

    @asynccontextmanager
    async def explained(self) -> AsyncIterator[None]:
        """Turns whatever goes wrong with the agent into one message with the remedy."""
        title = self.recipe.title
        try:
            yield
        except acp.RequestError as error:
            if error.code == _LOGIN_NEEDED:
                await self.close()  # the next process reads the new login
                remedy = f"{self.recipe.login}, then try again."
                raise UserError(f"{title} isn't logged in. {remedy}{_quote(error)}") from error
            raise UserError(f"{title} failed.{_quote(error)}") from error
        except (ConnectionError, TimeoutError, ValidationError) as error:
            await self.close()
            how = f"stopped with code {self._process.exit_code}"
            if not isinstance(error, ConnectionError):
                how = "didn't answer as the Agent Client Protocol asks"
            raise UserError(
                f"{title} {how}. Try again to restart it, or run `{self.recipe.command[0]}` "
                f"yourself to see why.{_quote(self._process.last_words)}"
            ) from error

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if self.session_id not in ("", session_id):
            return
        if isinstance(update, schema.AvailableCommandsUpdate):
            self.commands = [
                Offered(each.name, each.description, each.input.root.hint if each.input else "")
                for each in update.available_commands[:MAX_COMMANDS]
                if each.name.split() == [each.name]
            ]
        elif isinstance(update, schema.CurrentModeUpdate | schema.ConfigOptionUpdate):
            self.modes.hear(update)
        if self.listener:
            self.listener(update)

    async def request_permission(
        self, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        if self.listener:
            self.listener(request := Request(tool_call, options, asyncio.Future()))
            if (chosen := await request.answer) is not None:
                selected = schema.AllowedOutcome(outcome="selected", option_id=chosen)
                return schema.RequestPermissionResponse(outcome=selected)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    async def _live(self) -> None:
        try:
            await self._is_closing.wait()
        finally:
            await self.agent.close()

    async def _greet(self) -> None:
        greeting = await self.agent.initialize(acp.PROTOCOL_VERSION)
        if (version := greeting.protocol_version) != acp.PROTOCOL_VERSION:
            raise UserError(
                f"{self.recipe.title} speaks version {version} of the Agent Client Protocol, and "
                f"we speak {acp.PROTOCOL_VERSION}. Update whichever is older."
            )
        self.abilities = greeting.agent_capabilities or self.abilities

    async def _open_session(self, session: Session) -> None:
        state, key = session.state, self.recipe.key
        can = self.abilities.session_capabilities or schema.SessionCapabilities()
        where: dict[str, Any] = {"cwd": state.cwd, "mcp_servers": []}
        if can.additional_directories and state.added_folders:
            where["additional_directories"] = state.added_folders
        kept = state.published.get(key, {})
        is_ours = kept.get("of") == state.id  # a fork must not write into its source's
        opened = await self._resume(kept["id"], where) if is_ours else None
        if opened:
            self.session_id = kept["id"]
        else:
            opened = await self.agent.new_session(**where)
            self.session_id = opened.session_id
            session.publish(key, {"id": self.session_id, "of": state.id})
        self.modes = Modes(opened.modes, opened.config_options)
        if not kept:
            session.note(
                f"{self.recipe.title} runs its own tools: its sandbox applies, if it has one, and "
                "ours doesn't. Your mode and rules cover only what it asks about."
            )

    async def _resume(self, id: str, where: dict[str, Any]) -> _Opened | None:
        """Loading replays the conversation, which goes unheard as no turn is listening."""
        can = self.abilities.session_capabilities
        with suppress(acp.RequestError):  # if it is logged out, a new session says so too
            if can and can.resume:
                return await self.agent.resume_session(session_id=id, **where)
            if self.abilities.load_session:
                return await self.agent.load_session(session_id=id, **where)
        return None


def _quote(cause: acp.RequestError | str) -> str:
    if isinstance(cause, acp.RequestError):
        data = cause.data
        details = data.get("details") or data.get("message") if isinstance(data, dict) else data
        cause = f"{cause}: {details}" if details else str(cause)
    words = " ".join(redact(plain(cause[: 10 * _LONGEST_CAUSE])).split())[:_LONGEST_CAUSE]
    return f" It said: {words}" if words else ""
