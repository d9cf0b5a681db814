"""Moving between sessions, looking after them, and directing the turn of this one."""

from openprogram.api import Command, hookimpl
from openprogram_sessions import finding, keeping, moving, queue, turn


@hookimpl
def openprogram_commands() -> list[Command]:
    others = moving.other_sessions
    return [
        Command("new", "Start a new session, with an empty context", run=moving.new),
        Command(
            "resume",
            "Go back to a session",
            hint="[id]",
            aliases=("sessions",),
            run=moving.resume,
            complete=others,
        ),
        Command("fork", "Go on in a copy of this session", run=moving.fork),
        Command("control", "Take control from another window", run=moving.control),
        Command("search", "Search every session", hint="<words>", run=finding.search),
        Command("history", "Read an earlier turn", hint="[number]", run=finding.history),
        Command("name", "Name this session", hint="<name>", aliases=("rename",), run=keeping.name),
        Command("pin", "Keep a session from being pruned", hint="[id]", run=keeping.pin),
        Command("unpin", "Let a session be pruned again", hint="[id]", run=keeping.unpin),
        Command("delete", "Delete a session for good", hint="[id] [--yes]", run=keeping.delete),
        Command("status", "Show this session's recorded state", run=turn.status),
        Command("queue", "Queue a message, or change the queue", hint="[text]", run=queue.queue),
        Command("steer", "Send a message into the running turn", hint="<text>", run=turn.steer),
        Command("cancel", "Stop the running turn", aliases=("stop",), run=turn.cancel),
        Command("compact", "Summarise older turns to make room", hint="[focus]", run=turn.compact),
        Command("search-hits", "For `sessions search`", hidden=True, run=finding.hits),
        Command("prune-sessions", "For `sessions prune`", hidden=True, run=keeping.prune),
    ]
