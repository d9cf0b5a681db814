"""What is typed or pasted while no prompt is showing."""

import contextlib
import re
from collections import deque

from openprogram.term.console import open_console
from openprogram.text.controls import plain

_REST_OF_A_PASTE_SECONDS = 0.03
_END_OF_INPUT = (b"\0", b"\x04")  # a Ctrl+D that was typed ahead arrives as either


class TypeAhead:
    """A line end sends, unless it came with more text, as in a paste."""

    def __init__(self) -> None:
        self.messages: deque[str] = deque()
        self.draft = ""
        self.has_ended = False

    def listen(self, patience: float = 0) -> None:
        """Until there is a pause that long."""
        while data := self._burst(patience):
            self.draft += (text := _as_text(data))
            if text.endswith("\n") and text.count("\n") == 1:
                self.messages.append(self.draft.rstrip("\n"))
                self.draft = ""

    def rest_of_paste(self) -> str:
        """What came along with the line end that was just read."""
        return _as_text(self._burst(0))

    def _burst(self, patience: float) -> bytes:
        console, data = open_console(), b""
        with contextlib.suppress(OSError):
            console.enter_raw()
            try:
                while more := console.read(_REST_OF_A_PASTE_SECONDS if data else patience):
                    data += more
                self.has_ended |= more == b""  # the terminal has hung up
            finally:
                console.leave_raw()
        if b"\x03" in data:
            raise KeyboardInterrupt
        self.has_ended |= data.endswith(_END_OF_INPUT)
        return data


def _as_text(data: bytes) -> str:
    return plain(re.sub("\r\n?", "\n", data.decode(errors="replace")))
