"""The files under a folder, without those that .gitignore leaves out."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from openprogram.workspace import git_folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILES = 500_000
# A repository's own config may name a monitor program, which git would run.
_GIT_LIST = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "-cos", "--exclude-standard")
_TRACKED = re.compile(r"\0\d{6} \w+ \d\t")  # what precedes the path of each
_SUBMODULE = re.compile(r"\x00160000 \w+ \d\t([^\0]+)")


def list_files(folder: Path) -> list[str]:
    """Sorted paths relative to `folder`, at most MAX_FILES. Blocks, so call it in a thread.

    A tracked file that has been deleted is among them.
    """
    return sorted(set(islice(_from_git(folder) or _walk(folder, "", []), MAX_FILES)))


@lru_cache(maxsize=256)
def parse_gitignore(content: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    specs = []
    for line in content.decode("utf-8-sig", "replace").splitlines():
        with suppress(ValueError, re.error):  # git passes over a bad pattern too
            specs.append(GitIgnoreSpec.from_lines([line]))
    return GitIgnoreSpec([pattern for spec in specs for pattern in spec.patterns])


def _from_git(folder: Path) -> list[str]:
    try:
        listed = subprocess.run(_GIT_LIST, cwd=folder, capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    text = _SUBMODULE.sub("\0\\1/", f"\0{os.fsdecode(listed)}")
    names = _TRACKED.sub("\0", text).split("\0")[1:-1]
    # Git stops at another repository. Nor is it run in one, which a command may have made.
    nested = [name for name in names if name[-1] == "/" and _is_its_own_project(folder / name)]
    inside = (path for name in nested for path in _walk(folder, name, []))
    return [*(name for name in names if name[-1] != "/"), *islice(inside, MAX_FILES)]


def _is_its_own_project(folder: Path) -> bool:
    """Rather than a second work tree, which would repeat every file."""
    with suppress(OSError, ValueError):
        return not folder.is_symlink() and git_folder(folder).parent.name != "worktrees"
    return False


def _walk(top: Path, prefix: str, rules: list[tuple[str, "GitIgnoreSpec"]]) -> Iterator[str]:
    try:
        entries = list(os.scandir(top / prefix))
    except OSError:
        return
    with suppress(OSError):
        if (ignore := top / prefix / ".gitignore").is_file():
            rules = [(prefix, parse_gitignore(ignore.read_bytes())), *rules]
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        path = prefix + entry.name + "/" * is_folder
        verdicts = (spec.check_file(path[len(base) :]).include for base, spec in rules)
        if entry.name == ".git" or next((v for v in verdicts if v is not None), False):
            continue
        if is_folder:
            yield from _walk(top, path, rules)
        else:
            yield path
