"""Words that every front end uses for the same things."""

import json
from collections.abc import Sequence

from openprogram.protocol.events import CommandInfo
from openprogram.protocol.items import Compaction, ToolCall, TurnEnd
from openprogram.protocol.state import SessionState
from openprogram.registry.invocation import unknown_command
from openprogram.text.phrases import (
    duration,
    gist,
    home_relative,
    joined,
    markdown_table,
    short_number,
)

_DRAFT_PREVIEW_CHARACTERS = 40
CLEARED = "The display is cleared. The agent still remembers; /new drops the context."
RECONNECTING = "Connecting afresh."
EARLIER_ITEMS = "Earlier messages are not shown here. The full screen scrolls through them all."
WELCOME = """\
## Welcome
Say what you want done, in your own words. The agent reads the project by itself, and asks before \
it edits or runs anything.

- `@path` attaches a file, and `!command` runs a line in your own shell.
- Ctrl+C stops the agent, and `/undo` takes back its last edit.
- Closing the terminal stops nothing. `openprogram -c` comes back.
- `/init` writes an AGENTS.md for this project, and `/help` lists every command."""
LONGEST_TITLE = 150  # of a card
_WORTH_TIMING = 5
_LONGEST_DESCRIPTION = 120
_UNRUN = {"denied": "denied", "refused": "nobody to approve it", "interrupted": "interrupted"}
_SOURCES = {
    "builtin": "Commands",
    "project": "This project's",
    "user": "Yours",
    "skill": "Skills",
    "mcp": "From MCP servers",
    "agent": "From other agents",
    "plugin": "From plugins",
}


def call_name(call: ToolCall) -> str:
    name = call.name.removeprefix("mcp__").replace("__", ":")
    return name[:1].upper() + name[1:] if name.isalpha() else name


def whose_call(call: ToolCall, above: ToolCall | None, parent: ToolCall | None) -> str:
    """Children that run at once take turns in the log. Empty where the call above tells."""
    is_clear = above and call.parent in (above.id, above.parent)
    return f"for “{gist(parent.subject, 400)}”" if parent and not is_clear else ""


def call_result(call: ToolCall) -> str:
    return ": ".join(filter(None, (_UNRUN.get(call.status), call.summary)))


def call_request(call: ToolCall) -> str:
    """What an approval must show, for a call with no diff."""
    if call.kind == "execute":
        return call.subject
    is_all_said = call.kind == "read" or [*call.arguments.values()] == [call.subject]
    if is_all_said and len(call.subject) <= LONGEST_TITLE:
        return ""
    return json.dumps(call.arguments, indent=2, ensure_ascii=False)


def fits_a_title(question: str) -> bool:
    return len(question) <= LONGEST_TITLE and "\n" not in question


def compacted(made: Compaction) -> str:
    before, after = short_number(made.before), short_number(made.after)
    return f"Compacted the context from about {before} tokens to {after}."


def turn_ending(end: TurnEnd) -> str:
    if reason := end.reason or "Stopped." * (end.outcome == "interrupted"):
        return f"{reason} {end.remark}".rstrip()
    took = duration(end.seconds) if end.seconds >= _WORTH_TIMING else ""
    return joined(end.remark, took) if end.remark else took and f"Done in {took}"


def cost(state: SessionState) -> str:
    """Nothing when no price is known, and a plus when only some are."""
    return (
        f"${max(state.cost, 0.01):.2f}{'+' * bool(state.unpriced_requests)}" if state.cost else ""
    )


def context_used(state: SessionState) -> str:
    if state.context_tokens and state.context_window:
        return f"context {state.context_tokens / state.context_window:.0%}"
    return f"context {short_number(state.context_tokens)}" if state.context_tokens else ""


def session_facts(state: SessionState) -> dict[str, str]:
    usage, window = state.usage, state.context_window
    of_window = f" of {short_number(window)}" if window else ""
    cached = f" ({short_number(usage.cache_read)} cached)" if usage.cache_read else ""
    facts = {
        "Session": state.id,
        "Title": state.title,
        "Folder": ", ".join(map(home_relative, (state.cwd, *state.added_folders))),
        "Branch": state.branch,
        "Model": "" if state.agent else state.model,
        "Agent": state.agent,
        "Mode": state.mode,
        "State": state.status,
        "Effort": state.effort,
        "Cost": cost(state),
        "Context": state.context_tokens
        and f"{short_number(state.context_tokens)}{of_window} tokens",
        "Tokens": usage.input
        and f"{short_number(usage.input)} in{cached}, {short_number(usage.output)} out",
    }
    return {label: str(value) for label, value in facts.items() if value}


def find_command(commands: Sequence[CommandInfo], name: str) -> CommandInfo | None:
    return next((c for c in commands if name == c.name or name in c.aliases), None)


def help_text(commands: Sequence[CommandInfo], topic: str) -> str:
    """As markdown."""
    if not (name := topic.lstrip("/").lower()):
        return "\n\n".join(filter(None, (_table(commands, source) for source in _SOURCES)))
    if not (command := find_command(commands, name)):
        raise unknown_command(name, (each.name for each in commands))
    aliases = ", ".join(f"`/{alias}`" for alias in command.aliases)
    origin = f"Defined in `{command.path}`" if command.path else f"Source: {command.source}"
    lines = (f"`{_usage(command)}`", command.description, aliases and f"Also {aliases}", origin)
    return "\n".join(filter(None, lines))


def _table(commands: Sequence[CommandInfo], source: str) -> str:
    listed = sorted((c for c in commands if c.source == source), key=lambda c: c.name)
    rows = [(f"`{_usage(c)}`", c.description[:_LONGEST_DESCRIPTION]) for c in listed]
    return markdown_table((_SOURCES[source], ""), rows) if rows else ""


def _usage(command: CommandInfo) -> str:
    return f"/{command.name} {command.argument_hint}".strip()


def draft_offer(key: str, draft: str) -> str:
    return f"{key} brings back your unsent draft: {gist(draft, _DRAFT_PREVIEW_CHARACTERS)}"
