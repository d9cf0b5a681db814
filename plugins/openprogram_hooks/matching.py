"""Which tools a hook is for."""

import re
from fnmatch import fnmatchcase

from openprogram.api import ShellHook


def names_in(hook: ShellHook) -> list[str]:
    """Claude Code's matchers have `^(a|b)$` and `a.*`. Of a rule, `a(x)`, only the tool counts."""
    written = re.sub(r"(?<=\w)\([^)]*\)", "", " ".join(hook.tools))
    return re.findall(r"[^\s,|()^$]+", written.replace(".*", "*"))


def matches(name: str, tool: str) -> bool:
    return fnmatchcase(tool.lower(), name.lower())


def covers(hook: ShellHook, tool: str) -> bool:
    names = names_in(hook)
    return not names or any(matches(name, tool) for name in names)
