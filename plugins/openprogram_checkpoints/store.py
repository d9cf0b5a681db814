"""A folder's checkpoints, shared by its sessions. Each change goes to the call that made it."""

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from openprogram.api import SessionState, ToolUse, Workspace, gist, plain_form, redact, unwrap
from openprogram_checkpoints.ignoring import CACHES
from openprogram_checkpoints.objects import Objects
from openprogram_checkpoints.records import Records
from openprogram_checkpoints.scanning import FULL, GIT, IGNORED, LATE, Scan
from openprogram_checkpoints.versions import ABSENT, Change, Seen, Version, parents, shown

MAX_STORE_BYTES = 1_000_000_000
NAMED_PER_REASON = 4
_LABEL_CHARACTERS = 60
_UNSETTLED = "it was cut off"
_MOVED_IN = Version(gap="it was moved from a place that isn't covered")
_CLOCK_LAG = 0.05  # files are dated by a coarser clock


class _Running(NamedTuple):
    session: str
    step: int
    paths: frozenset[str]  # all that an edit can touch; empty for a call that may touch anything
    moves_since: float  # when it began, if it is a command that moves files; else 0


def folder_for(workspace: Workspace) -> Path:
    name = hashlib.sha256(os.fsencode(workspace.cwd)).hexdigest()[:16]
    return workspace.state_folder / "checkpoints" / name


class Store:
    def __init__(self, workspace: Workspace, git: str) -> None:
        self.workspace, self.folder = workspace, folder_for(workspace)
        self.folder.parent.mkdir(0o700, exist_ok=True)
        self.objects = Objects(self.folder, git)
        self.records = Records(self.folder / "records.db")
        self.files = self.records.files()
        self._followed = self.records.follow(())
        self._running: dict[tuple[str, int], _Running] = {}

    def enrol(self, state: SessionState) -> None:
        self.records.enrol(state.id, state.forked_from)

    def begin(
        self, state: SessionState, item: int | None = None, follow: Collection[str] = ()
    ) -> None:
        """A checkpoint for a session. Its first is its review base."""
        self.enrol(state)
        self.checkpoint(follow)
        self.records.begin(state.id, item)
        if item:  # a command may hold a plan, whose merged contents nothing else refers to
            self._prune()

    def open_call(self, state: SessionState, use: ToolUse) -> str:
        """Returns a warning if the checkpoint fell short."""
        paths = [self.workspace.display(path) for path in use.action.paths if use.kind == "edit"]
        self.begin(state, use.item, paths)
        subject = gist(redact(use.action.subject), _LABEL_CHARACTERS)
        label = shown(f"{use.name} {subject}".strip())
        beside_the_point = (GIT, IGNORED) if paths else ()
        gaps = {gap: some for gap, some in self.uncovered().items() if gap not in beside_the_point}
        step = self.records.add_step(state.id, "call", use.item, label, gaps)
        self.records.amend_step(step, problem=_UNSETTLED)
        reach = frozenset(each for path in paths for each in (path, *parents(path)))
        moves_since = time.time() - _CLOCK_LAG if _moves_files(use) else 0
        self._running[state.id, use.item] = _Running(state.id, step, reach, moves_since)
        if LATE in gaps or FULL in gaps:
            return "This folder is too big to checkpoint whole. /rewind lists what is left out."
        return ""

    def settle_call(self, session: str, item: int, disown: bool) -> list[str]:
        """Returns the files that the call changed."""
        if not (call := self._running.get((session, item))):
            return []
        self.checkpoint()
        del self._running[session, item]
        self.records.amend_step(call.step, problem="")
        if disown:
            self.records.disown(call.step)
        return self.changed_by(call.step)

    def changed_by(self, step: int) -> list[str]:
        changes = (owned.change for owned in self.records.changes([step]))
        return sorted({c.path for c in changes if c.has_content and c.gap not in (IGNORED, GIT)})

    def checkpoint(self, follow: Collection[str] = (), by: Mapping[str, int] | None = None) -> None:
        """`by` names the step that changed a path, where that is known."""
        old, followed = self.files, self.records.follow(follow) if follow else self._followed
        for path in (followed - self._followed) & old.keys():
            old[path] = old[path]._replace(rules=0)
        scan = Scan(self.workspace, old, followed)
        self.objects.add_all(scan.new_contents())
        new = scan.found
        fresh = {
            path: new[path] for path in scan.fresh if path in new and new[path] != old.get(path)
        }
        gone, moved_in = old.keys() - new.keys(), self._moved_in(fresh)
        for path in (*fresh, *gone) if old or self.records.has_begun() else ():
            change = Change(path, _held(path, old, self._followed), _held(path, new, followed))
            if _is_real(change, old.get(path), new.get(path)):
                change = change._replace(before=_MOVED_IN) if path in moved_in else change
                self._attribute(change, (by or {}).get(path))
        self.records.update_files(fresh, gone)
        self.files, self._followed = new, followed

    def current(self, path: str) -> Version:
        return _held(path, self.files, self._followed)

    def uncovered(self) -> dict[str, list[str]]:
        """By reason, with one path more than is named, to show that there are more."""
        gaps = defaultdict(list)
        for path, seen in self.files.items():
            if seen.version.gap and path.rpartition("/")[2] not in CACHES:
                gaps[seen.version.gap].append(path + "/" * seen.version.is_folder)
        return {
            gap: [shown(path) for path in sorted(paths)[: NAMED_PER_REASON + 1]]
            for gap, paths in gaps.items()
        }

    def drop_unused_contents(self) -> None:
        self.records.database.commit()
        self.objects.keep_only(self.records.blobs())

    def _moved_in(self, fresh: Mapping[str, Seen]) -> set[str]:
        """New here, yet older than the call and like no file we knew. Deleting one may lose it."""
        if not (since := max((call.moves_since for call in self._running.values()), default=0)):
            return set()
        known, moved = {seen.version.blob for seen in self.files.values()}, set()
        for path, seen in fresh.items():
            if path not in self.files and seen.version.blob and seen.version.blob not in known:
                with suppress(OSError):
                    if (self.workspace.cwd / path).lstat().st_mtime < since:
                        moved.add(path)
        return moved

    def _attribute(self, change: Change, step: int | None) -> None:
        calls = self._running.values()
        editors = [call.step for call in calls if change.path in call.paths]
        newest_by_session = {call.session: call.step for call in calls if not call.paths}
        owners = [step] if step else editors[-1:] or list(newest_by_session.values())
        for owner in owners or [0]:
            self.records.add_change(change, owner, is_shared=len(owners) > 1)

    def _prune(self) -> None:
        if self.objects.is_over(MAX_STORE_BYTES):
            self.drop_unused_contents()
            while self.objects.is_over(MAX_STORE_BYTES * 0.75) and self.records.drop_older_half():
                self.drop_unused_contents()


def _moves_files(use: ToolUse) -> bool:
    commands = (
        plain_form(words) for line in use.action.commands for words in unwrap(line).commands
    )
    return any("mv" in words[:2] for words in commands)


def _held(path: str, files: Mapping[str, Seen], followed: Collection[str]) -> Version:
    """Nothing is known of a path that the scan didn't reach."""
    if seen := files.get(path):
        return seen.version
    if path in followed:
        return ABSENT
    if os.path.isabs(path):
        return Version(gap="outside the folder")
    above = next((files[each].version for each in parents(path) if each in files), ABSENT)
    return Version(gap=above.gap) if above.is_folder else ABSENT


def _is_real(change: Change, old: Seen | None, new: Seen | None) -> bool:
    """Coming into cover, or going out of it, is no change."""
    if not change.gap:
        return change.before != change.after
    if old and new:
        return old.stamp != new.stamp
    return ABSENT in (change.before, change.after)
