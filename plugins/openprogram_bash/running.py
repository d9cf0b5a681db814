"""Running one command, so that it can't wait for a person and nothing of it is left behind."""

import asyncio
import os
import shutil
import signal
import time
from asyncio.subprocess import DEVNULL, STDOUT, Process
from collections.abc import Callable
from typing import NamedTuple

from openprogram.api import Lifeline, Project, Result, ToolContext, UserError, count, joined
from openprogram_bash.output import Output, capture
from openprogram_bash.sandbox.confining import Sandbox

_FEW_LINES = 3  # beyond these, front ends show only the last
_UNATTENDED = {
    **dict.fromkeys(("PAGER", "GIT_PAGER", "MANPAGER"), "cat"),
    **dict.fromkeys(("EDITOR", "VISUAL"), "false"),
    # Git then takes a prepared message as it is, and gives up on an empty one.
    **dict.fromkeys(("GIT_EDITOR", "GIT_SEQUENCE_EDITOR"), "true"),
    "GIT_TERMINAL_PROMPT": "0",
    "GPG_TTY": "",  # or the passphrase prompt would draw on the user's terminal
    "PYTHONUNBUFFERED": "1",  # or a job's, or a stopped command's, output would never arrive
    "SSH_ASKPASS_REQUIRE": "never",
    "TERM": "dumb",
}


class Ending(NamedTuple):
    code: int | None  # None if it had to be stopped
    seconds: float
    timeout: float | None
    leftovers: int

    @property
    def outcome(self) -> str:
        if self.code is None:
            return "timed out"
        return f"exit {self.code}" if self.code >= 0 else f"signal {-self.code}"

    def notes(self) -> list[str]:
        if self.code is None:
            return [f"[Stopped after {self.timeout:g}s. If it needs longer, raise timeout.]"]
        notes = []
        if self.code > 0:
            notes.append(f"[Exit code {self.code}.]")
        if self.code < 0:
            notes.append(f"[Ended by signal {-self.code}: {signal.strsignal(-self.code)}.]")
        if self.leftovers:
            stopped = count(self.leftovers, "background process", "background processes")
            notes.append(f"[Stopped {stopped}. To keep one running, use background=true.]")
        return notes


async def run_command(
    command: str, timeout: float, sandbox: Sandbox | None, context: ToolContext
) -> Result:
    output, session, lines = Output(), context.session, 0

    def receive(chunk: bytes) -> None:
        nonlocal lines
        lines += chunk.count(b"\n")
        output.add(chunk)
        context.report(output.latest())

    try:
        ending = await execute(command, timeout, sandbox, session.project, receive, asyncio.Event())
    finally:
        moves = await asyncio.shield(asyncio.to_thread(sandbox.watch.set_aside)) if sandbox else []
        for move in moves:
            session.note(move)
    text, notes = output.text().removesuffix("\n"), ending.notes()
    if sandbox:
        notes += sandbox.limits.explain(command, text, ending.code)
        notes += [f'[{move} To make it, ask with access="full".]' for move in moves]
    return Result(
        "\n".join(filter(None, [text, *notes])) or "[No output.]",
        joined(ending.outcome, f"{ending.seconds:.1f}s", f"{lines:,} lines" * (lines > _FEW_LINES)),
        failed=ending.code != 0 or bool(moves),
        exit_code=ending.code,
    )


async def execute(
    command: str,
    timeout: float | None,
    sandbox: Sandbox | None,
    project: Project,
    receive: Callable[[bytes], None],
    stop: asyncio.Event,
) -> Ending:
    waits: list[asyncio.Task[object]] = []
    with capture(receive) as pipe:
        lifeline = await asyncio.to_thread(Lifeline)
        started = time.monotonic()
        try:
            shell = await _start(command, pipe, lifeline, sandbox, project)
            lifeline.attach(shell.pid)
            waits += [asyncio.create_task(shell.wait()), asyncio.create_task(stop.wait())]
            await asyncio.wait(waits, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            code, seconds = shell.returncode, time.monotonic() - started
        finally:
            for wait in waits:
                wait.cancel()
            # Shielded, so that a second cancellation can't call off the clean-up.
            leftovers = await asyncio.shield(asyncio.to_thread(lifeline.release))
    return Ending(code, seconds, timeout, leftovers)


async def _start(
    command: str, pipe: int, lifeline: Lifeline, sandbox: Sandbox | None, project: Project
) -> Process:
    environment = {**(sandbox or project).environment, **_UNATTENDED, **lifeline.variables}
    shell = await asyncio.to_thread(_find_shell, environment.get("PATH"))
    try:
        return await asyncio.create_subprocess_exec(
            *(sandbox.launcher if sandbox else ()),
            *(shell, "-c", command),
            cwd=project.workspace.cwd,
            env=environment,
            stdin=DEVNULL,
            stdout=pipe,
            stderr=STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise UserError(f"The command couldn't start: {error}.") from error


def _find_shell(path: str | None) -> str:
    """By its real path, as a link to it may be in a folder that the sandbox hides."""
    bash = shutil.which("bash", path=path)
    return os.path.realpath(bash) if bash else "/bin/sh"
