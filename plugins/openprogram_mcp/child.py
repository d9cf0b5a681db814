"""The stdio transport.

The SDK's own hides the exit code, adds the worker's variables to the child's, and leaves behind
whatever a server started if the server itself exits when asked.
"""

import asyncio
import json
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import cast

import anyio
import mcp_types as types
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage

from openprogram.api import Lifeline, UserError
from openprogram_mcp.launch import Launch
from openprogram_mcp.tail import Tail

_GRACE_SECONDS = 1.0  # after stdin closes, and again after SIGTERM
_DRAIN_SECONDS = 0.2
_LONGEST_MESSAGE = 64 << 20
_STDIN, _STDOUT, _STDERR = 0, 1, 2
_Incoming = SessionMessage | Exception
_Streams = tuple[MemoryObjectReceiveStream[_Incoming], MemoryObjectSendStream[SessionMessage]]


class _Pipes(asyncio.SubprocessProtocol):
    def __init__(self, stderr: Tail, on_end: Callable[[], None]) -> None:
        self._stderr, self._on_end = stderr, on_end
        self._deliver, self.incoming = anyio.create_memory_object_stream[_Incoming](math.inf)
        self._unfinished = bytearray()
        self.has_ended = False
        self.closed = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == _STDERR:
            self._stderr.add(data)
            return
        self._unfinished += data
        if b"\n" in data:
            *lines, self._unfinished = self._unfinished.split(b"\n")
            for line in lines:
                self._take(line)
        elif len(self._unfinished) > _LONGEST_MESSAGE:
            self._unfinished.clear()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == _STDOUT:
            self.end()

    def process_exited(self) -> None:
        # Something that it started may hold stdout open for ever.
        asyncio.get_running_loop().call_later(_DRAIN_SECONDS, self.end)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()

    def end(self) -> None:
        if not self.has_ended:
            self.has_ended = True
            self._deliver.close()
            self._on_end()

    def _take(self, line: bytearray) -> None:
        try:
            message = _message_in(line)
        except (ValueError, RecursionError):
            self._stderr.add(bytes(line) + b"\n")  # a banner or a log line on the wrong stream
            return
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
            self._deliver.send_nowait(SessionMessage(message))


def _message_in(line: bytearray) -> types.JSONRPCMessage:
    """A malformed answer is still an answer, so that nothing waits for another."""
    with suppress(ValueError):
        return types.jsonrpc_message_adapter.validate_json(line)
    fields = json.loads(line.decode(errors="replace"))
    # JavaScript can cut an emoji in half, which the SDK's parser refuses.
    whole = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
    try:
        return types.jsonrpc_message_adapter.validate_json(whole)
    except ValueError:
        match fields:
            case {"jsonrpc": "2.0", "id": int(id) | str(id)} if "method" not in fields:
                error = types.ErrorData(code=types.INTERNAL_ERROR, message="Its answer is not MCP.")
                return types.JSONRPCError(jsonrpc="2.0", id=id, error=error)
        raise


@asynccontextmanager
async def child_streams(
    launch: Launch, stderr: Tail, on_end: Callable[[], None]
) -> AsyncIterator[_Streams]:
    """If the server ended by itself, leaving this raises a `UserError` that says how."""
    lifeline = await asyncio.to_thread(Lifeline)
    try:
        process, pipes = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Pipes(stderr, on_end),
            *launch.command,
            env=launch.environment | lifeline.variables,
            cwd=launch.folder,
            start_new_session=True,
        )
    except BaseException as error:
        await asyncio.shield(asyncio.to_thread(lifeline.release))
        if isinstance(error, OSError):
            raise UserError(f"{launch.command[0]} can't be run: {error.strerror}.") from error
        raise
    lifeline.attach(process.get_pid())
    stdin = cast(asyncio.WriteTransport, process.get_pipe_transport(_STDIN))
    outgoing, unsent = anyio.create_memory_object_stream[SessionMessage](math.inf)
    writing = asyncio.create_task(_write(unsent, stdin))
    try:
        yield pipes.incoming, outgoing
    except Exception:
        if not pipes.has_ended:
            raise
    finally:
        ended_by_itself = pipes.has_ended
        writing.cancel()
        stdin.close()
        try:
            # A thread, so that a second cancellation can't cut it short.
            await asyncio.shield(asyncio.to_thread(_stop, lifeline))
            with suppress(TimeoutError):
                await asyncio.wait_for(pipes.closed.wait(), _GRACE_SECONDS)
        finally:
            pipes.end()
            process.close()
    if ended_by_itself:
        code = process.get_returncode() or 0
        how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        raise UserError(f"It {how}.")


async def _write(
    unsent: MemoryObjectReceiveStream[SessionMessage], stdin: asyncio.WriteTransport
) -> None:
    with unsent:
        async for each in unsent:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            stdin.write(f"{line}\n".encode())


def _stop(lifeline: Lifeline) -> None:
    """Its stdin has closed, which asks it to exit."""
    lifeline.family.wait_for_leader(_GRACE_SECONDS)
    lifeline.family.stop(_GRACE_SECONDS)
    lifeline.let_go()
