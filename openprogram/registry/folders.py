"""Finding command files and skills. A scan follows the disk, and reads only what has changed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from openprogram.errors import UserError
from openprogram.registry.command_file import CommandFile
from openprogram.registry.setup import Setup
from openprogram.settings.home import with_default
from openprogram.settings.trust import Claim
from openprogram.workspace import Workspace, looks_secret

MAX_DEPTH = 8
_SUFFIXES = (".md", ".toml")
_NEARLY_A_SKILL = re.compile(r"(?i)skills?(?:\.md|\.markdown|\.txt)+")


class _Folder(NamedTuple):
    source: str
    path: Path
    holds_skills: bool = False
    plugin: str = ""  # the name of the plugin that it belongs to


@dataclass
class Scan:
    files: list[CommandFile] = field(default_factory=list)  # strongest first
    problems: list[str] = field(default_factory=list)
    seen: set[tuple[int, int]] = field(default_factory=set)


class CommandFolders:
    def __init__(self) -> None:
        self._loaded: dict[str, tuple[tuple[object, ...], CommandFile]] = {}

    def scan(self, workspace: Workspace, setup: Setup, *, only_skills: bool = False) -> Scan:
        scan = Scan()
        for folder in _folders(workspace, setup):
            if only_skills and not folder.holds_skills:
                continue
            walk = _Walk(scan, setup, workspace.root if folder.source == "project" else None)
            prefix = f"{folder.plugin}:" if folder.plugin else ""
            for name, entry in (walk.skills if folder.holds_skills else walk.commands)(
                folder.path, prefix
            ):
                try:
                    scan.files.append(file := self._load(name, entry, folder))
                    for problem in file.header.problems:
                        scan.problems.append(f"{entry.path}: {problem}")
                    if file.claim:
                        setup.trust.allows(file.claim)  # so that it is asked about with the rest
                except (UserError, OSError) as error:
                    cause = error.strerror if isinstance(error, OSError) else error
                    scan.problems.append(f"{entry.path}: {cause}.")
        return scan

    def _load(self, name: str, entry: os.DirEntry[str], folder: _Folder) -> CommandFile:
        status = entry.stat()
        stamp = (name, folder.source, status.st_ino, status.st_ctime_ns, status.st_size)
        known = self._loaded.get(entry.path)
        if not known or known[0] != stamp:
            root = str(folder.path.parent) if folder.plugin else ""
            file = CommandFile.read(
                name, folder.source, Path(entry.path), folder.holds_skills, root
            )
            known = self._loaded[entry.path] = stamp, file
        return known[1]


def _folders(workspace: Workspace, setup: Setup) -> Iterator[_Folder]:
    homes = [Path(home) for home in with_default(str(workspace.state_folder))]

    def in_project(kind: str, *owners: str) -> Iterator[_Folder]:
        folders = (folder / owner for owner in owners for folder in workspace.lineage())
        own = filter(workspace.is_project_folder, folders)
        return (_Folder("project", folder / kind, kind == "skills") for folder in own)

    yield from in_project("commands", ".openprogram", ".claude")
    yield from (_Folder("user", home / "commands") for home in (*homes, Path.home() / ".claude"))
    for name in setup.config.command_folders:
        path = Path(os.path.expanduser(name))
        yield (
            _Folder("user", path)
            if path.is_absolute()
            else _Folder("project", workspace.root / path)
        )
    yield from in_project("skills", ".openprogram", ".agents", ".claude")
    for home in (*homes, Path.home() / ".agents", Path.home() / ".claude"):
        yield _Folder("user", home / "skills", holds_skills=True)
    for bundle in setup.bundles:
        for kind in ("commands", "skills"):
            yield _Folder("plugin", Path(bundle.path, kind), kind == "skills", _word(bundle.name))
    yield from (_Folder("builtin", Path(path)) for path in _shipped())


@cache
def _shipped() -> list[str]:
    package = find_spec("openprogram_commands")
    return list(package.submodule_search_locations or ()) if package else []


Found = Iterator[tuple[str, os.DirEntry[str]]]


class _Walk(NamedTuple):
    scan: Scan
    setup: Setup
    boundary: Path | None  # links that lead out of it wait for trust

    def commands(self, folder: str | Path, prefix: str) -> Found:
        for entry in self._entries(folder):
            stem, _, suffix = entry.name.rpartition(".")
            if entry.is_dir() and prefix.count(":") < MAX_DEPTH:
                yield from self.commands(entry.path, f"{prefix}{_word(entry.name)}:")
            elif f".{suffix.lower()}" in _SUFFIXES and entry.is_file():
                yield prefix + _word(stem), entry
            elif suffix.lower() == "txt" and stem.lower().endswith(_SUFFIXES):
                self._misnamed(entry, stem)

    def skills(self, folder: str | Path, prefix: str) -> Found:
        for skill in self._entries(folder):
            if not skill.is_dir():
                if (name := skill.name.lower()).endswith(".md") and name != "readme.md":
                    self._misnamed(skill, f"{skill.name[:-3]}/SKILL.md")
                continue
            entries = self._entries(skill.path, "skill")
            for entry in entries:
                if entry.name.lower() == "skill.md" and entry.is_file():
                    yield prefix + _word(skill.name), entry
                    break
            else:
                for entry in entries:
                    if _NEARLY_A_SKILL.fullmatch(entry.name):
                        self._misnamed(entry, "SKILL.md")

    def _misnamed(self, entry: os.DirEntry[str], name: str) -> None:
        self.scan.problems.append(f"{entry.path}: it won't load until it is renamed {name}.")

    def _entries(self, folder: str | Path, start: str = "") -> list[os.DirEntry[str]]:
        try:
            status = os.stat(folder)
            if (identity := (status.st_dev, status.st_ino)) in self.scan.seen or not self._may_read(
                folder
            ):
                return []
            self.scan.seen.add(identity)
            entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.scan.problems.append(f"{folder}: {error.strerror}.")
            return []
        return [
            entry
            for entry in entries
            if (entry.name.lower().startswith(start) if start else entry.name[0] != ".")
            and entry.path.isprintable()
            and (not entry.is_symlink() or self._may_read(entry.path))
        ]

    def _may_read(self, path: str | Path) -> bool:
        real = Path(os.path.realpath(path))
        if not os.path.exists(path):
            self.scan.problems.append(f"{path}: the link leads nowhere.")
        elif looks_secret(real) and real != Path(path):
            self.scan.problems.append(f"{path}: the link leads to a secret file.")
        elif self.boundary and not real.is_relative_to(self.boundary):
            steps = (*reversed(Path(path).parents), Path(path))
            inside = (step for step in steps if step.is_relative_to(self.boundary))
            link = next((s for s in inside if not s.resolve().is_relative_to(self.boundary)), real)
            return self.setup.trust.allows(Claim.of(f"Follow {link} out to {link.resolve()}"))
        else:
            return True
        return False


def _word(name: str) -> str:
    return "-".join(name.lower().split())
