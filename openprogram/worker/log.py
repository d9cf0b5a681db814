"""The event log. `events` is the truth; the other tables index it, or hold text still streaming."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from openprogram.errors import UserError
from openprogram.protocol.events import Durable, ItemChanged, Page, QueueChanged, StateChanged
from openprogram.protocol.items import Item, Notice, Thinking, ToolKind, TurnEnd
from openprogram.protocol.state import Queued, SessionState
from openprogram.worker import key_mask, search

PAGE_ITEMS = 200
PAGE_BYTES = 4 << 20

_SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -256; -- KiB. The system caches the file too.
"""
# Entry N takes a database from `user_version` N to N + 1.
MIGRATIONS = (
    f"""
    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        state BLOB NOT NULL, queue BLOB NOT NULL DEFAULT '[]'
    );
    {search.SCHEMA}
    CREATE TABLE events (
        session TEXT NOT NULL, seq INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (session, seq)
    );
    CREATE TABLE items (
        session TEXT NOT NULL, id INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (session, id)
    ) WITHOUT ROWID;
    CREATE TABLE partial_text (session TEXT NOT NULL, item INTEGER NOT NULL, text TEXT NOT NULL);
    CREATE TABLE submissions (key TEXT PRIMARY KEY, session TEXT NOT NULL) WITHOUT ROWID;
    """,
)
_ITEMS = (
    "SELECT id, CAST(body AS BLOB) FROM items JOIN events USING (session, seq) WHERE session = ?"
)

_decode_item = msgspec.json.Decoder(ItemChanged).decode
_decode_state = msgspec.json.Decoder(SessionState).decode
_decode_queue = msgspec.json.Decoder(list[Queued]).decode


class EventLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.mask = key_mask.KeyMask()
        path.touch(0o600)  # SQLite gives its side files the same mode
        with self._explained("opened"):
            self._db = sqlite3.connect(path)
            self._db.executescript(_SETTINGS)
            self._migrate()

    def close(self) -> None:
        self._db.close()

    def commit(self, state: SessionState, events: Sequence[Durable], key: str = "") -> None:
        """All of it or none. `key` marks a submitted message as received."""
        with self._explained("written"), self._db:
            run, session = self._db.execute, state.id
            if not (number := self._number(session)):
                row = (session, self._encode(state))
                number = run("INSERT INTO sessions (id, state) VALUES (?, ?)", row).lastrowid or 0
            if key:
                run("INSERT INTO submissions VALUES (?, ?)", (key, session))
            for event in events:
                # Each change of the queue would repeat all of it, so only `sessions` holds it.
                body = self._encode(
                    replace(event, queue=[]) if isinstance(event, QueueChanged) else event
                )
                run("INSERT INTO events VALUES (?, ?, ?)", (session, event.seq, body))
                self._index(session, event)
                if isinstance(event, ItemChanged):
                    search.index(self._db, number, event.item, self._hidden)

    def mark_command(self, key: str) -> None:
        with self._explained("written"), self._db:
            self._db.execute("INSERT OR IGNORE INTO submissions VALUES (?, '')", (key,))

    def delete(self, session: str) -> None:
        """Some of its words stay in the file until `scrub`."""
        with self._explained("written"), self._db:
            search.forget(self._db, self._number(session))
            self._db.execute("DELETE FROM sessions WHERE id = ?", (session,))
            for table in ("events", "items", "partial_text", "submissions"):
                self._db.execute(f"DELETE FROM {table} WHERE session = ?", (session,))

    def scrub(self) -> None:
        """Overwrite what is left of deleted sessions. It rewrites the whole search index."""
        with self._explained("written"):
            with self._db:
                search.drop_forgotten_words(self._db)
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def search(self, query: str) -> list[tuple[SessionState, int, str]]:
        def state_of(number: int) -> SessionState:
            rows = self._db.execute("SELECT state FROM sessions WHERE number = ?", (number,))
            return _decode_state(rows.fetchone()[0])

        hits = [
            (state_of(number), item, text) for number, item, text in search.find(self._db, query)
        ]
        return sorted(hits, key=lambda hit: -hit[0].updated)

    def save_partial_text(self, session: str, item: int, text: str) -> None:
        with self._explained("written"), self._db:
            row = (session, item, self._hidden(text))
            self._db.execute("INSERT INTO partial_text VALUES (?, ?, ?)", row)

    def partial_text(self, session: str, item: int) -> str:
        query = "SELECT text FROM partial_text WHERE session = ? AND item = ? ORDER BY rowid"
        return "".join(text for (text,) in self._db.execute(query, (session, item)))

    def receiver(self, key: str) -> str | None:
        """The session that got the message with this key; "" if it was a command; else None."""
        row = self._db.execute("SELECT session FROM submissions WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def sessions(self) -> list[SessionState]:
        """Newest first."""
        states = [_decode_state(body) for (body,) in self._db.execute("SELECT state FROM sessions")]
        return sorted(states, key=lambda state: -state.updated)

    def session(self, id: str) -> tuple[SessionState, list[Queued]] | None:
        query = "SELECT state, CAST(queue AS BLOB) FROM sessions WHERE id = ?"
        row = self._db.execute(query, (id,)).fetchone()
        return row and (_decode_state(row[0]), _decode_queue(self.mask.restore(row[1])))

    def last_numbers(self, session: str) -> tuple[int, int]:
        """The highest sequence number and item id."""
        seq, item = self._db.execute(
            "SELECT (SELECT max(seq) FROM events WHERE session = :id),"
            " (SELECT max(id) FROM items WHERE session = :id)",
            {"id": session},
        ).fetchone()
        return seq or 0, item or 0

    def items(self, session: str, after: int = 0) -> Iterator[Item]:
        rows = self._db.execute(f"{_ITEMS} AND id > ? ORDER BY id", (session, after))
        return (self._item(*row) for row in rows)

    def open_turn(self, session: str) -> list[Item]:
        """The items since a turn last ended."""
        rows = self._db.execute(f"{_ITEMS} ORDER BY id DESC", (session,))
        newest_first = (self._item(*row) for row in rows)
        return list(takewhile(lambda item: not isinstance(item, TurnEnd), newest_first))[::-1]

    def page(self, session: str, before: int = 1 << 62) -> Page:
        items: list[Item] = []
        size = 0
        for id, body in self._db.execute(
            f"{_ITEMS} AND id < ? ORDER BY id DESC", (session, before)
        ):
            if len(items) == PAGE_ITEMS or size > PAGE_BYTES:
                return Page(items[::-1], has_older=True)
            items.append(self._item(id, body))
            size += len(body)
        return Page(items[::-1], has_older=False)

    def calls(self, session: str, kind: ToolKind) -> list[Item]:
        """The latest page of one kind of call."""
        query = f"{_ITEMS} AND json_extract(CAST(body AS TEXT), '$.item.kind') = ? ORDER BY id DESC"
        rows = self._db.execute(query, (session, kind)).fetchmany(PAGE_ITEMS)
        return [self._item(*row) for row in reversed(rows)]

    def _encode(self, value: object) -> bytes:
        return self.mask.hide(msgspec.json.encode(value))

    def _hidden(self, text: str) -> str:
        return self.mask.hide(text.encode()).decode()

    def _item(self, id: int, body: bytes) -> Item:
        """One damaged record costs only itself."""
        try:
            item = _decode_item(body := self.mask.restore(body)).item
        except (msgspec.DecodeError, TypeError, ValueError):
            return Notice("This item is damaged, and is left out.", "warning", id=id)
        # Providers refuse thinking whose text no longer fits its signature.
        is_altered = isinstance(item, Thinking) and item.echo and key_mask.MASK.search(body)
        return replace(item, discarded=True) if is_altered else item

    def _number(self, session: str) -> int:
        row = self._db.execute("SELECT number FROM sessions WHERE id = ?", (session,)).fetchone()
        return int(row[0]) if row else 0

    def _index(self, session: str, event: Durable) -> None:
        run = self._db.execute
        match event:
            case ItemChanged(item):
                run("REPLACE INTO items VALUES (?, ?, ?)", (session, item.id, event.seq))
                run("DELETE FROM partial_text WHERE session = ? AND item = ?", (session, item.id))
            case StateChanged(state):
                stored = self._encode(replace(state, activity=""))
                run("UPDATE sessions SET state = ? WHERE id = ?", (stored, session))
            case QueueChanged(queue):
                run("UPDATE sessions SET queue = ? WHERE id = ?", (self._encode(queue), session))

    def _migrate(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise UserError(f"{self._path} was written by a newer openprogram. Upgrade to open it.")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self._db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT")

    @contextlib.contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise UserError(f"{self._path} can't be {verb}: {error}.") from error
