"""The transcript on the normal screen: each settled block is printed once, and the rest is live."""

from openprogram.front.wording import EARLIER_ITEMS
from openprogram.ink import Box, Canvas, Element, Printed, component, use_memo, use_store
from openprogram.text.rows import Row, clip
from openprogram.tui.frame import rule
from openprogram.tui.transcript.entries import Entries
from openprogram.tui.transcript.items import INDENT
from openprogram.widgets.block import BLANK, Block, Drawn, wrapped

_HELD_BACK = "… more above, which is printed when this ends"
_ROOM_FOR_A_MARK = 4


class _Cursor:
    """How far printing has come."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self._epoch = self._entry = self._block = 0

    def advance(self) -> tuple[list[Block], list[Block]]:
        """The blocks to print now, and those that are still live."""
        entries = self._entries
        printed: list[Block] = []
        if self._epoch != entries.epoch:
            printed += [BLANK, _boundary(entries.heading)] if self._epoch else []
            self._epoch, self._entry, self._block = entries.epoch, entries.entries().start + 1, 0
            if entries.has_older:
                printed += [BLANK, wrapped(((EARLIER_ITEMS, "muted"),), INDENT)]
        live: list[Block] = []
        self._entry = max(self._entry, entries.entries().start + 1)
        for entry in range(self._entry, entries.entries().stop):
            view = entries.view(entry)
            if entry > self._entry:
                live += view.blocks
                continue
            printed += view.blocks[self._block : view.settled]
            self._block = max(view.settled, self._block)
            if view.item and view.item.finished:
                self._entry, self._block = entry + 1, 0
            else:
                live += view.blocks[self._block :]
        return printed, live


@component
def InlineTranscript(entries: Entries) -> Element:
    use_store(entries, lambda: entries.revision)
    printed, live = use_memo(lambda: _Cursor(entries), []).advance()
    return Box(
        printed and Printed(Canvas(lambda width, _: _rows(printed, width))),
        Canvas(lambda width, height: _latest_rows(live, width, height)),
        shrink=1000,  # it gives way before a card or a menu does
    )


def _boundary(heading: str) -> Block:
    """What is above it is another session's, and stays in the scrollback."""
    return Drawn(lambda width: [rule(width, ((heading, "muted"),))])


def _latest_rows(live: list[Block], width: int, height: int) -> list[Row]:
    rows = _rows(live[-height - 2 :], width)
    if len(rows) <= height + 1 or height < _ROOM_FOR_A_MARK:  # the first is a blank
        return rows[-height:]
    return [clip((*INDENT, (_HELD_BACK, "muted")), width), *rows[1 - height :]]


def _rows(blocks: list[Block], width: int) -> list[Row]:
    return [row for block in blocks for row in block.rows(width)]
