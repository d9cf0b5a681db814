"""Where views appear: in the conversation's place on the full screen, and as a card inline."""

from openprogram.ink import (
    Box,
    Element,
    Text,
    component,
    keyed,
    use_memo,
    use_signal,
    use_store,
    use_window_size,
)
from openprogram.tui.cards.card import Card
from openprogram.tui.chat import Chat
from openprogram.tui.transcript.scrolling import ScrollingTranscript
from openprogram.tui.views import VIEWS
from openprogram.tui.views.screen import BlockPage, ChatScreen
from openprogram.tui.views.side_panel import WIDE_ENOUGH, SidePanel
from openprogram.widgets.hints import Hints


@component
def MainArea(chat: Chat) -> Element:
    name, columns = use_signal(chat.view), use_window_size()[0]
    wants_panel = use_store(chat.settings, lambda: chat.settings.value.side_panel)
    if name:
        return keyed(name, OpenView(chat, name))
    if not wants_panel or columns < WIDE_ENOUGH:
        return ScrollingTranscript(chat)
    return Box(ScrollingTranscript(chat), SidePanel(chat.client), direction="row", grow=1)


@component
def OpenView(chat: Chat, name: str) -> Element:
    use_store(chat.extensions, lambda: chat.extensions.revision)
    screen, views = use_memo(lambda: ChatScreen(chat), []), chat.extensions.views
    names = ["Conversation", *VIEWS | views]
    names = names if sum(len(each) + 3 for each in names) < use_window_size()[0] else [name]
    tabs = Text(
        *((f"{each}   ", "accent bold" if each == name else "muted") for each in names), wrap=False
    )
    if name in views:
        body = chat.extensions.guarded(views[name], lambda: views[name].component(screen), None)
    else:
        body = OwnView(chat, name) if name in VIEWS else Text(f"  There is no view called {name}.")
    if chat.terminal.screen.is_full:
        return Box(Box(tabs, padding=(0, 0, 1, 2), shrink=0), Box(body, grow=1), grow=1)
    hints = Hints((chat.key_for("next-view"), "next view"), ("esc", "close"), active=False)
    return Card(tabs, body, footer=hints)


@component
def OwnView(chat: Chat, name: str) -> Element:
    return BlockPage(chat, VIEWS[name](chat.client))
