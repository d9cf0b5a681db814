"""The files that a command's own words lead to. What it finds by itself is the sandbox's matter."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path

from openprogram.permissions.paths import could_be_path, named_paths
from openprogram.permissions.programs import Shape, Words, plain_form
from openprogram.permissions.wrappers import unwrap
from openprogram.workspace import Workspace

_MOST_GLOB_MATCHES = 1000
_MOST_FOLDERS = 20
_CHANGES_FOLDER = ("cd", "pushd")
_REMOVES = (Shape("rm|rmdir|unlink|mv"), Shape("git rm|mv"))
_REWRITES = (
    Shape("touch|mkdir|tee|truncate|chmod"),
    Shape("sed|perl", having=r"-[Enprsz]*i.*|--in-place.*"),
)


def named_files(command: str, workspace: Workspace) -> Iterator[Path]:
    return filter(os.path.exists, _located(named_paths(command), command, workspace))


def named_data(command: str, workspace: Workspace) -> Iterator[Path]:
    """Not the programs that it runs."""
    first_words = (words[0] for words in unwrap(command).commands)
    programs = {workspace.resolve(w) for w in first_words if "/" in w and w.isprintable()}
    return (path for path in named_files(command, workspace) if path not in programs)


def changed_files(command: str, workspace: Workspace, guarded: Sequence[Path]) -> Iterator[Path]:
    """Those that it plainly writes, moves or deletes, which needn't exist yet.

    Of `guarded`, those count too that would go with their folder.
    """
    found = unwrap(command)
    commands = list(map(plain_form, found.commands))
    removed = (name for words in commands for name in _operands(words, _REMOVES))
    for path in _located(removed, command, workspace):
        yield from (path, *(each for each in guarded if each.is_relative_to(path)))
    written = [name for name in found.written if not name.startswith("/dev/")]
    for words in commands:
        written += [*_operands(words, _REWRITES), *_destinations(words, workspace)]
    yield from _located(written, command, workspace)


def changes_folder(command: str) -> bool:
    """Then which file a name means is only a guess."""
    return any(words[0] in _CHANGES_FOLDER for words in unwrap(command).commands)


def _operands(words: Words, shapes: Iterable[Shape]) -> list[str]:
    names = words[2:] if words[0] == "git" else words[1:]
    return [*filter(could_be_path, names)] if any(each.fits(words) for each in shapes) else []


def _destinations(words: Words, workspace: Workspace) -> list[str]:
    if not (names := _operands(words, [Shape("cp|mv|ln")])):
        return []
    target = names.pop(0 if "-t" in words else -1)
    if not workspace.resolve(target).is_dir():
        return [target]
    return [os.path.join(target, os.path.basename(name.rstrip("/"))) for name in names]


def _located(names: Iterable[str], command: str, workspace: Workspace) -> Iterator[Path]:
    """From where it starts, and from each folder that it changes to."""

    def within(folder: Path, name: str) -> Path:
        return workspace.resolve(os.path.join(folder, os.path.expanduser(name)))

    folders = [workspace.cwd]
    for program, *arguments in unwrap(command).commands:
        if program in _CHANGES_FOLDER and arguments and arguments[-1].isprintable():
            folders.append(within(folders[-1], arguments[-1]))
    for folder, name in product(dict.fromkeys(folders[:_MOST_FOLDERS]), names):
        matches = list(islice(glob.iglob(str(path := within(folder, name))), _MOST_GLOB_MATCHES))
        yield from map(workspace.resolve, matches) if matches else [path]
