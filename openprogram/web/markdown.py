"""Markdown as HTML, with no raw markup, no images, and links only to http and https."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from openprogram.text.controls import plain
from openprogram.web.code import code
from openprogram.web.markup import Html, tag
from openprogram.widgets.markdown.dialect import (
    adopt_dialect,
    as_text,
    cells_for,
)

_SHORT_BLOCK = 4000
_GROWTH = 1.125
_WEB = re.compile(r"https?://", re.IGNORECASE)


def _recut_cells(state: StateCore) -> None:
    """As the terminal cuts them, so that a `|` in code costs no text."""
    lines, cells = state.src.split("\n"), list[Token]()
    source = ""
    for token in state.tokens:
        if token.type == "tr_open" and token.map:
            source, cells = lines[token.map[0]].lstrip("> "), []
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and source.startswith("|"):
            for cell, text in zip(cells, cells_for(source, len(cells)), strict=True):
                cell.content = text


def _spell_out_links(state: StateCore) -> None:
    """One that a click mustn't follow, such as a file's, becomes its label and its target."""
    for tokens in (each.children for each in state.tokens if each.children):
        target = None
        for at, token in enumerate(tokens):
            if token.type == "link_open" and not _WEB.match(href := str(token.attrs["href"])):
                is_its_label = href.removeprefix("mailto:") == tokens[at + 1].content
                target = "" if is_its_label else f" ({href})"
                as_text(token, "")
            elif token.type == "link_close" and target is not None:
                as_text(token, target)
                target = None


def _fence(renderer: Any, tokens: list[Token], at: int, *_: Any) -> str:
    return code(tokens[at].content, tokens[at].info.strip().partition(" ")[0])


def _link(renderer: Any, tokens: list[Token], at: int, *rest: Any) -> str:
    address = tokens[at].attrs["href"]
    tokens[at].attrs |= {"rel": "noreferrer", "target": "_blank", "title": address}
    return str(renderer.renderToken(tokens, at, *rest))


def _cell(renderer: Any, tokens: list[Token], at: int, *rest: Any) -> str:
    """The page's policy allows no style attribute."""
    if style := tokens[at].attrs.pop("style", ""):
        tokens[at].attrs["class"] = str(style).partition(":")[2]
    return str(renderer.renderToken(tokens, at, *rest))


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"]).disable(["image", "reference"])
_parser.core.ruler.after("block", "cells", _recut_cells)
adopt_dialect(_parser)
_parser.core.ruler.push("links", _spell_out_links)
for _name, _rule in {
    "fence": _fence,
    "link_open": _link,
    "th_open": _cell,
    "td_open": _cell,
}.items():
    _parser.add_render_rule(_name, _rule)


def markdown(text: str) -> Html:
    return tag("div.prose", Html(_parser.render(plain(text))))


class Stream:
    """A growing text as parts, of which only the last few change, so that the cost stays linear.

    Finished blocks are rendered once. A long open block is rendered again only when it has grown
    by an eighth; until then, what is added follows it as plain text.
    """

    def __init__(self) -> None:
        self._settled: list[Html] = []
        self._open: list[Html] = []
        self._open_at = self._shown = self._rendered_size = 0

    def parts(self, text: str) -> list[Html]:
        if _SHORT_BLOCK < len(text) - self._open_at < self._rendered_size * _GROWTH:
            self._open.append(tag("span.raw", text[self._shown :]))
        else:
            self._settle(text)
            self._open = [markdown(text[self._open_at :])]
            self._rendered_size = len(text) - self._open_at
        self._shown = len(text)
        return self._settled + self._open

    def _settle(self, text: str) -> None:
        lines = text[self._open_at :].split("\n")[:-1]  # half a line may yet become anything
        tokens = _parser.parse("\n".join(lines).replace("\r", " "))
        if last := max((t.map[0] for t in tokens if t.level == 0 and t.map), default=0):
            finished = "\n".join(lines[:last]) + "\n"
            self._settled.append(markdown(finished))
            self._open_at += len(finished)
