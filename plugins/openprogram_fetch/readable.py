"""HTML as text in the manner of Markdown: headings, lists, code, table rows and links."""

import contextlib
import re
from html.parser import HTMLParser
from urllib.parse import urljoin

from openprogram.api import UserError

MAX_CHARACTERS = 3_000_000  # links are written in full, so the text can outgrow its HTML
_DEEPEST_INDENT = _DEEPEST_UNCLOSED = 8
_UNSEEN = {"script", "style", "template", "svg", "noscript", "iframe", "select"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_PARAGRAPHS = {"p", "title", "table", "blockquote", "dl", "hr", "figure", *_HEADINGS}
_LINES = {"br", "div", "li", "tr", "dt", "dd", "section", "article", "nav", "header", "footer"}
_SPACE = re.compile(r"\s+")


def readable(html: str, url: str) -> str:
    reader = _Reader(url)
    # Older parsers raise on an unknown "<![", and their `close` is quadratic on unclosed tags.
    # A last tag flushes the text as well as `close` would.
    try:
        reader.feed(html.replace("<![", "<!-[") + "<br>")
    except ValueError as error:  # a character reference with thousands of digits
        raise UserError("The page's HTML can't be read.") from error
    cut = "\n[The rest is left out.]" * (reader.size > MAX_CHARACTERS)
    return "".join(reader.pieces).strip() + cut


class _Reader(HTMLParser):
    """Breaks and marks wait for the next text, so that an empty element leaves nothing."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.size = 0
        self._url = url
        self._unseen: list[str] = []
        self._lists: list[int | None] = []  # each open list's next number, or None for bullets
        self._breaks = 0
        self._mark = self._gap = self._opening = self._link = ""
        self._in_pre = False
        self._row_start: int | None = None  # the size at its first cell
        self._cell_start = -1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen.append(tag)
        if self._unseen or self.size > MAX_CHARACTERS:
            return
        if self._in_pre:
            self._end_code_line(tag)
            return
        self._break_at(tag)
        if tag in _HEADINGS:
            self._mark = _HEADINGS[tag]
        elif tag in ("ul", "ol"):
            self._break(1 if self._lists else 2)
            self._lists.append(1 if tag == "ol" else None)
        elif tag == "li":
            self._mark = self._bullet()
        elif tag in ("td", "th"):
            self._begin_cell()
        elif tag == "sup":
            self._opening += "^("
        elif tag == "pre":
            self._break(2)
            self._say("```\n")
            self._in_pre = True
        elif tag == "code" and "`" not in self._opening:
            self._opening += "`"
        elif tag == "a" and not self._link and (link := self._absolute(dict(attrs).get("href"))):
            self._link, self._opening = link, self._opening + "["
        elif tag == "img":
            self.handle_data(dict(attrs).get("alt") or "")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            innermost_first = self._unseen[-_DEEPEST_UNCLOSED:][::-1]
            if tag in innermost_first:  # what was left open inside it ends too
                del self._unseen[-1 - innermost_first.index(tag) :]
        elif self._in_pre:
            if tag == "pre":
                self._write("```" if self.pieces[-1].endswith("\n") else "\n```")
                self._in_pre = False
                self._break(2)
            elif tag != "br":
                self._end_code_line(tag)
        elif tag in ("ul", "ol"):
            del self._lists[-1:]
            self._break(1 if self._lists else 2)
        elif tag == "code":
            self._close("`", "`")
        elif tag == "sup":
            self._close("^(", ")")
        elif tag == "a" and self._link:
            self._close("[", f"]({self._link})")
            self._link = ""
        else:
            if tag == "li" or tag in _HEADINGS:
                self._mark = ""
            self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if self._in_pre:
            self._write(data.removeprefix("\n") if self.pieces[-1].endswith("```\n") else data)
            return
        if data[:1].isspace():
            self._gap = self._gap or " "
        if words := _SPACE.sub(" ", data).strip():
            self._say(words)
            self._gap = " " * data[-1].isspace()

    def _say(self, text: str) -> None:
        lead = "\n" * self._breaks or self._gap
        self._write(lead + self._mark + self._opening + text)
        self._breaks, self._mark, self._gap, self._opening = 0, "", "", ""

    def _write(self, text: str) -> None:
        if text and self.size <= MAX_CHARACTERS:
            self.pieces.append(text)
            self.size += len(text)

    def _close(self, opening: str, closing: str) -> None:
        if self._opening.endswith(opening):
            self._opening = self._opening.removesuffix(opening)
        else:
            self._write(closing)

    def _begin_cell(self) -> None:
        """An empty cell gets its bar too, or values would move to other columns."""
        if self._row_start is None:
            self._row_start = self.size
        else:
            self._breaks *= self.size == self._row_start
            self._gap = " "
            self._say("|")
            self._gap = " "
        self._cell_start = self.size

    def _end_code_line(self, tag: str) -> None:
        if tag == "br" or (tag in _LINES and not self.pieces[-1].endswith("\n")):
            self._write("\n")

    def _break_at(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self._row_start, self._cell_start = None, -1
        if self.size == self._cell_start:  # a cell's first block stays on the row
            return
        if tag in _PARAGRAPHS:
            self._break(1 if self._lists else 2)
        elif tag in _LINES:
            self._break(1)

    def _break(self, lines: int) -> None:
        self._breaks = max(self._breaks, lines)

    def _bullet(self) -> str:
        indent = "  " * min(len(self._lists) - 1, _DEEPEST_INDENT)
        if not (self._lists and (number := self._lists[-1])):
            return f"{indent}- "
        self._lists[-1] = number + 1
        return f"{indent}{number}. "

    def _absolute(self, href: str | None) -> str:
        """Empty for a link that leads nowhere else on the web."""
        with contextlib.suppress(ValueError):
            if href and not href.startswith("#"):
                link = urljoin(self._url, href.strip())
                return link if link.startswith(("http://", "https://")) else ""
        return ""
