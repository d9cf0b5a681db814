"""A store's database: the folder as last seen, every change seen in it, and whose each was."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from openprogram.api import UserError
from openprogram_checkpoints.versions import Change, Seen, Version

MAX_FOLLOWED = 1000
VERSION = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -256; -- KiB. The system caches the file too.
CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, mode, blob, gap, stamp, rules, size)
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS followed (path UNIQUE);
CREATE TABLE IF NOT EXISTS sessions (id PRIMARY KEY, parent, first_item, base);
CREATE TABLE IF NOT EXISTS deleted (session PRIMARY KEY);
CREATE TABLE IF NOT EXISTS acceptances (session, number, path, mode, blob);
CREATE TABLE IF NOT EXISTS steps (
    id INTEGER PRIMARY KEY, session, kind, item, label, uncovered, problem,
    fork DEFAULT '', is_spent DEFAULT 0);
CREATE INDEX IF NOT EXISTS steps_by_session ON steps (session);
CREATE TABLE IF NOT EXISTS changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path, old_mode, old_blob, old_gap,
    new_mode, new_blob, new_gap, step, is_shared, undone_by DEFAULT 0);
CREATE INDEX IF NOT EXISTS changes_by_step ON changes (step);
PRAGMA user_version = {VERSION};
"""
_CHANGE = "path, old_mode, old_blob, old_gap, new_mode, new_blob, new_gap"


class Step(NamedTuple):
    """A tool call, or one restoring of files."""

    id: int
    session: str
    kind: Literal["call", "restore"]
    item: int
    label: str
    uncovered: dict[str, list[str]]  # the first few paths that were left out, by reason
    problem: str  # why its changes aren't all known
    fork: str  # the session that a rewind moved to
    is_spent: bool  # /undo or /rewind undo has been here


class Owned(NamedTuple):
    id: int
    change: Change
    is_shared: bool  # another session's command was running too


class Records:
    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        self.database = sqlite3.connect(path, check_same_thread=False)
        if self.database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            self.database.close()
            raise UserError(f"{path} was written by a newer openprogram. Upgrade to use it.")
        self.database.executescript(_SCHEMA)
        self._run, self._run_many = self.database.execute, self.database.executemany

    def files(self) -> dict[str, Seen]:
        rows = self._run("SELECT * FROM files")
        return {os.fsdecode(row[0]): Seen(Version(*row[1:4]), *row[4:]) for row in rows}

    def update_files(self, seen: Mapping[str, Seen], gone: Iterable[str]) -> None:
        rows = ((os.fsencode(path), *each.version, *each[1:]) for path, each in seen.items())
        self._run_many("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._run_many("DELETE FROM files WHERE path = ?", ([os.fsencode(path)] for path in gone))

    def follow(self, paths: Iterable[str]) -> set[str]:
        """Returns all that are followed now."""
        self._run_many("REPLACE INTO followed VALUES (?)", ([os.fsencode(path)] for path in paths))
        rows = self._run("SELECT path FROM followed ORDER BY rowid DESC LIMIT ?", [MAX_FOLLOWED])
        return {os.fsdecode(path) for (path,) in rows}

    def enrol(self, session: str, parent: str) -> None:
        """A fork starts with its parent's review."""
        base = "(SELECT base FROM sessions WHERE id = :parent)"
        names = {"id": session, "parent": parent}
        added = self._run(
            f"INSERT OR IGNORE INTO sessions VALUES (:id, :parent, NULL, {base})", names
        )
        if added.rowcount:
            theirs = "SELECT :id, number, path, mode, blob FROM acceptances WHERE session = :parent"
            self._run(f"INSERT INTO acceptances {theirs}", names)

    def begin(self, session: str, item: int | None) -> None:
        """The first time sets the review base, and the first item that isn't a parent's."""
        self._run(
            "UPDATE sessions SET first_item = coalesce(first_item, ?1), base = coalesce(base,"
            " (SELECT max(id) FROM changes), 0)"
            " WHERE id = ?2 AND (base IS NULL OR first_item IS NULL)",
            [item, session],
        )

    def has_begun(self) -> bool:
        return bool(self._run("SELECT 1 FROM sessions WHERE base IS NOT NULL").fetchone())

    def base(self, session: str) -> dict[str, Version]:
        """What each path that has changed since held at the review base."""
        rows = self._run(
            "SELECT path, old_mode, old_blob, min(id) FROM changes WHERE old_gap = ''"
            " AND id > (SELECT base FROM sessions WHERE id = ?1) GROUP BY path",
            [session],
        ).fetchall()
        accepted = "SELECT path, mode, blob FROM acceptances WHERE session = ? ORDER BY number"
        rows += self._run(accepted, [session])
        return {os.fsdecode(row[0]): Version(*row[1:3]) for row in rows}

    def accept(self, session: str, versions: Mapping[str, Version]) -> None:
        number = self.times_accepted(session) + 1
        rows = ((session, number, os.fsencode(p), v.mode, v.blob) for p, v in versions.items())
        self._run_many("INSERT INTO acceptances VALUES (?, ?, ?, ?, ?)", rows)

    def times_accepted(self, session: str) -> int:
        latest = self._run("SELECT max(number) FROM acceptances WHERE session = ?", [session])
        return latest.fetchone()[0] or 0

    def unaccept(self, session: str) -> None:
        latest = (session, self.times_accepted(session))
        self._run("DELETE FROM acceptances WHERE session = ? AND number = ?", latest)

    def add_step(
        self, session: str, kind: str, item: int, label: str, uncovered: Mapping[str, list[str]]
    ) -> int:
        row = (session, kind, item, label, json.dumps(uncovered))
        added = self._run("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, '', '', 0)", row)
        return added.lastrowid or 0

    def amend_step(self, step: int, **fields: object) -> None:
        settings = ", ".join(f"{name} = ?" for name in fields)
        self._run(f"UPDATE steps SET {settings} WHERE id = ?", [*fields.values(), step])

    def calls(self, session: str, items: Collection[int]) -> list[Step]:
        """The calls among `items`, whether made here or before a fork. Oldest first."""
        steps: list[Step] = []
        limit = float("inf")
        while row := self._run("SELECT * FROM sessions WHERE id = ?", [session]).fetchone():
            own = self._steps("kind = 'call' AND session = ? AND item < ?", session, limit)
            steps[:0] = (step for step in own if step.item in items)
            session, limit = row[1], min(limit, row[2] or limit)
        return steps

    def last_restore(self, session: str) -> Step | None:
        steps = self._steps("kind = 'restore' AND NOT is_spent AND ? IN (session, fork)", session)
        return steps[-1] if steps else None

    def add_change(self, change: Change, step: int = 0, is_shared: bool = False) -> None:
        row = (os.fsencode(change.path), *change.before, *change.after, step, is_shared)
        self._run(f"INSERT INTO changes ({_CHANGE}, step, is_shared) VALUES (?{', ?' * 8})", row)

    def changes(self, steps: Iterable[int]) -> list[Owned]:
        """Those that still stand, oldest first."""
        query = f"SELECT id, is_shared, {_CHANGE} FROM changes WHERE step = ? AND NOT undone_by"
        rows = sorted(row for step in steps for row in self._run(query, [step]))
        return [Owned(id, _change(rest), bool(is_shared)) for id, is_shared, *rest in rows]

    def disown(self, step: int) -> None:
        self._run("UPDATE changes SET step = 0 WHERE step = ?", [step])

    def mark_undone(self, changes: Iterable[int], by: int) -> None:
        self._run_many(
            "UPDATE changes SET undone_by = ? WHERE id = ?", ((by, id) for id in changes)
        )

    def reinstate(self, undone_by: int) -> None:
        theirs = "SELECT step FROM changes WHERE undone_by = ?"
        self._run(f"UPDATE steps SET is_spent = 0 WHERE id IN ({theirs})", [undone_by])
        self._run("UPDATE changes SET undone_by = 0 WHERE undone_by = ?", [undone_by])

    def drop_older_half(self) -> bool:
        """Whether there was anything to drop."""
        (middle,) = self._run("SELECT (min(id) + max(id)) / 2 FROM changes").fetchone()
        self._run(
            "UPDATE steps SET problem = 'its checkpoint was dropped to make room'"
            " WHERE id IN (SELECT step FROM changes WHERE id <= ?)",
            [middle],
        )
        return self._run("DELETE FROM changes WHERE id <= ?", [middle]).rowcount > 0

    def blobs(self) -> Iterator[str]:
        rows = self._run(
            "SELECT blob FROM files UNION SELECT blob FROM acceptances"
            " UNION SELECT old_blob FROM changes UNION SELECT new_blob FROM changes"
        )
        return (blob for (blob,) in rows if blob)

    def _steps(self, condition: str, *values: object) -> list[Step]:
        rows = self._run(f"SELECT * FROM steps WHERE {condition} ORDER BY id", values)
        return [Step(*row)._replace(uncovered=json.loads(row[5])) for row in rows]


def _change(row: list[Any]) -> Change:
    return Change(os.fsdecode(row[0]), Version(*row[1:4]), Version(*row[4:]))
