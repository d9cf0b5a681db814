"""A loaded session. Every change is committed to the log before any client hears of it."""

import asyncio
import functools
import itertools
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from openprogram.agent.held_history import HeldHistory
from openprogram.agent.journal import AnyItem
from openprogram.errors import UserError
from openprogram.protocol.events import (
    Attached,
    Durable,
    ItemChanged,
    Page,
    QueueChanged,
    SessionEvent,
    StateChanged,
)
from openprogram.protocol.items import Item, ToolCall, UserMessage
from openprogram.protocol.requests import Decide
from openprogram.protocol.state import Mode, Queued, SessionState
from openprogram.worker.live_text import LiveText
from openprogram.worker.log import EventLog

T = TypeVar("T")
Listener = Callable[[SessionEvent], None]
_MODE_SETTLES_SECONDS = 0.8


class Session:
    """It enters the log with its first item, so opening the app and leaving stores nothing."""

    def __init__(
        self,
        log: EventLog,
        state: SessionState,
        queue: Sequence[Queued],
        on_lull: Callable[[], None],  # some work has ended, or waits for an answer
    ) -> None:
        self.state, self.queue = state, list(queue)
        self.listeners: list[Listener] = []
        self.memory: dict[str, Any] = {}
        self.work: set[asyncio.Task[Any]] = set()
        self.live = LiveText(self.broadcast, functools.partial(log.save_partial_text, state.id))
        self.partial_text = functools.partial(log.partial_text, state.id)
        self.open_turn = functools.partial(log.open_turn, state.id)
        self._log, self._on_lull = log, on_lull
        self._seq, self.last_id = log.last_numbers(state.id)
        self._history: HeldHistory | None = None  # read when a turn first needs it
        self._mode_is_steady = asyncio.Event()
        self._mode_is_steady.set()
        self._settling: asyncio.TimerHandle | None = None
        self._approvals: dict[int, tuple[asyncio.Future[Decide | None], Callable[[], object]]] = {}

    @property
    def is_in_use(self) -> bool:
        return bool(self.listeners or self.work)

    def keep(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        """Stay loaded until `task` ends."""

        def release(_: object) -> None:
            self.work.discard(task)
            self._on_lull()

        self.work.add(task)
        task.add_done_callback(release)
        return task

    def attach(self, listener: Listener) -> None:
        page = self._log.page(self.state.id)
        going_on = self.open_turn() if self.state.busy else []
        oldest = next((item.id for item in going_on if not item.finished), None)
        while oldest and page.has_older and page.items[0].id > oldest:  # such as a waiting call
            older = self._log.page(self.state.id, page.items[0].id)
            page = Page(older.items + page.items, older.has_older)
        items = [self.live.as_sent(item) for item in page.items]
        listener(Attached(self.state, Page(items, page.has_older), self.queue))
        self.listeners.append(listener)

    def broadcast(self, event: SessionEvent) -> None:
        for listener in self.listeners:
            listener(event)

    def commit(
        self,
        items: Sequence[Item] = (),
        queue: list[Queued] | None = None,
        key: str = "",
        **fields: Any,
    ) -> list[Item]:
        """Store items, a new queue and changes of state in one step. New items get their ids."""
        new_ids = itertools.count(self.last_id + 1)
        items = [
            item if item.id else replace(item, id=next(new_ids), at=time.time()) for item in items
        ]
        state = replace(self.state, **{"updated": time.time(), **fields}) if fields else self.state
        changes: list[Durable] = [ItemChanged(item) for item in items]
        changes += [] if queue is None else [QueueChanged(queue)]
        changes += [StateChanged(state)] if fields else []
        if items or self._seq:
            changes = [replace(each, seq=seq) for seq, each in enumerate(changes, self._seq + 1)]
            self._log.commit(state, changes, key)
            self._seq += len(changes)
        self.state, self.last_id = state, max([self.last_id, *(item.id for item in items)])
        self.queue = self.queue if queue is None else queue
        for item in items:
            self.live.forget(item.id)
            if self._history:
                self._history.put(item)
        for change in changes:
            self.broadcast(change)
        if "mode" in fields or "allowed" in fields:
            self._settle_approvals()
        return items

    def history(self) -> list[Item]:
        self._history = self._history or HeldHistory(self._log.items(self.state.id))
        return self._history.items()

    def items(self, after: int = 0) -> list[Item]:
        return list(self._log.items(self.state.id, after))

    def waiting(self) -> list[ToolCall]:
        calls = self.open_turn() if self._approvals else []
        return [call for call in calls if isinstance(call, ToolCall) and call.status == "waiting"]

    def notes_with(self, unsent: Sequence[UserMessage]) -> list[str]:
        """For the next message, with those of messages that the model won't get."""
        theirs = (note for message in unsent for note in message.notes)
        return list(dict.fromkeys([*theirs, *self.state.for_model]))

    def add(self, item: AnyItem) -> AnyItem:
        return cast(AnyItem, self.commit([item])[0])

    def change(self, item: AnyItem, **fields: Any) -> AnyItem:
        return self.add(replace(item, **fields))

    def update(self, **fields: Any) -> None:
        self.commit(**fields)

    def amend(self, **fields: Any) -> None:
        """An update that is no use of the session, and so doesn't make it the latest one."""
        self.update(**fields, updated=self.state.updated)

    def set_activity(self, activity: str) -> None:
        if activity != self.state.activity:
            self.state = replace(self.state, activity=activity)
            self.broadcast(StateChanged(self.state))

    def stream_text(self, item: int, text: str) -> None:
        self.live.add_text(item, text)

    def stream_output(self, item: int, tail: str) -> None:
        self.live.set_output(item, tail)

    def take_steering(self) -> UserMessage | None:
        if not (steering := [queued.message for queued in self.queue if queued.steer]):
            return None
        stored = self.commit(steering, [queued for queued in self.queue if not queued.steer])
        return cast(UserMessage, stored[-1])

    async def decision(self, call: ToolCall, still_needed: Callable[[], object]) -> Decide | None:
        answer: asyncio.Future[Decide | None] = asyncio.get_running_loop().create_future()
        self._approvals[call.id] = answer, still_needed
        try:
            self.update(status="waiting")
            self._on_lull()
            decision = await answer
        finally:
            del self._approvals[call.id]
        if not self._approvals:
            self.update(status="running")
        asyncio.get_running_loop().call_soon(self._settle_approvals)  # it may have added a rule
        return decision

    def decide(self, decision: Decide) -> None:
        """The first answer wins."""
        answer, _ = self._approvals.get(decision.item, (None, None))
        if not answer or answer.done():
            raise UserError("That is already settled.")
        answer.set_result(decision)

    def cycle_to(self, mode: Mode) -> None:
        """Shift+Tab passes through modes. Only the one that it stops on may judge a call."""

        def settle() -> None:
            self._mode_is_steady.set()
            self._settle_approvals()

        if self._settling:
            self._settling.cancel()
        self._mode_is_steady.clear()
        pause = _MODE_SETTLES_SECONDS if self.state.busy else 0
        self._settling = asyncio.get_running_loop().call_later(pause, settle)
        self.update(mode=mode)

    async def steady_mode(self) -> None:
        await self._mode_is_steady.wait()

    def _settle_approvals(self) -> None:
        if not self._mode_is_steady.is_set():
            return
        for answer, still_needed in self._approvals.values():
            if not answer.done() and not still_needed():
                answer.set_result(None)
