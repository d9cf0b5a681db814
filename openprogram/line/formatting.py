"""Markdown as lines for the terminal, laid out as the screens lay it out."""

from collections.abc import Iterable

from openprogram.front.themes import palette
from openprogram.text.rows import FLOWS, MARGIN, row_text
from openprogram.widgets.block import Block


def formatted(blocks: Iterable[Block], width: int, *, styled: bool) -> str:
    """Code starts at the edge and is left for the terminal to wrap, so that it copies whole."""
    encode = palette("auto", None, {}).encode if styled else row_text
    return "".join(
        encode(tuple(span for span in row if span[1] != MARGIN)) + "\n" * (FLOWS not in row[-1:])
        for block in blocks
        for row in block.rows(width)
    )
