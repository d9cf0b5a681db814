"""/mcp, which `openprogram mcp` also runs."""

import re
import shlex
from collections.abc import Awaitable, Callable

from openprogram.api import Choice, CommandContext, McpServer, UserError
from openprogram_mcp import describing
from openprogram_mcp.adding import ADD_USAGE, settings_from
from openprogram_mcp.failures import explain
from openprogram_mcp.launch import Launch
from openprogram_mcp.pool import servers_of
from openprogram_mcp.server import Server, load_sdk, wait_briefly

_USAGE = "Use /mcp [NAME], /mcp add NAME ..., or /mcp remove|restart|login|logout NAME."
_HOW_TO_GET_ONE = f"If this project defines any, run /trust. To add your own: {ADD_USAGE}"


async def manage(context: CommandContext) -> None:
    try:
        words = shlex.split(context.arguments)
    except ValueError as error:
        raise UserError(f"That can't be split into words: {str(error).lower()}.") from error
    match words:
        case [] | ["list"]:
            await _list(context)
        case ["add", name, *rest] if not name.startswith("-"):
            await _add(context, name, settings_from(rest))
        case [verb, name] if verb in _VERBS:
            await _VERBS[verb](context, _find(context, name))
        case [name] if name not in _RESERVED or name in context.project.config.mcp:
            await wait_briefly([server := _find(context, name)], context.user)
            context.user.show(describing.details(server))
        case _:
            raise UserError(_USAGE)


def choices(context: CommandContext) -> list[Choice]:
    servers = servers_of(context.project)
    named = [Choice(shlex.quote(name), name, server.state) for name, server in servers.items()]
    if not context.arguments:
        return [*named, *(Choice(word, word) for word in _RESERVED)]
    return named if context.arguments in _VERBS else []


async def _list(context: CommandContext) -> None:
    if servers := servers_of(context.project).values():
        await wait_briefly(servers, context.user)
        context.user.show(describing.overview(servers))
    else:
        context.user.tell(f"There are no MCP servers. {_HOW_TO_GET_ONE}")


async def _add(context: CommandContext, name: str, settings: McpServer) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name) or name in _RESERVED:
        raise UserError("A server's name is letters, digits, - and _, and not a word of /mcp.")
    for other in context.project.config.mcp:
        if other.lower().replace("-", "_") == name.lower().replace("-", "_"):  # as config.toml does
            raise UserError(f"There is already a server called {other}. Remove it first.")
    context.save_setting("mcp", name, value=settings)
    context.user.tell(f"Added {name} to your config.toml.")
    await _show_status(context, _find(context, name))


async def _remove(context: CommandContext, server: Server) -> None:
    name, elsewhere = server.name, "a .mcp.json, the project's config.toml or a plugin"
    if name not in context.project.own_config.mcp:
        raise UserError(f"{name} is not in your config.toml. Remove it from {elsewhere}.")
    context.save_setting("mcp", name, value=None)
    remains = name in servers_of(context.project.reread())
    still = f" It is still defined in {elsewhere}." if remains else ""
    context.user.tell(f"Removed {name} from your config.toml.{still}")


async def _restart(context: CommandContext, server: Server) -> None:
    if server.settings.enabled:
        server.start(context.project)
    await _show_status(context, server)


async def _log_in(context: CommandContext, server: Server) -> None:
    def show(url: str) -> None:
        context.user.tell(f"To log in to {server.name}, open {url}")
        context.user.progress("Waiting for the browser")

    launch = await _remote_launch(context, server)
    from openprogram_mcp.oauth import log_in

    try:
        was_needed = await log_in(launch, show)
    except Exception as error:
        reason = server.stderr.masked(explain(error))
        raise UserError(f"The login to {server.name} failed. {reason}") from error
    context.user.tell("Logged in." if was_needed else f"{server.name} asks for no login.")
    await _restart(context, server)


async def _log_out(context: CommandContext, server: Server) -> None:
    launch = await _remote_launch(context, server)
    from openprogram_mcp.oauth import log_out

    if not log_out(launch):
        raise UserError(f"You are not logged in to {server.name}.")
    context.user.tell("Logged out.")
    await _restart(context, server)


async def _remote_launch(context: CommandContext, server: Server) -> Launch:
    if not server.settings.url:
        raise UserError(f"{server.name} is a local command, and only a URL has a login.")
    await load_sdk()
    return Launch.of(server.settings, context.project)


def _find(context: CommandContext, name: str) -> Server:
    if not (server := servers_of(context.project).get(name)):
        raise UserError(f"There is no MCP server called {name}. /mcp lists them.")
    return server


async def _show_status(context: CommandContext, server: Server) -> None:
    await wait_briefly([server], context.user)
    context.user.show(describing.status(server))


_VERBS: dict[str, Callable[[CommandContext, Server], Awaitable[None]]] = {
    "remove": _remove,
    "restart": _restart,
    "login": _log_in,
    "logout": _log_out,
}
_RESERVED = ("list", "add", *_VERBS)
