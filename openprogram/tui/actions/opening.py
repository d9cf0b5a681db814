"""The cards that the terminal opens by itself."""

from collections.abc import Callable, Sequence

from openprogram.tui.cards.find import FindCard
from openprogram.tui.cards.key_sheet import KeySheet
from openprogram.tui.cards.palette import Palette
from openprogram.tui.cards.question import PickCard
from openprogram.tui.chat import Chat
from openprogram.widgets.options import Option


def pick(chat: Chat, title: str, options: Sequence[Option], then: Callable[[int], object]) -> None:
    def answer(position: int | None) -> None:
        chat.overlay.set(None)
        if position is not None:
            then(position)

    chat.overlay.set(lambda: PickCard(title, options, answer))


def palette(chat: Chat) -> None:
    chat.overlay.set(lambda: Palette(chat))


def search_history(chat: Chat) -> None:
    entries = list({entry.expanded(): entry for entry in reversed(chat.history.entries)}.values())

    def recall(position: int) -> None:
        if chat.has_draft:
            chat.history.remember(chat.editor.document)
        with chat.completion.kept_closed():
            chat.editor.change(entries[position])

    if entries:
        pick(chat, "Sent before", [Option(entry.expanded()[:2000]) for entry in entries], recall)
    else:
        chat.say("Nothing has been sent yet.")


def key_sheet(chat: Chat) -> None:
    chat.overlay.set(lambda: KeySheet(chat))


def find(chat: Chat) -> None:
    if chat.terminal.screen.is_full:
        chat.view.set("")
        chat.overlay.set(lambda: FindCard(chat))
    else:
        chat.say("Inline, the transcript is in your terminal's scrollback: use its own find.")
