"""The transcript as lines that are only ever appended, each under its speaker's label."""

import errno
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.text import Text

from openprogram.front import wording
from openprogram.front.approvals import lasting_rules
from openprogram.line.formatting import formatted
from openprogram.protocol.items import (
    Compaction,
    Item,
    Notice,
    Reply,
    ToolCall,
    TurnEnd,
    UserMessage,
)
from openprogram.protocol.transcript import Transcript
from openprogram.text.controls import plain, visible
from openprogram.text.phrases import gist
from openprogram.widgets.block import Block
from openprogram.widgets.markdown import MarkdownStream, markdown_blocks

_OUTPUT_LINES = 5
_LONGEST_SUBJECT, _LONGEST_TASK = 300, 50
_LEVELS = {"info": "dim", "warning": "yellow", "error": "red"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit from within a task, which prints a traceback."""
        self.quiet = True
        raise BrokenPipeError(errno.EPIPE, "the reader has gone")


class Printer:
    def __init__(
        self,
        transcript: Transcript,
        *,
        bare: bool,
        before_printing: Callable[[], None] = lambda: None,
    ) -> None:
        """`bare` leaves out colour and formatting, as a screen reader or a pipe wants."""
        self._transcript, self._before_printing = transcript, before_printing
        self._console = _Console(
            soft_wrap=True, highlight=False, color_system=None if bare else "auto"
        )
        self._formats = (
            not bare and self._console.is_terminal and not self._console.is_dumb_terminal
        )
        self._order, self._session = transcript.order, ""
        self._next = 0  # the first item that isn't wholly printed
        self._printed = 0  # how much of that item's text is
        self._stream = MarkdownStream()
        self._early: set[int] = set()  # items that were printed out of turn
        self._announced: set[int] = set()  # calls that are running, and were said to be
        self.echoed = ""  # a message that the terminal has shown as it was typed

    def say(self, text: str, style: str = "", label: str = "") -> None:
        self._before_printing()
        self._console.print(Text.assemble((label, "bold"), (plain(text), style)))

    def catch_up(self) -> None:
        transcript = self._transcript
        if transcript.order is not self._order:
            if self._session not in ("", transcript.state.id):
                self.say(transcript.state.title or "a new one", label="Session: ")
            self._order, self._next, self._printed = transcript.order, transcript.first, 0
            if self._session and self._session == transcript.state.forked_from:  # seen already
                self._next = _start_of_last_turn(transcript)
            self._session = transcript.state.id
            if transcript.has_older or self._next > transcript.first:
                self.say(wording.EARLIER_ITEMS, "dim")
        while self._next in transcript.numbers():
            item = transcript.numbered(self._next)
            if item.id not in self._early:
                self._print(item)
            if not item.finished:
                self._print_what_is_behind()
                return
            self._early.discard(item.id)
            self._next, self._printed = self._next + 1, 0

    def _print_what_is_behind(self) -> None:
        """Neither a command's answer nor a child's call can wait for a long call to end."""
        behind = range(self._next + 1, self._transcript.numbers().stop)
        for item in map(self._transcript.numbered, behind):
            if (item.id < 0 or item.parent) and item.id not in self._early:
                self._print(item)
                if item.finished:
                    self._early.add(item.id)

    def request(self, call: ToolCall) -> None:
        if call.question:
            self.say(call.question, "yellow", "Question: ")
            return
        subject = "" if call.kind == "execute" else f" {visible(call.subject)}"
        self.say(f"{wording.call_name(call)}{subject}. {call.reason}", "yellow", "Approval: ")
        for line in (call.diff or wording.call_request(call)).splitlines():
            self.say(f"  {visible(line)}", _DIFF_STYLES.get(line[:1], "") if call.diff else "")
        if call.rules:
            self.say(lasting_rules(call), "dim")

    def clear(self) -> None:
        if self._formats:
            self._console.clear()

    def _print(self, item: Item) -> None:
        match item:
            case UserMessage(parent=parent) if parent in self._transcript.calls:
                self._announce(self._transcript.calls[parent])
            case _ if item.parent and not isinstance(item, ToolCall):
                pass
            case Compaction():
                self.say(wording.compacted(item), "dim")
            case UserMessage() if item.text == self.echoed:
                self.echoed = ""
            case UserMessage():
                self.say(item.text, label="You: ")
            case Reply():
                self._reply(item)
            case ToolCall():
                self._call(item)
            case Notice(level="markdown") if self._console.is_terminal:
                self._lay_out(markdown_blocks(item.text))
            case Notice():
                self.say(item.text, _LEVELS.get(item.level, ""))
            case TurnEnd(outcome="failed" | "incomplete"):
                self.say(item.reason, "red", "Error: ")
            case TurnEnd() if words := wording.turn_ending(item):
                self.say(words, "dim")

    def _reply(self, reply: Reply) -> None:
        rest = reply.text[self._printed :]
        ready = rest if reply.finished else rest[: rest.rfind("\n") + 1]
        if not ready.strip() and not (self._formats and reply.finished and self._printed):
            return
        if not self._printed:
            self.say("", label="Agent:")
            self._stream = MarkdownStream()
        self._printed += len(ready)
        if not self._formats:
            self._write(plain(ready).removesuffix("\n") + "\n")
            return
        shown = len(self._stream.finished)
        self._stream.feed(ready)
        if reply.finished:
            self._stream.close()
        self._lay_out(self._stream.finished[shown:])

    def _lay_out(self, blocks: Sequence[Block]) -> None:
        self._write(formatted(blocks, self._console.width, styled=self._formats))

    def _write(self, lines: str) -> None:
        if lines:
            self._before_printing()
            print(lines, end="", flush=True)

    def _announce(self, call: ToolCall) -> None:
        if call.status == "running" and call.id not in self._announced:
            self._announced.add(call.id)
            self._tell_of(call, "is running.", "dim")

    def _call(self, call: ToolCall) -> None:
        if not call.finished:
            if call.kind in ("execute", "fetch", "other"):
                self._announce(call)
            return
        self._announced.discard(call.id)
        failed = "failed" * (call.status == "failed")
        result = ", ".join(filter(None, (failed, wording.call_result(call))))
        self._tell_of(call, f"({result or 'done'})")
        if failed or (call.kind, call.status) == ("execute", "completed"):
            for line in plain(call.output).strip().splitlines()[-_OUTPUT_LINES:]:
                self.say(f"  {line[:500]}", "dim")

    def _tell_of(self, call: ToolCall, news: str, style: str = "") -> None:
        words = (wording.call_name(call), gist(visible(call.subject), _LONGEST_SUBJECT), news)
        parent = self._transcript.calls.get(call.parent)
        label = f"Tool, for “{gist(parent.subject, _LONGEST_TASK)}”: " if parent else "Tool: "
        self.say(" ".join(filter(None, words)), style, label)


def _start_of_last_turn(transcript: Transcript) -> int:
    items = ((number, transcript.numbered(number)) for number in reversed(transcript.numbers()))
    starts = (number for number, item in items if isinstance(item, UserMessage) and not item.parent)
    return next(starts, transcript.first)
