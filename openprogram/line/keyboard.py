"""Reading lines. What was typed ahead is kept for the composer, and never answers a question."""

import contextlib
import locale
import signal
import sys
from collections.abc import Callable, Iterator

from openprogram.client.history_file import HistoryFile
from openprogram.errors import UserError
from openprogram.line.type_ahead import CUT, LONGEST_UNEDITED_LINE, TypeAhead
from openprogram.registry.invocation import parse
from openprogram.text.document import Document

_QUIET_SECONDS = 0.5
_SAVE_SECONDS = 0.2
_FIXED_DRAFT = "Enter sends this draft, with what you add. Ctrl+C drops it."


class Dropped(KeyboardInterrupt):
    """Ctrl+C at a prompt that held something."""


class _Resumed(BaseException):
    """The shell has had the terminal, as after Ctrl+Z."""


def piped_text(data: bytes) -> str:
    if b"\0" in data:
        raise UserError("stdin is binary or UTF-16. Pipe UTF-8 text, or name the file instead.")
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Keyboard:
    """End of input is `EOFError`."""

    def __init__(
        self,
        remark: Callable[[str], None],
        save: Callable[[], None],
        history: HistoryFile,
        *,
        edits_lines: bool,
    ) -> None:
        self.is_a_person = sys.stdin.isatty()
        self.ahead = TypeAhead(remark)
        self._save, self._history = save, history
        self._readline = None
        if self.is_a_person and edits_lines:
            with contextlib.suppress(ImportError):
                import readline

                self._readline = readline
                readline.set_auto_history(False)  # it would keep answers, and split a paste

    def recall_earlier_runs(self) -> None:
        if self._readline:
            for entry in self._history.load():
                self.offer(entry.expanded())

    def remember(self, text: str) -> None:
        """For Up, in this run and in later ones."""
        if self.is_a_person:
            self.offer(text)
            self._history.add(Document(text))

    def offer(self, draft: str) -> bool:
        """Put `draft` one Up away, where lines can be edited."""
        if self._readline and draft:
            self._readline.add_history(_for_readline(draft))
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
        if self._readline or not ahead.unsent:
            return self.lines(label, ahead.take_draft())
        return self._added_to(ahead.take_draft(), label)

    def _added_to(self, draft: str, label: str) -> str:
        """The draft can't be erased here, so a command runs by itself and leaves it waiting."""
        print(_FIXED_DRAFT)
        text = self.lines(label, draft)
        if draft[-1].isspace() or not parse(added := text.removeprefix(draft)):
            return text
        self.ahead.draft = draft
        return added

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
            if self.ahead.at_prompt != (text := above + _valid(line)):
                self.ahead.at_prompt = text
                self._save()

        note(start)
        if readline := self._readline:
            signal.signal(signal.SIGALRM, lambda *_: note(readline.get_line_buffer()))
            signal.setitimer(signal.ITIMER_REAL, _SAVE_SECONDS, _SAVE_SECONDS)
        try:
            yield
        except KeyboardInterrupt:
            if text := (above + _valid(readline.get_line_buffer() if readline else start)).strip():
                self.remember(text)
                raise Dropped from None
            raise
        except EOFError:
            if sys.stdin.isatty():  # Ctrl+D, below the lines of a paste
                self.ahead.draft += above
            raise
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
        readline.set_startup_hook(lambda: readline.insert_text(_for_readline(start)))
        try:
            with _interrupted_by_resuming():
                return _valid(input(label))
        except _Resumed:
            return self._read(label, _valid(readline.get_line_buffer()))
        finally:
            readline.set_startup_hook()


@contextlib.contextmanager
def _interrupted_by_resuming() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _Resumed

    usual = signal.signal(signal.SIGCONT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGCONT, usual)


def _for_readline(text: str) -> str:
    """It encodes by the locale, which under LC_ALL=C is narrower than the terminal's encoding."""
    typed = text.replace("\0", "").encode(sys.stdin.encoding, "replace")
    return typed.decode(locale.getencoding(), "surrogateescape")


def _valid(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")
