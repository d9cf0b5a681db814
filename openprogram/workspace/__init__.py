"""The user's folders: what is inside, what is secret, and which files there are."""

import os
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path
from re import IGNORECASE, compile

_SECRET_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass"),
    *(".git-credentials", "credentials", "credentials.json", "secrets.json", "secrets.y*ml"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks"),
)
_SECRET_NAME = compile("|".join(map(translate, _SECRET_NAMES)), IGNORECASE)
_SAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist")
_SECRET_FOLDERS = frozenset((".ssh", ".aws", ".gnupg", ".kube"))
_OPEN_IN_THE_STATE_FOLDER = ("commands", "skills", "plugins")
# Other programs run what these hold, with nobody asking.
PROTECTED_NAMES = frozenset(
    (
        *(".git", ".gitmodules", ".gitconfig", ".githooks", ".husky", ".pre-commit-config.yaml"),
        *(".openprogram", ".claude", ".agents", ".codex", ".gemini", ".mcp.json"),
        *(".vscode", ".idea", ".devcontainer", ".github", ".gitlab-ci.yml", ".circleci"),
        *(".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"),
    )
)


def looks_secret(path: str | os.PathLike[str]) -> bool:
    *folders, name = os.fspath(path).split(os.sep)
    if not _SECRET_FOLDERS.isdisjoint(folders) or name in _SECRET_FOLDERS:
        return True
    return bool(_SECRET_NAME.match(name)) and not name.lower().endswith(_SAMPLE_ENDINGS)


def repository_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def git_folder(root: Path) -> Path:
    """A linked work tree or a submodule has only a pointer to it. Raises if that can't be read."""
    git = root / ".git"
    return root / git.read_text("utf-8").removeprefix("gitdir:").strip() if git.is_file() else git


@dataclass(frozen=True)
class Workspace:
    """Paths given to these methods are real ones, as `resolve` returns."""

    cwd: Path
    state_folder: Path
    added_folders: tuple[Path, ...] = ()

    @property
    def root(self) -> Path:
        """The repository's root, or the current folder outside one."""
        return repository_root(self.cwd) or self.cwd

    def lineage(self) -> list[Path]:
        """The folders from the current one up to the root."""
        root = self.root
        return [folder for folder in (self.cwd, *self.cwd.parents) if folder.is_relative_to(root)]

    def resolve(self, path: str) -> Path:
        """The real path of what a user or a model named: links are judged by their targets."""
        return Path(os.path.realpath(self.cwd / os.path.expanduser(path)))

    def display(self, path: Path) -> str:
        return str(path.relative_to(self.cwd) if path.is_relative_to(self.cwd) else path)

    def contains(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in (self.cwd, *self.added_folders))

    def is_secret(self, path: Path) -> bool:
        shared = (
            path.is_relative_to(self.state_folder / name) for name in _OPEN_IN_THE_STATE_FOLDER
        )
        return looks_secret(path) or (path.is_relative_to(self.state_folder) and not any(shared))

    def is_project_folder(self, folder: Path) -> bool:
        """Whether a folder such as `.openprogram` is there, and isn't the user's own."""
        return folder.is_dir() and folder.parent != Path.home() and folder != self.state_folder

    def is_protected(self, path: Path) -> bool:
        inside = path.relative_to(root) if path.is_relative_to(root := self.root) else path
        return not PROTECTED_NAMES.isdisjoint(part.lower() for part in inside.parts)

    def branch(self) -> str:
        try:
            head = (git_folder(self.root) / "HEAD").read_text("utf-8").strip()
        except (OSError, ValueError):
            return ""
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:7]
