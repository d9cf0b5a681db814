"""What is typed or pasted while no prompt is showing."""

import contextlib
import re
from collections import deque
from collections.abc import Callable

from openprogram.registry.invocation import parse
from openprogram.term.console import open_console
from openprogram.text import graphemes
from openprogram.text.cells import width
from openprogram.text.controls import plain

LONGEST_UNEDITED_LINE = 4095  # bytes. The terminal's driver drops the rest without a word.
CUT = "The terminal cut that line at 4 KB, so it isn't sent."
_REST_OF_A_PASTE_SECONDS = 0.03
_EDITED_BLIND = "Arrow keys don't work during a turn, so that waits for you to check."
_ARROW = re.compile(rb"\x1b[\[O][\d;]*[CDHF]")
_ERASE_LINE, _ERASE_WORD = b"\x15", b"\x17"
_ERASING_KEY = re.compile(b"([\x7f\b%b%b])" % (_ERASE_LINE, _ERASE_WORD))
_END_OF_INPUT = (b"\0", b"\x04")  # a Ctrl+D that was typed ahead arrives as either


class TypeAhead:
    """A line end sends, unless it came with more text, as in a paste."""

    def __init__(self, remark: Callable[[str], None]) -> None:
        self._remark = remark
        self.messages: deque[str] = deque()
        self.draft = self.at_prompt = ""
        self._to_check: list[str] = []
        self.has_ended = self._has_lost_keys = self._is_on_echoed_line = False

    @property
    def unsent(self) -> str:
        return "\n".join(filter(None, (*self.messages, *self._to_check, self.draft)))

    @property
    def command(self) -> str:
        """The first that waits, if any."""
        return next(filter(parse, self.messages), "")

    def listen(self, patience: float = 0, *, echo: bool = False) -> None:
        """Until there is a pause that long."""
        while data := self._burst(patience):
            shown = "" if self._is_on_echoed_line else self._last_line
            for piece in _ERASING_KEY.split(data):
                shown += self._erase(piece) if _ERASING_KEY.match(piece) else self._add(piece)
            if echo:
                print(shown, end="", flush=True)
                self._is_on_echoed_line = bool(self._last_line)
            self._has_lost_keys |= bool(self.draft and _ARROW.search(data))
            if len(data.splitlines()[0]) == LONGEST_UNEDITED_LINE:
                self._remark(CUT)
            elif len(data.splitlines()) == 1 and data.endswith((b"\r", b"\n")):
                self._end_line()

    def leave_echoed_line(self) -> None:
        """So that other output starts on a line of its own. The next key shows this one again."""
        if self._is_on_echoed_line:
            self._is_on_echoed_line = False
            print(flush=True)

    def hold_back(self) -> None:
        """After a stop, nothing goes unseen."""
        self.draft, self._to_check = self.unsent, []
        self.messages.clear()

    def take_draft(self) -> str:
        """All that waits, for the prompt."""
        self.hold_back()
        draft, self.draft, self._has_lost_keys = self.draft, "", False
        return draft

    @property
    def _last_line(self) -> str:
        return self.draft.rpartition("\n")[2]

    def _add(self, data: bytes) -> str:
        self.draft += (text := _as_text(data))
        return text

    def _erase(self, key: bytes) -> str:
        """Within the last line. What is returned erases it on the screen."""
        above, line_end, line = self.draft.rpartition("\n")
        ends = {_ERASE_LINE: 0, _ERASE_WORD: line.rstrip().rfind(" ") + 1}
        end = ends.get(key, graphemes.before(line, len(line)))
        self.draft = above + line_end + line[:end]
        return "\b \b" * width(line[end:])

    def _end_line(self) -> None:
        if self.draft.endswith("\\\n"):
            self.draft = f"{self.draft[:-2]}\n"
            return
        message, self.draft = self.draft.rstrip("\n"), ""
        has_lost_keys, self._has_lost_keys = self._has_lost_keys, False
        if message.strip() and (has_lost_keys or (self._to_check and not parse(message))):
            self._to_check.append(message)
            self._remark(_EDITED_BLIND if has_lost_keys else "That waits behind the earlier line.")
        elif message.strip():
            self.messages.append(message)
            if not parse(message):
                self._remark("That is sent after this turn.")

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
