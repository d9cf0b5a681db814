"""The paths that a command names, and the patterns that rules use for paths."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from openprogram.permissions.wrappers import unwrap

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_PATH = 1024
_HOME = re.compile(r"^\$(?:HOME|\{HOME\})(?=/|$)")
_PATH_MARK = re.compile(r"[=@:]")  # --file=x, curl -d @x, git show HEAD:x
_SPECIAL = re.compile(r"[\\*?\[\],]|\s$")
# Backslashes that part folders. Beside slashes, `\*` and `\\` are escapes instead.
_BACKSLASHES = re.compile(r"\\++(?![\[\],#! ])")
_BACKSLASH_AMONG_SLASHES = re.compile(r"(?<!\\)\\(?=[\w.]|\*\*)")


def named_paths(command: str) -> list[str]:
    """Words that could be paths, once each. `$HOME` becomes `~`; globs stay as written."""
    found = unwrap(command)
    words = [word for words in found.commands for word in words[1:]]
    words += [words[0] for words in found.commands if "/" in words[0]]
    candidates = (
        _HOME.sub("~", candidate)
        for word in (*words, *found.operands)
        if "://" not in word
        for candidate in (word, _PATH_MARK.split(word)[-1])
    )
    return list(dict.fromkeys(filter(could_be_path, candidates)))


def could_be_path(word: str) -> bool:
    return 0 < len(word) <= _MAX_PATH and word.isprintable() and not word.startswith("-")


def path_matches(pattern: str, path: Path, cwd: Path, *, follow_links: bool) -> bool:
    """`path` is a real one. With `follow_links`, a pattern also means what it is a link to."""
    base, rest = _anchor(pattern, cwd)
    if _matches_below(base, rest, path):
        return True
    return follow_links and _matches_below(*_resolve_start(base, rest), path)


def anchors(pattern: str, cwd: Path) -> set[tuple[Path, str]]:
    """Where it starts and the rest of it, as written and with its links followed."""
    both = (anchored := _anchor(pattern, cwd), _resolve_start(*anchored))
    return {(base, rest.rstrip("/") or "/**") for base, rest in both}


def pattern_for(path: Path, cwd: Path) -> str:
    """The pattern for this file or folder and no other."""
    text = f"./{path.relative_to(cwd)}" if cwd in path.parents else str(path)
    return _SPECIAL.sub(lambda found: "[ ]" if found[0] == " " else f"\\{found[0]}", text)


def with_slashes(pattern: str) -> str:
    """For one that was written as on Windows."""
    return (_BACKSLASH_AMONG_SLASHES if "/" in pattern else _BACKSLASHES).sub("/", pattern)


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> GitIgnoreSpec:
    """Raises ValueError for a malformed one."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines([re.sub(r"^#", r"\\#", pattern)])


def _anchor(pattern: str, cwd: Path) -> tuple[Path, str]:
    """The folder in which the pattern starts, and the pattern as a .gitignore there has it."""
    first, _, rest = pattern.partition("/")
    base = {"": Path("/"), "~": Path.home(), ".": cwd, "..": cwd.parent}.get(first)
    if base is None:
        return cwd, pattern
    while (rest + "/").startswith("../"):
        base, rest = base.parent, rest[3:]
    return Path(os.path.realpath(base)), "/" + rest.lstrip("/")


def _resolve_start(base: Path, pattern: str) -> tuple[Path, str]:
    names = pattern.strip("/").split("/")
    while names and not _SPECIAL.search(names[0]):
        base /= names.pop(0)
    return Path(os.path.realpath(base)), "/" + "/".join(names)


def _matches_below(base: Path, pattern: str, path: Path) -> bool:
    if not path.is_relative_to(base):
        return False
    if pattern in ("/", "/**", "**"):
        return True
    relative = path.relative_to(base).as_posix() + ("/" if os.path.isdir(path) else "")
    # Searching `docs` reads no more than `docs/**` names.
    folder = f"/{pattern[:-2].lstrip('/')}" if pattern.endswith("/**") else pattern
    return path != base and compile_pattern(folder).match_file(relative)
