"""Where what models write about code means something other than CommonMark says."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_IN_A_SUM_OR_GLOB = re.compile(r"[0-9A-Za-z/\\]\*|\*/|\*\.")
# A code span that holds a bar, unless it looks like two stray backticks in different cells.
_CELL = re.compile(r"(?:\\.|`(?! )[^`]{1,200}(?<! )`|[^|])*+")


def split_cells(line: str) -> list[str]:
    line, cells, at = line.strip().removeprefix("|"), [], 0
    while at < len(line) and (cell := _CELL.match(line, at)):
        cells.append(cell[0].strip().replace("\\|", "|").replace("\t", " "))
        at = cell.end() + 1
    return cells


def cells_for(line: str, columns: int) -> list[str]:
    """Cells past the last column are kept, as they usually come from a `|` in the text."""
    cells = split_cells(line)
    cells = [*cells[: columns - 1], "|".join(cells[columns - 1 :])]
    return cells + [""] * (columns - len(cells))


def keep_literal_markers(state: "StateCore") -> None:
    """`__init__.py`, `2*3*4` and `*.py or *.ts` are far more common here than such emphasis."""
    for tokens in (each.children for each in state.tokens if each.children):
        opened = []
        for number, token in enumerate(tokens):
            if token.tag in ("em", "strong") and token.nesting > 0:
                opened.append(number)
            elif token.tag in ("em", "strong"):
                start = opened.pop()
                before = tokens[start - 1].content[-1:] if start else ""
                around = f"{before}*{tokens[start + 1].content[:1]}"
                if token.markup == "__" or _IN_A_SUM_OR_GLOB.search(around):
                    for marker in (tokens[start], token):
                        as_text(marker, marker.markup)


def as_text(token: "Token", text: str) -> None:
    token.type, token.tag, token.nesting, token.content = "text", "", 0, text
