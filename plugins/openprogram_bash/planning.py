"""Settling how a command will be confined. What is planned here is what runs, or nothing does."""

import asyncio
import re
from importlib import import_module
from typing import Literal

from openprogram.api import Action, Result, Session, ToolContext, UserError, needs_outside
from openprogram_bash import DEFAULT_SECONDS, BashArguments
from openprogram_bash.sandbox.probe import probe

UNSANDBOXED_MODES = ("full-access", "yolo")
Access = Literal["read", "write", "full", "unconfined"]


async def plan(arguments: BashArguments, context: ToolContext) -> Action:
    session, cwd = context.session, re.escape(str(context.workspace.cwd))
    # It starts there anyway, and these words would crowd out the command wherever it is shown.
    command = re.sub(rf"""\Acd (["']?){cwd}/?\1 *&&\s*(?=\S)""", "", arguments.command)
    if not command.strip() or "\0" in command:
        raise UserError("command is empty or holds a NUL. Give a shell command.")
    access, note = await _access(arguments, session)

    async def run() -> Result:
        await asyncio.to_thread(import_module, "openprogram_bash.jobs")  # slow, for the event loop
        from openprogram_bash.jobs import Jobs
        from openprogram_bash.running import run_command
        from openprogram_bash.sandbox.confining import confine

        sandbox = None
        if access in ("read", "write"):
            sandbox = await confine(access, session, context.ruled_out(action))
        if arguments.background:
            return await Jobs.of(session).start(
                command, arguments.timeout, sandbox, session.project
            )
        return await run_command(command, arguments.timeout or DEFAULT_SECONDS, sandbox, context)

    if arguments.background:
        note = f"{note} It keeps running in the background.".strip()
    action = Action(command, run, commands=(command,), access=access, note=note, editable="command")
    return action


async def _access(arguments: BashArguments, session: Session) -> tuple[Access, str]:
    if session.state.mode in UNSANDBOXED_MODES:
        return "full", ""
    if problem := (await probe(session)).problem:
        return "unconfined", problem
    if arguments.access != "read" and (reason := needs_outside(arguments.command)):
        return "full", reason
    return arguments.access, ""
