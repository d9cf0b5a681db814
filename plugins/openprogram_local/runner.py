"""The worker's one llama.cpp server. Two models at once would not fit in a laptop's memory."""

import asyncio
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from openprogram.api import ProviderContext, UserError
from openprogram_local import header
from openprogram_local.child import Child, require

# Memory for the whole window is taken at once, and models offer far more than a laptop has.
_DEFAULT_WINDOW_LIMIT = 32_768


@dataclass(frozen=True)
class Server:
    path: Path
    requested_window: int
    context_window: int
    url: str
    key: str = field(repr=False)
    child: Child


class Runner:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._server: Server | None = None

    async def serve(self, path: Path, requested_window: int, context: ProviderContext) -> Server:
        async with self._lock:
            server = self._server
            fits = server and (server.path, server.requested_window) == (path, requested_window)
            if not (server and fits and server.child.alive):
                await self.stop()
                server = self._server = await _start(path, requested_window, context)
            return server

    async def stop(self) -> None:
        server, self._server = self._server, None
        if server:
            await server.child.stop()


async def _start(path: Path, requested_window: int, context: ProviderContext) -> Server:
    require("xllamacpp")
    limit = requested_window or _DEFAULT_WINDOW_LIMIT
    trained = await asyncio.to_thread(header.trained_context, path)
    window = min(limit, trained or limit)
    key = secrets.token_urlsafe(32)
    child = Child("serve", {"path": str(path), "context_window": window, "key": key}, context)
    try:
        if ready := await child.report():
            return Server(path, requested_window, window, f"{ready['address']}/v1", key, child)
        raise UserError(
            f"llama.cpp couldn't load {path.name}. It may be damaged, too new or too big for this "
            f"machine's memory: see {child.log}."
        )
    except BaseException:
        await child.stop()
        raise


shared = Runner()
