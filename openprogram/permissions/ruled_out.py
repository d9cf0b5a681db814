"""What deny and ask rules keep from a call that finds its files by itself."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from openprogram.permissions.paths import compile_pattern


class PathSet(Struct, frozen=True):
    """Each pattern is as a .gitignore in its real folder would have it."""

    patterns: frozenset[tuple[Path, str]] = frozenset()

    def named(self) -> list[Path]:
        """The files and whole folders that need no search to be found."""
        return [base for base, rest in self.patterns if rest == "/**"]

    def covers_all_in(self, folder: str) -> bool:
        """Even files that don't exist yet."""
        return bool(self.among(folder, ["\0"]))

    def among(self, folder: str | Path, names: Sequence[str]) -> set[str]:
        """Quick for very many names under one real folder. A folder's name ends in a slash."""
        inside, found = os.path.join(folder, ""), set()
        for base, rest in self.patterns:
            top, matches = os.path.join(base, ""), compile_pattern(rest).match_file
            for name in names:
                path = inside + name
                if f"{path}/" == top or (path.startswith(top) and matches(path[len(top) :])):
                    found.add(name)
        return found


class RuledOut(NamedTuple):
    unreadable: PathSet = PathSet()
    unchangeable: PathSet = PathSet()
