"""Emphasis, code and links within a line."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from openprogram.text.controls import plain
from openprogram.text.rows import Row, Span
from openprogram.widgets.markdown.dialect import adopt_dialect

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = re.compile(r"[*`\[<\\&~]|(?<![^\W_])_")
_URL = re.compile(r"(https?://(?:[^\s<>()]|\([^\s<>()]*\))*(?:[^\s<>().,;:!?'\"]|\([^\s<>()]*\)))")
_EMPHASES = {"strong": "bold", "em": "italic", "s": "strike"}


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    made = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
    adopt_dialect(made)
    return made


def inline_spans(text: str, style: str = "") -> Row:
    if not _MARKUP.search(text):
        return tuple(_with_urls(text, style))
    spans: list[Span] = []
    styles, target, label_start = [style], "", 0
    for token in parser().parseInline(text)[0].children or []:
        if token.type == "link_open":
            target, label_start = str(token.attrs["href"]), len(spans)
            styles.append(f"{styles[-1]} {_link_style(target)}")
        elif token.type == "link_close":
            styles.pop()
            # A label can lie about where it leads, so the target is always shown.
            if "".join(text for text, _ in spans[label_start:]) != target.removeprefix("mailto:"):
                spans.append((f" ({target})", "muted"))
            target = ""
        elif token.nesting > 0:
            styles.append(f"{styles[-1]} {_EMPHASES[token.tag]}")
        elif token.nesting < 0:
            styles.pop()
        elif token.type == "code_inline":
            spans.append((token.content, f"{styles[-1]} code"))
        elif token.type == "image":
            spans += [
                (f"[{token.content or 'image'}]", styles[-1]),
                (f" ({token.attrs['src']})", "muted"),
            ]
        elif token.type.endswith("break"):
            spans.append(("\n", ""))
        elif content := plain(token.content).replace("\t", " "):
            spans += [(content, styles[-1])] if target else _with_urls(content, styles[-1])
    return tuple(spans)


def _with_urls(text: str, style: str) -> Iterator[Span]:
    for number, piece in enumerate(_URL.split(text) if "://" in text else (text,)):
        if piece:
            yield piece, f"{style} {_link_style(piece)}" if number % 2 else style


def _link_style(url: str) -> str:
    opens_safely = url.startswith(("http://", "https://", "mailto:"))
    return f"link link:{quote(url, safe=':/?#[]@!$&()*+,;=%')}" if opens_safely else "link"
