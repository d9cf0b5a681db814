"""`--print`: one turn. Only the answer goes to stdout."""

import asyncio
import contextlib
import os
import signal
import stat
import sys
import threading
from collections.abc import Callable
from itertools import dropwhile

from openprogram.client.launch import Launch
from openprogram.client.store import Client
from openprogram.client.waiting import is_idle, until
from openprogram.errors import UserError
from openprogram.front import wording
from openprogram.front.submitting import submission
from openprogram.line.keyboard import piped_text
from openprogram.protocol.events import Attached, Event, ItemChanged, Shown
from openprogram.protocol.items import (
    Compaction,
    Item,
    Notice,
    Reply,
    ToolCall,
    TurnEnd,
    UserMessage,
)
from openprogram.protocol.requests import Cancel, Submit
from openprogram.registry import invocation
from openprogram.text.controls import plain
from openprogram.text.document import Chip, Document
from openprogram.text.phrases import gist

MAX_STDIN_BYTES = 16 << 20
_STDIN_PATIENCE = 3.0


def run_once(launch: Launch, *, as_json: bool, wait_for_stdin: bool) -> int:
    piped = _read_stdin(None if wait_for_stdin or not launch.prompt else _STDIN_PATIENCE)
    both = launch.prompt.strip() and piped.strip()
    prompt = Document.of(
        [launch.prompt, "\n\n", Chip("", piped)] if both else [launch.prompt or piped]
    )
    if not prompt.text.strip():
        raise UserError("--print needs a prompt, as an argument or on stdin.")
    if launch.first_lines:
        raise UserError("With --print, --resume needs an id, and --demo has nothing to show.")
    client = Client(launch, attended=False)
    write_json = None
    if as_json:
        from openprogram.line.json_lines import JsonLines

        write_json = JsonLines(launch.home).write
    run, action = _Run(client, write_json), client.find_action(prompt.text)
    if action and action[0] == "doctor":
        return asyncio.run(run.examine(launch.home))
    return asyncio.run(run.answer(submission(prompt, steer=False), bool(launch.mode)))


class _Run:
    def __init__(self, client: Client, write_json: Callable[[Event], None] | None) -> None:
        self._client, self._write_json = client, write_json
        self._told: set[str] = set()
        self._items: dict[int, Item] = {}
        self._is_ours = False  # a resumed session may first finish someone else's turn
        self._first_id = 0
        self._awaited = ""  # our message, if another turn was running when it was sent
        client.on_event = self._on_event

    async def answer(self, prompt: Submit, has_chosen_a_mode: bool) -> int:
        client, this = self._client, asyncio.current_task()
        link = asyncio.create_task(client.run())
        with contextlib.suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(
                signal.SIGTERM, lambda: this and this.cancel()
            )
        try:
            # A command such as /status or /cancel is meant for a running turn, so it doesn't wait.
            is_command = invocation.parse(prompt.text) is not None
            await until(
                client, lambda: is_idle(client) or (is_command and client.link == "connected"), link
            )
            if client.state.mode in ("yolo", "full-access") and not has_chosen_a_mode:
                _complain(f"this session is in {client.state.mode} mode. --mode changes that.")
            self._is_ours, was_busy = True, client.state.busy
            self._first_id = max(client.transcript.order, default=0) + 1
            if action := client.find_action(prompt.text):
                await self._act(*action)
            else:
                self._awaited = prompt.text if was_busy else ""
                sent = asyncio.create_task(client.submit(prompt))
                await until(client, lambda: sent.done() and self._is_over(), link, sent)
        except asyncio.CancelledError:
            if self._is_ours and client.link == "connected":
                await asyncio.wait_for(client.request(Cancel()), 2)
            return 130
        return self._conclude()

    async def examine(self, home: str) -> int:
        """It waits for no turn, and needs no worker."""
        from openprogram.client import doctor

        self._is_ours = True
        self._client.spawn(self._client.run())
        return int(not await doctor.show(self._client, home))

    async def _act(self, action: str, arguments: str) -> None:
        if action != "help":
            raise UserError(f"/{action} works only in a terminal.")
        await self._client.show_help(arguments, offered=("help", "doctor"))

    def _on_event(self, event: Event) -> None:
        if self._write_json and (self._is_ours or isinstance(event, Attached)):
            self._write_json(event)
        match event:
            case Attached(page=page) if self._is_ours:
                self._items |= {item.id: item for item in page.items if item.id >= self._first_id}
            case Shown(Notice(text, "warning" | "error")) | ItemChanged(Notice(text)):
                if text not in self._told:  # a rewind tells both sessions
                    self._told.add(text)
                    _complain(text)
            case Shown(Notice(text)) if not self._write_json:
                print(plain(text))
            case ItemChanged(Compaction() as made):
                _complain(wording.compacted(made))
            case ItemChanged(item) if self._is_ours and item.id >= self._first_id:
                self._items[item.id] = item

    def _own_turn(self) -> list[Item]:
        """Other turns may run before and after it."""
        items = list(self._items.values())
        if self._awaited:
            items = list(dropwhile(lambda item: not self._is_awaited(item), items))
        ends = (at for at, item in enumerate(items, 1) if isinstance(item, TurnEnd))
        return items[: next(ends, None)]

    def _is_awaited(self, item: Item) -> bool:
        """A command such as /plan sends its arguments."""
        called = invocation.parse(self._awaited)
        texts = (invocation.unescape(self._awaited), called and called.arguments)
        return isinstance(item, UserMessage) and item.text in texts

    def _is_over(self) -> bool:
        if is_idle(self._client):
            return True
        if items := self._own_turn():
            return isinstance(items[-1], TurnEnd)
        waiting = (queued.message for queued in self._client.transcript.queue)
        return bool(self._awaited) and not any(map(self._is_awaited, waiting))

    def _conclude(self) -> int:
        items = self._own_turn()
        said = [item for item in items if isinstance(item, Reply | ToolCall)]
        own = [
            item for item in said if not item.parent and (isinstance(item, Reply) or item.call_id)
        ]
        last = [item for item in own if item.step == own[-1].step]
        answer = "\n\n".join(
            each.text for each in last if isinstance(each, Reply) and not each.discarded
        )
        if answer and not self._write_json:
            sys.stdout.buffer.write(plain(answer).rstrip().encode() + b"\n")
        refused = [call for call in said if isinstance(call, ToolCall) and call.status == "refused"]
        for call in refused:
            _complain(
                f"{wording.call_name(call)} {gist(call.subject, 200)} was refused, as nobody could "
                f"approve it. {call.reason} --mode can allow it."
            )
        ends = [item for item in items if isinstance(item, TurnEnd)]
        for end in ends:
            if end.reason or end.outcome != "completed":
                _complain(wording.turn_ending(end))
        has_failed = items and not ends and self._client.state.status == "failed"
        return int(bool(refused or has_failed or any(end.outcome != "completed" for end in ends)))


def _complain(text: str) -> None:
    print(f"openprogram: {plain(text)}", file=sys.stderr)


def _read_stdin(patience: float | None) -> str:
    """A pipe that stays open and silent, as some callers leave it, mustn't hang the turn."""
    if sys.stdin.isatty() or stat.S_ISCHR(os.fstat(0).st_mode):
        return ""
    first: list[bytes] = []
    reader = threading.Thread(target=lambda: first.append(os.read(0, 1 << 16)), daemon=True)
    reader.start()
    reader.join(patience)
    if not first:
        _complain(
            f"nothing came on stdin in {patience:.0f} s, so it is left out. --wait-for-stdin waits."
        )
        return ""
    data = first[0] and first[0] + sys.stdin.buffer.read(MAX_STDIN_BYTES)
    if len(data) > MAX_STDIN_BYTES:
        raise UserError(
            f"stdin is over {MAX_STDIN_BYTES >> 20} MiB. Name the file in the prompt instead."
        )
    return piped_text(data)
