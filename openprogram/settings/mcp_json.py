"""`.mcp.json`, in the `mcpServers` shape that other tools use."""

from pathlib import Path
from typing import Any

import msgspec

from openprogram.errors import UserError
from openprogram.settings import mistakes
from openprogram.settings.config import McpServer, read_text

_SECTIONS = ("mcpservers", "servers")


class _Server(msgspec.Struct):
    command: str = ""
    args: list[str | int] = []
    env: dict[str, str | int] = {}
    url: str = ""
    headers: dict[str, str] = {}
    disabled: bool = False
    enabled: bool = True


def load_servers(folder: Path, plugin_root: str = "") -> dict[str, McpServer]:
    import json  # its errors name the line, which msgspec's don't

    path, written = folder / ".mcp.json", ""
    try:
        written = read_text(path)
        whole = msgspec.convert(json.loads(written.rstrip() or "{}"), dict[str, Any])
        whole.pop("$schema", None)
        section = next((key for key in whole if key.lower() in _SECTIONS), "mcpServers")
        listed = msgspec.convert(whole.get(section, whole), dict[str, Any])
        entries = {name: _as_meant(entry, written) for name, entry in listed.items()}
        mistakes.check_each(entries, _Server, section)
        servers = msgspec.convert(entries, dict[str, _Server])
        for name, server in servers.items():
            if not (server.command or server.url or server.disabled or not server.enabled):
                raise ValueError(
                    f"line {mistakes.line_of([name], written)}: `{name}` is not `mcpServers`, "
                    "nor has it a `command` or a `url`"
                )
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"{path} can't be used: {mistakes.explain(error, written, {})}.") from error

    def text(value: object) -> str:
        return (
            str(value).replace("${CLAUDE_PLUGIN_ROOT}", plugin_root) if plugin_root else str(value)
        )

    return {
        name: McpServer(
            command=[text(word) for word in (each.command, *each.args)] if each.command else [],
            env={variable: text(value) for variable, value in each.env.items()},
            url=each.url,
            headers=each.headers,
            enabled=each.enabled and not each.disabled,
        )
        for name, each in servers.items()
    }


def _as_meant(entry: object, text: str) -> object:
    if isinstance(entry := mistakes.with_normal_names(entry, text), dict):
        mistakes.refuse_misspellings(entry, _Server.__struct_fields__, text)
    return entry
