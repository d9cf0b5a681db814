"""What /mcp shows, as markdown. Of the environment and the headers, only names appear."""

import re
import shlex
from collections.abc import Iterable

from openprogram.api import (
    McpServer,
    count,
    fenced,
    gist,
    literal,
    markdown_table,
    redact,
    redact_url,
)
from openprogram_mcp.launch import is_url, secret_arguments
from openprogram_mcp.prompts import command_name
from openprogram_mcp.server import LAST_WORDS, Server

_MOST_ROWS = 100
_LONGEST = 120  # of a description
_STDERR_LINES = 20


def overview(servers: Iterable[Server]) -> str:
    """A list rather than a table, whose cells would break up the reason for a death."""
    return "\n".join(f"- {status(server)}" for server in servers)


def status(server: Server) -> str:
    if server.state != "ready":
        return f"**{server.name}**: {server.state}. {_problem(server.problem)}".strip()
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
        fenced(_target(settings)),
        settings.env and f"Variables: `{'`, `'.join(settings.env)}`",
        settings.headers and f"Headers: `{'`, `'.join(settings.headers)}`",
        _table("Tool", [(tool.name, tool.description) for tool in offer.tools]),
        _table("Prompt", prompts),
        _table("Resource", [(each.uri, each.description) for each in offer.resources]),
        said and f"It last said:\n\n{fenced(said)}",
    ]
    return "\n\n".join(str(section) for section in sections if section)


def _problem(text: str) -> str:
    """Code spans rather than escapes, which would show where markdown is printed as it is."""
    cause, lead, said = text.partition(LAST_WORDS)
    return re.sub(r"`\w+`|\S+", lambda word: _verbatim(word[0]), cause) + lead + _verbatim(said)


def _verbatim(text: str) -> str:
    if literal(text) == text or re.fullmatch(r"`\w+`", text):
        return text
    fence = max(["", *re.findall("`+", text)]) + "`"
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def _target(settings: McpServer) -> str:
    if settings.url:
        return redact_url(settings.url)
    secrets = secret_arguments(settings.command)

    def shown(word: str) -> str:
        if word in secrets:
            return "[redacted]"
        option, _, value = word.partition("=")
        if value in secrets:
            return f"{shlex.quote(option)}=[redacted]"
        return shlex.quote(redact_url(word) if is_url(word) else redact(word))

    return " ".join(map(shown, settings.command))


def _table(head: str, listed: list[tuple[str, str | None]]) -> str:
    rows = [(f"`{name}`", gist(about or "", _LONGEST)) for name, about in listed[:_MOST_ROWS]]
    if len(listed) > _MOST_ROWS:
        rows.append((f"and {len(listed) - _MOST_ROWS:,} more", ""))
    return markdown_table((head, "For"), rows) if rows else ""
