"""The files that a command's own words lead to. What it finds by itself is the sandbox's matter."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from openprogram.permissions.changes import Change, changes_by
from openprogram.permissions.expansion import paths_of, patterns_of
from openprogram.permissions.steps import folders_of, steps_of
from openprogram.permissions.wrappers import unwrap
from openprogram.workspace import Workspace

_PATH_MARK = re.compile(r"[=@:]")  # --file=x, curl -d @x, git show HEAD:x


class Reach:
    """It gives real paths, as they were when first asked for."""

    def __init__(self, command: str, workspace: Workspace) -> None:
        self._line, self._workspace = unwrap(command), workspace
        self._folders = folders_of(command, workspace.cwd)
        self._steps = steps_of(command, self._folders)
        # If not, which file a name means is only a guess.
        self.has_known_folders = all(len(step.folders) == 1 for step in self._steps)
        self.runs_git = any(step.is_git for step in self._steps)

    @cached_property
    def programs(self) -> list[Path]:
        """Those that it runs by their paths."""
        by_path = (step for step in self._steps if "/" in step.words[0])
        return self._existing(p for step in by_path for p in paths_of(step.words[:1], step.folders))

    @cached_property
    def named(self) -> list[Path]:
        """The other files that it names, and the folders that it changes to."""
        found = [*paths_of(_with_marked_paths(patterns_of(self._line.operands)), self._folders)]
        for step in self._steps:
            found += (str(folder) for folder in step.folders if folder != self._workspace.cwd)
            found += paths_of(_with_marked_paths(step.words[1:]), step.folders)
            if step.is_git:  # in `HEAD:path`, the path is from the root
                in_commits = (word.partition(":")[2] for word in step.words)
                found += paths_of(in_commits, [self._workspace.root])
        return [path for path in self._existing(found) if path not in self.programs]

    def changed(self, guarded: Sequence[Path]) -> Iterator[Path]:
        """Those that it plainly writes, moves or deletes, which needn't exist yet.

        Of `guarded`, those count too that would change with their folder.
        """
        for path, like in self._changes:
            yield path
            inside = (each for each in guarded if like and each.is_relative_to(path))
            yield from (each for each in inside if os.path.lexists(like / each.relative_to(path)))

    @cached_property
    def _changes(self) -> list[tuple[Path, str]]:
        redirected = (name for name in self._line.written if not name.startswith("/dev/"))
        changes = [*map(Change, paths_of(patterns_of(redirected), self._folders))]
        changes += (change for step in self._steps for change in changes_by(step))
        return [(self._workspace.resolve(path), like) for path, like in changes]

    def _existing(self, paths: Iterable[str]) -> list[Path]:
        return [*map(self._workspace.resolve, filter(os.path.exists, dict.fromkeys(paths)))]


def _with_marked_paths(patterns: Iterable[str]) -> Iterator[str]:
    for pattern in patterns:
        if "://" not in pattern:
            yield pattern
            yield from patterns_of(_PATH_MARK.split(pattern)[1:][-1:])
