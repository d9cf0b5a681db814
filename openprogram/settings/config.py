"""config.toml: its shape, reading it, and changing one value."""

import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec

from openprogram.errors import UserError
from openprogram.settings import mistakes
from openprogram.settings.home import write_private

MAX_BYTES = 1 << 20
ThinkingDetail = Literal["collapsed", "expanded", "hidden"]
ToolDetail = Literal["collapsed", "expanded", "lean"]  # lean hides the reads that went well
HookEvent = Literal["session-start", "prompt", "before-tool", "after-tool", "turn-end"]
FrontEnd = Literal["ask", "terminal", "web"]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=3600)]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class ProviderSettings(_Table, frozen=True):
    """`[providers.NAME]` adds a provider, or changes a built-in one."""

    base_url: str = ""
    key_variable: str = ""
    dialect: str = ""
    context_window: Annotated[int, msgspec.Meta(ge=0)] = 0


class McpServer(_Table, frozen=True):
    command: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    cwd: str = ""
    disabled_tools: list[str] = []
    timeout: Seconds = 120
    enabled: bool = True


class ShellHook(_Table, frozen=True):
    event: HookEvent
    command: Annotated[str, msgspec.Meta(min_length=1)]
    tools: list[str] = []  # names, which may end in *; none means all
    timeout: Seconds = 30


class AgentSettings(_Table, frozen=True):
    command: list[str]
    env: dict[str, str] = {}


class _PluginSwitch(msgspec.Struct):
    enabled: bool = True


class Permissions(_Table, frozen=True):
    allow: list[str] = []
    ask: list[str] = []
    deny: list[str] = []


class Config(msgspec.Struct, frozen=True):
    model: str = ""
    agent: str = ""
    agents: dict[str, AgentSettings] = {}
    providers: dict[str, ProviderSettings] = {}
    permissions: Permissions = Permissions()
    mcp: dict[str, McpServer] = {}
    hooks: list[ShellHook] = []
    plugins: dict[str, dict[str, Any]] = {}  # `enabled`, and whatever each plugin reads
    command_folders: list[str] = []

    front_end: FrontEnd = "ask"
    theme: str = "auto"
    vim: bool = False
    thinking: ThinkingDetail = "collapsed"
    tools: ToolDetail = "collapsed"
    side_panel: bool = True
    mouse: bool = True
    notifications: bool = True
    enhanced_keys: bool = True
    escape_wait_ms: Annotated[int, msgspec.Meta(ge=0, le=2000)] = 0  # 0 leaves it to the link
    keys: dict[str, str | list[str]] = {}

    ignored: list[str] = []  # not a setting: a complaint for each name that means nothing to us


_ENTRIES = {
    "providers": ProviderSettings,
    "agents": AgentSettings,
    "mcp": McpServer,
    "plugins": _PluginSwitch,
}
_GUARDS = ("permissions", "hooks")
_CHOICES = {
    "thinking": get_args(ThinkingDetail),
    "tools": get_args(ToolDetail),
    "event": get_args(HookEvent),
    "front_end": get_args(FrontEnd),
}


def load(folder: str | Path) -> Config:
    path, text = _file_in(folder), ""
    try:
        text = read_text(path)
        table = _as_meant(tomllib.loads(text), text)
        for section, kind in _ENTRIES.items():
            mistakes.check_each(table.get(section), kind, section)
        ignored = [
            f"{path}, line {mistakes.line_of([name], text)}: there is no setting `{name}`."
            for name in table
            if name not in Config.__struct_fields__
        ]
        if not path.exists() and (misnamed := path.with_name("config.toml.txt")).exists():
            ignored.append(f"{misnamed} isn't read. Rename it to config.toml.")
        return msgspec.convert({**table, "ignored": ignored}, Config)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = mistakes.explain(error, text, _CHOICES)
        if any(cause.endswith(f"no setting `{name}`") for name in Config.__struct_fields__):
            cause += ". A general setting goes above the first [table]"
        raise UserError(f"{path} can't be used: {cause}. Fix it, then try again.") from error


def save(folder: str | Path, names: Sequence[str], value: Any) -> None:
    """Set one value by its tables' names and its own, or remove it with None."""
    import tomlkit  # it keeps comments and layout

    load(folder)  # a broken file is reported, never rewritten
    path = _file_in(folder)
    document = tomlkit.parse(read_text(path))
    table: Any = document
    *parents, last = names
    for parent in parents:
        table = table.setdefault(_as_written(parent, table), {})
    if value is None:
        table.pop(_as_written(last, table), None)
    else:
        table[_as_written(last, table)] = msgspec.to_builtins(value)
    try:
        write_private(path, tomlkit.dumps(document))
    except OSError as error:
        raise UserError(f"{path} can't be written: {error.strerror}.") from error


def place_of(folder: Path, value: str) -> str:
    """The file, and the line if `value` stands there as it reads."""
    start = re.split(r"[\0-\x1f\\\"]", value)[0]  # up to where TOML would have an escape
    before, found, _ = read_text(path := _file_in(folder)).partition(start or value)
    return f"{path}, line {len(f'{before}.'.splitlines())}" if found else str(path)


def read_text(path: Path) -> str:
    """Empty if there is no such file."""
    if not path.is_file():
        return ""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError("it is over 1 MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line}: it isn't UTF-8. Save it as UTF-8") from error


def _file_in(folder: str | Path) -> Path:
    """In any letter case, as it would be found on macOS and Windows."""
    path = Path(folder, "config.toml")
    if path.exists() or not os.access(folder, os.R_OK):
        return path
    return next((each for each in path.parent.glob("*") if each.name.lower() == path.name), path)


def _as_meant(written: dict[str, Any], text: str) -> dict[str, Any]:
    def tidy(table: Any) -> Any:
        return mistakes.with_normal_names(table, text)

    table: dict[str, Any] = tidy(written)
    mistakes.refuse_misspellings(table, _GUARDS, text)
    for section, value in table.items():
        if section in ("plugins", "keys") and isinstance(value, dict):
            _refuse_stray_rules(value, text)
        if section == "hooks" and isinstance(value, dict | list):  # [hooks] serves for a lone one
            table[section] = list(map(tidy, value if isinstance(value, list) else [value]))
        elif section == "permissions":
            table[section] = tidy(value)
        elif section == "plugins" and isinstance(value, dict):  # their own settings stay as written
            table[section] = {name.lower(): entry for name, entry in value.items()}
            for entry in filter(lambda entry: isinstance(entry, dict), value.values()):
                mistakes.refuse_misspellings(entry, ["enabled"], text)
        elif section in _ENTRIES and isinstance(value, dict):
            table[section] = {name: tidy(entry) for name, entry in value.items()}
    return table


def _refuse_stray_rules(table: dict[str, Any], text: str) -> None:
    """A line added at a file's end falls into its last table, and these take any name."""
    for each in (table, *table.values()):
        if isinstance(each, dict) and "(" in str(each.get("deny")):
            line = mistakes.line_of(["deny"], text)
            raise ValueError(f"line {line}: rules belong under [permissions]")


def _as_written(name: str, table: Any) -> str:
    spellings = (key for key in table if mistakes.normal(key) == mistakes.normal(name))
    return name if name in table else str(next(spellings, name))
