"""The frame that all cards share."""

from openprogram.ink import (
    Box,
    Canvas,
    Element,
    Key,
    Mouse,
    component,
    use_input,
    use_mouse,
    use_store,
)
from openprogram.text.rows import Row, clip
from openprogram.tui.frame import rule
from openprogram.tui.transcript.scrolling import WHEEL_ROWS
from openprogram.widgets.hints import more_row
from openprogram.widgets.viewport import Viewport

CARD_PRIORITY = 10
_SCROLLS = {"up": -1, "down": 1}
_PAGES = {"pageup": -1, "pagedown": 1}


def Card(title: Element, *body: Element, footer: Element) -> Element:
    return Box(
        Canvas(lambda width, _: [rule(width)], shrink=0),
        Box(title, padding=(0, 0, 0, 2), shrink=0),
        Breath(),
        *body,
        Breath(),
        Box(footer, padding=(0, 0, 0, 2), shrink=0),
    )


def Breath() -> Element:
    """A blank row, which is the first thing to go on a short screen."""
    return Box(height=1, shrink=10_000)


@component
def Scrollable(viewport: Viewport, most_rows: int, arrows: bool = True) -> Element:
    """Says so when there is more than fits."""
    use_store(viewport, lambda: viewport.top)

    def can_go(step: int) -> bool:
        """If not, the conversation above scrolls instead."""
        return viewport.has_more_below if step > 0 else viewport.has_more_above

    def on_key(key: Key) -> bool:
        if key.name in _PAGES and can_go(_PAGES[key.name]):
            viewport.scroll_pages(_PAGES[key.name])
        elif arrows and key.name in _SCROLLS:
            viewport.scroll(_SCROLLS[key.name])
        else:
            return False
        return True

    def on_mouse(mouse: Mouse) -> bool:
        if scrolls := mouse.action in WHEEL_ROWS and can_go(WHEEL_ROWS[mouse.action]):
            viewport.scroll(WHEEL_ROWS[mouse.action])
        return scrolls

    def draw(width: int, height: int) -> list[Row]:
        height = min(height, most_rows)
        rows = viewport.draw(width, height)
        if not (viewport.has_more_below or viewport.has_more_above):
            return rows
        if height < 2:
            mark = " ↓ more" if viewport.has_more_below else " ↑ more"
            return [
                clip((*viewport.draw(max(width - len(mark), 1), 1)[0], (mark, "warning")), width)
            ]
        rows = viewport.draw(width, height - 1)
        return [*rows, more_row(viewport.has_more_below, width, "warning")]

    use_input(on_key, priority=CARD_PRIORITY)
    use_mouse(on_mouse, priority=CARD_PRIORITY)
    return Canvas(draw)
