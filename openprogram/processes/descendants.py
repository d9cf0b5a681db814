"""Finding and stopping everything that a command started. The lifeline runs this as a script."""

import os
import sys
import time
from collections.abc import Set
from contextlib import suppress

import psutil

_GRACE_SECONDS = 0.5  # time to remove lock files and the like
_GIVE_UP_SECONDS = 1.5  # some can't be killed: another user's, or one stuck on a disk
_POLL_SECONDS = 0.005


class Descendants:
    """Those in the command's session, those that left it but carry `marker`, and their children.

    Its methods block.
    """

    def __init__(
        self, session: int | None, marker: str = "", older: Set[int] = frozenset()
    ) -> None:
        self.marker, self.session, self._older = marker, session, older
        self._known: set[psutil.Process] = set()

    def wait_for_leader(self, seconds: float) -> None:
        """Without reaping it, so its parent still gets its exit code."""
        deadline = time.monotonic() + seconds
        leader = [process for process in self._living() if process.pid == self.session]
        while any(map(_is_alive, leader)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def stop(self, grace_seconds: float = _GRACE_SECONDS) -> int:
        """SIGTERM, and then SIGKILL. Returns how many there were."""
        kill_at = time.monotonic() + grace_seconds
        asked: set[psutil.Process] = set()
        while (living := self._living()) and time.monotonic() < kill_at + _GIVE_UP_SECONDS:
            cleaning_up = set(asked)  # what these start is part of that, as in a shell's trap
            for process in living:
                with suppress(psutil.Error):
                    if time.monotonic() > kill_at:
                        process.kill()
                    # bubblewrap leaves by itself, after the last process in it.
                    elif process not in asked and process.name() != "bwrap":
                        if cleaning_up and cleaning_up.intersection(process.parents()):
                            continue
                        asked.add(process)
                        process.terminate()
            time.sleep(_POLL_SECONDS)
        return len(asked)

    def _living(self) -> list[psutil.Process]:
        """Oldest first, so that a shell can't go on to its next command when a child ends."""
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if pid != os.getpid() and self._belongs(pid):
                    self._known.add(psutil.Process(pid))
        return sorted(filter(_is_alive, self._known), key=_age_order)

    def _belongs(self, pid: int) -> bool:
        if os.getsid(pid) == self.session:
            return True
        if pid in self._older:
            return False
        process = psutil.Process(pid)
        is_a_child = process.ppid() == self.session or process.parent() in self._known
        return is_a_child or self.marker in process.environ()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _age_order(process: psutil.Process) -> tuple[float, int]:
    try:
        return process.create_time(), process.pid
    except psutil.Error:
        return 0.0, process.pid


if __name__ == "__main__":
    marker, session = sys.argv[1:]
    Descendants(int(session) if session else None, marker).stop()
