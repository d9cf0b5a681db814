"""Stopping a command's processes even if the worker is killed."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil

from openprogram.processes import descendants

# Only the worker holds this shell's input, so the input ends early only if the worker dies.
_WATCH = 'read session; read released || exec "$@" "$session"'


class Lifeline:
    """Make it before the command starts, in a session of its own and with `variables` set.

    Making it, `release` and `let_go` block.
    """

    def __init__(self) -> None:
        marker = f"OPENPROGRAM_COMMAND_{os.urandom(8).hex()}"
        self.variables = {marker: "1"}
        self.family = descendants.Descendants(None, marker, older=set(psutil.pids()))
        reaper = (sys.executable, "-P", descendants.__file__, marker)
        self._watcher = subprocess.Popen(
            ("/bin/sh", "-c", _WATCH, "lifeline", *reaper),
            cwd="/",
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def attach(self, session: int) -> None:
        self.family.session = session
        assert self._watcher.stdin
        with suppress(BrokenPipeError):
            self._watcher.stdin.write(b"%d\n" % session)

    def release(self) -> int:
        """Stops what is left of the command, and returns how many processes that was."""
        stopped = self.family.stop()
        self.let_go()
        return stopped

    def let_go(self) -> None:
        """What is left of the command may run on."""
        self._watcher.communicate(b"\n\n")
