"""MCP servers: their tools, prompts and resources.

The rest of the package loads once a server is configured. `connection` and `oauth` bring in the
SDK, which takes half a second, so they are first imported in a thread.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from openprogram.api import (
    Check,
    Choice,
    Command,
    CommandContext,
    Happening,
    Project,
    Session,
    SessionOpened,
    Tool,
    hookimpl,
)

if TYPE_CHECKING:
    from openprogram_mcp.server import Server

_INSTRUCTIONS_EACH, _INSTRUCTIONS_IN_ALL = 4_000, 12_000  # characters


def _servers(project: Project) -> list["Server"]:
    if not project.config.mcp and __name__ not in project.memory:
        return []
    from openprogram_mcp.pool import servers_of

    return list(servers_of(project).values())


async def _manage(context: CommandContext) -> None:
    from openprogram_mcp.managing import manage

    await manage(context)


async def _complete(context: CommandContext) -> Sequence[Choice]:
    from openprogram_mcp.managing import choices

    return choices(context)


@hookimpl
def openprogram_event(event: Happening, session: Session) -> None:
    if isinstance(event, SessionOpened):
        _servers(session.project)


@hookimpl
def openprogram_commands(project: Project) -> list[Command]:
    hint = "[NAME|add|remove|restart|login|logout]"
    own = Command("mcp", "Show and manage MCP servers", hint=hint, run=_manage, complete=_complete)
    if not (servers := _servers(project)):
        return [own]
    from openprogram_mcp.prompts import commands_of

    return [own, *commands_of(servers)]


@hookimpl
def openprogram_tools(project: Project) -> list[Tool]:
    if not (servers := _servers(project)):
        return []
    from openprogram_mcp.tools import tools_of

    return tools_of(servers)


@hookimpl
async def openprogram_checks(context: CommandContext) -> list[Check]:
    if not (servers := _servers(context.project)):
        return []
    from openprogram_mcp.server import wait_briefly

    await wait_briefly(servers)
    return [
        Check("MCP", False, f"{each.name}: {each.state}. {each.problem} See /mcp {each.name}.")
        if each.state in ("crashed", "failed", "needs login")
        else Check("MCP", True, f"{each.name} is {each.state}.")
        for each in servers
    ]


@hookimpl
def openprogram_context(project: Project) -> str | None:
    if not (speaking := [server for server in _servers(project) if server.offer.instructions]):
        return None
    share = min(_INSTRUCTIONS_EACH, _INSTRUCTIONS_IN_ALL // len(speaking))
    return "\n\n".join(
        f"The MCP server {server.name} says of itself:\n{server.offer.instructions[:share]}"
        for server in speaking
    )
