"""/settings, /theme, /vim and /details."""

from typing import NamedTuple, get_args

from openprogram.errors import UserError
from openprogram.front.themes import THEMES
from openprogram.settings import config
from openprogram.tui.actions.opening import pick
from openprogram.tui.chat import Chat
from openprogram.widgets.options import Option


class _Setting(NamedTuple):
    label: str
    values: tuple[str | bool, ...] = (True, False)


_SETTINGS = {
    "theme": _Setting("Theme", ("auto", *THEMES)),
    "vim": _Setting("Vim keys"),
    "thinking": _Setting("Thinking", get_args(config.ThinkingDetail)),
    "tools": _Setting("Tool output", get_args(config.ToolDetail)),
    "side_panel": _Setting("Side panel on wide terminals"),
    "mouse": _Setting("Mouse in the full screen"),
    "notifications": _Setting("Notify when you are needed"),
    "enhanced_keys": _Setting("Enhanced keyboard protocols"),
}


def settings(chat: Chat, _: str) -> None:
    _choose_setting(chat, "Settings", list(_SETTINGS))


def theme(chat: Chat, name: str) -> None:
    _set(chat, "theme", name)


def vim(chat: Chat, word: str) -> None:
    _set(chat, "vim", word)


def details(chat: Chat, arguments: str) -> None:
    section, _, state = arguments.lower().partition(" ")
    if not section:
        _choose_setting(chat, "How much to show", ["thinking", "tools"])
    elif section in ("thinking", "tools"):
        _set(chat, section, state)
    else:
        raise UserError("/details takes thinking or tools, then how much of it to show.")


def _choose_setting(chat: Chat, title: str, names: list[str]) -> None:
    current = chat.settings.value
    options = [Option(_SETTINGS[name].label, _word(getattr(current, name))) for name in names]
    pick(chat, title, options, lambda position: _set(chat, names[position], ""))


def _set(chat: Chat, name: str, word: str) -> None:
    """With no word, a switch flips and anything else asks."""
    setting, current = _SETTINGS[name], getattr(chat.settings.value, name)
    from_plugins = chat.extensions.themes if name == "theme" else ()
    values = {_word(value): value for value in (*setting.values, *from_plugins)}
    word = word.strip().lower() or (_word(not current) if isinstance(current, bool) else "")
    if not word:
        options = [Option(each, "now" if values[each] == current else "") for each in values]
        pick(chat, setting.label, options, lambda at: _set(chat, name, options[at].label))
    elif word not in values:
        raise UserError(f"{setting.label} can be {', '.join(values)}; not {word}.")
    else:
        try:
            chat.set_and_save(name, values[word])
            chat.say(f"{setting.label}: {word}.")
        except UserError as error:
            chat.say(f"Changed for now, but not saved. {error}", "warning")


def _word(value: object) -> str:
    return {True: "on", False: "off"}[value] if isinstance(value, bool) else str(value)
