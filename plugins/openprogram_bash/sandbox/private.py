"""The sandbox's own folders. Nothing outside it reads them, so a poisoned cache stays inside."""

import asyncio
import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from openprogram.api import Session, Workspace, write_private

HIDDEN = "# Hidden by the sandbox."
_STALE_SECONDS = 7 * 86_400
_CACHES = {
    "XDG_CACHE_HOME": "xdg",
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "GOCACHE": "go",
    "GRADLE_USER_HOME": "gradle",
}


class PrivateFolders:
    """Making it blocks."""

    def __init__(self, workspace: Workspace, session_id: str) -> None:
        top = workspace.state_folder.resolve() / "sandbox"
        project = top / "caches" / hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:16]
        self.temp, self.aside = top / "temp" / session_id, top / "set-aside"
        self.caches, self.cargo = project / "tools", project / "cargo"
        self.indexes, self.placeholder = project / "indexes", top / "hidden"
        is_first = not self.temp.exists()
        for folder in (top, top / "temp", self.temp, top / "caches", project, *self.writable):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        os.utime(self.temp)
        if not self.placeholder.exists():
            with suppress(FileNotFoundError):  # another session was writing it too
                write_private(self.placeholder, HIDDEN + "\n")
        if is_first:
            self._remove_stale_temps()

    @property
    def writable(self) -> tuple[Path, Path]:
        return self.caches, self.cargo

    def cache_variables(self, users_cargo: Path) -> dict[str, str]:
        # With no network, cargo can build only from what the user has already downloaded.
        for name in ("registry", "git", "bin", "config.toml"):
            with suppress(OSError):
                (self.cargo / name).symlink_to((users_cargo / name).resolve(strict=True))
        places = {name: str(self.caches / folder) for name, folder in _CACHES.items()}
        return places | {"CARGO_HOME": str(self.cargo), "UV_LINK_MODE": "copy"}

    def _remove_stale_temps(self) -> None:
        """Those of workers that were killed."""
        for folder in self.temp.parent.iterdir():
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                    shutil.rmtree(folder)


async def remove_temp(session: Session) -> None:
    await asyncio.to_thread(shutil.rmtree, session.memory.pop("bash.temp"), ignore_errors=True)
