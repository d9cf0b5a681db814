"""Reading lines. What was typed ahead is kept for the composer, and never answers a question."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterator

from openprogram.errors import UserError
from openprogram.line.type_ahead import CUT, LONGEST_UNEDITED_LINE, TypeAhead

_QUIET_SECONDS = 0.5
_SAVE_SECONDS = 0.2


def piped_text(data: bytes) -> str:
    if b"\0" in data:
        raise UserError("stdin is binary or UTF-16. Pipe UTF-8 text, or name the file instead.")
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Keyboard:
    """End of input is `EOFError`."""

    def __init__(
        self, remark: Callable[[str], None], save: Callable[[], None], *, edits_lines: bool
    ) -> None:
        self.is_a_person = sys.stdin.isatty()
        self.ahead = TypeAhead(remark)
        self._save = save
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
        ahead = self.ahead
        ahead.listen()
        if ahead.messages:
            print(label + ahead.messages[0])
            return ahead.messages.popleft()
        if ahead.has_ended:
            raise EOFError
        return self.lines(label, ahead.take_draft())

    def lines(self, label: str, more: str = "") -> str:
        """One line, or several if they are pasted or end in a backslash. `more` starts it."""
        text = ""
        while True:
            whole, line_end, start = more.rpartition("\n")
            if line_end and (self._readline or not text):  # else the terminal has echoed it
                print(label + whole)
            prompt = "\r" * (not self._readline) if line_end or text else label
            text, label = text + whole + line_end, ""
            with self._saving(text, start):
                text += self._read(prompt, start)
            if not (more := self.ahead.rest_of_paste()):
                if not text.endswith("\\"):
                    return text.rstrip("\n")
                text = text[:-1]
            text += "\n"

    def answer(self, label: str, *, secret: bool = False) -> str:
        from getpass import getpass

        return getpass(label) if secret else self._read(label)

    def wait_for_quiet(self) -> None:
        self.ahead.listen(_QUIET_SECONDS)

    @contextlib.contextmanager
    def _saving(self, above: str, start: str) -> Iterator[None]:
        """readline tells of no key, and forgets its line when the terminal closes. So we look."""

        def note(line: str) -> None:
            if self.ahead.at_prompt != (text := above + line.encode(errors="replace").decode()):
                self.ahead.at_prompt = text
                self._save()

        note(start)
        if readline := self._readline:
            signal.signal(signal.SIGALRM, lambda *_: note(readline.get_line_buffer()))
            signal.setitimer(signal.ITIMER_REAL, _SAVE_SECONDS, _SAVE_SECONDS)
        try:
            yield
        finally:
            if readline:
                signal.setitimer(signal.ITIMER_REAL, 0)
            if not sys.stdin.isatty():  # it has closed, which readline may take for Enter
                raise EOFError
            self.ahead.at_prompt = ""
            self._save()

    def _read(self, label: str, start: str = "") -> str:
        if not (readline := self._readline):
            text = input(label + start).encode(errors="replace")
            if len(text) >= LONGEST_UNEDITED_LINE:
                raise UserError(CUT)
            return start + text.decode()
        readline.set_startup_hook(lambda: readline.insert_text(start))
        try:
            return input(label).encode(errors="replace").decode()
        except KeyboardInterrupt:
            self.offer(readline.get_line_buffer().strip())
            raise
