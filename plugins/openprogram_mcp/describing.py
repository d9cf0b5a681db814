"""What /mcp shows, as markdown. Of the environment and the headers, only names appear."""

import shlex
from collections.abc import Iterable

from openprogram.api import count, fenced, gist, literal, markdown_table
from openprogram_mcp.prompts import command_name
from openprogram_mcp.server import Server

_MOST_ROWS = 100
_LONGEST = 120  # of a description
_STDERR_LINES = 20


def overview(servers: Iterable[Server]) -> str:
    """A list rather than a table, whose cells would break up the reason for a death."""
    return "\n".join(f"- {status(server)}" for server in servers)


def status(server: Server) -> str:
    if server.state != "ready":
        return f"**{server.name}**: {server.state}. {literal(server.problem)}".strip()
    offer = server.offer
    amounts = {"tool": offer.tools, "prompt": offer.prompts, "resource": offer.resources}
    counts = ", ".join(count(len(listed), noun) for noun, listed in amounts.items())
    return f"**{server.name}**: ready. {counts}."


def details(server: Server) -> str:
    settings, offer = server.settings, server.offer
    prompts = [(f"/{command_name(server, each)}", each.description) for each in offer.prompts]
    said = "\n".join(server.stderr.last(_STDERR_LINES))
    sections = [
        status(server),
        fenced(settings.url or shlex.join(settings.command)),
        settings.env and f"Variables: `{'`, `'.join(settings.env)}`",
        settings.headers and f"Headers: `{'`, `'.join(settings.headers)}`",
        _table("Tool", [(tool.name, tool.description) for tool in offer.tools]),
        _table("Prompt", prompts),
        _table("Resource", [(each.uri, each.description) for each in offer.resources]),
        said and f"It last said:\n\n{fenced(said)}",
    ]
    return "\n\n".join(str(section) for section in sections if section)


def _table(head: str, listed: list[tuple[str, str | None]]) -> str:
    rows = [(f"`{name}`", gist(about or "", _LONGEST)) for name, about in listed[:_MOST_ROWS]]
    if len(listed) > _MOST_ROWS:
        rows.append((f"and {len(listed) - _MOST_ROWS:,} more", ""))
    return markdown_table((head, "For"), rows) if rows else ""
