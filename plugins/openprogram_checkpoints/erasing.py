"""Removing what a store kept for sessions that have been deleted.

They are marked first and swept afterwards, so that pruning many rewrites the store a few times.
"""

import shutil
from contextlib import suppress
from sqlite3 import Connection

from openprogram_checkpoints.store import Store

_STEPS = "(SELECT id FROM steps)"
# Each path's first change after some session's base.
_REVIEW_BASES = """(
    SELECT change FROM (
        SELECT id AS change, lag(id, 1, 0) OVER (PARTITION BY path ORDER BY id) AS before
        FROM changes WHERE old_gap = '')
    WHERE EXISTS (SELECT 1 FROM sessions WHERE base >= before AND base < change))"""
# One that has only looked at the changes may never be stored, and so never deleted.
_ANY_SESSION = "SELECT 1 FROM sessions WHERE first_item OR parent != ''"


def mark(store: Store, session: str) -> None:
    store.records.database.execute("INSERT OR IGNORE INTO deleted VALUES (?)", [session])


def sweep(store: Store) -> None:
    database = store.records.database
    has_dropped = _drop_sessions(database)
    if not database.execute(_ANY_SESSION).fetchall():
        shutil.rmtree(store.folder)
    elif has_dropped:
        with suppress(FileNotFoundError):
            store.checkpoint()  # the last one may hold files that have gone since
        _drop_changes(database)
        store.drop_unused_contents()
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _drop_sessions(database: Connection) -> bool:
    """Whether any went. One stays for as long as a fork of it does, which rewinds its calls."""
    childless = "id IN deleted AND id NOT IN (SELECT parent FROM sessions)"
    has_dropped = False
    while database.execute(f"DELETE FROM sessions WHERE {childless}").rowcount:
        has_dropped = True
    gone = "session IN deleted AND session NOT IN (SELECT id FROM sessions)"
    for table in ("steps", "acceptances", "deleted"):
        database.execute(f"DELETE FROM {table} WHERE {gone}")
    return has_dropped


def _drop_changes(database: Connection) -> None:
    """Of a change that no step owns, a review may still need what was there before."""
    run = database.execute
    run(f"DELETE FROM changes WHERE step NOT IN {_STEPS} AND id NOT IN {_REVIEW_BASES}")
    # A step's number may be given out again.
    run(f"UPDATE changes SET step = 0, new_blob = '' WHERE step NOT IN {_STEPS}")
    run(f"UPDATE changes SET undone_by = -1 WHERE undone_by AND undone_by NOT IN {_STEPS}")
