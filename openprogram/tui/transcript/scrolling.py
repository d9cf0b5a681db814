"""Scrolling content on the full screen, with the wheel, and dragging to copy."""

import asyncio
from typing import cast

from openprogram.ink import (
    Canvas,
    Element,
    Mouse,
    component,
    use_effect,
    use_input,
    use_mouse,
    use_ref,
    use_signal,
    use_state,
    use_store,
)
from openprogram.text.rows import Row
from openprogram.tui.actions.copying import copy_text
from openprogram.tui.chat import Chat
from openprogram.widgets.finding import Search
from openprogram.widgets.hints import more_row
from openprogram.widgets.selection import Point, Selection, point_at
from openprogram.widgets.viewport import Viewport

WHEEL_ROWS = {"wheel-up": -3, "wheel-down": 3}
_EDGE_SCROLL_SECONDS = 0.04


@component
def ScrollingTranscript(chat: Chat) -> Element:
    entries, viewport = chat.entries, chat.viewport
    epoch = use_store(entries, lambda: entries.epoch)
    is_loading = use_ref(False)

    async def load_older() -> None:
        try:
            await chat.client.load_older()
        finally:
            is_loading.current = False

    def on_reaching_start() -> None:
        if entries.has_older and not is_loading.current:
            is_loading.current = True
            chat.client.spawn(load_older())

    viewport.on_reaching_start = on_reaching_start
    use_effect(lambda: viewport.go_to(None), [epoch])
    return ScrollArea(chat, viewport)


@component
def ScrollArea(chat: Chat, viewport: Viewport, top_row: int = 0) -> Element:
    chat.scrolled = viewport
    use_store(viewport, lambda: viewport.top)
    search = use_signal(chat.search)
    use_store(viewport, lambda: search and search.current)
    selection = _use_selection(chat, viewport, top_row)
    return _Rows(chat, viewport, search or selection)


@component
def _Rows(chat: Chat, viewport: Viewport, marker: Search | Selection | None) -> Element:
    """All that renders again when a reply grows."""
    use_store(chat.entries, lambda: chat.entries.revision)

    def draw(width: int, height: int) -> list[Row]:
        rows = viewport.draw(width, height)
        if marker:
            rows = [marker.highlight(*placed) for placed in viewport.shown]
        is_a_view = viewport is not chat.viewport  # the status bar speaks for the conversation
        return (
            [*rows[:-1], more_row(True, width, "muted")]
            if is_a_view and viewport.has_more_below and height > 2
            else rows
        )

    return Canvas(draw, grow=1)


def _use_selection(chat: Chat, viewport: Viewport, top_row: int) -> Selection | None:
    selection, set_selection = use_state(lambda: cast("Selection | None", None))
    edge, set_edge = use_state(0)  # which way a drag is leaving the area
    anchor, pointer = use_ref(cast("Point | None", None)), use_ref((0, 0))

    def extend() -> None:
        if anchor.current and (head := point_at(viewport, *pointer.current)):
            set_selection(Selection(anchor.current, head))

    def on_mouse(mouse: Mouse) -> None:
        row = mouse.row - top_row
        pointer.current = mouse.column, row
        if mouse.action in WHEEL_ROWS:
            viewport.scroll(WHEEL_ROWS[mouse.action])
            extend()
        elif mouse.action == "press":
            is_inside = 0 <= row < viewport.height and mouse.column < viewport.width
            anchor.current = point_at(viewport, mouse.column, row) if is_inside else None
            set_selection(None)
        elif mouse.action == "drag" and anchor.current:
            is_leaving = anchor.current.place != viewport.shown[0][0] and row <= 0
            set_edge(-1 if is_leaving else int(row >= viewport.height))
            extend()
        elif anchor.current:
            anchor.current = None
            set_edge(0)
            if (
                selection
                and selection.anchor != selection.head
                and (text := selection.text(viewport))
            ):
                chat.client.spawn(copy_text(chat, text))

    async def scroll_at_the_edge() -> None:
        while True:
            await asyncio.sleep(_EDGE_SCROLL_SECONDS)
            viewport.scroll(edge)
            extend()

    use_mouse(on_mouse)
    use_input(lambda _: set_selection(None), active=selection is not None, priority=1)
    use_effect(lambda: scroll_at_the_edge() if edge else None, [edge])
    return selection
