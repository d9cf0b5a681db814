"""Reading lines. What was typed ahead is kept for the composer, and never answers a question."""

import contextlib
import re
import sys

from openprogram.errors import UserError
from openprogram.term.console import open_console
from openprogram.text.controls import plain

_QUIET_SECONDS = 0.5
_REST_OF_A_PASTE_SECONDS = 0.05
_END_OF_INPUT = (b"\0", b"\x04")  # a Ctrl+D that was typed ahead arrives as either


def piped_text(data: bytes) -> str:
    if b"\0" in data:
        raise UserError("stdin is binary or UTF-16. Pipe UTF-8 text, or name the file instead.")
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Keyboard:
    """End of input is `EOFError`."""

    def __init__(self, *, edits_lines: bool) -> None:
        self.is_a_person = sys.stdin.isatty()
        self._ahead = ""  # whole lines, then the start of one
        self._has_ended = False
        self._readline = None
        if self.is_a_person and edits_lines:
            with contextlib.suppress(ImportError):
                import readline

                self._readline = readline

    def offer(self, draft: str) -> bool:
        """Put `draft` one Up away, where lines can be edited."""
        if self._readline and draft:
            self._readline.add_history(draft)
        return bool(self._readline and draft)

    def message(self, label: str) -> str:
        if not self.is_a_person:
            if not (line := sys.stdin.buffer.readline()):
                raise EOFError
            return piped_text(line).rstrip("\r\n")
        self._ahead += self._arriving(0)
        text, is_whole, self._ahead = self._ahead.partition("\n")
        if is_whole:
            print(label + text)
            return text
        if self._has_ended:
            raise EOFError
        text = self._read(label, text)
        while True:
            if pasted := self._arriving(0):  # a line end with more behind it doesn't send
                pasted += self._arriving(_REST_OF_A_PASTE_SECONDS)
                whole, line_end, start = pasted.rpartition("\n")
                print(whole + line_end if self._readline else "\r", end="")  # else it was echoed
                text = f"{text}\n{whole}{line_end}{self._read('', start)}".rstrip("\n")
            elif text.endswith("\\"):
                text = f"{text[:-1]}\n{self._read('')}"
            else:
                return text

    def answer(self, label: str, *, secret: bool = False) -> str:
        from getpass import getpass

        return getpass(label) if secret else self._read(label)

    def wait_for_quiet(self) -> None:
        self._ahead += self._arriving(_QUIET_SECONDS)

    def _arriving(self, patience: float) -> str:
        """What comes until there is a pause that long."""
        console, data = open_console(), b""
        with contextlib.suppress(OSError):
            console.enter_raw()
            try:
                while more := console.read(patience):
                    if b"\x03" in more:
                        raise KeyboardInterrupt
                    data += more
            finally:
                console.leave_raw()
        self._has_ended |= data.endswith(_END_OF_INPUT)
        return plain(re.sub("\r\n?", "\n", data.decode(errors="replace")))

    def _read(self, label: str, start: str = "") -> str:
        if not (readline := self._readline):
            text = start + input(label + start)
        else:
            readline.set_startup_hook(lambda: readline.insert_text(start))
            text = input(label)
        return text.encode(errors="replace").decode()
