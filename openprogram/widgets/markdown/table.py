"""Tables with light rules. Cells wrap to fit; if columns can't, each row becomes a short list."""

import re
from itertools import zip_longest

from openprogram.text.rows import (
    FLOWS,
    WRAPPED,
    WRAPPED_AT_SPACE,
    Row,
    blank,
    lines,
    pad,
    row_text,
    row_width,
)
from openprogram.text.wrap import wrap
from openprogram.widgets.block import Block
from openprogram.widgets.markdown.dialect import cells_for, split_cells
from openprogram.widgets.markdown.inline import inline_spans

_DELIMITER = re.compile(r":?-+:?")
_GAP = 2
_NARROWEST_COLUMN = 10
_WRAP_MARKS = (WRAPPED, WRAPPED_AT_SPACE, FLOWS)


def alignments(header: str, line: str) -> list[str]:
    """One for each column if `line` is the delimiter row under `header`; else none."""
    cells = split_cells(line)
    if "|" not in line or not cells or not all(map(_DELIMITER.fullmatch, cells)):
        return []
    kinds = ["start" if c[-1] != ":" else "center" if c[0] == ":" else "end" for c in cells]
    return kinds if len(kinds) == len(split_cells(header)) else []


class Table(Block):
    __slots__ = ("_aligns", "_lines", "_prefix")

    def __init__(self, source_lines: list[str], aligns: list[str], prefix: Row) -> None:
        super().__init__()
        self._lines, self._aligns, self._prefix = source_lines, aligns, prefix

    def lay_out(self, width: int) -> list[Row]:
        grid = [self._cells(line, "" if n else "bold") for n, line in enumerate(self._lines)]
        wanted = [max(map(_widest_line, column)) for column in zip(*grid, strict=True)]
        room = width - row_width(self._prefix) - _GAP * (len(wanted) - 1)
        widths = _fit(wanted, room)
        if any(
            got < min(want, _NARROWEST_COLUMN) for got, want in zip(widths, wanted, strict=True)
        ):
            return self._as_records(grid, width)
        header, *body = (self._side_by_side(cells, widths) for cells in grid)
        rule = (*self._prefix, ((" " * _GAP).join("─" * each for each in widths), "rule"))
        return [*header, rule, *(row for rows in body for row in rows)]

    def _cells(self, line: str, style: str) -> list[Row]:
        return [inline_spans(cell, style) for cell in cells_for(line, len(self._aligns))]

    def _side_by_side(self, cells: list[Row], widths: list[int]) -> list[Row]:
        rows = []
        for pieces in zip_longest(*map(wrap, cells, widths), fillvalue=()):
            row = self._prefix
            for piece, cell_width, align in zip(pieces, widths, self._aligns, strict=True):
                text = tuple(span for span in piece if span not in _WRAP_MARKS)
                row += pad(text, cell_width, align) + blank(_GAP)
            while row and row[-1][0].isspace():
                row = row[:-1]
            rows.append(row)
        return rows

    def _as_records(self, grid: list[list[Row]], width: int) -> list[Row]:
        header, *body = grid
        rows: list[Row] = []
        for cells in body or [[()] * len(header)]:
            rows += [()] if rows else []
            for name, cell in zip(header, cells, strict=True):
                label = ((f"{row_text(name)}: ", "muted"),) if name else ()
                rows += wrap(label + cell, width, first=self._prefix)
        return rows


def _widest_line(cell: Row) -> int:
    return max(*map(row_width, lines(cell)), 1)


def _fit(wanted: list[int], room: int) -> list[int]:
    """Narrow columns get all that they want, and the wide ones share the rest."""
    widths = list(wanted)
    for served, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], room // (len(wanted) - served))
        room -= widths[column]
    return widths
