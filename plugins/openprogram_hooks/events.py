"""What each event tells its hooks, and what comes of their exits."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from openprogram.api import (
    Result,
    Session,
    ShellHook,
    ToolUse,
    TurnEnded,
    TurnEnding,
    UserError,
    gist,
)
from openprogram_hooks.process import Exit, run

Facts = Mapping[str, object]

_OBJECTION = 2
_GUARDS = ("prompt", "before-tool")


async def printed(hooks: Sequence[ShellHook], session: Session, facts: Facts) -> str | None:
    exits = await _run_in_order(hooks, session, facts)
    return "\n\n".join(each.stdout for each in exits if each.code == 0 and each.stdout) or None


async def before_tool(hooks: Sequence[ShellHook], session: Session, use: ToolUse) -> None:
    await _run_in_order(hooks, session, _about(use))


async def after_tool(
    hooks: Sequence[ShellHook], session: Session, use: ToolUse, result: Result
) -> Result | None:
    facts = {**_about(use), "tool_output": result.output, "failed": result.failed}
    notes = [
        f"[A hook objects: {_reason(ended)}]"
        for ended in await _run_in_order(hooks, session, facts)
        if ended.code == _OBJECTION
    ]
    return replace(result, output="\n\n".join([result.output, *notes])) if notes else None


async def turn_end(
    hooks: Sequence[ShellHook], session: Session, turn: TurnEnding | TurnEnded
) -> None:
    await _run_in_order(hooks, session, {"outcome": turn.outcome, "reply": turn.reply})


async def _run_in_order(hooks: Sequence[ShellHook], session: Session, facts: Facts) -> list[Exit]:
    project, exits = session.project, []
    for hook in hooks:
        where = {"session_id": session.state.id, "cwd": str(project.workspace.cwd)}
        given = json.dumps({"event": hook.event, **where, **facts}, ensure_ascii=False)
        exits.append(ended := await run(hook, f"{given}\n", project))
        if ended.code != 0:
            _answer_for(hook, ended, session)
    return exits


def _answer_for(hook: ShellHook, ended: Exit, session: Session) -> None:
    guards = hook.event in _GUARDS
    if ended.code == _OBJECTION and guards:
        raise UserError(f"Blocked by a hook: {_reason(ended)}")
    if ended.code == _OBJECTION and hook.event == "after-tool":
        return
    complaint = f"The {hook.event} hook `{gist(hook.command)}` {ended.how}"
    session.warn(f"{complaint}: {ended.stderr}" if ended.stderr else f"{complaint}.")
    if guards:  # a broken guard must not pass things
        raise UserError(f"Blocked, as a {hook.event} hook {ended.how}. /hooks lists them.")


def _about(use: ToolUse) -> Facts:
    paths = [str(path) for path in use.action.paths]
    return {"tool_name": use.name, "tool_input": dict(use.arguments), "paths": paths}


def _reason(ended: Exit) -> str:
    return ended.stderr or "it gave no reason."
