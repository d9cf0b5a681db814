"""One connection's requests, whatever carries them."""

import asyncio
import inspect
import time
from collections.abc import Callable

import msgspec

from openprogram.agent.journal import follow_branch
from openprogram.protocol import requests
from openprogram.protocol.events import Done, Event, Failed
from openprogram.registry.user import Dismissed
from openprogram.text.credentials import api_keys_in
from openprogram.worker import completing
from openprogram.worker.dispatch import dispatch
from openprogram.worker.ending import explain
from openprogram.worker.hub import Hub
from openprogram.worker.seat import Seat

_decode = msgspec.json.Decoder(requests.Request).decode


class Peer:
    def __init__(self, hub: Hub, send: Callable[[Event], None]) -> None:
        self._hub, self._send = hub, send
        self._seat = Seat(hub, send)
        self._slow: dict[asyncio.Task[object], requests.Request] = {}
        self._in_order = asyncio.Lock()

    def receive(self, data: str | bytes) -> None:
        self._seat.heard_at = time.monotonic()
        try:
            request = _decode(data)
        except (msgspec.DecodeError, RecursionError) as error:
            self._send(Failed(0, f"That is not a request: {error}."))
            return
        try:
            result = self._answer(request)
        except Exception as error:
            self._send(Failed(request.id, explain(error)))
            return
        if inspect.iscoroutine(result):
            self._slow[task := asyncio.create_task(result)] = request
            task.add_done_callback(self._settle)
        else:
            self._send(Done(request.id, result))

    def close(self) -> None:
        # What has just arrived gets its first step, which is all that most messages need.
        asyncio.get_running_loop().call_soon(self._leave)

    def _leave(self) -> None:
        for task in self._slow:
            task.cancel()
        self._seat.leave()

    async def _submit(self, request: requests.Submit) -> bool:
        async with self._in_order:
            return await dispatch(self._seat, request)

    def _cancel(self) -> None:
        submits = (
            task for task, request in self._slow.items() if isinstance(request, requests.Submit)
        )
        if command := next(submits, None):
            command.cancel()
        else:
            self._seat.require_control()
            self._seat.turns.cancel()

    def _settle(self, task: asyncio.Task[object]) -> None:
        id = self._slow.pop(task).id
        if task.cancelled() or isinstance(error := task.exception(), Dismissed):
            self._send(Failed(id, ""))
        else:
            self._send(Failed(id, explain(error)) if error else Done(id, task.result()))

    def _answer(self, request: requests.Request) -> object:
        """The result, or a coroutine for one that takes time."""
        seat = self._seat
        match request:
            case requests.Open():
                seat.open(request)
            case requests.Submit():
                return self._submit(request)
            case requests.Cancel():
                self._cancel()
            case requests.FindFiles():
                return seat.files().find(request.query, refresh=request.refresh)
            case requests.ListCalls():
                return self._hub.log.calls(seat.session.state.id, request.kind)
            case requests.Decide():
                self._hub.keep_secret(api_keys_in(f"{request.feedback}\n{request.edit or ''}"))
                seat.session.decide(request)
            case requests.Answer():
                seat.user.answer(request.question, request.value)
            case requests.SetMode():
                seat.require_control()
                seat.session.cycle_to(request.mode)
            case requests.Unqueue():
                seat.require_control()
                waiting = [queued.message for queued in seat.session.queue]
                return request.message in waiting and bool(
                    seat.turns.unqueue(waiting.index(request.message))
                )
            case requests.ListCommands():
                return seat.settled_catalog() if request.wait else seat.catalog()
            case requests.Complete():
                return completing.complete(seat, request.text)
            case requests.Expand():
                return completing.expand(seat, request.text)
            case requests.Query():
                return completing.query(seat, request.text)
            case requests.ListSessions():
                return self._hub.sessions()
            case requests.ListOlder():
                return self._hub.log.page(seat.session.state.id, request.before)
            case requests.Refresh():
                follow_branch(seat.session, self._hub.workspace(seat.session.state))
            case requests.Shutdown():
                return self._hub.stop(request.only_if_idle)
        return None
