"""The changes that take no motion. None means that one can't be made here."""

from collections.abc import Callable
from typing import NamedTuple

from openprogram.text.document import Document, Parts
from openprogram.widgets.vim import lines
from openprogram.widgets.vim.grammar import Command

_MOST_COPIED = 100_000  # characters that a count may add
_CHIP_WEIGHT = 1_000  # a document has room for far fewer chips than characters


class Register(NamedTuple):
    parts: Parts
    linewise: bool


def copies(parts: Parts, times: int) -> Parts:
    """As many as were asked for, within reason."""
    weight = sum(len(part) if isinstance(part, str) else _CHIP_WEIGHT for part in parts)
    return parts * min(times, 1 + _MOST_COPIED // max(weight, 1))


def put(document: Document, command: Command, register: Register) -> Document:
    after, parts = command.name == "p", register.parts
    if register.linewise:
        at = document.line_end() if after else document.line_start()
        added = copies(["\n", *parts] if after else [*parts, "\n"], command.times)
        document = document.move_to(at).insert_parts(added)
        return document.move_to(lines.first_nonblank(document.text, at + after))
    at = lines.past_character(document.text, document.caret) if after else document.caret
    document = document.move_to(at).insert_parts(copies(parts, command.times))
    return document.move_to(at if "\n" in document.text[at : document.caret] else document.left())


def _replace(document: Document, command: Command) -> Document | None:
    old = lines.characters_ahead(document.text, document.caret, command.times)
    if len(old) < command.times:
        return None
    end = document.caret + sum(map(len, old))
    document = document.replace(document.caret, end, command.character * command.times)
    return document.move_to(document.left())


def _toggle_case(document: Document, command: Command) -> Document | None:
    old = "".join(lines.characters_ahead(document.text, document.caret, command.times))
    if not old:
        return None
    return document.replace(document.caret, document.caret + len(old), old.swapcase())


def _join(document: Document, command: Command) -> Document | None:
    text, start = document.text, document.line_start()
    last = lines.line_away(text, start, max(command.times - 1, 1))
    if last is None:
        return document.move_to(start) if command.times > 2 else None
    end = lines.line_end(text, last)
    joined, *others = text[start:end].split("\n")
    seam = 0
    for line in others:
        seam, line = len(joined), line.lstrip(" \t")
        is_spaced = joined and line and joined[-1] not in " \t" and line[0] != ")"
        joined += f" {line}" if is_spaced else line
    return document.replace(start, end, joined).move_to(start + seam)


def _open_above(document: Document) -> Document:
    start = document.line_start()
    return document.replace(start, start, "\n").move_to(start)


EDITS: dict[str, Callable[[Document, Command], Document | None]] = {
    "r": _replace,
    "~": _toggle_case,
    "J": _join,
}

INSERT_ENTRIES: dict[str, Callable[[Document], Document]] = {
    "i": lambda document: document,
    "I": lambda document: document.move_to(lines.indent_end(document.text, document.caret)),
    "a": lambda document: document.move_to(lines.past_character(document.text, document.caret)),
    "A": lambda document: document.move_to(document.line_end()),
    "o": lambda document: document.move_to(document.line_end()).insert("\n"),
    "O": _open_above,
}
