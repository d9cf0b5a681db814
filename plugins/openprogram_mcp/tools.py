"""The servers' tools, and two for their resources.

All are of kind "other": a server's word that a tool only reads is no reason to skip approval.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

from msgspec import Struct

from openprogram.api import (
    LONGEST_TOOL_NAME,
    Action,
    Result,
    Tool,
    ToolContext,
    UserError,
    as_tool_name,
    count,
)
from openprogram_mcp.server import Server

_COMBINATORS = ("anyOf", "oneOf", "allOf")
_LONGEST_DESCRIPTION = 4_000


class ListArguments(Struct, frozen=True):
    server: str = ""


class ReadArguments(Struct, frozen=True):
    server: str
    uri: str


def tools_of(servers: Sequence[Server]) -> list[Tool]:
    listed = [
        (server, tool)
        for server in servers
        for tool in server.offer.tools
        if tool.name not in server.settings.disabled_tools
    ]
    names = _names([(server.name, tool.name) for server, tool in listed])
    tools = [
        Tool(
            name,
            (tool.description or tool.title or tool.name)[:_LONGEST_DESCRIPTION],
            _plain_object(tool.input_schema),
            partial(_plan_call, server, tool.name),
        )
        for name, (server, tool) in zip(names, listed, strict=True)
    ]
    if holders := {server.name: server for server in servers if server.offer.resources}:
        listing = f"List the resources of one MCP server, or of all: {', '.join(holders)}."
        reading = "Read a resource of an MCP server."
        tools += [
            Tool("mcp_list_resources", listing, ListArguments, partial(_plan_list, holders)),
            Tool("mcp_read_resource", reading, ReadArguments, partial(_plan_read, holders)),
        ]
    return tools


def _plain_object(schema: dict[str, Any]) -> dict[str, Any]:
    """Providers refuse anything else at the top. The server checks the arguments anyway."""
    plain = {key: value for key, value in schema.items() if key not in _COMBINATORS}
    lists = (schema[key] for key in _COMBINATORS if isinstance(schema.get(key), list))
    properties: dict[str, Any] = {}
    for part in (*chain.from_iterable(lists), schema):
        match part:
            case {"properties": dict(named)}:
                properties |= named
    return plain | {"type": "object", "properties": properties}


def _names(pairs: list[tuple[str, str]]) -> list[str]:
    """Each of a clashing set gets a digest, so that none inherits another's permission rule."""
    plain = [as_tool_name(f"mcp__{server}__{tool}") for server, tool in pairs]
    uses = Counter(plain)
    return [
        name if uses[name] == 1 and len(name) <= LONGEST_TOOL_NAME else _with_digest(name, pair)
        for name, pair in zip(plain, pairs, strict=True)
    ]


def _with_digest(name: str, pair: tuple[str, str]) -> str:
    ending = f"_{hashlib.sha256(json.dumps(pair).encode()).hexdigest()[:8]}"
    return name[: LONGEST_TOOL_NAME - len(ending)] + ending


async def _plan_call(
    server: Server, tool: str, arguments: dict[str, Any], context: ToolContext
) -> Action:
    async def call() -> Result:
        async with server.connected(context.session.project) as connection:
            return await connection.call(tool, arguments, context.report)

    return Action(json.dumps(arguments, ensure_ascii=False) if arguments else "", call)


async def _plan_list(holders: dict[str, Server], wanted: ListArguments, _: ToolContext) -> Action:
    servers = [_holder(holders, wanted.server)] if wanted.server else list(holders.values())

    async def list_them() -> Result:
        lines = [
            f"{server.name} {resource.uri} - {' '.join(resource.description.split())}"
            for server in servers
            for resource in server.offer.resources
        ]
        return Result("\n".join(lines), count(len(lines), "resource"))

    return Action(wanted.server, list_them)


async def _plan_read(
    holders: dict[str, Server], wanted: ReadArguments, context: ToolContext
) -> Action:
    server = _holder(holders, wanted.server)

    async def read() -> Result:
        async with server.connected(context.session.project) as connection:
            return await connection.read(wanted.uri)

    return Action(f"{server.name} {wanted.uri}", read)


def _holder(holders: dict[str, Server], name: str) -> Server:
    if name not in holders:
        raise UserError(f"No server called {name} has resources. These do: {', '.join(holders)}.")
    return holders[name]
