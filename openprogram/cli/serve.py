"""`serve`: the protocol as JSON lines on stdio. Only a valid request reaches the worker."""

import asyncio
import contextlib
import os
import re
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace

from openprogram import protocol
from openprogram.cli.options import Options
from openprogram.client.connection import Connection, own_environment
from openprogram.errors import UserError
from openprogram.protocol.events import Done, Event, Failed, Question
from openprogram.protocol.requests import Answer, Open, Request

MAX_LINE_BYTES = 64 << 20
_SKIPPED_AT_ONCE = 1 << 20
_ID = re.compile(rb'[{,]\s*"id"\s*:\s*(-?\d{1,18})\s*[,}]')


def run(options: Options) -> int:
    if options.protocol not in (None, protocol.VERSION):
        raise UserError(
            f"This openprogram speaks protocol {protocol.VERSION}, not {options.protocol}. "
            "Update the older of the two sides."
        )
    launch = options.launch()

    async def serve() -> None:
        with contextlib.closing(await Connection.open(launch.home, launch.worker_pid)) as worker:
            await _Bridge(worker, launch.cwd).run()

    asyncio.run(serve())
    return 0


class _Bridge:
    """Requests get numbers of our own, as a script's ids may repeat or be left out."""

    def __init__(self, worker: Connection, cwd: str) -> None:
        self._worker, self._cwd = worker, cwd
        self._unanswered: dict[int, int] = {}  # the script's id for each of our numbers
        self._questions: list[int] = []
        self._has_input_ended = False

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._take_requests()), asyncio.create_task(self._relay())]
        for first in asyncio.as_completed(tasks):
            await first
            if self._is_finished():
                return

    def _is_finished(self) -> bool:
        return self._has_input_ended and not self._unanswered

    async def _take_requests(self) -> None:
        async for request in _from_stdin(self._cwd):
            if isinstance(request, Failed):
                _write(request)
            else:
                numbered = self._worker.number(request)
                self._unanswered[numbered.id] = request.id
                await self._worker.send(numbered)
        self._has_input_ended = True
        await self._dismiss_questions()

    async def _relay(self) -> None:
        async for event in self._worker.events():
            if not isinstance(event, Done | Failed):
                _write(event)
            elif event.request in self._unanswered:
                _write(replace(event, request=self._unanswered.pop(event.request)))
            if isinstance(event, Question):
                self._questions.append(event.id)
                await self._dismiss_questions()
            if self._is_finished():
                return
        raise UserError("The connection to the worker has ended. Start `serve` again.")

    async def _dismiss_questions(self) -> None:
        """Once nobody is left to answer. The worker passes over those that are settled."""
        while self._has_input_ended and self._questions:
            await self._worker.send(Answer(self._questions.pop(), None))


def _write(event: Event) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
    sys.stdout.buffer.flush()


async def _from_stdin(cwd: str) -> AsyncIterator[Request | Failed]:
    """Through a thread, which can read a file too, and which stays one line ahead at most."""
    loop, wanted = asyncio.get_running_loop(), threading.Semaphore(0)
    arrived: asyncio.Queue[Request | Failed | None] = asyncio.Queue()

    def read() -> None:
        # Not sys.stdin, whose lock would block the interpreter's exit.
        with contextlib.suppress(OSError, RuntimeError), open(0, "rb", closefd=False) as stdin:
            for request in _requests(stdin, cwd):
                loop.call_soon_threadsafe(arrived.put_nowait, request)
                wanted.acquire()
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(arrived.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    while request := await arrived.get():
        yield request
        wanted.release()


def _requests(stream: BinaryIO, cwd: str) -> Iterator[Request | Failed]:
    while line := stream.readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES and not line.endswith(b"\n"):
            id = _id_in(line)
            while line and not line.endswith(b"\n"):
                line = stream.readline(_SKIPPED_AT_ONCE)
                id = id or _id_in(line)
            yield Failed(id, f"That line is over {MAX_LINE_BYTES >> 20} MiB.")
        elif not line.isspace():
            yield _parse(line, cwd)


def _parse(line: bytes, cwd: str) -> Request | Failed:
    try:
        fields: Any = msgspec.json.decode(line.decode("utf-8-sig"))
        if isinstance(fields, dict) and fields.get("type") == "open":
            fields = {"cwd": "", "environment": own_environment()} | fields
        request: Request = msgspec.convert(fields, Request)
        return _located(request, cwd) if isinstance(request, Open) else request
    except UnicodeError:
        return Failed(_id_in(line), "That line is not UTF-8.")
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        return Failed(_id_in(line), f"That is not a request: {error}.")


def _located(request: Open, cwd: str) -> Open:
    """The worker has a folder of its own, so it gets whole paths."""
    added = [os.path.expanduser(folder) for folder in request.added_folders]
    folder = os.path.join(cwd, os.path.expanduser(request.cwd))
    return replace(request, cwd=folder, added_folders=added)


def _id_in(line: bytes) -> int:
    """By its looks, as the line may be no JSON at all."""
    return int(found[1]) if (found := _ID.search(line)) else 0
