"""A script that runs an agent, and outlives it to stop all that it started.

Its arguments are a file descriptor and the command. Only the worker holds that pipe's other end,
so it closes when the worker lets go or is killed.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time

_GRACE_SECONDS = 1.0  # to leave by itself, and again after SIGTERM
_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: int, command: list[str]) -> int:
    if sys.platform == "linux":  # orphans become our children, even those that left the session
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        agent = subprocess.Popen(command)
    except OSError as error:
        print(f"{command[0]} can't be run: {error.strerror}.", file=sys.stderr)
        return 126
    codes: list[int] = []
    is_over = threading.Event()

    def reap() -> None:
        while (ended := os.wait())[0] != agent.pid:
            pass
        codes.append(os.waitstatus_to_exitcode(ended[1]))
        is_over.set()

    def watch() -> None:
        os.read(lifeline, 1)
        time.sleep(_GRACE_SECONDS)
        is_over.set()

    signal.signal(signal.SIGTERM, lambda *_: is_over.set())
    for job in (reap, watch):
        threading.Thread(target=job, daemon=True).start()
    is_over.wait()
    from openprogram.api import Descendants  # only now, as the API doubles this script's memory

    Descendants(session=os.getpid()).stop(_GRACE_SECONDS)
    code = codes[0] if codes else -signal.SIGKILL
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
