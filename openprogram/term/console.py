"""The seam between us and the operating system's terminal calls."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # `typing` would slow the start
if TYPE_CHECKING:
    from collections.abc import Callable


class Console:
    """Standard input and output, as bytes. Failures are `OSError`s."""

    def enter_raw(self) -> None:
        raise NotImplementedError

    def leave_raw(self) -> None:
        raise NotImplementedError

    def read(self, timeout: float | None) -> bytes | None:
        """What has arrived, or None after `timeout` or `wake`. Empty once the terminal is gone."""
        raise NotImplementedError

    def wake(self) -> None:
        """End a waiting `read`, from any thread."""
        raise NotImplementedError

    def watch(
        self,
        on_bytes: Callable[[bytes], None],
        on_resize: Callable[[], None],
        on_continue: Callable[[], None],
        on_end: Callable[[int], None],
    ) -> Callable[[], None]:
        """Report on the running event loop until the returned function is called."""
        raise NotImplementedError

    def can_suspend(self) -> bool:
        return False

    def suspend(self) -> None:
        """Stop this job. Returns once it is in the foreground again."""
        raise NotImplementedError

    def size(self) -> tuple[int, int]:
        columns, lines = os.get_terminal_size(1)
        return columns or 80, lines or 24

    def write(self, text: str) -> None:
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()


def is_interactive() -> bool:
    return os.isatty(0) and os.isatty(1) and os.environ.get("TERM") != "dumb"


_opened: list[Console] = []  # `functools` would slow the start


def open_console() -> Console:
    """The same one each time, as it holds descriptors."""
    if not _opened:
        if sys.platform == "win32":
            from openprogram.term.windows import WindowsConsole as OwnConsole
        else:
            from openprogram.term.posix import PosixConsole as OwnConsole
        _opened.append(OwnConsole())
    return _opened[0]
