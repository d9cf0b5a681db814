"""A permission rule as users write it, and the call that it is held against."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from msgspec import Struct

from openprogram.errors import UserError
from openprogram.permissions.commands import PREFIX_MARK
from openprogram.permissions.paths import compile_pattern, with_slashes

FULL = "full:"  # starts a rule that also lets its commands leave the sandbox
READING_TOOLS = ("read", "grep", "glob")
EDITING_TOOLS = ("edit", "write")

_FAMILIES = {"read": READING_TOOLS, "edit": EDITING_TOOLS}
_OTHER_SPELLINGS = {"multiedit": "edit", "webfetch": "fetch", "task": "agent"}
_FORM = re.compile(r"([\w.-]+\*?|\*)(?: *\((.*)\))?", re.DOTALL)
_PARENTHESES = re.compile(r"\([^()]*\)")
_NEXT_RULE = re.compile(r"[^(]*\)[\s,;]*[\w-]+ *\(")
_QUOTED = re.compile(r"[\"'“‘][^\"']+[\"'”’]")
_PREFIX_ENDING = re.compile(r"(?:\s*:\s*|\s+)\*+$")
_FOLDER_VARIABLE = re.compile(r"\$\{?(\w+)\}?(?=/|$)")
_FOLDERS = {"HOME": "~", "PWD": ".", "CLAUDE_PROJECT_DIR": "."}
_COMMA = re.compile(r"(?<!\\),")
_HOST = re.compile(r"(?:\*\.)?[\w-]+(?:\.[\w-]+)*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*")


class Use(Struct, frozen=True):
    """One call of a tool. Its paths are real ones, with no links left in them."""

    tool: str
    command: str = ""
    paths: tuple[Path, ...] = ()
    host: str = ""


class Rule(Struct, frozen=True):
    tool: str
    pattern: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            form = _FORM.fullmatch(text.removeprefix(FULL).strip())
            if form is None:
                raise ValueError("write a tool's name, or tool(pattern), as in bash(git status:*)")
            tool = _tool_name(form[1])
            return cls(tool, "" if form[2] is None else _pattern(tool, form[2].strip(" \t\n")))
        except ValueError as fault:
            raise UserError(f"{text!r} is not a permission rule: {fault}.") from None

    def __str__(self) -> str:
        return f"{self.tool}({self.pattern})" if self.pattern else self.tool

    def applies_to(self, tool: str) -> bool:
        name = tool.lower()
        return name in _FAMILIES.get(self.tool, ()) or fnmatchcase(name, self.tool)


def plain_host(host: str) -> str:
    return host.lower().strip("[]").removesuffix(".")


def _tool_name(written: str) -> str:
    name = written.lower()
    if name.startswith("mcp__") and name.count("__") == 1 and not name.endswith("*"):
        return f"{name}__*"
    return _OTHER_SPELLINGS.get(name, name)


def _pattern(tool: str, written: str) -> str:
    if not written:
        raise ValueError("its parentheses are empty")
    if _NEXT_RULE.match(_PARENTHESES.sub("", written)):
        raise ValueError("give each rule a string of its own")
    if tool in READING_TOOLS + EDITING_TOOLS:
        return _path_pattern(with_slashes(written[1:-1] if _QUOTED.fullmatch(written) else written))
    if written in ("*", "domain:*"):
        return ""
    if tool == "bash":
        return _command_pattern(written)
    if tool == "fetch":
        return _host_pattern(written)
    return written  # another program's: it allows nothing here, and denies the whole tool


def _command_pattern(written: str) -> str:
    if _QUOTED.fullmatch(written):
        raise ValueError("leave out the quotes around the command")
    return _PREFIX_ENDING.sub(PREFIX_MARK, written)


def _host_pattern(written: str) -> str:
    host = plain_host(written.removeprefix("domain:"))
    if not _HOST.fullmatch(host):
        raise ValueError("name a host alone, such as example.com or *.example.com")
    return host


def _path_pattern(written: str) -> str:
    written = written.removesuffix(PREFIX_MARK)
    if variable := _FOLDER_VARIABLE.match(written):
        if variable[1] not in _FOLDERS:
            raise ValueError(f"write out the folder, as {variable[0]} means nothing here")
        written = _FOLDERS[variable[1]] + written[variable.end() :]
    if written.startswith("!"):
        raise ValueError("a path can't be negated, so use a deny rule")
    if _COMMA.search(written):
        raise ValueError(r"give each path a rule of its own, or write \, for a comma in a name")
    try:
        compile_pattern(written)
    except (ValueError, re.error):
        raise ValueError("its path pattern is malformed") from None
    return written
