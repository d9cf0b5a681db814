"""Find in the transcript. It searches upward as you type, into pages not loaded yet."""

import re

from openprogram.ink import (
    Box,
    Canvas,
    Element,
    Key,
    Text,
    component,
    use_effect,
    use_input,
    use_memo,
    use_state,
    use_store,
)
from openprogram.protocol.items import Reply, Thinking, UserMessage
from openprogram.tui.cards.card import CARD_PRIORITY
from openprogram.tui.cards.question import use_modal
from openprogram.tui.chat import Chat
from openprogram.tui.frame import rule
from openprogram.widgets.editor import Editor
from openprogram.widgets.finding import Search
from openprogram.widgets.hints import Hints
from openprogram.widgets.text_input import TextInput

_DIRECTIONS = {"enter": -1, "up": -1, "ctrl+f": -1, "shift+enter": 1, "down": 1}


@component
def FindCard(chat: Chat) -> Element:
    editor = use_memo(Editor, [])
    query = use_store(editor, lambda: editor.document.text)
    search = use_memo(lambda: _search(chat, query) if query.strip() else None, [query])
    steps, set_steps = use_state((0, -1))  # how many were asked for, and which way
    verdict, set_verdict = use_state("")

    async def look() -> None:
        chat.search.set(search)
        set_verdict("")
        direction = steps[1] if search and search.current else -1
        while search and not search.step(direction):
            if direction > 0 or not chat.entries.has_older or chat.client.link != "connected":
                set_verdict("No more that way." if search.current else "Not found.")
                return
            await chat.client.load_older()

    def on_key(key: Key) -> bool:
        if is_step := key.name in _DIRECTIONS:
            set_steps((steps[0] + 1, _DIRECTIONS[key.name]))
        return is_step

    use_effect(look, [search, steps])
    use_effect(lambda: lambda: chat.search.set(None), [])
    use_modal(lambda: chat.overlay.set(None))
    use_input(on_key, priority=CARD_PRIORITY + 1)
    hints = Hints(("↑", "older"), ("↓", "newer"), ("esc", "close"), active=False)
    return Box(
        Canvas(lambda width, _: [rule(width, (("find", "accent"),))]),
        TextInput(editor, "text to find", priority=CARD_PRIORITY),
        Canvas(lambda width, _: [rule(width)]),
        Text("  ", (verdict and f"{verdict}  ", "warning"), hints, wrap=False),
    )


def _search(chat: Chat, query: str) -> Search:
    # Markup may part the query's words in the source, but seldom one word.
    word = max(re.findall(r"[^\W_]+", query.lower()), key=len, default="")

    def may_hold(entry: int) -> bool:
        item = chat.entries.item(entry)
        return not isinstance(item, UserMessage | Reply | Thinking) or word in item.text.lower()

    return Search(chat.viewport, query, may_hold)
