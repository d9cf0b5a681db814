"""The files that a command's own words lead to. What it finds by itself is the sandbox's matter."""

import glob
import os
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path

from openprogram.permissions.paths import could_be_path, named_paths
from openprogram.permissions.programs import Shape, Words, plain_form
from openprogram.permissions.wrappers import unwrap
from openprogram.workspace import Workspace

_MOST_GLOB_MATCHES = 1000
_MOST_FOLDERS = 20
_CHANGE_EVERY_OPERAND = (
    Shape("rm|rmdir|unlink|mv|touch|mkdir|tee|truncate|chmod"),
    Shape("sed|perl", having=r"-[a-zA-Z]*i.*|--in-place.*"),
    Shape("git rm|mv"),
)


def named_files(command: str, workspace: Workspace) -> Iterator[Path]:
    return filter(os.path.exists, _located(named_paths(command), command, workspace))


def named_data(command: str, workspace: Workspace) -> Iterator[Path]:
    """Not the programs that it runs."""
    first_words = (words[0] for words in unwrap(command).commands)
    programs = {workspace.resolve(w) for w in first_words if "/" in w and w.isprintable()}
    return (path for path in named_files(command, workspace) if path not in programs)


def changed_files(command: str, workspace: Workspace) -> Iterator[Path]:
    """Those that it plainly writes, moves or deletes. They needn't exist yet."""
    found = unwrap(command)
    names = [*found.written, *(name for words in found.commands for name in _changed_by(words))]
    return _located(filter(could_be_path, names), command, workspace)


def _changed_by(written: Words) -> Words:
    words = plain_form(written)
    if words[0] in ("cp", "ln"):
        return words[1:][-1:]
    return words[1:] if any(shape.fits(words) for shape in _CHANGE_EVERY_OPERAND) else ()


def _located(names: Iterable[str], command: str, workspace: Workspace) -> Iterator[Path]:
    """From where it starts, and from each folder that it changes to."""

    def within(folder: Path, name: str) -> Path:
        return workspace.resolve(os.path.join(folder, os.path.expanduser(name)))

    folders = [workspace.cwd]
    for program, *arguments in unwrap(command).commands:
        if program in ("cd", "pushd") and arguments and arguments[-1].isprintable():
            folders.append(within(folders[-1], arguments[-1]))
    for folder, name in product(dict.fromkeys(folders[:_MOST_FOLDERS]), names):
        matches = list(islice(glob.iglob(str(path := within(folder, name))), _MOST_GLOB_MATCHES))
        yield from map(workspace.resolve, matches) if matches else [path]
