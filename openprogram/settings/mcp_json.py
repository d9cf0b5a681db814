"""`.mcp.json`, in the `mcpServers` shape that other tools use."""

from pathlib import Path
from typing import Any

import msgspec

from openprogram.errors import UserError
from openprogram.settings import mistakes
from openprogram.settings.config import McpServer, read_text

_OTHER_NAMES = {"serverurl": "url", "httpurl": "url", "disabledtools": "disabled_tools"}
_VITAL = ("command", "args", "env", "url", "headers", "disabled", "enabled")
_SECTIONS = ("mcpservers", "servers")


class _Server(msgspec.Struct):
    command: str = ""
    args: list[str | int] = []
    env: dict[str, str | int | bool] = {}
    cwd: str = ""
    disabled_tools: list[str] = []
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
        section = next((key for key in whole if key.lower() in _SECTIONS), "mcpServers")
        listed = msgspec.convert(whole.get(section, whole), dict[str, Any])
        entries = {
            name: _as_meant(entry, written)
            for name, entry in listed.items()
            if not _is_remark(name, entry)
        }
        mistakes.check_each(entries, _Server, section)
        servers = msgspec.convert(entries, dict[str, _Server])
        for name, server in servers.items():
            if not (server.command or server.url or server.disabled or not server.enabled):
                lack = "has no `command` or `url`" if section in whole else "is not `mcpServers`"
                raise ValueError(f"line {mistakes.line_of([name], written)}: `{name}` {lack}")
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"{path} can't be used: {mistakes.explain(error, written, {})}.") from error

    def text(value: object) -> str:
        word = str(value).lower() if isinstance(value, bool) else str(value)
        return word.replace("${CLAUDE_PLUGIN_ROOT}", plugin_root) if plugin_root else word

    return {
        name: McpServer(
            command=[text(word) for word in (each.command, *each.args)] if each.command else [],
            env={variable: text(value) for variable, value in each.env.items()},
            cwd=text(each.cwd),
            disabled_tools=each.disabled_tools,
            url=each.url,
            headers=each.headers,
            enabled=each.enabled and not each.disabled,
        )
        for name, each in servers.items()
    }


def _as_meant(entry: object, text: str) -> object:
    if not isinstance(fields := mistakes.with_normal_names(entry, text), dict):
        return entry
    given = {
        _OTHER_NAMES.get(key) or str(key): each for key, each in fields.items() if each is not None
    }
    mistakes.refuse_misspellings(given, _VITAL, text)
    return given


def _is_remark(name: str, entry: object) -> bool:
    """JSON has no comments, so people write "_comment", "//" or "$schema"."""
    return not name[:1].isalnum() and isinstance(entry, str)
