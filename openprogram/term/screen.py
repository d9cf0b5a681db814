"""What the two screens share: finding the caret, and rewriting one row."""

from openprogram.term.palette import Palette
from openprogram.text.cells import is_simple
from openprogram.text.rows import CARET, Row, clip, cut, row_text, row_width

Position = tuple[int, int]  # column, row

ERASE_TO_END = "\x1b[K"


class Screen:
    """Turns frames into the bytes that change the last one into the next.

    Rows are written with the terminal's wrapping off, each from its own start. So if the terminal
    disagrees about a width, the damage stays in that row.
    """

    is_full = False

    def __init__(self) -> None:
        self.palette = Palette()
        self.columns, self.lines = 80, 24
        self._rows: list[Row] = []

    @property
    def max_rows(self) -> int:
        return self.lines

    def resize(self, columns: int, lines: int) -> None:
        self.columns, self.lines = columns, lines
        self.forget()

    def forget(self) -> None:
        """Make the next frame repaint every row."""
        raise NotImplementedError

    def paint(self, rows: list[Row], caret: Position | None, printed: list[Row]) -> str:
        raise NotImplementedError

    def leave(self) -> str:
        """Give the screen back. The next frame starts afresh."""
        raise NotImplementedError

    def _change(self, old: Row | None, new: Row) -> tuple[int, str]:
        """The column to write at, and what to write there. `old` is None when it is unknown."""
        if old:
            start = row_text(old)
            if is_simple(row_text(new)[: len(start) + 1]) and cut(new, 0, len(start)) == old:
                return len(start), self.palette.encode(cut(new, len(start), 1 << 30))
        return 0, ("" if old == () else ERASE_TO_END) + self.palette.encode(new)


def take_caret(rows: list[Row], columns: int) -> tuple[list[Row], Position | None]:
    """The rows without their caret marks, and the place of the first: a card's, if any."""
    rows, caret = list(rows), None
    for number, row in enumerate(rows):
        if CARET in row:
            caret = caret or (min(row_width(row[: row.index(CARET)]), columns - 1), number)
            rows[number] = clip(tuple(span for span in row if span != CARET), columns)
    return rows, caret
