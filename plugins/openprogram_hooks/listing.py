"""What /hooks shows."""

from openprogram.api import (
    CommandContext,
    Project,
    ShellHook,
    home_relative,
    markdown_table,
    nearest,
)
from openprogram_hooks.matching import matches, names_in

_HOW_TO_ADD_ONE = """\
There are no hooks. Add one to `{config}`:

```toml
[[hooks]]
event = "after-tool"  # or session-start, prompt, before-tool, turn-end
tools = ["edit", "write"]
command = "ruff check --quiet >&2 || exit 2"
```

It gets JSON on stdin. Exit 2 objects, with stderr as the reason. \
A project's own hooks need /trust."""


def listing(project: Project) -> str:
    if not (hooks := project.config.hooks):
        config = project.workspace.state_folder / "config.toml"
        return _HOW_TO_ADD_ONE.format(config=home_relative(str(config)))
    rows = [(hook.event, _tools(hook), _code(hook.command), f"{hook.timeout:g}s") for hook in hooks]
    return markdown_table(("Event", "Tools", "Command", "Timeout"), rows)


def remarks(context: CommandContext) -> list[str]:
    """A name that matches nothing is no error, as an MCP server's tools may come later."""
    tools = [tool.name for tool in context.tools]
    names = dict.fromkeys(name for hook in context.project.config.hooks for name in names_in(hook))
    return [
        f"No tool matches {_code(name)} now, so no hook runs for it. {_advice(name, tools)}"
        for name in names
        if not any(matches(name, tool) for tool in tools)
    ]


def _advice(name: str, tools: list[str]) -> str:
    close = nearest(name.lower(), tools)
    return f"Did you mean `{close}`?" if close else "/tools lists them."


def _tools(hook: ShellHook) -> str:
    if not hook.event.endswith("-tool"):
        return ""
    return ", ".join(map(_code, names_in(hook))) or "all"


def _code(text: str) -> str:
    fence = "`"
    while fence in text:
        fence += "`"
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"
