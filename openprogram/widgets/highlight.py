"""Syntax colours, a line at a time, so that a line never changes once it is shown.

A line inside a long string or comment is lexed behind the line that opened it.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from openprogram.text.rows import Row, Span

_MAX_LINE = 1000
_MAY_OPEN_OR_CLOSE = re.compile(r"\"\"\"|'''|`|/\*|\*/|<!--|-->")
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
_LEADS_INTO_A_STRING = re.compile(r"(?:[:=(\[{,+]|\breturn)\s*[bfrBFR]{0,2}$|^[bfrBFR]{1,2}$|^#")
_CLOSERS = "*/-->\n"  # some lexers see a comment only if it ends
_STYLES = (
    ("Token.Comment.Preproc", "syntax.keyword"),
    ("Token.Comment", "syntax.comment"),
    ("Token.Literal.String", "syntax.string"),
    ("Token.Literal.Number", "syntax.number"),
    ("Token.Keyword.Constant", "syntax.number"),
    ("Token.Keyword.Type", "syntax.type"),
    ("Token.Keyword", "syntax.keyword"),
    ("Token.Operator.Word", "syntax.keyword"),
    ("Token.Name.Function", "syntax.function"),
    ("Token.Name.Decorator", "syntax.function"),
    ("Token.Name.Tag", "syntax.function"),
    ("Token.Name.Class", "syntax.type"),
    ("Token.Name.Builtin", "syntax.type"),
    ("Token.Name.Exception", "syntax.type"),
    ("Token.Generic.Inserted", "success"),
    ("Token.Generic.Deleted", "error"),
    ("Token.Generic.Subheading", "accent"),
    ("Token.Generic.Heading", "bold"),
    ("Token.Generic.Prompt", "muted"),
)


class Opening:
    """What is still open after a line: a link in a chain that is worked out only when needed."""

    __slots__ = ("_before", "_language", "_line", "_opener")

    def __init__(self, language: str, before: "Opening | None" = None, line: str = "") -> None:
        self._language, self._before, self._line = language, before, line
        self._opener = None if before else ""

    def after(self, line: str) -> "Opening":
        return Opening(self._language, self, line) if _MAY_OPEN_OR_CLOSE.search(line) else self

    def colour(self, line: str) -> Row:
        """The next line's spans."""
        return _lex(self._language, self._resolve(), line)[0]

    def _resolve(self) -> str:
        unknown, link = [], self
        while link._opener is None and link._before:
            unknown.append(link)
            link = link._before
        opener = link._opener or ""
        for link in reversed(unknown):
            still_open = _lex(self._language, opener, link._line)[1]
            opener = link._opener = (opener or f"{link._line}\n") if still_open else ""
        return opener


def opening_before(lines: Sequence[str], language: str) -> Opening:
    """For an excerpt, which may start inside a docstring. Its first triple quote tells."""
    start, previous = Opening(language), ""
    for line in lines:
        if quote := _TRIPLE_QUOTE.search(line):
            lead = line[: quote.start()].strip() or previous
            is_last_on_its_line = not line[quote.end() :].strip(" ),")
            closes = is_last_on_its_line and lead and not _LEADS_INTO_A_STRING.search(lead)
            return start.after(quote[0]) if closes else start
        previous = line.strip() or previous
    return start


def _lex(language: str, opener: str, line: str) -> tuple[Row, bool]:
    """The line's spans, and whether it ends inside a string or comment."""
    lexer = _lexer(language)
    if not lexer or not line or len(line) > _MAX_LINE:
        return ((line, ""),) if line else (), bool(opener)
    spans: list[Span] = []
    at, start, end = 0, len(opener), len(opener) + len(line)
    for _, kind, value in lexer.get_tokens_unprocessed(f"{opener}{line}\n{_CLOSERS}"):
        style = _style(kind)
        if text := value[max(start - at, 0) : end - at]:
            if spans and (spans[-1][1] == style or text.isspace()):
                spans[-1] = (spans[-1][0] + text, spans[-1][1])
            else:
                spans.append((text, style))
        if (at := at + len(value)) > end:
            is_open = style == "syntax.string" or (style == "syntax.comment" and at > end + 1)
            if "".join([text for text, _ in spans]) == line:
                return tuple(spans), is_open
            break
    return ((line, ""),), False  # a few lexers drop or reorder text


@cache
def _style(kind: Any) -> str:
    return next((style for prefix, style in _STYLES if str(kind).startswith(prefix)), "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    """By a fence's label or a file's name. Asking pygments for an unknown one scans for plugins."""
    from fnmatch import fnmatchcase

    from pygments import lexers

    wanted = language.lower()
    known = list(lexers.get_all_lexers(plugins=False))
    for _, aliases, _, _ in known:
        if wanted in aliases:
            return lexers.get_lexer_by_name(wanted)
    file = language.rpartition("/")[2] if "." in language else f"x.{language}"
    suffix = "*." + file.rpartition(".")[2]
    fits = [
        lexers.find_lexer_class(name)
        for name, _, patterns, _ in known
        if suffix in patterns or any("*" not in p and fnmatchcase(file, p) for p in patterns)
    ]
    best = max(filter(None, fits), key=lambda each: each.priority, default=None)
    return best() if best else None
