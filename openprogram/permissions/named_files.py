"""The files that a command's own words lead to. What it finds by itself is the sandbox's matter."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, product
from pathlib import Path

from openprogram.permissions.paths import could_be_path, named_paths
from openprogram.permissions.programs import Shape, Words, plain_form, program
from openprogram.permissions.shell import parse_line
from openprogram.permissions.wrappers import unwrap
from openprogram.workspace import Workspace

_MOST_GLOB_MATCHES = 1000
_MOST_FOLDERS = 20
_BRACES = re.compile(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)")
_TARGET_FOLDER = re.compile(r"-[a-z]*t|--target-directory")
_UNCHANGED_AFTER = (("sed", "-f"), ("touch", "-r"), ("restore", "-s"), ("restore", "--source"))
_DELETES = (Shape("rm|rmdir|unlink"), Shape("git rm", unless="--cached"))
_MOVES = (Shape("mv"), Shape("git mv"))
_COPIES = (Shape("cp|ln"),)
_WRITES = (Shape("touch|mkdir|tee|truncate|chmod"),)
# Only those of their operands that exist are files; the rest are scripts or revisions.
_REWRITES = (
    Shape("sed|perl", having=r"-[0-9Ealnprsz]*i.*|--in-place.*"),
    Shape("git restore", unless="--staged|-S"),
    Shape("git restore", having="--worktree|-W"),
    Shape("git checkout", unless="-[bB]"),
)


def named_files(command: str, workspace: Workspace) -> Iterator[Path]:
    """With the folders that it changes to. In git's `HEAD:path`, the path is from the root."""
    folders, commands = _folders(command, workspace), unwrap(command).commands
    in_git = (word for words in commands if program(words[0]) == "git" for word in words)
    names = named_paths(command)
    bare = (n for n in names if f"'{n}'" not in command and f'"{n}"' not in command)
    names = [*names, *(each for name in bare for each in _unbraced(name))]
    found = [
        *(str(folder) for folder in folders if folder != workspace.cwd),
        *_matches(names, folders),
        *_matches((word.partition(":")[2] for word in in_git), [workspace.root]),
    ]
    return filter(os.path.exists, map(workspace.resolve, found))


def named_data(command: str, workspace: Workspace) -> Iterator[Path]:
    """Not the programs that it runs."""
    first_words = (words[0] for words in unwrap(command).commands)
    programs = {workspace.resolve(w) for w in first_words if "/" in w and w.isprintable()}
    return (path for path in named_files(command, workspace) if path not in programs)


def changed_files(command: str, workspace: Workspace, guarded: Sequence[Path]) -> Iterator[Path]:
    """Those that it plainly writes, moves or deletes, which needn't exist yet.

    Of `guarded`, those count too that would go with their folder.
    """
    found, starts = unwrap(command), _folders(command, workspace)
    removed: list[str] = []
    written = [*_matches((n for n in found.written if not n.startswith("/dev/")), starts)]
    for whole in found.commands:
        words, folders = plain_form(whole), _under_git_option(whole, starts)
        removed += _matches(_operands(words, _DELETES), folders)
        written += _matches(_operands(words, _WRITES), folders)
        written += filter(os.path.exists, _matches(_operands(words, _REWRITES), folders))
        for source, destination in _transfers(words, folders):
            removed += [source] * any(each.fits(words) for each in _MOVES)
            written.append(destination)
    for path in map(workspace.resolve, removed):
        yield from (path, *(each for each in guarded if each.is_relative_to(path)))
    yield from map(workspace.resolve, written)


def has_one_folder(command: str, workspace: Workspace) -> bool:
    """If not, which file a name means is only a guess."""
    return len(_folders(command, workspace)) == 1


def _operands(words: Words, shapes: Iterable[Shape]) -> list[str]:
    if not any(each.fits(words) for each in shapes):
        return []
    if words[0] == "git":  # what comes before `--` is a revision
        words = words[words.index("--") if "--" in words else 1 :]
    names = (word for before, word in pairwise(words) if (words[0], before) not in _UNCHANGED_AFTER)
    return [each for name in names if name[:1] not in ("", "-") for each in _unbraced(name)]


def _under_git_option(words: Words, folders: list[Path]) -> list[Path]:
    """Where `git -C` leads, if that can be told."""
    is_git = program(words[0]) == "git"
    named = [word for before, word in pairwise(words) if is_git and before == "-C"][:1]
    return [*map(Path, filter(os.path.isdir, _matches(named, folders)))] or folders


def _transfers(words: Words, folders: list[Path]) -> Iterator[tuple[str, str]]:
    """Each thing that is copied or moved, and where it would be then."""
    words = tuple(part for word in words for part in re.split(r"(?<=^--target-directory)=", word))
    if not (names := _operands(words, _MOVES + _COPIES)):
        return
    given = (word for before, word in pairwise(words) if _TARGET_FOLDER.fullmatch(before))
    names.remove(target := next((word for word in given if word in names), names[-1]))
    for folder in folders:
        for source, place in product(_matches(names, [folder]), _matches([target], [folder])):
            inside = os.path.join(place, os.path.basename(source.rstrip("/")))
            yield source, inside if os.path.isdir(place) else place


def _folders(command: str, workspace: Workspace) -> list[Path]:
    """Where it starts, and each folder that it changes to. After a lone leading `cd`, only that."""
    moves = [w for w in unwrap(command).commands if w[0] in ("cd", "pushd", "popd")]
    folders = [workspace.cwd]
    for words in moves:
        if words[1:] and could_be_path(words[-1]):
            folders.append(
                workspace.resolve(os.path.join(folders[-1], os.path.expanduser(words[-1])))
            )
    if len(moves) == 1 and folders[-1].is_dir() and _starts_by_moving(command):
        return folders[-1:]
    return list(dict.fromkeys(folders[:_MOST_FOLDERS]))


def _starts_by_moving(command: str) -> bool:
    """Before `&` or `|`, a `cd` is in a subshell, and the rest of the line stays where it was."""
    line = parse_line(command)
    is_in_a_subshell = line.has_background or any(part.is_piped for part in line.parts[1:2])
    return command.lstrip().startswith("cd ") and not is_in_a_subshell


def _matches(names: Iterable[str], folders: list[Path]) -> Iterator[str]:
    """As bash expands them, from each folder. A pattern that matches nothing stays as it is."""
    for folder, name in product(folders, map(os.path.expanduser, filter(could_be_path, names))):
        found = list(islice(glob.iglob(name, root_dir=folder), _MOST_GLOB_MATCHES))
        yield from (os.path.join(folder, each) for each in found or [name])


def _unbraced(name: str) -> list[str]:
    if not (found := _BRACES.fullmatch(name)):
        return [name]
    return [found[1] + each + found[3] for each in found[2].split(",")]
