"""The slash commands that the terminal carries out itself. One may return more work to await."""

from collections.abc import Callable

from openprogram.client import doctor
from openprogram.front import wording
from openprogram.front.copying import text_to_copy
from openprogram.protocol.items import Notice
from openprogram.tui.actions import lifecycle, opening, preferences
from openprogram.tui.actions.copying import copy_text
from openprogram.tui.chat import Chat


def clear(chat: Chat, _: str) -> None:
    chat.entries.clear()
    chat.terminal.clear()
    chat.client.show(Notice(wording.CLEARED))


async def copy(chat: Chat, what: str) -> None:
    await copy_text(chat, await text_to_copy(chat.client, what))


def reconnect(chat: Chat, _: str) -> None:
    lifecycle.reconnect(chat)
    chat.say(wording.RECONNECTING)


async def examine(chat: Chat, _: str) -> None:
    chat.say("Checking…")
    await doctor.show(chat.client, chat.launch.home, chat.terminal)
    chat.say("")


COMMANDS: dict[str, Callable[[Chat, str], object]] = {
    "help": lambda chat, topic: chat.client.show_help(topic),
    "keys": lambda chat, _: opening.key_sheet(chat),
    "quit": lambda chat, _: lifecycle.leave(chat),
    "clear": clear,
    "copy": copy,
    "details": preferences.details,
    "theme": preferences.theme,
    "vim": preferences.vim,
    "welcome": lambda chat, _: chat.client.show(Notice(wording.WELCOME, "markdown")),
    "settings": preferences.settings,
    "reconnect": reconnect,
    "doctor": examine,
}
