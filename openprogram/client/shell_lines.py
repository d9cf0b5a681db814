"""`!` lines: run in the user's own shell, and shown to the model with the next message."""

import os
from typing import TYPE_CHECKING

from openprogram.client.launch import Launch
from openprogram.errors import UserError
from openprogram.protocol.items import Attachment
from openprogram.text.controls import one_line

if TYPE_CHECKING:
    from openprogram.term.shell import Ran, Shell

_KEPT = 20
# What a pager draws isn't the command's output: it breaks long lines, and repeats others.
_NO_PAGER = {"GIT_PAGER": "cat", "GH_PAGER": "cat"}


class ShellLines:
    def __init__(self, launch: Launch) -> None:
        self._remote = launch.remote
        self._shell: Shell | None = None
        self.unsent: list[Attachment] = []

    @staticmethod
    def command_in(line: str) -> str:
        if not (command := line.removeprefix("!").strip()):
            raise UserError("Type a command after the !, such as !git status.")
        return command

    def folder(self, cwd: str) -> str:
        """A `cd` lasts from line to line."""
        return self._shell.cwd if self._shell else cwd

    async def run(self, command: str, cwd: str) -> "Ran":
        """The caller has let go of the terminal."""
        from openprogram.term.shell import Shell
        from openprogram.text.credentials import redact

        if self._remote:
            ran = await self._remote.run_line(cwd, command, _NO_PAGER)
        else:
            self._shell = self._shell or Shell(cwd, os.environ | _NO_PAGER)
            ran = await self._shell.run(command)
        cut = "[Earlier output is left out.]" * (ran.tail != ran.output)
        output = "\n".join(filter(None, (cut, ran.tail, f"[exit {ran.status}]")))
        self.unsent.append(Attachment(redact(f"! {one_line(command)}"), redact(output)))
        del self.unsent[:-_KEPT]
        return ran

    def start_afresh(self) -> None:
        """For another session, which may be in another folder."""
        self._shell, self.unsent = None, []
