"""What a command may do with each path. The rule for the nearest enclosing path holds."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from openprogram.api import PROTECTED_NAMES, Workspace, git_folder, looks_secret

Level = Literal["read", "write"]
Right = Literal["hide", "read", "write"]

# Other programs keep their sockets and scratch files here.
_SHARED = ("/tmp", "/var/tmp", "/run", "/var/run")
_SYSTEM_IN_SHARED = ("/run/current-system", "/run/opengl-driver")  # NixOS
_CREDENTIALS = (
    *(".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".oci", ".password-store", ".pki"),
    *(".vault-token", ".terraform.d", ".Xauthority", ".gem/credentials", ".m2/settings.xml"),
    *(".cargo/credentials", ".cargo/credentials.toml", ".gradle/gradle.properties", ".s3cfg"),
    *(".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".my.cnf", ".boto"),
    *(".claude", ".claude.json", ".codex", ".gemini", ".mozilla", ".thunderbird"),
    *(".bash_history", ".zsh_history", ".python_history", ".local/share/fish/fish_history"),
    *(".local/share/keyrings", ".local/share/uv/credentials", ".local/share/opencode"),
    *("Library/Keychains", "Library/Cookies", "Library/Application Support/Google/Chrome"),
)
_CREDENTIALS_IN_CONFIG = (
    *("gh", "glab-cli", "hub", "gcloud", "git/credentials", "op", "rclone", "sops", "doctl"),
    *("github-copilot", "containers/auth.json", "pypoetry/auth.toml", "google-chrome", "chromium"),
)


class Policy:
    """Its paths are real ones. Making it blocks."""

    def __init__(self, level: Level, workspace: Workspace, home: Path) -> None:
        self.rights: dict[Path, Right] = {}
        self.stand_ins: dict[Path, Path] = {}  # a file, and what is seen in its place
        self.folders = [workspace.cwd, *workspace.added_folders]
        self._workspace, self.home = workspace, home
        self.set("hide", map(Path, _SHARED))
        self.set("read", map(Path, _SYSTEM_IN_SHARED))
        self.set("read" if level == "write" else "hide", [home])
        # Git needs the whole work tree, but a repository of dotfiles must not open up home.
        self.readable = [*self.folders]
        if not home.is_relative_to(workspace.root):
            self.readable.append(workspace.root)
        self.set("read", [*self.readable, home / ".config/git/ignore"])
        self.set(level, self.folders)
        if self.right(home) == level and workspace.contains(home):
            # Its dot folders hold other programs' settings, and what runs at login.
            self.set("read" if level == "write" else "hide", home.glob(".*"))
        self.set("read", self._git_folders())
        self.protected = [top / name for top in self.folders for name in sorted(PROTECTED_NAMES)]
        self.protect(self.protected)

    def right(self, path: Path) -> Right:
        return self.rights.get(self._ruled_by(path), "read")

    def _ruled_by(self, path: Path) -> Path:
        return next((each for each in (path, *path.parents) if each in self.rights), path)

    def set(self, right: Right, paths: Iterable[Path]) -> None:
        for path in map(_real, paths):
            if path != path.parent or right == "write":
                self.rights[path] = right

    def protect(self, paths: Iterable[Path]) -> None:
        """Make them read-only, without bringing into view what a link among them leads to."""
        self.set("read", (path for path in paths if self.right(_real(path)) == "write"))

    def hide_credentials(self, config_home: str | None) -> None:
        home = self.home
        config = Path(config_home or home / ".config")
        self.set("hide", (home / name for name in _CREDENTIALS))
        self.set("hide", (config / name for name in _CREDENTIALS_IN_CONFIG))
        self.set("hide", (p for p in home.glob("*") if looks_secret(p.name) and p.is_file()))
        self.set("hide", [self._workspace.state_folder, *home.glob(".openprogram*")])

    def reveal(self, folders: Iterable[Path]) -> None:
        hidden = (folder for folder in map(_real, folders) if self.right(folder) == "hide")
        self.set("read", [folder for folder in hidden if folder not in self.rights])

    def reveal_programs(self, folders: Iterable[Path]) -> None:
        """Those that are hidden only for being in home or a shared folder, less their secrets."""
        wholesale = {self.home, *map(_real, map(Path, _SHARED))}
        for folder in folders:
            if self.right(folder) == "hide" and self._ruled_by(folder) in wholesale - {folder}:
                self.set("read", [folder])
                self.set(
                    "hide", (p for p in folder.glob("*") if looks_secret(p.name) and p.is_file())
                )

    def pin(self) -> None:
        """Renaming a folder would carry what it holds away from its rule. A mount can't move."""
        for path in [path for path, right in self.rights.items() if right != "write"]:
            if os.path.exists(path):
                self.set("write", [p for p in path.parents if self.right(p) == "write"])

    def _git_folders(self) -> Iterator[Path]:
        """A linked work tree keeps its history elsewhere."""
        yield self._workspace.root / ".git"
        with suppress(OSError, ValueError):
            own = git_folder(self._workspace.root)
            if (own / "HEAD").is_file():
                yield own
                common = own / (own / "commondir").read_text("utf-8").strip()
                if (common / "HEAD").is_file():
                    yield common


def host_sockets() -> Iterator[Path]:
    """A read-only mount doesn't stop a connection, so each has to be covered. Linux only."""
    with suppress(OSError):
        rows = os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()
        for name in {row[row.index(" /") + 1 :] for row in rows if " /" in row}:
            with suppress(OSError):
                if stat.S_ISSOCK(os.stat(name).st_mode):
                    yield Path(name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
