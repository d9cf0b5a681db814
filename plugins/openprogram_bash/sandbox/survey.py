"""Finding what to guard in a workspace before each command, ignored files included."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from openprogram.api import UserError, looks_secret

MAX_SECONDS = 10
MAX_GUARDED = 1000  # each is a mount
_REMEDY = 'Start in a smaller folder, or ask with access="full".'
# Installed packages hold public certificates, which they need.
_SKIPPED = frozenset(("node_modules", "site-packages", "__pycache__"))
_CLOCK_GRAIN_NS = 2 * 10**9


class Guarded(NamedTuple):
    secrets: list[Path]
    gits: list[Path]  # every `.git`, as git runs the hooks and obeys the config of a nested one too


class _Listing(NamedTuple):
    changed: int | None  # None if so lately that another change may not show
    folders: list[str]
    secrets: list[str]
    gits: list[str]


class Survey:
    """A folder is listed again only once it has changed, so a search costs one stat a folder."""

    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}

    def find(self, tops: Iterable[Path], home: Path) -> Guarded:
        """Blocks. Home's dot folders hold toolchains, and the policy has its own rules for them."""
        deadline = time.monotonic() + MAX_SECONDS
        starts, dotted = set(map(str, tops)), f"{home}{os.sep}."
        pending, secrets, gits, visited = list(starts), [], [], {}
        while pending:
            folder = pending.pop()
            try:
                listing = visited[folder] = self._listings[folder] = self._list(folder)
            except OSError:
                continue
            at_home = folder == dotted[:-2]
            pending += [
                each
                for each in listing.folders
                if each not in starts and not (at_home and each.startswith(dotted))
            ]
            secrets += listing.secrets
            gits += listing.gits
            if time.monotonic() > deadline:
                raise UserError(f"The sandbox's search for secrets took {MAX_SECONDS}s. {_REMEDY}")
            if len(secrets) + len(gits) > MAX_GUARDED:
                limit = f"{MAX_GUARDED:,} secrets and repositories"
                raise UserError(f"The sandbox can't guard over {limit}. {_REMEDY}")
        self._listings = visited  # less the folders that have gone
        return Guarded(list(map(Path, secrets)), list(map(Path, gits)))

    def _list(self, folder: str) -> _Listing:
        changed = os.stat(folder).st_ctime_ns
        if (known := self._listings.get(folder)) and known.changed == changed:
            return known
        listing = _Listing(
            changed if time.time_ns() - changed > _CLOCK_GRAIN_NS else None, [], [], []
        )
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name == ".git":
                    listing.gits.append(entry.path)
                elif not entry.is_dir(follow_symlinks=False):
                    if looks_secret(entry.name) and not os.path.isdir(entry):
                        listing.secrets.append(entry.path)
                elif looks_secret(entry.name + os.sep):  # .ssh is, but not a venv named .env
                    listing.secrets.append(entry.path)
                elif entry.name not in _SKIPPED:
                    listing.folders.append(entry.path)
        return listing
