"""What the well-known file commands do to their operands."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, pairwise, product
from typing import NamedTuple

from openprogram.permissions.expansion import paths_of
from openprogram.permissions.programs import Shape, Words, plain_form
from openprogram.permissions.steps import Step

_TARGET_FOLDER = re.compile(r"-[a-z]*t|--target-directory")
_AS_FOLDERS = r"-[vp]*d.*|--directory"
_UNCHANGED_AFTER = (("sed", "-f"), ("touch", "-r"), ("restore", "-s"), ("restore", "--source"))
_DELETES = (Shape("rm|rmdir|unlink"), Shape("git rm", unless="--cached"))
_MOVES = (Shape("mv"), Shape("git mv"))
_COPIES = (Shape("cp|ln"), Shape("install", unless=_AS_FOLDERS))
_WRITES = (Shape("touch|tee|truncate"),)
_MAKES = (Shape("mkdir"), Shape("install", having=_AS_FOLDERS))
# Only those of their operands that exist are files; the rest are scripts, modes or revisions.
_REWRITES = (
    Shape("chmod|chown"),
    Shape("sed|perl", having=r"-[0-9Ealnprsz]*i.*|--in-place.*"),
    Shape("git restore", unless="--staged|-S"),
    Shape("git restore", having="--worktree|-W"),
    Shape("git checkout", unless="-[bB]"),
)


class Change(NamedTuple):
    path: str
    like: str = ""  # in a folder, whatever this one holds changes too


def changes_by(step: Step) -> Iterator[Change]:
    words, folders = plain_form(step.words), step.folders
    yield from (Change(path, like=path) for path in paths_of(_operands(words, _DELETES), folders))
    yield from map(Change, paths_of(_operands(words, _WRITES), folders))
    yield from map(Change, filter(os.path.exists, paths_of(_operands(words, _REWRITES), folders)))
    yield from map(Change, filterfalse(os.path.isdir, paths_of(_operands(words, _MAKES), folders)))
    is_move = any(each.fits(words) for each in _MOVES)
    for source, destination in _transfers(step):
        yield Change(destination, like=source)
        if is_move:
            yield Change(source, like=source)


def _operands(words: Words, shapes: Iterable[Shape]) -> list[str]:
    if not any(each.fits(words) for each in shapes):
        return []
    if words[0] == "git":  # what comes before `--` is a revision
        words = words[words.index("--") if "--" in words else 1 :]
    names = (word for before, word in pairwise(words) if (words[0], before) not in _UNCHANGED_AFTER)
    return [name for name in names if name[:1] not in ("", "-")]


def _transfers(step: Step) -> Iterator[tuple[str, str]]:
    """Each thing that is copied or moved, and where it would be then."""
    halves = (re.split(r"(?<=^--target-directory)=", word) for word in plain_form(step.words))
    words = tuple(half for both in halves for half in both)
    if not (names := _operands(words, _MOVES + _COPIES)):
        return
    given = (word for before, word in pairwise(words) if _TARGET_FOLDER.fullmatch(before))
    names.remove(target := next((word for word in given if word in names), names[-1]))
    for folder in step.folders:
        places = [*paths_of([target], [folder])]
        for source, place in product([*paths_of(names, [folder]), *places[:-1]], places[-1:]):
            inside = os.path.join(place, os.path.basename(source.rstrip("/")))
            yield source, inside if os.path.isdir(place) else place
