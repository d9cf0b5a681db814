"""What has changed since a session's review base, in parts that are accepted or reverted alone."""

import hashlib
import io
import re
import stat
from typing import NamedTuple

from openprogram.api import SessionState, UserError, joined
from openprogram_checkpoints.objects import blob_id
from openprogram_checkpoints.planning import Plan, drop_blocked
from openprogram_checkpoints.store import Store
from openprogram_checkpoints.versions import ABSENT, Change, Version, shown

MAX_FILES = 1000
MAX_DIFF_BYTES = 2_000_000  # for all files together
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Part(NamedTuple):
    changes: tuple[Change, ...]  # the file's; for a rename, the old path's and then the new one's
    note: str = ""
    diff: bytes = b""
    lines: tuple[slice, slice] | None = None  # before and after, if it is one hunk
    is_mode: bool = False

    @property
    def id(self) -> str:
        """It holds only while both sides of the file stay as they are."""
        facts = ascii((self.changes, self.lines, self.is_mode))
        return hashlib.sha256(facts.encode()).hexdigest()[:16]

    @property
    def path(self) -> str:
        return shown(self.changes[-1].path)


class Review(NamedTuple):
    files: list[list[Part]]
    left_out: int


def review(store: Store, state: SessionState) -> Review:
    store.begin(state)
    sides = (
        Change(path, _unless_folder(before), _unless_folder(store.current(path)))
        for path, before in sorted(store.records.base(state.id).items())
    )
    every = [change for change in sides if change.before != change.after and not change.gap]
    if not (changes := every[:MAX_FILES]):
        return Review([], 0)
    patches = store.objects.compare(
        {n: change.before.blob for n, change in enumerate(changes) if change.before.blob},
        {n: change.after.blob for n, change in enumerate(changes) if change.after.blob},
    )
    # Git pairs any two empty files.
    origins = {new: old for old, new in patches if changes[new].after.blob != blob_id(b"")}
    moved = {old for new, old in origins.items() if old != new}
    files, room = [], MAX_DIFF_BYTES
    for n, change in enumerate(changes):
        if n not in moved:
            origin = origins.get(n, n)
            patch = patches.get((origin, n), b"")
            group = (change,) if origin == n else (changes[origin], change)
            files.append(_parts(group, patch, fits := len(patch) <= room))
            room -= len(patch) * fits
    return Review(files, len(every) - len(changes))


def accept(store: Store, state: SessionState, id: str) -> None:
    part = _find(store, state, id)
    store.records.accept(
        state.id, {each.path: _applied(store, part, each) for each in part.changes}
    )


def plan_revert(store: Store, state: SessionState, id: str) -> Plan:
    part, plan = _find(store, state, id), Plan()
    backwards = part._replace(lines=part.lines and (part.lines[1], part.lines[0]))
    for path, before, after in part.changes:
        target = _applied(store, backwards, Change(path, after, before))
        plan.writes[path] = Change(path, store.current(path), target)
    drop_blocked(store, plan)
    for path, why in plan.conflicts.items():
        raise UserError(f"{shown(path)} can't be put back: {why}.")
    return plan


def _find(store: Store, state: SessionState, id: str) -> Part:
    for parts in review(store, state).files:
        for part in parts:
            if part.id == id:
                return part
    raise UserError("The file has changed since it was shown, so nothing was done. Look again.")


def _applied(store: Store, part: Part, change: Change) -> Version:
    """What the change starts from, with just this part of it made."""
    _, before, after = change
    if part.is_mode:
        return before._replace(mode=after.mode)
    if not part.lines:
        return after
    contents = store.objects.read_all([before.blob, after.blob])
    old, new = (io.BytesIO(content).readlines() for content in contents)
    old[part.lines[0]] = new[part.lines[1]]
    return before._replace(blob=store.objects.add(b"".join(old)))


def _parts(changes: tuple[Change, ...], patch: bytes, fits: bool) -> list[Part]:
    before, after = changes[0].before, changes[-1].after
    heads = list(_HUNK.finditer(patch)) if fits else []
    notes = [f"Renamed from {shown(changes[0].path)}"] if changes[1:] else _kind(before, after)
    if not fits:
        notes.append("Too long to show")
    elif not heads and b"\nBinary files " in patch:
        notes.append("Binary content" if notes else "Binary content changed")
    modes = []
    if before.is_file and after.is_file and before.mode != after.mode:
        modes = [f"Mode {stat.S_IMODE(before.mode):o} → {stat.S_IMODE(after.mode):o}"]
    if notes or not heads:
        diff = patch[heads[0].start() + 1 :] if heads else b""
        return [Part(changes, joined(*notes, *modes), diff)]
    ends = [head.start() + 1 for head in heads[1:]] + [len(patch)]
    return [Part(changes, note, is_mode=True) for note in modes] + [
        Part(changes, "", patch[h.start() + 1 : end], (_span(h[1], h[2]), _span(h[3], h[4])))
        for h, end in zip(heads, ends, strict=True)
    ]


def _kind(before: Version, after: Version) -> list[str]:
    old, new = ("link" if each.is_link else "file" for each in (before, after))
    if before == ABSENT:
        return [f"New {new}"]
    if after == ABSENT:
        return [f"Deleted {old}"]
    if old != new:
        return [f"Was a {old}, now a {new}"]
    return ["The link points elsewhere"] if after.is_link else []


def _span(first: bytes, length: bytes | None) -> slice:
    lines = int(length or 1)
    start = int(first) - bool(lines)  # an empty side names the line before it
    return slice(start, start + lines)


def _unless_folder(version: Version) -> Version:
    return ABSENT if version.is_folder and not version.gap else version
