"""The grep and glob tools."""

from msgspec import Struct

from openprogram.api import Action, Tool, ToolContext, hookimpl

GREP = (
    "Search file contents, line by line, for a Python regular expression; (?i) ignores case. "
    "Gives path:line:text. path is a folder or a file, and glob narrows the files, as in "
    "*.{ts,tsx} or !*.md. Skips ignored, binary and secret files."
)
GLOB = (
    "List the files under path that match a pattern, such as *.py (at any depth), src/**/*.ts "
    "or *.{yml,yaml}. Skips files that .gitignore names."
)


class GrepArguments(Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str
    path: str = "."
    glob: str = ""


class GlobArguments(Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str
    path: str = "."


async def plan_grep(arguments: GrepArguments, context: ToolContext) -> Action:
    from openprogram_search.searching import plan_search

    return await plan_search(context, arguments.path, arguments.glob, arguments.pattern)


async def plan_glob(arguments: GlobArguments, context: ToolContext) -> Action:
    from openprogram_search.searching import plan_search

    return await plan_search(context, arguments.path, arguments.pattern, regex=None)


@hookimpl
def openprogram_tools() -> list[Tool]:
    return [
        Tool("grep", GREP, GrepArguments, plan_grep, kind="search"),
        Tool("glob", GLOB, GlobArguments, plan_glob, kind="search"),
    ]
