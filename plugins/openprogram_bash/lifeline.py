"""Stopping a command's processes even if the worker is killed."""

import subprocess
from contextlib import suppress

from openprogram.api import Descendants

# Only the worker holds this shell's input, so the input ends early only if the worker dies.
_WATCH = 'read session; read released || exec "$@" "$session"'


class Lifeline:
    """Make it before the command starts. Making it and `release` block."""

    def __init__(self) -> None:
        self.family = Descendants.to_come()
        self._watcher = subprocess.Popen(
            ("/bin/sh", "-c", _WATCH, "lifeline", *self.family.stop_command),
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
        self._watcher.communicate(b"\n\n")
        return stopped
