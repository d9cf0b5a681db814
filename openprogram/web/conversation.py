"""One tab's socket, once its token is accepted: messages in, and frames out."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping
from typing import get_args

import msgspec
from aiohttp import WSMsgType, web

from openprogram.errors import UserError
from openprogram.protocol.events import Done, Failed
from openprogram.protocol.items import Notice
from openprogram.protocol.requests import Open
from openprogram.protocol.state import Mode
from openprogram.web.answering import answer
from openprogram.web.messages import Message, Send
from openprogram.web.tab import Connect, Tab

MAX_MESSAGE_BYTES = 20 << 20
_PROTOCOL = "openprogram"
_decode = msgspec.json.Decoder(Message).decode
logger = logging.getLogger(__name__)


async def converse(
    request: web.BaseRequest, connect: Connect, opening: Open
) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(
        protocols=[_PROTOCOL], max_msg_size=MAX_MESSAGE_BYTES, compress=False
    )
    await socket.prepare(request)
    with contextlib.closing(Tab(connect, opening)) as tab:
        await _open(tab, opening, request.query)
        tasks = {asyncio.create_task(_send_frames(tab, socket))}
        if tab.transcript.state.needs_model and not tab.is_watching:
            tasks.add(asyncio.create_task(_set_up(tab)))
        try:
            async for received in socket:
                if received.type == WSMsgType.TEXT:
                    tasks.add(task := asyncio.create_task(_handle(tab, received.data)))
                    task.add_done_callback(tasks.discard)
        finally:
            for task in tasks:
                task.cancel()
    return socket


async def _open(tab: Tab, opening: Open, left_at: Mapping[str, str]) -> None:
    """Go back to the tab's own session, else to what was asked for, else to a new one."""
    new, session = Open(opening.cwd, opening.environment), left_at.get("session", "")
    if not session and (mode := left_at.get("mode")) in get_args(Mode):  # new, so not stored
        chosen = {name: left_at.get(name, "") for name in ("cwd", "model", "agent")}
        if chosen["cwd"] != opening.cwd:  # what the flags granted was for that folder
            opening = new
        opening = msgspec.structs.replace(opening, session="", latest=False, mode=mode, **chosen)
    own = [msgspec.structs.replace(new, session=session, observe=opening.observe)] * bool(session)
    problems = []
    for request in (*own, opening, new):
        try:
            await tab.request(request)
            break
        except UserError as error:
            problems.append(str(error))
    for problem in dict.fromkeys(problems):
        tab.show(Notice(problem, "warning"))


async def _set_up(tab: Tab) -> None:
    try:
        await answer(tab, Send(text="/setup"))
    except UserError as error:
        if str(error):
            tab.show(Notice(str(error), "warning"))


async def _send_frames(tab: Tab, socket: web.WebSocketResponse) -> None:
    try:
        async for frame in tab.frames():
            await socket.send_str(frame)
    except ConnectionError:
        pass
    except Exception:
        logger.exception("a page couldn't be painted")
        await socket.close()  # or it would look connected, and never change


async def _handle(tab: Tab, data: str) -> None:
    try:
        message = _decode(data)
    except msgspec.DecodeError as error:
        tab.show(Notice(f"That can't be sent: {error}.", "warning"))
        return
    try:
        tab.pass_on(Done(message.id, await answer(tab, message)))
    except UserError as error:
        tab.pass_on(Failed(message.id, str(error)))
    except Exception:
        logger.exception("a page's request failed")
        tab.pass_on(Failed(message.id, "Something broke. See logs/worker.log in the state folder."))
