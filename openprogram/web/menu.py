"""The composer's menu: commands after `/`, their arguments, and files after `@`."""

import re

from msgspec import Struct

from openprogram.protocol.events import CommandInfo, Completions
from openprogram.protocol.requests import Complete, FindFiles
from openprogram.text.fuzzy import Finder
from openprogram.text.mentions import as_mention, mention_before
from openprogram.web.tab import Tab

_COMMAND_NAME = re.compile(r"/([^\s/]{0,200})")
_COMMAND_LINE = re.compile(r"/[^\s/]+ .{0,2000}")
_MOST = 200
_NEED_A_TERMINAL = ("doctor", "settings", "vim", "welcome")


class Suggestion(Struct):
    label: str
    detail: str
    replaces: str  # the end of what was typed
    text: str
    is_complete: bool = False  # so Enter may send it
    is_only_a_hint: bool = False  # so Enter sends what was typed


async def suggest(tab: Tab, text: str) -> list[Suggestion]:
    if named := _COMMAND_NAME.fullmatch(text):
        return await _commands(tab, named[1])
    if mention := mention_before(text, len(text)):
        start, typed = mention
        paths = await tab.request(FindFiles(typed, refresh=not typed))
        return [Suggestion(path, "", text[start:], as_mention(path)) for path in paths]
    if not _COMMAND_LINE.fullmatch(text):
        return []
    found: Completions = await tab.request(Complete(text))
    word = text.rpartition(" ")[2]
    return [
        Suggestion(
            each.label,
            each.detail,
            word,
            each.value + " " * (each.value[-1:] != "/"),
            is_complete=not found.is_open_ended,
            is_only_a_hint=found.is_open_ended or not word,
        )
        for each in found.choices
    ]


async def usable_commands(tab: Tab) -> list[CommandInfo]:
    return [each for each in await tab.commands() if each.action not in _NEED_A_TERMINAL]


async def _commands(tab: Tab, typed: str) -> list[Suggestion]:
    commands = sorted(await usable_commands(tab), key=lambda command: command.name)
    names = [(c.name, c) for c in commands] + [(a, c) for c in commands for a in c.aliases]
    if typed.lower() in _NEED_A_TERMINAL:
        return []  # so that Enter says why, and doesn't run a look-alike
    matches = Finder([name for name, _ in names]).find(typed, _MOST)
    return [
        Suggestion(
            f"/{command.name} {command.argument_hint}",
            command.description,
            f"/{typed}",
            f"/{command.name} ",
            not command.argument_hint or typed.lower() in (command.name, *command.aliases),
        )
        for command in {names[at][1].name: names[at][1] for at in matches}.values()
    ]
