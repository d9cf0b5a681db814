"""Another machine's worker, reached through the system's ssh."""

import asyncio
import contextlib
import os
import re
import shlex
import shutil
import sys
import time
from typing import TYPE_CHECKING

from openprogram import protocol
from openprogram.client.ssh_link import SshLink
from openprogram.errors import UserError
from openprogram.protocol.events import PluginSource

if TYPE_CHECKING:
    from openprogram.term.shell import Ran

DEFAULT_COMMAND = "openprogram"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
_ATTEMPT_SECONDS = 60
_SSH_FAILED, _NOT_RUNNABLE = 255, (126, 127)
_REFUSAL = re.compile(r"Permission denied|Host key verification|authentication failures")
# ssh takes the last of two flags and the first of two settings, so the user's go in between.
_FLAGS = ("-a", "-x")
_SETTINGS = (
    "-oRemoteCommand=none",
    "-oClearAllForwardings=yes",
    "-oConnectTimeout=15",
    "-oServerAliveInterval=5",
    "-oServerAliveCountMax=3",
)


class Remote:
    def __init__(
        self,
        host: str,
        folder: str,
        command: str,
        ssh_options: list[str],
        profile: str | None,
        retry_seconds: float,
    ) -> None:
        if not re.fullmatch(r"[^\s-]\S*", host) or not host.isprintable():
            raise UserError(f"{host!r} is not a host. Give a name as for ssh, such as me@server.")
        if not (folder + command).isprintable():
            raise UserError("The folder and the remote command must be printable text.")
        if sys.platform == "win32":
            raise UserError("`remote` doesn't run on Windows itself. Run it in WSL.")
        if not (program := shutil.which("ssh")):
            raise UserError("`remote` needs ssh, which is not on PATH. Install the OpenSSH client.")
        self.host, self.folder, self._program = host, folder, program
        self._command, self._ssh_options = command or DEFAULT_COMMAND, ssh_options
        self._serve = ["serve", "--protocol", str(protocol.VERSION)]
        self._serve += [f"--profile={profile}"] if profile else []
        self._retry_seconds = retry_seconds
        self._first: SshLink | None = None

    def log_in(self) -> None:
        """While the terminal is still ssh's to prompt on."""
        self._first = SshLink(self._serving(), may_prompt=True)
        if not self._first.log_in():
            raise self._explain(*self._first.failure())

    async def connect(self) -> SshLink:
        """The first link, and after it new ones, for as long as trying again could help."""
        pause, deadline = _FIRST_PAUSE, time.monotonic() + self._retry_seconds
        while True:
            link = self._first or SshLink(self._serving("-oBatchMode=yes"), may_prompt=False)
            self._first = None
            with contextlib.ExitStack() as unless_it_answers:
                unless_it_answers.callback(link.close)
                with contextlib.suppress(TimeoutError):
                    if await asyncio.wait_for(link.attach(), _ATTEMPT_SECONDS):
                        unless_it_answers.pop_all()
                        return link
                status, words = await asyncio.to_thread(link.failure)
            if status == _SSH_FAILED and _REFUSAL.search(words):
                raise UserError(
                    f"The link to {self.host} dropped, and ssh can't log in again unasked: {words} "
                    "Leave, and run `openprogram remote` again with -c. Turns go on meanwhile."
                )
            if 0 < (status or 0) < _SSH_FAILED or time.monotonic() > deadline:
                raise self._explain(status, words)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def run_line(self, folder: str, line: str, variables: dict[str, str]) -> "Ran":
        """In the user's shell there, on a terminal that has been lent."""
        from openprogram.term.shell.relay import run_program

        export = shlex.join(["export", *map("=".join, variables.items())])
        # csh has no `export`, and runs the line all the same.
        script = f"{export}; cd {shlex.quote(folder)} && eval {shlex.quote(line)}"
        argv = self._ssh(script, "-t", "-oLogLevel=ERROR")
        return await run_program(argv, os.curdir, dict(os.environ))

    def plugins_to_load(self, named: list[PluginSource]) -> list[PluginSource]:
        """Only names are taken from the other machine, and only for our own built-ins."""
        from openprogram.registry.plugin_sources import installed

        names = {source.name for source in named if source.origin == "builtin"}
        return [each for each in installed() if each.origin == "builtin" and each.name in names]

    def invocation(self, folder: str) -> str:
        """The arguments that lead back to `folder`."""
        words = ["remote", self.host, folder]
        words += [f"--ssh-options={shlex.join(self._ssh_options)}"] * bool(self._ssh_options)
        words += [f"--remote-command={self._command}"] * (self._command != DEFAULT_COMMAND)
        return shlex.join(words)

    def close(self) -> None:
        if self._first:
            self._first.close()

    def _serving(self, *options: str) -> list[str]:
        return self._ssh(f"{self._command} {shlex.join(self._serve)}", "-T", *options)

    def _ssh(self, script: str, *options: str) -> list[str]:
        options = (*_FLAGS, *options, *self._ssh_options, *_SETTINGS)
        return [self._program, *options, "--", self.host, script]

    def _explain(self, status: int | None, words: str) -> UserError:
        if status in _NOT_RUNNABLE:
            return UserError(
                f"{self.host} can't run `{self._command}`. Install openprogram there, or give its "
                "full path with --remote-command, as ssh's PATH is often shorter than a login's."
            )
        words = words.removeprefix("openprogram: ").removeprefix("ssh: ").rstrip(".") or "no answer"
        if status == _SSH_FAILED or status is None:
            check = shlex.join(["ssh", *self._ssh_options, self.host])
            return UserError(f"ssh can't log in to {self.host}: {words}. Get `{check}` to work.")
        return UserError(f"`{self._command} serve` failed on {self.host}: {words}.")
