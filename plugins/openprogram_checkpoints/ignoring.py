"""The .gitignore rules that hold in one folder."""

import os
import zlib
from typing import NamedTuple

from openprogram.api import parse_gitignore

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
            relative = path[len(folder) :] + "/" * is_folder
            verdict = parse_gitignore(text).check_file(relative).include
            if verdict is not None:
                return verdict
        return is_folder and os.path.basename(path) in _ALWAYS
