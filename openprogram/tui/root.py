"""The one component tree, for both screens."""

from openprogram.ink import (
    Box,
    Element,
    Key,
    component,
    keyed,
    use_effect,
    use_input,
    use_paste,
    use_signal,
    use_store,
    use_window_size,
)
from openprogram.tui.actions import composing, lifecycle
from openprogram.tui.appearance import ApplySettings, Attention
from openprogram.tui.cards.approval import ApprovalCard
from openprogram.tui.cards.question import QuestionCard
from openprogram.tui.chat import Chat
from openprogram.tui.composer import Composer, Menu
from openprogram.tui.status import Activity, Remarks, StatusBar
from openprogram.tui.transcript.inline import InlineTranscript
from openprogram.tui.views.area import MainArea, OpenView

_ROOM_FOR_BOTH = 11  # rows, for a card and the composer


@component
def Root(chat: Chat) -> Element:
    use_input(lambda key: _press(chat, key))
    use_paste(lambda paste: composing.paste(chat, paste))
    use_effect(lambda: lifecycle.begin(chat), [])
    return Box(
        ApplySettings(chat),
        Attention(chat),
        MainArea(chat) if chat.terminal.screen.is_full else InlineTranscript(chat.entries),
        Box(height=1, shrink=100),
        not use_signal(chat.app.is_leaving) and Box(Activity(chat), Remarks(chat), Foot(chat)),
        grow=1,
    )


@component
def Foot(chat: Chat) -> Element:
    """The composer, or whatever has taken its place."""
    client = chat.client
    question, call = use_store(client, lambda: (client.question, chat.approval()))
    overlay, set_aside, view = (
        use_signal(chat.overlay),
        use_signal(chat.set_aside),
        use_signal(chat.view),
    )
    rows = use_window_size()[1]
    if question:
        return keyed(f"question {question.id}", QuestionCard(client, question))
    if overlay:
        return keyed(overlay, overlay())
    is_full = chat.terminal.screen.is_full
    card = (
        call
        and call.id != set_aside
        and (is_full or not view)
        and keyed((call.id, call.subject, call.diff, call.question), ApprovalCard(chat, call))
    )
    if card and rows < _ROOM_FOR_BOTH:
        return Box(card)
    return Box(
        card or (view and not is_full and keyed(view, OpenView(chat, view))),
        is_full and Menu(chat),  # above, so that the composer stays put
        Composer(chat),
        not is_full and Menu(chat),
        StatusBar(chat),
    )


def _press(chat: Chat, key: Key) -> bool:
    chat.say("")
    if key.name != chat.last_key:
        chat.pressed_at.clear()
    chat.last_key = key.name
    if key.name == "escape" and chat.completion.close():
        return True
    if chat.vim.value and chat.vim.value.press(key):
        return True
    # A printable key, such as ?, is bound only while there is no draft to add it to.
    is_bound = not (key.text and chat.has_draft) and chat.keymap.press(key.name, chat)
    if key.text and not is_bound:
        chat.editor.type(key.text)
    return True
