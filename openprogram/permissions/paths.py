"""The patterns that rules use for paths."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SPECIAL = re.compile(r"[\\*?\[\],]|\s$")
# Backslashes that part folders. Beside slashes, `\*` and `\\` are escapes instead.
_BACKSLASHES = re.compile(r"\\++(?![\[\],#! ])")
_BACKSLASH_AMONG_SLASHES = re.compile(r"(?<!\\)\\(?=[\w.]|\*\*)")


def path_matcher(pattern: str, cwd: Path, *, follow_links: bool) -> Callable[[Path], bool]:
    """For real paths. With `follow_links`, a pattern also means what it is a link to."""
    anchored = _anchor(pattern, cwd)
    starts = {anchored, _resolve_start(*anchored)} if follow_links else {anchored}
    return lambda path: any(_matches_below(base, rest, path) for base, rest in starts)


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
