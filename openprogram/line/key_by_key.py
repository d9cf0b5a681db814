"""Taking each key as it is typed. The terminal would keep the line, and lose it on closing."""

import contextlib
import signal
import termios
import tty
from collections.abc import Iterator


@contextlib.contextmanager
def key_by_key() -> Iterator[None]:
    """Nothing is echoed meanwhile. Ctrl+C and Ctrl+Z work as ever."""

    def take_over(*_: object) -> None:
        with contextlib.suppress(termios.error):  # a terminal that closes sends SIGCONT too
            tty.setcbreak(0, termios.TCSANOW)

    try:
        modes = termios.tcgetattr(0)
    except termios.error:  # it has closed
        raise EOFError from None
    take_over()
    on_resuming = signal.signal(signal.SIGCONT, take_over)
    try:
        yield
    finally:
        signal.signal(signal.SIGCONT, on_resuming)
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, modes)
