"""An agent's process, under its keeper, as a transport for the SDK."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, cast

import msgspec

from openprogram.api import Project, UserError
from openprogram_agents.recipes import Recipe

_KEEPER = (sys.executable, "-E", "-P", str(Path(__file__).with_name("keeper.py")))
_LONGEST_MESSAGE = 64 << 20
_KEPT_BYTES = 2_000
_STOP_SECONDS = 4.5
_decode = msgspec.json.Decoder(dict[str, Any]).decode


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process, lifeline: int) -> None:
        self._process, self._lifeline = process, os.fdopen(lifeline, "wb")
        self._stdin = cast(asyncio.StreamWriter, process.stdin)
        self._stdout = cast(asyncio.StreamReader, process.stdout)
        self._complaints = b""
        self._listening = asyncio.create_task(self._listen())
        self.has_ended = False

    @classmethod
    async def start(cls, recipe: Recipe, project: Project) -> Self:
        environment = recipe.environment(project)
        program = recipe.program(project) or recipe.command[0]
        watched, lifeline = os.pipe()
        try:
            process = await asyncio.create_subprocess_exec(
                *(*_KEEPER, str(watched), program, *recipe.command[1:]),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                cwd=project.workspace.cwd,
                env=environment,
                limit=_LONGEST_MESSAGE,
                pass_fds=[watched],
                start_new_session=True,
            )
        except BaseException as error:
            os.close(lifeline)
            if isinstance(error, OSError | ValueError):
                raise UserError(f"{recipe.title} can't be started: {error}.") from error
            raise
        finally:
            os.close(watched)
        return cls(process, lifeline)

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    @property
    def last_words(self) -> str:
        """A stack trace and a version line often follow what went wrong."""
        lines = self._complaints.decode(errors="replace").strip().splitlines() or [""]
        return next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])

    async def send(self, message: dict[str, Any]) -> None:
        """It never waits, so that an agent that has stopped reading can still be cancelled."""
        if self._stdin.is_closing():
            raise ConnectionError
        self._stdin.write(msgspec.json.encode(message) + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        try:
            while line := await self._stdout.readline():
                try:
                    return _decode(line)
                except (ValueError, RecursionError):
                    self._keep(line)  # a banner or a log line on the wrong stream
        except ValueError:
            self._keep(b"Error: a message was over %d MB.\n" % (_LONGEST_MESSAGE >> 20))
        self.has_ended = True
        return None

    async def close(self) -> None:
        self.has_ended = True
        self._stdin.close()
        self._lifeline.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                await self._process.wait()
                await asyncio.wait([self._listening])

    async def _listen(self) -> None:
        stderr = cast(asyncio.StreamReader, self._process.stderr)
        while data := await stderr.read(1 << 16):
            self._keep(data)

    def _keep(self, data: bytes) -> None:
        self._complaints = (self._complaints + data)[-_KEPT_BYTES:]
