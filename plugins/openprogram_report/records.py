"""The record behind a statement, redacted."""

from pathlib import Path

from openprogram.api import (
    Item,
    Notice,
    Reply,
    ToolCall,
    TurnEnd,
    UserError,
    UserMessage,
    head_and_tail,
    joined,
    looks_secret,
    plain,
    redact,
)
from openprogram_report.reporting import safe_gist
from openprogram_report.shapes import Record, Trace

MAX_CHARACTERS = 40_000


def record_of(trace: Trace, id: int) -> Record:
    title, text = _described(next((item for item in trace.items if item.id == id), None))
    if not title:
        raise UserError(f"There is no record {id}. `openprogram report` shows their numbers.")
    return Record(safe_gist(title), head_and_tail(redact(plain(text)), MAX_CHARACTERS))


def _described(item: Item | None) -> tuple[str, str]:
    match item:
        case UserMessage(text):
            return "You said", text
        case Reply(text):
            return "The agent said", text
        case Notice(text, changed=[_, *_]):
            return "You put files back", text
        case TurnEnd(outcome):
            return f"Turn {outcome}", item.reason or item.remark
        case ToolCall():
            return f"{item.name} {item.subject}", _call(item)
    return "", ""


def _call(call: ToolCall) -> str:
    is_command = call.kind == "execute"
    exited = "exit code not seen" if call.exit_code is None else f"exit {call.exit_code}"
    is_secret = not is_command and any(
        looks_secret(Path(path)) for path in (call.subject, *call.changed)
    )
    parts = (
        f"$ {call.subject}" * is_command,
        joined(call.status, exited * is_command, call.reason),
        call.question,
        f"Changed: {', '.join(call.changed)}" * bool(call.changed),
        "The content is withheld, as the file may hold secrets."
        if is_secret
        else call.diff or call.output,
    )
    return "\n\n".join(part.strip("\n") for part in parts if part)
