"""The value of a shell word, as far as it is known before the line runs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_PLAIN_TYPES = frozenset(
    {"command_name", "concatenation", "word", "number", "variable_name", "raw_string"}
    | {"string", "string_content", '"', "$", "==", "=~"}
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.DOTALL)
_ESCAPE_IN_STRING = re.compile(r'\\(?:\n|([$`"\\]))')
_SPECIAL = re.compile(r"[\\*?\[\]{},~]")
_EXPANDS = re.compile(r"[$*?\[]|(?:^|[=:])~|\{.*(?:,|\.\.).*\}")


class Spelling(str):
    """A word without its quotes. Expansions stay as they were written."""

    pattern: str  # the same, with a backslash before whatever the quotes kept from expanding


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def spelling(node: Node) -> Spelling:
    text = text_of(node)
    text = text[1:] if text.startswith("$'") else text
    word = Spelling(_QUOTED.sub(_unquote, text))
    word.pattern = _QUOTED.sub(lambda quoted: _SPECIAL.sub(r"\\\g<0>", _unquote(quoted)), text)
    return word


def literal(node: Node) -> str | None:
    """What the program receives, or None if bash would expand the word."""
    if not _is_plain(node) or _EXPANDS.search(_QUOTED.sub("_", text_of(node))):
        return None
    return spelling(node)


def _is_plain(node: Node) -> bool:
    return node.type in _PLAIN_TYPES and all(map(_is_plain, node.children))


def _unquote(match: re.Match[str]) -> str:
    single, double, escaped = match.groups("")
    return single or escaped or _ESCAPE_IN_STRING.sub(r"\1", double)
