"""Keeping the draft on disk, and finding one that an earlier run left."""

import asyncio

from openprogram.client.drafts import Owner
from openprogram.front.wording import draft_offer
from openprogram.protocol.items import TurnEnd
from openprogram.registry.invocation import parse
from openprogram.text.document import Document, Parts
from openprogram.tui.chat import Chat
from openprogram.tui.pastes import unsent_draft


def keep_drafts(chat: Chat) -> None:
    """Typing is on disk before it shows, once for all the keys of a read. A bulky paste, after."""
    is_due = False

    def save() -> None:
        nonlocal is_due
        is_due = False
        save_draft(chat)

    def on_change() -> None:
        nonlocal is_due
        chat.is_from_the_queue &= chat.has_draft
        if chat.has_draft and not chat.terminal.inputs and not chat.editor.document.chips:
            save_draft(chat)
        elif not is_due:
            is_due = True
            asyncio.get_running_loop().call_soon(save)

    chat.editor.subscribe(on_change)
    chat.answer.subscribe(lambda: save_draft(chat))
    on_change()


def save_draft(chat: Chat) -> None:
    """All that the worker doesn't have yet."""
    parts: Parts = []
    aside, current = chat.history.set_aside, chat.editor.document
    is_only_recalled = aside and aside.text and chat.history.is_showing_entry
    for document in (chat.answer.document, aside, None if is_only_recalled else current):
        if document and document.text:
            parts += ["\n"] * bool(parts) + document.parts()
    sending = {key: each.parts() for key, each in chat.in_flight.items() if not parse(each.text)}
    chat.drafts.save(_owner(chat), parts, sending)


def recover_draft(chat: Chat) -> None:
    """Only a session's own draft goes straight in: another's could be sent unseen."""
    from openprogram.tui.actions.sending import deliver

    transcript, found = chat.client.transcript, chat.drafts.find(_owner(chat))
    last = transcript.items[transcript.order[-1]] if transcript.order else None
    if found and found.is_own and found.sending:  # under their old keys, so each counts once
        for key, message in found.sending.items():
            chat.client.spawn(deliver(chat, message, key=key))
        if found.document.text:
            chat.give_back(found.document.parts())
        save_draft(chat)
        found.path.unlink(missing_ok=True)
        return
    if found:
        unsent = [part for each in found.sending.values() for part in (*each.parts(), "\n")]
        found = found._replace(document=Document.of([*unsent, *found.document.parts()]))
    if found and found.document.text and (found.is_own or chat.client.state.status == "new"):
        draft, is_own = found.document, found.is_own
    elif isinstance(last, TurnEnd) and last.unsent:
        draft, is_own, found = Document.of(unsent_draft(last.unsent)), False, None
    else:
        return

    def take_over() -> None:
        if chat.editor.document.text == draft.text:
            stop_watching()
            chat.drafts.save(_owner(chat), draft.parts(), {})
            if found:
                found.path.unlink(missing_ok=True)

    stop_watching = chat.editor.subscribe(take_over)
    if is_own and not chat.has_draft:
        chat.editor.change(draft)
    else:
        chat.history.remember(draft)
        if not chat.client.is_submitting:  # or what is being sent would come back first
            chat.say(draft_offer(chat.key_for("up").capitalize(), draft.expanded()))


def _owner(chat: Chat) -> Owner:
    return Owner.of(chat.client.state, chat.launch)
