"""A worker's life: take the lock, serve, and stop when told to or when long idle."""

import asyncio
import contextlib
import gc
import logging
import os
import secrets
import signal
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from openprogram import __version__, protocol
from openprogram.errors import UserError
from openprogram.settings import address
from openprogram.worker import certificates


def run(home: str) -> int:
    """The exit status. Failures to start go to stderr, which a front end reads back."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(name)s: %(message)s")
    try:
        with FileLock(address.lock_path(home), timeout=0, mode=0o600):
            address.withdraw(home)
            asyncio.run(_serve(home))
    except Timeout:
        return address.ALREADY_RUNNING
    except UserError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


async def _serve(home: str) -> None:
    with certificates.read_in_the_background():
        import aiohttp  # noqa: F401 (first, so that the reading overlaps the rest)

        from openprogram.worker.hub import Hub
        from openprogram.worker.server import listen

    token = secrets.token_urlsafe(32)
    hub = Hub(Path(home).resolve())
    with contextlib.suppress(NotImplementedError):  # Windows has no signal handlers
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, hub.stopping.set)
    try:
        async with listen(hub, token) as port:
            address.Address(os.getpid(), port, token, protocol.VERSION, __version__).publish(home)
            gc.freeze()  # what is loaded by now stays, so no collection need walk it
            gc.enable()
            await hub.stopping.wait()
            address.withdraw(home)
            await hub.stop_turns()
    finally:
        await hub.close()
