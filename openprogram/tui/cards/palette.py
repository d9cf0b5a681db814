"""Every command and action, to pick from."""

from openprogram.ink import Element, component, use_store
from openprogram.text.document import Document
from openprogram.tui.actions import sending
from openprogram.tui.cards.key_sheet import keys_of
from openprogram.tui.cards.question import PickCard
from openprogram.tui.chat import Chat
from openprogram.widgets.options import Option

_NOT_IN_THE_PALETTE = ("Menus", "Editing")


@component
def Palette(chat: Chat) -> Element:
    bindings = [b for b in chat.keymap.bindings.values() if b.group not in _NOT_IN_THE_PALETTE]
    listed = use_store(chat.client, lambda: chat.client.commands)  # they may still be on their way
    commands = sorted(listed, key=lambda command: command.name)

    def run(position: int | None) -> None:
        chat.overlay.set(None)
        if position is None:
            return
        if position >= len(commands):
            if bindings[position - len(commands)].run(chat) is False:
                chat.say("That doesn't apply just now.")
        elif (command := commands[position]).argument_hint.startswith("<"):
            chat.editor.change(Document.of([f"/{command.name} ", *chat.editor.document.parts()]))
        else:
            sending.submit(chat, Document(f"/{command.name}"))

    options = [
        *(Option(f"/{command.name}", command.description) for command in commands),
        *(Option(binding.description, keys_of(chat, binding)) for binding in bindings),
    ]
    return PickCard("Do anything", options, run)
