"""The folders that the programs on PATH need, so that a command runs the same ones as the user."""

import os
from collections.abc import Iterator
from pathlib import Path

from openprogram.api import Workspace

# Each shows that the folder above a `bin` is one installation, and holds nothing else.
_MARKS = ("pyvenv.cfg", "conda-meta", "libexec", "shims", "lib/node_modules", "lib/pkgconfig")


def toolchains(path: str, workspace: Workspace) -> Iterator[Path]:
    """Blocks. No link that a command could have made is followed, as it might lead anywhere."""
    for folder in map(Path, filter(os.path.isabs, path.split(os.pathsep))):
        if os.path.realpath(folder) != str(folder) or workspace.contains(folder):
            continue
        yield from _with_installation(folder)
        if os.path.exists(folder.parent / "pyvenv.cfg"):
            yield from _with_installation(Path(os.path.realpath(folder / "python")).parent)


def _with_installation(folder: Path) -> Iterator[Path]:
    yield folder
    top = folder.parent
    if top.name != ".local" and any(os.path.exists(top / mark) for mark in _MARKS):
        yield top
