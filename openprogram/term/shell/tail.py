"""The end of what a command printed, in bounded memory."""

import re
from dataclasses import dataclass

from openprogram.text.controls import plain

_LINES, _CLEAN_BYTES, _RAW_BYTES = 30, 8_000, 64_000
_SCREEN_SWITCH = re.compile(rb"\x1b\[\?(?:\d+;)*(?:1049|1047|47)(?:;\d+)*([hl])")
_BACKSPACE = "\uffff"  # no character, so it can stand for one through `plain`
_UNFINISHED_SWITCH = re.compile(rb"\x1b(?:\[(?:\?[\d;]{0,40})?)?\Z")


@dataclass(frozen=True)
class Ran:
    status: int
    output: str  # the last 64 KB of it

    @property
    def tail(self) -> str:
        lines = self.output.split("\n")[-_LINES:]
        return "\n".join(lines).encode()[-_CLEAN_BYTES:].decode(errors="ignore").lstrip("\n")


class Tail:
    def __init__(self) -> None:
        self.on_alternate_screen = False
        self._kept = self._undecided = b""

    def feed(self, data: bytes) -> None:
        data, self._undecided = self._undecided + data, b""
        if unfinished := _UNFINISHED_SWITCH.search(data):
            data, self._undecided = data[: unfinished.start()], unfinished[0]
        at = 0
        for switch in _SCREEN_SWITCH.finditer(data):
            self._keep(data[at : switch.start()])
            self.on_alternate_screen, at = switch[1] == b"h", switch.end()
        self._keep(data[at:])

    def text(self) -> str:
        return "…" * (len(self._kept) == _RAW_BYTES) + self._clean().rstrip().lstrip("\n")

    def fresh_line(self) -> str:
        """What takes the cursor from the end of the output to the start of an empty line."""
        return "\r\n" if self._clean().rpartition("\n")[2] else "\r"

    def _keep(self, data: bytes) -> None:
        if not self.on_alternate_screen:
            self._kept = (self._kept + data)[-_RAW_BYTES:]

    def _clean(self) -> str:
        return _struck_over(self._kept.decode(errors="replace"))


def _struck_over(text: str) -> str:
    """`plain`, less what a backspace takes back, as in a spinner or where `less` wraps a line."""
    kept: list[str] = []
    for char in plain(text.replace("\b", _BACKSPACE)):
        if char != _BACKSPACE:
            kept.append(char)
        elif kept and kept[-1] != "\n":
            kept.pop()
    return "".join(kept)
