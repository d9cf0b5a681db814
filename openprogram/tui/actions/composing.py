"""Changing the draft."""

import re

from openprogram.errors import UserError
from openprogram.ink import Paste
from openprogram.term.framing import MAX_PASTE_BYTES
from openprogram.text.document import Chip, Document, Parts
from openprogram.tui import pastes
from openprogram.tui.actions import sending
from openprogram.tui.chat import Chat

_ONLY_LOOKS_LIKE_SHELL = re.compile(r"!(\[|.*\n.)")  # an image in markdown, or several lines


def paste(chat: Chat, pasted: Paste) -> None:
    if pasted.too_large:
        limit = MAX_PASTE_BYTES >> 20
        chat.say(f"That paste is over {limit} MiB. Save it as a file, and name that.", "warning")
        return
    document, part = chat.editor.document, pastes.as_part(pasted.text)
    if isinstance(part, str) and not document.caret and _ONLY_LOOKS_LIKE_SHELL.match(part):
        part = f" {part}"
    if isinstance(part, Chip):
        chat.say(f"{chat.key_for('expand-paste')} expands the paste for editing.")
    images: Parts = []
    try:
        images = [] if document.text[:1] == "!" else pastes.dropped_images(document, pasted.text)
    except UserError as error:
        chat.say(str(error), "warning")
    chat.editor.change(document.insert_parts(images or [part]))


def paste_image(chat: Chat) -> None:
    from openprogram.term import clipboard

    async def fetch() -> None:
        try:
            data = await clipboard.paste_image()
            document = chat.editor.document
            chat.editor.change(document.insert_parts([pastes.image_chip(document, data)]))
        except UserError as error:
            chat.say(str(error), "warning")

    chat.client.spawn(fetch())


def expand_paste(chat: Chat) -> None:
    document = chat.editor.document
    places = {
        document.text.find(code): chip
        for code, chip in document.chips.items()
        if not chip.media_type
    }
    if places:
        at = min(places, key=lambda place: abs(place + 0.6 - document.caret))
        chat.editor.change(document.replace(at, at + 1, places[at].content))


def new_line(chat: Chat) -> None:
    chat.editor.type("\n")


def continue_line(chat: Chat) -> bool:
    document = chat.editor.document
    if is_escaped := document.text.endswith("\\", 0, document.caret):
        chat.editor.change(document.backspace().insert("\n"))
    return is_escaped


def clear_draft(chat: Chat) -> bool:
    if had_draft := chat.has_draft:
        chat.history.remember(cleared := chat.editor.document)
        chat.history.file.add(cleared)
        chat.editor.change(chat.history.end_walk())
        chat.say(f"Cleared. {chat.key_for('undo')} brings it back.")
    return had_draft


def move_or_recall(chat: Chat, step: int) -> None:
    if chat.history.is_showing_entry or not chat.editor.move_rows(step):
        recall(chat, step)


def recall(chat: Chat, step: int) -> None:
    with chat.completion.kept_closed():  # or the next Up would go to the menu
        chat.history.step(step)


def take_suggestion(chat: Chat) -> bool:
    rest = "" if chat.completion.suggestions else chat.history.suggestion(chat.editor.document)
    if rest:
        chat.editor.change(Document(chat.editor.document.text + rest))
    return bool(rest)


def accept(chat: Chat) -> bool:
    return chat.completion.accept_when_fresh(otherwise=lambda: sending.queue(chat))


def accept_and_run(chat: Chat) -> bool:
    if not chat.completion.takes_enter or not (chosen := chat.completion.accept()):
        return False
    if chosen.is_complete:
        chat.editor.reset(Document(chat.editor.document.text.rstrip()))
        sending.send(chat)
    return True
