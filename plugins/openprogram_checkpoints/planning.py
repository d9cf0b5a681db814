"""Working out how to take changes back while keeping everyone else's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from openprogram.api import count
from openprogram_checkpoints.ignoring import CACHES
from openprogram_checkpoints.records import Owned, Step
from openprogram_checkpoints.scanning import IGNORED
from openprogram_checkpoints.store import NAMED_PER_REASON, Store
from openprogram_checkpoints.versions import ABSENT, Change, Version, first_few, parents, shown

MAX_LISTED = 200
MAX_MERGES = 200
_SEEN_AT_A_GLANCE = 3


@dataclass
class Plan:
    writes: dict[str, Change] = field(default_factory=dict)  # from what is there, to what will be
    undoes: dict[str, list[int]] = field(default_factory=dict)  # the recorded changes, by path
    merged: set[str] = field(default_factory=set)
    conflicts: dict[str, str] = field(default_factory=dict)  # with the reason
    lost: list[str] = field(default_factory=list)  # what changed, and has no copy
    ignored: list[str] = field(default_factory=list)  # likewise, but mostly caches
    uncovered: dict[str, list[str]] = field(default_factory=dict)
    is_redo: bool = False  # it takes back a rewind

    def listed(self) -> list[Change]:
        """The writes, less the folders that their files imply."""
        implied = {folder for path in self.writes for folder in parents(path)}
        return [
            write
            for path, write in sorted(self.writes.items())
            if write.has_content or path not in implied or ABSENT not in write[1:]
        ]

    def left_alone(self) -> list[str]:
        conflicts = (f"{shown(path)}: {why}" for path, why in sorted(self.conflicts.items()))
        return [
            *_bounded([f"conflict  {line}" for line in conflicts]),
            *_bounded([f"no copy   {line}" for line in self.lost]),
            *self._ignored_line(),
        ]

    def _ignored_line(self) -> list[str]:
        paths = first_few(list(map(shown, self.ignored)), 1)
        return [f"no copy   {paths}: {IGNORED}"] if paths else []

    def preview(self) -> str:
        writes = [
            f"{self._verb(write):<8}  {shown(write.path)}{'/' * (not write.has_content)}"
            for write in self.listed()
        ]
        gaps = [
            f"{gap}: {', '.join(paths[:NAMED_PER_REASON])}"
            + " and more" * (len(paths) > NAMED_PER_REASON)
            for gap, paths in sorted(self.uncovered.items())
        ]
        sections = {"Left alone:": self.left_alone(), "Not covered:": gaps}
        lines = _bounded(writes) or ["No file would change."]
        if len(writes) > _SEEN_AT_A_GLANCE:
            left = len(self.conflicts) + len(self.lost) + len(self.ignored)
            lines.insert(
                0, f"{count(len(writes), 'file')}{f', and {left} left alone' * bool(left)}:"
            )
        for title, entries in sections.items():
            lines += ["", title, *(f"  {entry}" for entry in entries)] if entries else []
        return "\n".join(lines)

    def _verb(self, write: Change) -> str:
        if write.path in self.merged:
            return "merge"
        return "delete" if write.after == ABSENT else "restore"


def plan_undoing(store: Store, steps: Sequence[Step]) -> Plan:
    store.checkpoint()
    plan, histories = Plan(), defaultdict(list)
    for step in steps:
        if step.problem:
            which = "any other" if store.changed_by(step.id) else "any"
            plan.lost.append(f"{which} change by {step.label}: {step.problem}")
        for gap, paths in step.uncovered.items():
            plan.uncovered[gap] = sorted({*paths, *plan.uncovered.get(gap, ())})
    for owned in store.records.changes(step.id for step in steps):
        histories[owned.change.path].append(owned)
    for path, history in sorted(histories.items()):
        _plan_path(store, plan, path, history)
    drop_blocked(store, plan)
    return plan


def drop_blocked(store: Store, plan: Plan) -> None:
    """A folder that holds other work stays, and nothing is written through a link or a file."""

    def drop(path: str, why: str) -> None:
        plan.undoes.pop(path, None)
        if plan.writes.pop(path).has_content:
            plan.conflicts[path] = why

    leaving = {p for p, w in plan.writes.items() if w.before.is_folder and not w.after.is_folder}
    if leaving:
        staying = (store.files.keys() - plan.writes.keys()) | {
            path for path, write in plan.writes.items() if write.after != ABSENT
        }
        for path in leaving & {folder for each in staying for folder in parents(each)}:
            drop(path, "a folder with other files is there now")
    for path in sorted(plan.writes):
        above = (
            plan.writes[each].after if each in plan.writes else store.current(each)
            for each in parents(path)
        )
        if plan.writes[path].after != ABSENT and any(v.mode and not v.is_folder for v in above):
            drop(path, "its folder was replaced")


def _plan_path(store: Store, plan: Plan, path: str, history: list[Owned]) -> None:
    changes, now = _joined([owned.change for owned in history]), store.current(path)
    if gap := next((change.gap for change in changes if change.gap), now.gap):
        if gap != IGNORED:
            plan.lost.append(f"{shown(path)}: {gap}")
        elif path.rpartition("/")[2] not in CACHES:  # nobody misses those
            plan.ignored.append(path)
        return
    if any(owned.is_shared for owned in history):
        plan.conflicts[path] = "another session's command ran at the same time"
        return
    target: Version | None = now
    for change in reversed(changes):
        target = target and _without(store, change, target, len(plan.merged) < MAX_MERGES)
    if target is None:
        plan.conflicts[path] = "it has changed since"
        return
    plan.undoes[path] = [owned.id for owned in history]
    if target != now:
        plan.writes[path] = Change(path, now, target)
        if target != changes[0].before:
            plan.merged.add(path)


def _joined(changes: list[Change]) -> list[Change]:
    """Changes with nobody else's between them count as one."""
    joined = changes[:1]
    for change in changes[1:]:
        if joined[-1].after == change.before:
            joined[-1] = joined[-1]._replace(after=change.after)
        else:
            joined.append(change)
    return joined


def _without(store: Store, change: Change, now: Version, may_merge: bool) -> Version | None:
    """`now` with the change taken out, or None for a conflict."""
    _, before, after = change
    if now == after:
        return before
    if before in (now, after):
        return now
    if not (before.is_file and after.is_file and now.is_file):
        return None
    if len({before.mode, after.mode, now.mode}) == 3:
        return None
    mode = before.mode if now.mode == after.mode else now.mode
    if now.blob == after.blob:
        return Version(mode, before.blob)
    if before.blob in (now.blob, after.blob):
        return Version(mode, now.blob)
    blob = store.objects.merge(now.blob, after.blob, before.blob) if may_merge else None
    return Version(mode, blob) if blob else None


def _bounded(lines: list[str]) -> list[str]:
    more = len(lines) - MAX_LISTED
    return lines[:MAX_LISTED] + [f"and {count(more, 'other')}"] * (more > 0)
