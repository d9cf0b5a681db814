"""Keeping the terminal in step with the settings, and with whether the user is needed."""

import os
from collections.abc import Callable

from openprogram.front import themes
from openprogram.ink import Element, component, use_effect, use_ref, use_signal, use_store
from openprogram.protocol.requests import Refresh
from openprogram.term.terminal import COLOUR_REPORTS, ENHANCED_KEYS, FOCUS_REPORTS, MOUSE
from openprogram.tui.actions.composing import recall
from openprogram.tui.chat import Chat
from openprogram.tui.transcript.items import Details

_TITLES = {"running": "working", "waiting": "needs you"}


@component
def ApplySettings(chat: Chat) -> Element:
    settings, terminal = use_signal(chat.settings), chat.terminal
    is_light = use_store(chat.app.reports, lambda: terminal.is_light)
    loaded = use_store(chat.extensions, lambda: chat.extensions.revision)

    def set_modes() -> None:
        terminal.set_mode(ENHANCED_KEYS, settings.enhanced_keys)
        terminal.set_mode(COLOUR_REPORTS)
        terminal.set_mode(FOCUS_REPORTS)
        terminal.set_mode(MOUSE, settings.mouse and terminal.screen.is_full)
        if settings.escape_wait_ms:
            terminal.framer.escape_wait = settings.escape_wait_ms / 1000

    def start_vim() -> Callable[[], None]:
        from openprogram.widgets.vim import Vim

        def stop() -> None:
            vim.reset()
            chat.vim.set(None)

        chat.vim.set(vim := Vim(chat.editor, lambda step: recall(chat, step)))
        return stop

    def set_theme() -> None:
        own = chat.extensions.themes.get(settings.theme, {})
        chat.app.set_palette(themes.palette(settings.theme, is_light, own))
        if loaded and not own and settings.theme not in ("auto", *themes.THEMES):
            chat.say(f"There is no theme called {settings.theme}. /theme lists them.", "warning")

    details = Details(settings.thinking, settings.tools)
    use_effect(set_modes, [settings])
    use_effect(lambda: start_vim() if settings.vim else None, [settings.vim])
    use_effect(lambda: chat.entries.set_details(details), list(details))
    use_effect(set_theme, [settings.theme, is_light, loaded])
    return None


@component
def Attention(chat: Chat) -> Element:
    """The window's title, and a notification if the user is elsewhere. Neither quotes anything."""
    client, terminal = chat.client, chat.terminal
    cwd, status = use_store(client, lambda: (client.state.cwd, client.state.status))
    folder, before = os.path.basename(cwd), use_ref(status)

    def announce() -> None:
        terminal.set_title(f"{folder} · {_TITLES.get(status, 'idle')} · openprogram")
        has_paused = before.current == "running" and status != "running"
        if has_paused and terminal.has_focus is False and chat.settings.value.notifications:
            terminal.notify(f"openprogram in {folder}: {_TITLES.get(status, status)}")
        before.current = status

    def catch_up() -> None:
        if has_focus and client.link == "connected":
            client.post(Refresh())

    has_focus = use_store(chat.app.reports, lambda: terminal.has_focus)
    use_effect(announce, [folder, status])
    use_effect(catch_up, [has_focus])
    return None
