"""Reaching a folder's store. All its work is done in order, on one thread of its own."""

import asyncio
import shutil
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakValueDictionary

from openprogram.api import Project, UserError, Workspace

if TYPE_CHECKING:
    from openprogram_checkpoints.store import Store

T = TypeVar("T")


class _Keeper:
    def __init__(self, workspace: Workspace) -> None:
        self.thread = ThreadPoolExecutor(1, "checkpoints")
        self._workspace = workspace
        self._store: Store | None = None

    def do(self, work: Callable[["Store"], T], search_path: str | None) -> T:
        from openprogram_checkpoints.store import Store

        try:
            if not (self._store and self._store.folder.is_dir()):
                if not (git := shutil.which("git", path=search_path)):
                    raise UserError("Files can't be rewound or reviewed until git is installed.")
                self._store = Store(self._workspace, git)
            with self._store.records.database:
                return work(self._store)
        except (OSError, sqlite3.Error) as error:
            self._store = None  # what it remembers may be ahead of what was saved
            raise UserError(f"Checkpoints failed, so changes may not rewind: {error}") from error


_keepers: WeakValueDictionary[tuple[Path, Path], _Keeper] = WeakValueDictionary()


def has_store(project: Project) -> bool:
    from openprogram_checkpoints.store import folder_for

    return folder_for(project.workspace).is_dir()


async def in_store(project: Project, work: Callable[["Store"], T]) -> T:
    workspace = project.workspace
    key = (workspace.state_folder, workspace.cwd)
    keeper = _keepers[key] = _keepers.get(key) or _Keeper(workspace)
    project.memory[f"checkpoints of {workspace.cwd}"] = keeper  # so it lasts as the project does
    return await asyncio.get_running_loop().run_in_executor(
        keeper.thread, keeper.do, work, project.environment.get("PATH")
    )
