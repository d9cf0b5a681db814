"""From a command's words to paths, as bash gets there: braces, then `~`, then wildcards.

In between, a word is a pattern, in which a backslash keeps the next character from expanding.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path

from openprogram.permissions.programs import Words
from openprogram.permissions.words import Spelling

_MOST_FROM_A_WORD = 1000
_LONGEST_PATH = 1024
_HOME = re.compile(r"^\$(?:HOME|\\?\{HOME\\?\})(?=/|$)")
_HERE = re.compile(r"^\$(?:PWD|\\?\{PWD\\?\}|\(pwd\))(?=/|$)")
_ESCAPED = re.compile(r"\\(.)")
_ESCAPED_WILDCARD = re.compile(r"\\([*?\[\]])")


def patterns_of(words: Iterable[str]) -> Words:
    """A word with braces gives several."""
    whole = (word.pattern if isinstance(word, Spelling) else word for word in words)
    return tuple(
        _HOME.sub("~", _HERE.sub(".", pattern)) for word in whole for pattern in _unbraced(word)
    )


def with_live_wildcards(pattern: str) -> str:
    """For a program that expands them itself, as git does."""
    return _ESCAPED_WILDCARD.sub(r"\1", pattern)


def paths_of(patterns: Iterable[str], folders: Iterable[Path]) -> Iterator[str]:
    """From each folder. A pattern that matches nothing stays as it is."""
    for folder, pattern in product(folders, filter(_could_be_path, patterns)):
        pattern = os.path.expanduser(pattern)
        found = []
        if glob.has_magic(_ESCAPED.sub("", pattern)):
            wanted = _ESCAPED.sub(lambda escaped: glob.escape(escaped[1]), pattern)
            found = list(islice(glob.iglob(wanted, root_dir=folder), _MOST_FROM_A_WORD))
        yield from (os.path.join(folder, name) for name in found or [_ESCAPED.sub(r"\1", pattern)])


def _could_be_path(word: str) -> bool:
    return 0 < len(word) <= _LONGEST_PATH and word.isprintable() and not word.startswith("-")


def _unbraced(pattern: str) -> list[str]:
    if "{" not in pattern or len(pattern) > _LONGEST_PATH:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=_MOST_FROM_A_WORD) or [pattern]
    except (bracex.ExpansionLimitException, RecursionError):
        return [pattern]
