"""The files that a command's own words lead to. What it finds by itself is the sandbox's matter."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path

from openprogram.permissions.paths import could_be_path, named_paths
from openprogram.permissions.programs import Shape, Words, plain_form
from openprogram.permissions.wrappers import unwrap
from openprogram.workspace import Workspace

_MOST_GLOB_MATCHES = 1000
_MOST_FOLDERS = 20
_LEADING_CD = re.compile(r"\s*cd [^&|;$]+&&(?!.*\b(?:cd|popd)\b).*", re.DOTALL)
_BACKGROUND = re.compile(r"(?<![&>|])&(?![&>])")  # which leaves a `cd` before it in a subshell
_TARGET_FIRST = re.compile(r"-[a-z]*t|--target-directory")
_DELETES = (Shape("rm|rmdir|unlink"), Shape("git rm"))
_MOVES = (Shape("mv"), Shape("git mv"))
_COPIES = (Shape("cp|ln"),)
_REWRITES = (Shape("touch|mkdir|tee|truncate|chmod"),)
_EDITS_BY_SCRIPT = (Shape("sed|perl", having=r"-[Enprsz]*i.*|--in-place.*"),)


def named_files(command: str, workspace: Workspace) -> Iterator[Path]:
    folders = list(dict.fromkeys([workspace.cwd, *_folders(command, workspace)]))
    return filter(os.path.exists, _located(named_paths(command), folders, workspace))


def named_data(command: str, workspace: Workspace) -> Iterator[Path]:
    """Not the programs that it runs."""
    first_words = (words[0] for words in unwrap(command).commands)
    programs = {workspace.resolve(w) for w in first_words if "/" in w and w.isprintable()}
    return (path for path in named_files(command, workspace) if path not in programs)


def changed_files(command: str, workspace: Workspace, guarded: Sequence[Path]) -> Iterator[Path]:
    """Those that it plainly writes, moves or deletes, which needn't exist yet.

    Of `guarded`, those count too that would go with their folder.
    """
    found, folders = unwrap(command), _folders(command, workspace)
    removed, edited = [], []
    written = [name for name in found.written if not name.startswith("/dev/")]
    for words in map(plain_form, found.commands):
        removed += _operands(words, _DELETES)
        written += _operands(words, _REWRITES)
        edited += _operands(words, _EDITS_BY_SCRIPT)
        if sources := _operands(words, _MOVES + _COPIES):
            target = sources.pop(0 if any(map(_TARGET_FIRST.fullmatch, words)) else -1)
            removed += sources if _operands(words, _MOVES) else []
            is_a_folder = any(map(os.path.isdir, _located([target], folders, workspace)))
            inside = (os.path.join(target, os.path.basename(s.rstrip("/"))) for s in sources)
            written += inside if is_a_folder else [target]
    for path in _located(removed, folders, workspace):
        yield from (path, *(each for each in guarded if each.is_relative_to(path)))
    yield from _located(written, folders, workspace)
    yield from filter(os.path.exists, _located(edited, folders, workspace))  # the rest is script


def has_one_folder(command: str, workspace: Workspace) -> bool:
    """If not, which file a name means is only a guess."""
    return len(_folders(command, workspace)) == 1


def _operands(words: Words, shapes: Iterable[Shape]) -> list[str]:
    names = words[2:] if words[0] == "git" else words[1:]
    fits = any(each.fits(words) for each in shapes)
    return [name for name in names if name and not name.startswith("-")] if fits else []


def _folders(command: str, workspace: Workspace) -> list[Path]:
    """Where it starts, and each folder that it changes to. After a lone leading `cd`, only that."""
    folders = [workspace.cwd]
    for program, *arguments in unwrap(command).commands:
        if program in ("cd", "pushd") and arguments and could_be_path(arguments[-1]):
            folders.append(_within(folders[-1], arguments[-1], workspace))
    is_for_good = _LEADING_CD.fullmatch(command) and not _BACKGROUND.search(command)
    if len(folders) == 2 and is_for_good and folders[1].is_dir():
        return folders[1:]
    return list(dict.fromkeys(folders[:_MOST_FOLDERS]))


def _located(names: Iterable[str], folders: list[Path], workspace: Workspace) -> Iterator[Path]:
    for folder, name in product(folders, filter(could_be_path, names)):
        path = _within(folder, name, workspace)
        matches = list(islice(glob.iglob(str(path)), _MOST_GLOB_MATCHES))
        yield from map(workspace.resolve, matches) if matches else [path]


def _within(folder: Path, name: str, workspace: Workspace) -> Path:
    return workspace.resolve(os.path.join(folder, os.path.expanduser(name)))
