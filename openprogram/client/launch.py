"""What a front end starts with, and starting the worker. On the start-up path."""

from __future__ import annotations

import os
import sys

from openprogram.settings import address
from openprogram.settings.home import log_path
from openprogram.text.phrases import home_relative

TYPE_CHECKING = False  # `typing` would slow the start
if TYPE_CHECKING:
    from typing import Any

    from openprogram.client.remote import Remote

# The worker serves every project, so it must not keep one project's variables.
_INHERITED = ("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "TZ", "PYTHONPATH")
_MAX_LOG_BYTES = 4 << 20


class Launch:
    def __init__(self, home: str, cwd: str) -> None:
        self.home, self.cwd = home, cwd
        self.worker_pid: int | None = None  # of a worker that this process has just started
        self.session = self.model = self.agent = self.theme = self.prompt = ""
        self.latest = self.observe = False
        self.mode: str | None = None
        self.added_folders: list[str] = []
        self.first_lines: list[str] = []  # commands to run before the prompt
        self.remote: Remote | None = None  # where the worker is, unless it is on this machine

    def session_choices(self) -> dict[str, Any]:
        """The fields of the first `Open` that the command line decides."""
        names = ("session", "latest", "model", "agent", "mode", "added_folders", "observe")
        return {name: getattr(self, name) for name in names}

    def place(self, folder: str) -> str:
        """One of the worker's folders, as the user should see it."""
        return f"{self.remote.host}:{folder}" if self.remote else home_relative(folder)


def start_worker_if_down(home: str) -> int | None:
    """Only a head start: if a stale address fools this, connecting finds out."""
    return None if address.read(home) else start_worker(home)


def start_worker(home: str) -> int | None:
    """The new process's id, where it can be waited for. Of two that race, one exits at once."""
    path = log_path(home, "worker.log")
    if os.path.exists(path) and os.path.getsize(path) > _MAX_LOG_BYTES:
        os.replace(path, f"{path}.old")
    # -P keeps the user's folder off sys.path.
    command = [sys.executable, "-P", "-m", "openprogram.worker", home]
    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        if sys.platform == "win32":
            import subprocess

            detached = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, creationflags=detached
            )
            return None
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, log, 1),
            (os.POSIX_SPAWN_DUP2, log, 2),
        ]
        return os.posix_spawn(command[0], command, environment, file_actions=streams)
    finally:
        os.close(log)
