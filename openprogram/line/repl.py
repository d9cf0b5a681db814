"""Line mode: one turn at a time, with the same commands and approvals as the screens."""

import asyncio
import contextlib
import sys
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

from openprogram.client import doctor, editing
from openprogram.client.farewell import farewell
from openprogram.client.history_file import HistoryFile
from openprogram.client.launch import Launch
from openprogram.client.store import Client
from openprogram.client.waiting import is_idle, until
from openprogram.errors import UserError
from openprogram.front import wording
from openprogram.front.copying import copy_report, text_to_copy
from openprogram.front.submitting import submission
from openprogram.line.asking import Asker
from openprogram.line.keyboard import Dropped, Keyboard
from openprogram.line.printer import Printer
from openprogram.line.unsent import Unsent
from openprogram.protocol.events import (
    CopyOffered,
    DraftOffered,
    Event,
    ItemChanged,
    Progress,
)
from openprogram.protocol.items import Notice, ToolCall, TurnEnd
from openprogram.protocol.requests import Cancel
from openprogram.registry.invocation import as_typed
from openprogram.term.console import is_interactive, open_console
from openprogram.text.document import Document
from openprogram.text.phrases import count

T = TypeVar("T")


def converse(launch: Launch, *, screen_reader: bool) -> int:
    with _Lines(launch, screen_reader) as lines:
        return lines.converse([*launch.first_lines, launch.prompt])


def run_command(launch: Launch, line: str) -> int:
    with _Lines(launch, screen_reader=False, answers_from_pipe=True) as lines:
        lines.carry_out(line)
    return 0


class _Lines(contextlib.AbstractContextManager["_Lines"]):
    """The event loop runs only between prompts, so reading a line is a plain blocking call."""

    def __init__(
        self, launch: Launch, screen_reader: bool, answers_from_pipe: bool = False
    ) -> None:
        self._launch, self._flag = launch, "--screen-reader" if screen_reader else "--plain"
        self._keyboard = Keyboard(
            self._remark_in_a_turn,
            self._save_draft,
            HistoryFile(launch.home),
            edits_lines=not screen_reader,
        )
        self._client = Client(launch, attended=self._keyboard.is_a_person or answers_from_pipe)
        self._printer = Printer(
            self._client.transcript,
            bare=screen_reader,
            before_printing=self._keyboard.ahead.leave_echoed_line,
        )
        self._asker = Asker(self._printer, self._keyboard)
        self._unsent = Unsent(launch, self._keyboard.ahead)
        self._runner = asyncio.Runner()
        self._link = self._runner.get_loop().create_task(self._client.run())
        self._decided: dict[int, ToolCall] = {}
        self._progress = ""
        self._went_wrong = self._takes_keys = False
        self._client.on_event = self._on_event

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def converse(self, first_lines: list[str]) -> int:
        client, keyboard = self._client, self._keyboard
        self._follow()
        if keyboard.is_a_person:
            self._printer.say("/help lists the commands. Ctrl+D leaves.", "dim", "openprogram: ")
            if client.state.needs_model and not any(first_lines):
                first_lines = ["/setup"]
            keyboard.recall_earlier_runs()
            self._recover_draft(offers_another=not any(first_lines))  # which would take its place
        self._takes_keys = is_interactive()  # never a subcommand, whose pager may want them
        try:
            for line in filter(None, first_lines):
                keyboard.offer(line)  # in case it is refused
                self._send(line)
            while True:
                if (line := self._next_line()).strip():
                    self._printer.echoed = line if keyboard.is_a_person else ""
                    keyboard.remember(line)
                    self._unsent.forget_if_in(line)
                    self._save_draft()
                    self._send(line)
                elif client.transcript.queue and keyboard.is_a_person:
                    self._send("/queue resume")
        except (EOFError, KeyboardInterrupt):
            if keyboard.is_a_person:
                self._save_draft()
                self._printer.say(f"\n{farewell(client.state, self._launch, self._flag)}", "dim")
        return int(self._went_wrong and not keyboard.is_a_person)

    def _next_line(self) -> str:
        """Ctrl+C drops the line, and a second one leaves."""
        keyboard, queue = self._keyboard, self._client.transcript.queue
        if not keyboard.is_a_person:
            return keyboard.message("")
        self._recover_draft()
        if queue:
            paused = f"Paused: {count(len(queue), 'queued message')}."
            self._printer.say(f"{paused} Enter goes on, and /queue edits.", "dim")
        was_warned = False
        while True:
            try:
                return keyboard.message("You: ")
            except KeyboardInterrupt as interrupt:
                if was_warned and not isinstance(interrupt, Dropped):
                    raise
                self._printer.say("\nPress Ctrl+C again to leave.", "dim")
                was_warned = True
            except UserError as error:
                self._printer.say(str(error), "red", "Error: ")

    def _recover_draft(self, *, offers_another: bool = True) -> None:
        other = self._unsent.recover(self._client.state)
        if offers_another and self._keyboard.offer(other):
            self._printer.say(wording.draft_offer("Up", other), "dim")

    def carry_out(self, line: str) -> None:
        if action := self._client.find_action(line):
            self._act(*action)
        elif line.startswith("!") and "\n" not in line and self._keyboard.is_a_person:
            self._run_in_shell(line)
        else:
            self._await(self._client.submit(submission(Document(line))))

    def _send(self, line: str) -> None:
        try:
            self.carry_out(line)
        except UserError as error:
            if self._link.done():
                raise
            if str(error):
                self._printer.say(str(error), "red", "Error: ")
            self._went_wrong = True

    def _act(self, action: str, arguments: str) -> None:
        client = self._client
        actions: dict[str, Callable[[], object]] = {
            "help": lambda: self._await(client.show_help(arguments, offered=actions)),
            "quit": self._leave,
            "clear": self._clear,
            "copy": lambda: self._await(self._copy(arguments)),
            "welcome": lambda: client.show(Notice(wording.WELCOME, "markdown")),
            "reconnect": self._reconnect,
            "doctor": self._examine,
        }
        if action not in actions:
            raise UserError(f"/{action} is for the screens, and this is line mode.")
        actions[action]()

    def _run_in_shell(self, line: str) -> None:
        shell = self._client.shell_lines
        ran = self._runner.run(shell.run(shell.command_in(line), self._client.state.cwd))
        if ran.status:
            self._printer.say(f"exit {ran.status}", "yellow")

    def _leave(self) -> None:
        raise EOFError

    def _reconnect(self) -> None:
        self._client.drop_connection()
        self._printer.say(wording.RECONNECTING, "dim")

    def _clear(self) -> None:
        self._printer.clear()
        self._client.show(Notice(wording.CLEARED))

    def _examine(self) -> None:
        self._went_wrong |= not self._runner.run(doctor.show(self._client, self._launch.home))

    async def _copy(self, what: str) -> None:
        from openprogram.term import clipboard

        text = await text_to_copy(self._client, what)
        copied = await clipboard.copy(text, open_console().write if is_interactive() else None)
        self._printer.say(copy_report(text, copied.confirmed, copied.route), "dim")

    def _await(self, work: Coroutine[Any, Any, object]) -> None:
        self._follow(self._runner.get_loop().create_task(work))

    def _follow(self, *work: asyncio.Task[object]) -> None:
        """Until `work` is done and the session is idle, asking whatever comes up."""
        client, ahead = self._client, self._keyboard.ahead

        def is_over() -> bool:
            return all(task.done() for task in work) and is_idle(client)

        def is_leaving() -> bool:
            return ahead.has_ended and not ahead.messages and client.state.busy

        def command() -> str:
            """As on the screens, one that is typed during a turn runs at once."""
            return ahead.command if client.state.busy and not client.is_submitting else ""

        def needs_us() -> object:
            return is_over() or client.question or command() or self._approval() or is_leaving()

        while True:
            try:
                with self._listening():
                    self._runner.run(until(client, needs_us, self._link, *work))
                if is_leaving():
                    raise EOFError
                if question := client.question:
                    self._runner.run(_call(client.answer, self._asker.answer(question)))
                elif line := command():
                    ahead.messages.remove(line)
                    session = client.state.id
                    self._send(line)
                    if client.state.id != session:  # what waits was meant for the one that is left
                        ahead.hold_back()
                elif call := self._approval():
                    self._decided[call.id] = call
                    self._decide(call)
                else:
                    return
            except KeyboardInterrupt:
                if not self._keyboard.is_a_person or client.link != "connected":
                    raise
                self._printer.say("")
                ahead.hold_back()
                client.question = None
                self._runner.run(_call(client.post, Cancel()))

    @contextlib.contextmanager
    def _listening(self) -> Iterator[None]:
        """Only as it arrives can a paste be told from lines that were typed."""

        def listen(echo: bool) -> None:
            self._keyboard.ahead.listen(echo=echo)
            self._save_draft()
            self._client.notify()

        with contextlib.ExitStack() as stack:
            if self._keyboard.is_a_person and sys.platform != "win32":
                if self._takes_keys:
                    from openprogram.line.key_by_key import key_by_key

                    stack.enter_context(key_by_key())
                    stack.callback(self._keyboard.ahead.leave_echoed_line)
                    listen(echo=False)  # the terminal has shown these
                self._runner.get_loop().add_reader(0, listen, self._takes_keys)
                stack.callback(self._runner.get_loop().remove_reader, 0)
            yield

    def _save_draft(self) -> None:
        self._unsent.save(self._client.state)

    def _remark_in_a_turn(self, text: str) -> None:
        if self._client.state.busy or self._client.is_submitting:
            self._printer.say(text, "dim")

    def _approval(self) -> ToolCall | None:
        waiting = self._client.transcript.waiting() if self._keyboard.is_a_person else []
        return next((call for call in waiting if self._decided.get(call.id) is not call), None)

    def _decide(self, call: ToolCall) -> None:
        decision = self._asker.decide(call, lambda: self._runner.run(editing.edited(call)))
        try:
            self._runner.run(self._client.request(decision))
        except UserError as error:  # another window was first
            self._printer.say(str(error), "yellow")

    def _on_event(self, event: Event) -> None:
        self._printer.catch_up()
        match event:
            case DraftOffered(text) if self._keyboard.is_a_person:
                self._keyboard.ahead.draft += text
            case DraftOffered(text):
                self._printer.say(text, label="Try: ")
            case CopyOffered(text):
                self._printer.say(text)
            case Progress(label, fraction):
                words = label if fraction is None else f"{label}: {int(fraction * 10) * 10}%"
                if words != self._progress:
                    self._progress = words
                    self._printer.say(words, "dim")
            case ItemChanged(TurnEnd(outcome, unsent=unsent)) if outcome != "completed":
                self._went_wrong = True
                if outcome == "interrupted":
                    self._keyboard.ahead.hold_back()
                if self._keyboard.offer("\n".join(map(as_typed, unsent))):
                    self._printer.say("Up brings your message back.", "dim")
            case ItemChanged(ToolCall(status="refused")):
                self._went_wrong = True


async def _call(function: Callable[[T], None], argument: T) -> None:
    function(argument)
