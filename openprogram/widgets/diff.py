"""Unified hunks, with line numbers, syntax colours and the changed words marked."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from openprogram.text.controls import TAB_CELLS, visible
from openprogram.text.rows import GUTTER, WRAPPED, Row, restyle, with_style
from openprogram.text.wrap import wrap
from openprogram.widgets.block import Block, wrapped
from openprogram.widgets.highlight import Opening, opening_before

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_WORD = re.compile(r"\w+|\s+|.")
_KINDS = {"+": ("added", "success"), "-": ("removed", "error")}
_LONGEST_COMPARED = 400
_LOOKED_AHEAD = 200  # lines
_ALIKE_ENOUGH = 0.5


def diff_blocks(diff: str, file_name: str, indent: int = 0) -> list[Block]:
    """One block a line."""
    heads = [head for line in diff.split("\n") if (head := _HUNK.match(line))]
    last = max((int(h[n]) + int(h[n + 1] or 1) for h in heads for n in (1, 3)), default=1)
    digits, margin = len(str(last)), " " * indent
    blocks: list[Block] = []
    old = new = 0
    before = after = Opening(file_name)
    lines = diff.removesuffix("\n").split("\n")
    for at, (line, partner) in enumerate(_paired(lines)):
        sign, text = line[:1], line[1:]
        if head := _HUNK.match(line):
            old, new = int(head[1]), int(head[3])
            body = takewhile(lambda each: not _HUNK.match(each), lines[at + 1 : at + _LOOKED_AHEAD])
            excerpt = [each[1:] for each in body] if old > 1 else []
            before = after = opening_before(excerpt, file_name)
            blocks += [wrapped(((f"{margin}{'⋮':>{digits}}", "gutter muted"),))] if blocks else []
        elif sign == "\\":
            blocks.append(
                wrapped(((text.strip(), "muted"),), ((margin + " " * (digits + 3), GUTTER),))
            )
        else:
            number, opening = (old, before) if sign == "-" else (new, after)
            blocks.append(_Line(f"{margin}{number:>{digits}} ", sign, text, partner, opening))
            if sign != "+":
                old, before = old + 1, before.after(text)
            if sign != "-":
                new, after = new + 1, after.after(text)
    return blocks


class _Line(Block):
    __slots__ = ("_number", "_opening", "_partner", "_sign", "_text")

    def __init__(self, number: str, sign: str, text: str, partner: str, opening: Opening) -> None:
        super().__init__()
        self._number, self._sign, self._opening = number, sign or " ", opening
        self._text, self._partner = text, partner

    def lay_out(self, width: int) -> list[Row]:
        text, partner = (
            visible(each).expandtabs(TAB_CELLS) for each in (self._text, self._partner)
        )
        spans = self._opening.colour(text)
        kind, sign_style = _KINDS.get(self._sign, ("", ""))
        if kind:
            spans = restyle(spans, f"diff.{kind}")
            for start, end in _changed_words(text, partner):
                spans = with_style(spans, start, end, f"diff.{kind}.word")
        sign = (f"{self._sign} ", f"gutter {sign_style} diff.{kind}" if kind else GUTTER)
        first = ((self._number, "gutter muted"), sign)
        rest = ((" " * (len(self._number) + 2), GUTTER),)
        rows = wrap(spans, width, first=first, rest=rest, by_word=False)
        return [(*row[:-1], WRAPPED) for row in rows[:-1]] + rows[-1:]


def _paired(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line, with the text of the one that it replaces or that replaces it."""
    for is_change, group in groupby(lines, key=lambda line: line[:1] in _KINDS):
        run = list(group)
        sides = {sign: [line[1:] for line in run if line[:1] == sign] for sign in _KINDS}
        partners = {"+": iter(sides["-"]), "-": iter(sides["+"])}
        yield from ((line, next(partners[line[0]], "") if is_change else "") for line in run)


def _changed_words(text: str, partner: str) -> list[tuple[int, int]]:
    if not partner or max(len(text), len(partner)) > _LONGEST_COMPARED:
        return []
    from difflib import SequenceMatcher

    words = _WORD.findall(text)
    matcher = SequenceMatcher(None, _WORD.findall(partner), words, autojunk=False)
    if matcher.ratio() < _ALIKE_ENOUGH:
        return []
    changes = [(start, end) for tag, _, _, start, end in matcher.get_opcodes() if tag != "equal"]
    return [(len("".join(words[:start])), len("".join(words[:end]))) for start, end in changes]
