"""The .gitignore rules that hold in one folder."""

import os
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")
_ALWAYS = frozenset(("node_modules", ".venv", *CACHES))
_MAX_BYTES = 1_000_000


class Rules(NamedTuple):
    files: tuple[tuple[str, bytes], ...] = ()  # each folder with its rules, innermost first
    id: int = 1

    def within(self, folder: str) -> "Rules":
        """With the rules of `folder`, an absolute path that ends in a slash."""
        path = f"{folder}.gitignore"
        if not os.path.isfile(path) or os.path.islink(path):
            return self
        try:
            with open(path, "rb") as file:
                text = file.read(_MAX_BYTES)
        except OSError:
            return self
        return Rules(((folder, text), *self.files), zlib.crc32(os.fsencode(folder) + text, self.id))

    def ignore(self, path: str, is_folder: bool) -> bool:
        for folder, text in self.files:
            verdict = _parsed(text).check_file(path[len(folder) :] + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return is_folder and os.path.basename(path) in _ALWAYS


@lru_cache(maxsize=256)
def _parsed(text: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines([])
    for line in text.decode("utf-8-sig", "replace").splitlines():
        with suppress(ValueError):  # git passes over a bad pattern too
            spec += GitIgnoreSpec.from_lines([line])
    return spec
