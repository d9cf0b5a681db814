"""One look at the folder. Only a file whose `lstat` has changed is read.

What is left out is still recorded, with the reason, so that it is never taken for absent.
"""

import errno
import os
import stat
import time
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from openprogram.api import Workspace, looks_secret
from openprogram_checkpoints.ignoring import Rules
from openprogram_checkpoints.objects import blob_id
from openprogram_checkpoints.versions import Seen, Version, stamp_of

MAX_SECONDS = 5.0
MAX_PATHS = 200_000
MAX_FILE_BYTES = 10_000_000
MAX_FOLDER_BYTES = 500_000_000
IGNORED, GIT = "ignored", "commits, branches and the index"
LATE, FULL = "not reached in time", "past the limit for one folder"
# A file can be written twice in one tick of its clock, so a fresh stamp proves nothing.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
# Nothing is there now, or something of another kind.
_WENT_AWAY = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EINVAL)


class Scan:
    """`followed` paths are kept even if they are ignored, or outside the folder."""

    def __init__(
        self, workspace: Workspace, known: Mapping[str, Seen], followed: Collection[str]
    ) -> None:
        self.found: dict[str, Seen] = {}
        self.fresh: list[str] = []  # the paths that may differ from what was known
        self._workspace, self._known, self._followed = workspace, known, followed
        self._top, self._home = os.path.join(workspace.cwd, ""), os.path.expanduser("~")
        self._is_all_secret = workspace.is_secret(workspace.cwd)
        self._unread: deque[tuple[str, int]] = deque()
        self._began, self._deadline = time.time_ns(), time.monotonic() + MAX_SECONDS

    def new_contents(self) -> Iterator[bytes]:
        """Fills `found` as it goes."""
        self._walk()
        for path in self._followed:
            if path not in self.found:
                self._look_off_the_walk(path)
        if self._unread:
            yield from self._read_files()

    def _walk(self) -> None:
        rules = Rules()
        for above in reversed(self._workspace.lineage()[1:]):
            rules = rules.within(os.path.join(above, ""))
        folders = deque(self._list("", rules))
        while folders:
            folder, rules = folders.popleft()
            if len(self.found) > MAX_PATHS:
                self._leave_out(folder, FULL)
            elif time.monotonic() > self._deadline:
                self._leave_out(folder, LATE)
            else:
                try:
                    folders += self._list(f"{folder}/", rules)
                except OSError as error:
                    self._give_up_on(folder, error)

    def _list(self, prefix: str, rules: Rules) -> list[tuple[str, Rules]]:
        """Returns the folders to enter. Its loop is nearly all that a warm checkpoint costs."""
        rules, folders = rules.within(self._top + prefix), []
        known, found, rules_id = self._known, self.found, rules.id
        descriptor = os.open(self._top + prefix, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for name in os.listdir(descriptor):
                try:
                    status = os.lstat(name, dir_fd=descriptor)
                except FileNotFoundError:
                    continue
                seen = known.get(path := prefix + name)
                if seen and seen.stamp == stamp_of(status) and seen.rules == rules_id:
                    found[path] = seen
                else:
                    seen = self._look(path, status, rules)
                if stat.S_ISDIR(status.st_mode) and not seen.version.gap:
                    folders.append((path, rules))
        finally:
            os.close(descriptor)
        return folders

    def _look_off_the_walk(self, path: str) -> None:
        full = os.path.join(self._top, path)
        try:
            status = os.lstat(full)
        except OSError:
            return
        if os.path.realpath(folder := os.path.dirname(full)) != folder:
            return
        if (seen := self._known.get(path)) and seen.rules and seen.stamp == stamp_of(status):
            self.found[path] = seen
        else:
            self._look(path, status, Rules())

    def _look(self, path: str, status: os.stat_result, rules: Rules) -> Seen:
        gap = self._reason_to_leave_out(path, status, rules)
        seen = self.found[path] = Seen(Version(status.st_mode, gap=gap), stamp_of(status), rules.id)
        self.fresh.append(path)
        if not gap and not seen.version.is_folder:
            tick = _TICK_NS if status.st_ctime_ns % 1_000_000 else _COARSE_TICK_NS
            if status.st_ctime_ns > self._began - tick:
                self.found[path] = seen._replace(rules=0)
            is_urgent = path in self._followed or path in self._known
            (self._unread.appendleft if is_urgent else self._unread.append)((path, status.st_size))
        return seen

    def _reason_to_leave_out(self, path: str, status: os.stat_result, rules: Rules) -> str:
        full, kind = os.path.join(self._top, path), stat.S_IFMT(status.st_mode)
        is_followed = path in self._followed
        if ".git" in path.lower().split("/"):
            return GIT
        if full == str(self._workspace.state_folder) or full.startswith(
            f"{self._home}/.openprogram-"
        ):
            return "openprogram's own"
        if self._is_all_secret or looks_secret(full):
            return "secret"
        if is_followed and self._workspace.is_secret(Path(full)):
            return "secret"
        if not is_followed and rules.ignore(full, kind == stat.S_IFDIR):
            return IGNORED
        if kind not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            return "not a regular file"
        if kind == stat.S_IFREG and status.st_size > MAX_FILE_BYTES:
            return f"over {MAX_FILE_BYTES // 1_000_000} MB"
        return ""

    def _read_files(self) -> Iterator[bytes]:
        room = MAX_FOLDER_BYTES - sum(seen.size for seen in self.found.values())
        for path, size in self._unread:
            if path not in self._followed and (size > room or time.monotonic() > self._deadline):
                self._leave_out(path, FULL if size > room else LATE)
                continue
            version, stamp, rules, _ = self.found[path]
            try:
                content = _content(os.path.join(self._top, path), version)
            except OSError as error:
                self._give_up_on(path, error)
                continue
            room -= len(content)
            blob = blob_id(content)
            self.found[path] = Seen(Version(version.mode, blob), stamp, rules, len(content))
            if path not in self._known or self._known[path].version.blob != blob:
                yield content

    def _give_up_on(self, path: str, error: OSError) -> None:
        """What went while we looked is absent. Left out, its removal couldn't be undone."""
        if error.errno in _WENT_AWAY:
            del self.found[path]
        else:
            self._leave_out(path, "unreadable")

    def _leave_out(self, path: str, gap: str) -> None:
        """For this once: the next scan tries again."""
        seen = self.found[path]
        self.found[path] = Seen(Version(seen.version.mode, gap=gap), seen.stamp, 0)
        self.fresh.append(path)


def _content(path: str, version: Version) -> bytes:
    if version.is_link:
        return os.fsencode(os.readlink(path))
    # By now it may be a link, a pipe or much longer.
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", 0) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            raise OSError("it changed while it was read")
        return file.readall()
