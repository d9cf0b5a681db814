"""Running one hook. Only its shell is waited for, never a pipe that a child may hold open."""

import asyncio
import os
import re
import tempfile
from asyncio.subprocess import Process
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

from openprogram.api import Descendants, Lifeline, Project, ShellHook

MAX_OUTPUT_BYTES = 16_000
_LARGEST_PIPE = 1 << 20
_NOT_FOUND = 127
_SHELL_AND_WORD = re.compile(r"""(\b(?:ba|da|z)?sh +)?((?:"[^"]*"|'[^']*'|[^\s;&|()<>])+)""")


@dataclass(frozen=True)
class Exit:
    code: int | None  # None if it couldn't run, or didn't end in time
    how: str  # completes "The hook …"
    stdout: str = ""
    stderr: str = ""


async def run(hook: ShellHook, given: str, project: Project) -> Exit:
    cwd = project.workspace.cwd
    environment = {**project.environment, "CLAUDE_PROJECT_DIR": str(project.workspace.root)}
    async with AsyncExitStack() as stack:
        try:
            # A file, as a pipe would fill if the hook didn't read it.
            stdin = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            stdin.write(given.encode(errors="replace"))
            stdin.seek(0)
            stdout, stderr = (stack.enter_context(closing(_Capture())) for _ in range(2))
            lifeline = await asyncio.to_thread(Lifeline)
            stack.push_async_callback(asyncio.to_thread, lifeline.let_go)
            shell = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", hook.command),
                cwd=cwd,
                env=environment | lifeline.variables,
                stdin=stdin,
                stdout=stdout.inlet,
                stderr=stderr.inlet,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Exit(None, "couldn't start", stderr=str(error))
        lifeline.attach(shell.pid)
        code = await _wait_or_kill(shell, lifeline.family, hook.timeout)
        ended = Exit(code, _how(code, hook.timeout), stdout.text(), stderr.text())
    if code and (script := await asyncio.to_thread(_crlf_script, hook, ended, cwd, environment)):
        # No objection, whatever its code: the shell itself exits with 2 on a syntax error.
        how = f"failed because {script} has Windows line ends (CRLF), and needs LF"
        return Exit(None, how, stderr=ended.stderr)
    return ended


def _crlf_script(hook: ShellHook, ended: Exit, cwd: Path, environment: dict[str, str]) -> str:
    """A script that the shell complains of, whose `#!` line or shell code has carriage returns."""
    for shell, word in _SHELL_AND_WORD.findall(hook.command):
        name = Template(re.sub("[\"']", "", word)).safe_substitute(environment)
        path = cwd / os.path.expanduser(name)
        with suppress(OSError):
            if path.is_file() and (line := _first_line(path)).endswith(b"\r\n"):
                has_no_interpreter = ended.code == _NOT_FOUND and line.startswith(b"#!")
                is_named = (shell or ended.code == _NOT_FOUND) and f"{path.name}:" in ended.stderr
                if has_no_interpreter or is_named:
                    return name
    return ""


def _first_line(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline(1000)


async def _wait_or_kill(shell: Process, family: Descendants, timeout: float) -> int | None:
    try:
        async with asyncio.timeout(timeout):
            return await shell.wait()
    except TimeoutError:
        return None
    finally:
        if shell.returncode is None:
            await asyncio.shield(asyncio.to_thread(family.stop))
            await shell.wait()


def _how(code: int | None, timeout: float) -> str:
    if code is None:
        return f"timed out after {timeout:g}s"
    return f"exited with {code}" if code >= 0 else f"was ended by signal {-code}"


class _Capture:
    """A pipe that is kept empty, and the first of what came through it."""

    def __init__(self) -> None:
        self._outlet, self.inlet = os.pipe()
        self._kept = b""
        os.set_blocking(self._outlet, False)
        asyncio.get_running_loop().add_reader(self._outlet, self._read)

    def text(self) -> str:
        self._read()
        text = self._kept[:MAX_OUTPUT_BYTES].decode(errors="replace").rstrip().lstrip("\n")
        return f"{text}\n[The rest is cut.]" if len(self._kept) > MAX_OUTPUT_BYTES else text

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._outlet)
        os.close(self._outlet)
        os.close(self.inlet)

    def _read(self) -> None:
        with suppress(BlockingIOError):
            chunk = os.read(self._outlet, _LARGEST_PIPE)
            if len(self._kept) <= MAX_OUTPUT_BYTES:
                self._kept += chunk
