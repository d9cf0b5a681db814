"""Where what models write about code means something other than CommonMark says."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_LINE_BREAK = re.compile(r"(`[^`]*`)|<br\s*/?>", re.IGNORECASE)  # not in code
_JOINED_TO_A_MARKER = re.compile(r"[0-9A-Za-z/\\]")
_ENDS_A_NAME = re.compile(r"[0-9A-Za-z_)\]]")
# CommonMark sees no bold between punctuation and a letter, which is where CJK text has it.
_CJK_BOLD = re.compile(
    r"\*\*(?=[^*]*[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])([^*\s][^*]*)(?<![\s(])\*\*"
)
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
    cells += [""] * (columns - len(cells))
    return [_LINE_BREAK.sub(lambda found: found[1] or "\n", cell) for cell in cells]


def adopt_dialect(parser: "MarkdownIt") -> None:
    parser.core.ruler.push("literal_markers", _keep_literal_markers)
    parser.core.ruler.push("cjk_bold", _find_cjk_bold)


def _find_cjk_bold(state: "StateCore") -> None:
    for line in state.tokens:
        if line.children and "**" in line.content:
            line.children = [part for token in line.children for part in _cut_at_bold(token)]


def _cut_at_bold(token: "Token") -> Iterator["Token"]:
    if token.type != "text" or "**" not in token.content:
        yield token
        return
    make = type(token)
    for place, piece in enumerate(_CJK_BOLD.split(token.content)):
        text = make("text", "", 0, content=piece)
        if place % 2:
            yield from (make("strong_open", "strong", 1), text, make("strong_close", "strong", -1))
        elif piece:
            yield text


def _keep_literal_markers(state: "StateCore") -> None:
    for tokens in (each.children for each in state.tokens if each.children):
        opened = []
        for end, token in enumerate(tokens):
            if token.nesting > 0:
                opened.append(end)
            elif token.nesting < 0:
                first = tokens[start := opened.pop()]
                before = tokens[start - 1].content[-1:] if start else ""
                if start > 1 and tokens[start - 2].nesting < 0 and tokens[start - 1].content == "/":
                    before = ""  # as in **yes**/**no**
                after = "".join(each.content[:1] for each in tokens[end + 1 : end + 2])
                beside = tokens[start + 1].content[:1], tokens[end - 1].content[-1:], after
                if first.type == "link_open":
                    _keep_if_code(first, token, before)
                elif _is_no_emphasis(token.markup, before, *beside):
                    as_text(first, first.markup)
                    as_text(token, token.markup)


def _is_no_emphasis(marker: str, before: str, first: str, last: str, after: str) -> bool:
    """`__init__.py`, `2*3*4`, `COUNT(*)` and `*.py` are far more common here than such emphasis.

    The rest are the characters on each side of the two markers.
    """
    if marker in ("__", "~~"):
        return marker == "__"
    if marker == "**":
        are_code = "/" in (last, after) and (first == "/" or last == after)
    else:
        are_code = first in ("/", ".", ")", ",") or last in ("/", "(")
    return are_code or bool(_JOINED_TO_A_MARKER.match(before))


def _keep_if_code(opening: "Token", closing: "Token", before: str) -> None:
    """Neither `Box<io::Error>` nor `handlers[name](args)` is a link."""
    if (target := str(opening.attrs["href"])).lower().startswith(("http:", "https:")):
        return
    if opening.markup == "autolink":
        marks = "<", ">"
    elif _ENDS_A_NAME.match(before):
        title = f' "{opening.attrs["title"]}"' if "title" in opening.attrs else ""
        marks = "[", f"]({unquote(target)}{title})"
    else:
        return
    as_text(opening, marks[0])
    as_text(closing, marks[1])


def as_text(token: "Token", text: str) -> None:
    token.type, token.tag, token.nesting, token.content = "text", "", 0, text
