"""Sending the draft, and stopping what it started."""

import contextlib
import inspect
from collections.abc import Awaitable, Coroutine, Iterator

from msgspec.structs import replace

from openprogram.errors import UserError
from openprogram.front.submitting import submission
from openprogram.protocol.requests import Cancel, Decide, SetMode, Unqueue
from openprogram.protocol.state import Mode, Queued
from openprogram.text.document import Document
from openprogram.tui.actions import keeping, programs
from openprogram.tui.chat import Chat
from openprogram.tui.pastes import unsent_draft

_NEXT_MODE: dict[Mode, Mode] = {"ask": "accept-edits", "accept-edits": "plan", "plan": "auto"}


def send(chat: Chat, *, steer: bool = True) -> None:
    document = chat.editor.document
    if not document.text.strip():
        if chat.client.transcript.queue and not chat.client.state.busy:
            submit(chat, Document("/queue resume"))
        return
    steer = steer and not chat.is_from_the_queue
    chat.editor.reset(chat.history.end_walk())
    chat.history.remember(document)
    if vim := chat.vim.value:
        vim.reset()
    if document.text.startswith("!"):
        chat.client.spawn(programs.run_shell_line(chat, document.expanded()))
    else:
        submit(chat, document, steer=steer)
    call = chat.approval()
    if call and not call.question and document.text.strip().lower() in ("y", "yes", "n", "no"):
        chat.say("That went to the agent. To answer the card, press y or n alone.", "warning")
    chat.client.spawn(_add_to_history(chat, document))


def queue(chat: Chat) -> bool:
    if applies := chat.client.state.busy and chat.has_draft:
        send(chat, steer=False)
    return applies


def submit(chat: Chat, document: Document, *, steer: bool = True) -> None:
    """Whatever is refused goes back to the composer, with the reason."""
    from openprogram.tui.actions.commands import COMMANDS

    async def finish(work: Awaitable[object]) -> None:
        with _handing_back(chat, document):
            await work

    chat.view.set("")
    chat.viewport.go_to(None)
    if not (action := chat.client.find_action(document.expanded())):
        chat.client.spawn(deliver(chat, document, steer=steer))
        return
    with _handing_back(chat, document):
        if inspect.isawaitable(rest := COMMANDS[action[0]](chat, action[1])):
            chat.client.spawn(finish(rest))


def deliver(
    chat: Chat, document: Document, *, steer: bool = True, key: str = ""
) -> Coroutine[None, None, None]:
    """It is on disk before this returns, and stays there until the worker has it."""

    async def send_and_forget() -> None:
        with _handing_back(chat, document):
            if not await chat.client.submit(request):  # a command may change which there are
                chat.client.spawn(chat.client.refresh_commands())
        del chat.in_flight[request.key]
        keeping.save_draft(chat)

    request = replace(submission(document, key, steer=steer), in_order=not steer)
    chat.in_flight[request.key] = document
    keeping.save_draft(chat)
    return send_and_forget()


def edit_queued(chat: Chat) -> bool:
    async def take(queued: Queued) -> None:
        message = queued.message
        was_waiting = await chat.client.request(Unqueue(message))
        items = chat.client.transcript.items.values()  # a resent request finds it gone too
        if was_waiting or all(getattr(item, "text", None) != message.text for item in items):
            chat.give_back(unsent_draft([message]))
            chat.is_from_the_queue = not queued.steer

    if applies := bool(chat.client.transcript.queue) and not chat.has_draft:
        chat.client.spawn(take(chat.client.transcript.queue[-1]))
    return applies


@contextlib.contextmanager
def _handing_back(chat: Chat, document: Document) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        if str(error) or not document.text.startswith("/") or " " in document.text.strip():
            chat.give_back(document.parts())
        chat.say(str(error), "warning")


def stop(chat: Chat) -> bool:
    if is_busy := chat.client.state.busy or chat.client.progress is not None:
        chat.client.post(Cancel())
    return is_busy


def deny(chat: Chat) -> bool:
    if call := chat.approval():
        chat.viewport.go_to(None)
        chat.client.post(Decide(call.id, approve=False))
    return call is not None


def close_card(chat: Chat) -> bool:
    call = chat.approval()
    if not call or call.id == chat.set_aside.value:
        return False
    chat.set_aside.set(call.id)
    return True


def show_approval(chat: Chat) -> None:
    chat.set_aside.set(0)
    if not chat.terminal.screen.is_full:  # there a view has the card's place
        chat.view.set("")
    chat.say("" if chat.approval() else "No approval is waiting.")


def next_mode(chat: Chat) -> None:
    async def step() -> None:
        async with chat.changing_mode:  # a quick second press starts from where the first led
            await chat.client.request(SetMode(_NEXT_MODE.get(chat.client.state.mode, "ask")))

    chat.client.spawn(step())


async def _add_to_history(chat: Chat, document: Document) -> None:
    """A step of its own, so that the message leaves first."""
    chat.history.file.add(document)
