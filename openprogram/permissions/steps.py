"""A line's simple commands, each with the folders that it may run in."""

import os
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from openprogram.permissions.expansion import paths_of, patterns_of, with_live_wildcards
from openprogram.permissions.programs import Words, plain_form, program
from openprogram.permissions.shell import parse_line
from openprogram.permissions.wrappers import unwrap

_MOST_FOLDERS = 20


class Step(NamedTuple):
    words: Words  # as patterns
    folders: list[Path]  # several, if it can't be told which

    @property
    def is_git(self) -> bool:
        return program(self.words[0]) == "git"


def folders_of(command: str, cwd: Path) -> list[Path]:
    """Where it starts, and each folder that it changes to. After a lone leading `cd`, only that."""
    moves = [w for w in unwrap(command).commands if w[0] in ("cd", "pushd", "popd")]
    folders = [cwd]
    for words in moves[:_MOST_FOLDERS]:  # an earlier one may have been in a subshell, or undone
        folders += _entered(patterns_of(words[1:])[-1:], folders)
    if len(moves) == 1 and os.path.isdir(folders[-1]) and _starts_by_moving(command):
        return folders[-1:]
    return list(dict.fromkeys(folders))


def steps_of(command: str, folders: list[Path]) -> list[Step]:
    return [_step(patterns_of(words), folders) for words in unwrap(command).commands]


def _step(words: Words, folders: list[Path]) -> Step:
    if program(words[0]) == "find":
        return Step(_expanded(_without_exclusions(words)), folders)
    if program(words[0]) != "git":
        return Step(words, folders)
    words = _expanded(words)
    options = words[: len(words) - len(plain_form(words)) + 1]  # those before the subcommand
    if not (moves := [word for before, word in pairwise(options) if before == "-C"]):
        return Step(words, folders)
    entered = _entered((os.path.join(*moves),), folders)
    return Step(words, [*filter(os.path.isdir, entered)] or [*folders, *entered])


def _expanded(words: Words) -> Words:
    return tuple(word if word[:1] == "-" else with_live_wildcards(word) for word in words)


def _without_exclusions(words: Words) -> Words:
    """What `find` is told to skip, as in `! -name X` or `-path X -prune -o`, it doesn't touch."""
    return tuple(
        word
        for index, word in enumerate(words)
        if words[max(index - 2, 0)].lstrip("\\") not in ("!", "-not")
        and words[index + 1 : index + 3] not in (("-prune", "-o"), ("-prune", "-or"))
    )


def _entered(patterns: Words, folders: list[Path]) -> list[Path]:
    paths = dict.fromkeys(Path(os.path.realpath(path)) for path in paths_of(patterns, folders))
    return sorted(paths, key=os.path.isdir, reverse=True)[:_MOST_FOLDERS]


def _starts_by_moving(command: str) -> bool:
    """Before `&` or `|`, a `cd` is in a subshell, and the rest of the line stays where it was."""
    line = parse_line(command)
    is_in_a_subshell = line.has_background or any(part.is_piped for part in line.parts[1:2])
    return command.lstrip().startswith("cd ") and not is_in_a_subshell
