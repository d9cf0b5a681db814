"""One browser tab's view of the worker.

Events only change the transcript. Frames are painted as fast as the tab takes them, so a slow one
gets fewer frames and never stalls a turn.
"""

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable
from typing import Any, Protocol

import msgspec

from openprogram.errors import UserError
from openprogram.front.follower import Follower
from openprogram.protocol import events, requests
from openprogram.protocol.events import Catalog, CommandInfo, Event, Page
from openprogram.protocol.items import TurnEnd
from openprogram.registry.invocation import as_typed
from openprogram.web.painter import Painter, Scene


class Peer(Protocol):
    def receive(self, data: str | bytes) -> None: ...

    def close(self) -> None: ...


Connect = Callable[[Callable[[Event], None]], Peer]


class Tab(Follower):
    def __init__(self, connect: Connect, opening: requests.Open) -> None:
        super().__init__(opening.cwd, opening.observe)
        self._events: list[object] = []  # for the page itself, with the next frame
        self._changed = asyncio.Event()
        self._numbers = itertools.count(1)
        self._answers: dict[int, asyncio.Future[Any]] = {}
        self._peer = connect(self._apply)

    def close(self) -> None:
        self._peer.close()

    async def request(self, request: requests.Request) -> Any:
        """The result. A refusal is a `UserError`."""
        id = next(self._numbers)
        self._answers[id] = answer = asyncio.get_running_loop().create_future()
        try:
            self._peer.receive(msgspec.json.encode(msgspec.structs.replace(request, id=id)))
            return await answer
        finally:
            del self._answers[id]

    def pass_on(self, event: Event) -> None:
        self._events.append(event)
        self._changed.set()

    async def commands(self) -> list[CommandInfo]:
        catalog: Catalog = await self.request(requests.ListCommands())
        self._show_problems(catalog.problems)
        return [command for command in catalog.commands if not command.hidden]

    async def load_older(self) -> None:
        if self.transcript.has_older:
            page: Page = await self.request(requests.ListOlder(self.transcript.oldest_id()))
            self.transcript.prepend(page)
            self._changed.set()

    async def frames(self) -> AsyncIterator[str]:
        transcript = self.transcript
        painter, painted = Painter(), transcript.items
        while True:
            await self._changed.wait()
            self._changed.clear()
            if transcript.items is not painted:  # the reducer started afresh
                painter, painted = Painter(), transcript.items
            state, passed, self._events = transcript.state, self._events, []
            session = {
                "id": state.id,
                "title": state.title,
                "status": state.status,
                "mode": state.mode,
                "model": state.model,
                "agent": state.agent,
                "cwd": state.cwd,
                "has_older": transcript.has_older,
            }
            changes = await asyncio.to_thread(painter.paint, self._scene())
            yield msgspec.json.encode({**changes, "session": session, "events": passed}).decode()

    def _scene(self) -> Scene:
        transcript = self.transcript
        return Scene(
            transcript.state,
            [transcript.items[id] for id in transcript.order],
            transcript.queue,
            next(iter(transcript.waiting()), None),
            self.question,
            self.progress,
            self.is_watching,
        )

    def _apply(self, event: Event) -> None:
        match event:
            case events.Done() | events.Failed():
                self._settle(event)
            case events.Ping() | events.CopyOffered() | events.ViewOpened():
                self.pass_on(event)  # the page answers a ping, so a frozen tab loses control
            case events.DraftOffered(text):
                self.pass_on(events.DraftOffered(text))
            case events.ItemChanged(TurnEnd(unsent=unsent)) if unsent and not self.is_watching:
                self.pass_on(events.DraftOffered("\n\n".join(map(as_typed, unsent))))
        super()._apply(event)
        self._changed.set()

    def _settle(self, event: events.Done | events.Failed) -> None:
        if (answer := self._answers.get(event.request)) and not answer.done():
            if isinstance(event, events.Done):
                answer.set_result(event.result)
            else:
                answer.set_exception(UserError(event.message))
