"""Finding what to guard in a workspace before each command, ignored files included."""

import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from openprogram.api import PathSet, RuledOut, UserError, looks_secret

MAX_SECONDS = 10
MAX_GUARDED = 1000  # each is a mount
_REMEDY = 'Start in a smaller folder, or ask with access="full".'
# Installed packages hold public certificates, which they need.
_SKIPPED = frozenset(("node_modules", "site-packages", "__pycache__"))
_CLOCK_GRAIN_NS = 2 * 10**9


class Guarded(NamedTuple):
    secrets: list[Path]
    unreadable: list[Path]
    unchangeable: list[Path]
    gits: list[Path]  # every `.git`, as git runs the hooks and obeys the config of a nested one too


class _Listing(NamedTuple):
    changed: int | None  # None if so lately that another change may not show
    folders: list[str]
    secrets: list[str]
    unreadable: list[str]
    unchangeable: list[str]
    gits: list[str]


class Survey:
    """A folder is listed again only once it has changed, so a search costs one stat a folder."""

    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}
        self._rules = RuledOut()
        self._lock = threading.Lock()

    def find(self, tops: Iterable[Path], home: Path, rules: RuledOut) -> Guarded:
        """Blocks."""
        with self._lock:  # sessions share it, and their rules may differ
            if rules != self._rules:
                self._rules, self._listings = rules, {}
            return self._walk(set(map(str, tops)), str(home))

    def _walk(self, starts: set[str], home: str) -> Guarded:
        """Home's dot folders hold toolchains, and the policy has its own rules for them."""
        deadline, dotted = time.monotonic() + MAX_SECONDS, f"{home}{os.sep}."
        pending, found, visited = list(starts), Guarded([], [], [], []), {}
        while pending:
            folder = pending.pop()
            try:
                listing = visited[folder] = self._listings[folder] = self._list(folder)
            except OSError:
                continue
            pending += [
                each
                for each in listing.folders
                if each not in starts and not (folder == home and each.startswith(dotted))
            ]
            found.secrets.extend(map(Path, listing.secrets))
            found.unreadable.extend(map(Path, listing.unreadable))
            found.unchangeable.extend(map(Path, listing.unchangeable))
            found.gits.extend(map(Path, listing.gits))
            if time.monotonic() > deadline:
                raise UserError(f"The sandbox's search for secrets took {MAX_SECONDS}s. {_REMEDY}")
            if sum(map(len, found)) > MAX_GUARDED:
                raise _too_many(found)
        self._listings = visited  # less the folders that have gone
        return found

    def _list(self, folder: str) -> _Listing:
        changed = os.stat(folder).st_ctime_ns
        if (known := self._listings.get(folder)) and known.changed == changed:
            return known
        is_settled = time.time_ns() - changed > _CLOCK_GRAIN_NS
        listing = _Listing(changed if is_settled else None, [], [], [], [], [])
        with os.scandir(folder) as scan:
            entries = {e.name + "/" * e.is_dir(follow_symlinks=False): e for e in scan}
        unreadable = self._rules.unreadable.among(folder, list(entries))
        listing.unchangeable.extend(_outermost(self._rules.unchangeable, folder, list(entries)))
        for name, entry in entries.items():
            is_folder = name.endswith("/")
            if entry.name == ".git":
                listing.gits.append(entry.path)
            elif name in unreadable and (is_folder or not os.path.isdir(entry)):
                listing.unreadable.append(entry.path)
            elif looks_secret(name) and (is_folder or not os.path.isdir(entry)):
                listing.secrets.append(entry.path)  # .ssh/ is, but not a venv named .env/
            elif is_folder and entry.name not in _SKIPPED:
                listing.folders.append(entry.path)
        return listing


def _outermost(rules: PathSet, folder: str, names: list[str]) -> list[str]:
    if not rules.covers_all_in(folder):
        return [os.path.join(folder, name) for name in rules.among(folder, names)]
    return [] if rules.covers_all_in(os.path.dirname(folder)) else [folder]


def _too_many(found: Guarded) -> UserError:
    if len(found.unreadable) + len(found.unchangeable) > MAX_GUARDED // 2:
        return UserError(
            f"The sandbox can't guard over {MAX_GUARDED:,} files under the user's rules. "
            'The user can name their folder in the rule instead; or ask with access="full".'
        )
    return UserError(
        f"The sandbox can't guard over {MAX_GUARDED:,} secrets and repositories. {_REMEDY}"
    )
