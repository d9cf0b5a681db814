"""From the first connection to leaving."""

import asyncio
import contextlib
import importlib
import time

from openprogram.errors import UserError
from openprogram.front.submitting import submission
from openprogram.protocol.events import (
    Attached,
    CopyOffered,
    DraftOffered,
    Event,
    ItemChanged,
    ViewOpened,
)
from openprogram.protocol.items import Notice, TurnEnd, UserMessage
from openprogram.registry.invocation import as_typed
from openprogram.text.document import Document
from openprogram.tui.actions import keeping, sending
from openprogram.tui.actions.copying import copy_text
from openprogram.tui.chat import Chat
from openprogram.tui.pastes import unsent_draft

_FOR_REPLIES = ("wcwidth", "markdown_it", "pygments.lexers", "pygments.lexer")
_PAUSE_FOR_KEYS = 0.01
_TWICE_WITHIN_SECONDS = 2.0


def begin(chat: Chat) -> None:
    chat.client.on_event = lambda event: _on_event(chat, event)
    chat.client.subscribe(lambda: chat.extensions.load(chat.client.terminal_plugins))
    keeping.keep_drafts(chat)
    reconnect(chat)
    for line in filter(None, (*chat.launch.first_lines, chat.launch.prompt)):
        sending.submit(chat, Document(line))
    chat.completion.update()


def reconnect(chat: Chat) -> None:
    if chat.link and not chat.link.done():
        chat.client.drop_connection()
    else:
        chat.client.link = "reconnecting" if chat.link else "connecting"
        chat.link = asyncio.create_task(_stay_connected(chat))


def leave(chat: Chat) -> None:
    chat.app.exit()


def is_second_press(chat: Chat, action: str) -> bool:
    now = time.monotonic()
    if now - chat.pressed_at.pop(action, -now) < _TWICE_WITHIN_SECONDS:
        return True
    chat.pressed_at[action] = now
    return False


def leave_if_repeated(chat: Chat) -> None:
    if is_second_press(chat, "leave"):
        leave(chat)
    else:
        chat.say(f"Press {chat.key_for('leave-twice')} again to leave.")


def rewind_if_repeated(chat: Chat) -> None:
    if not chat.has_draft and chat.client.state.status != "new" and is_second_press(chat, "rewind"):
        sending.submit(chat, Document("/rewind"))


def suspend(chat: Chat) -> None:
    if not chat.app.suspend():
        chat.say("No shell here could bring the app back, so it keeps running.")


async def _stay_connected(chat: Chat) -> None:
    try:
        await chat.client.run()
    except UserError as error:
        if chat.client.state.id or not (chat.launch.session or chat.launch.remote):
            chat.client.show(Notice(str(error), "error"))
        else:
            chat.app.exit(error)


def _on_event(chat: Chat, event: Event) -> None:
    match event:
        case DraftOffered(text, UserMessage() as message):
            chat.give_back([text.removesuffix(as_typed(message)), *unsent_draft([message])])
        case DraftOffered(text):
            chat.give_back([text])
        case ItemChanged(TurnEnd(unsent=unsent)) if unsent and not chat.client.is_watching:
            chat.give_back(unsent_draft(unsent))
        case Attached(state) if state.id != chat.session_id:
            chat.session_id = state.id
            chat.set_aside.set(0)
            keeping.recover_draft(chat)
            chat.client.spawn(_get_ready(chat))
        case CopyOffered(text):
            chat.client.spawn(copy_text(chat, text))
        case ViewOpened(name):
            chat.client.spawn(_open_view(chat, name))


async def _get_ready(chat: Chat) -> None:
    """Ask now what the first message would have to, unless the user is already typing it."""
    client = chat.client
    with contextlib.suppress(UserError):  # a broken config has been reported already
        needs_trust = (await client.refresh_commands()).needs_trust
        for line in ["/trust"] * needs_trust + ["/setup"] * client.state.needs_model:
            if not chat.has_draft and not client.is_submitting and not client.is_watching:
                await _ask_unprompted(chat, line)
    await _load_what_a_reply_needs(chat)


async def _ask_unprompted(chat: Chat, line: str) -> None:
    """The user didn't type it, so it isn't handed back if it fails."""
    try:
        await chat.client.submit(submission(Document(line)))
    except UserError as error:
        chat.say(str(error), "warning")
    await chat.client.refresh_commands()


async def _load_what_a_reply_needs(chat: Chat) -> None:
    """Now, and a piece at a time, or else the first reply would stutter."""
    for module in _FOR_REPLIES:
        await asyncio.sleep(_PAUSE_FOR_KEYS)
        if not chat.client.is_submitting:
            importlib.import_module(module)


async def _open_view(chat: Chat, name: str) -> None:
    await chat.client.refresh_commands()  # its plugin may be new
    chat.view.set(name)
