"""Full-text search over every session.

FTS5's tokenizers find no word inside text that has no spaces. So each such character is indexed
as a word of its own, and a query for several is a phrase. A row's id holds its session's number
and its item's id, so that grouping by session reads no text.
"""

import re
import sqlite3
from collections.abc import Callable

from openprogram.protocol.items import Item, Reply, ToolCall, UserMessage
from openprogram.text.credentials import redact

SCHEMA = "CREATE VIRTUAL TABLE search USING fts5(text, tokenize = 'unicode61 remove_diacritics 2');"
MAX_INDEXED_CHARACTERS = 200_000
MOST_HITS = 100
_ITEM_BITS = 32
_GAP = "\u200b"
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)
_EXCERPT_BEFORE, _EXCERPT = 30, 140
_JUDGED_AROUND = 250  # a credential that the excerpt cuts is known only whole


def index(
    db: sqlite3.Connection, session_number: int, item: Item, hide_keys: Callable[[str], str]
) -> None:
    if not item.finished or not isinstance(item, UserMessage | Reply | ToolCall):
        return
    if text := hide_keys(item.subject if isinstance(item, ToolCall) else item.text):
        row = session_number << _ITEM_BITS | item.id
        db.execute(
            "REPLACE INTO search (rowid, text) VALUES (?, ?)",
            (row, _spaced(text[:MAX_INDEXED_CHARACTERS])),
        )


def forget(db: sqlite3.Connection, session_number: int) -> None:
    first = session_number << _ITEM_BITS
    db.execute(
        "DELETE FROM search WHERE rowid BETWEEN ? AND ?", (first, first + (1 << _ITEM_BITS) - 1)
    )


def drop_forgotten_words(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO search (search) VALUES ('optimize')")


def find(db: sqlite3.Connection, query: str) -> list[tuple[int, int, str]]:
    """For each session with an item that has every word: its number, that item's id, an excerpt."""
    if not (
        words := [word for word in query.replace("\0", " ").split() if re.search(r"[^\W_]", word)]
    ):
        return []
    phrases = " ".join('"{}"*'.format(_spaced(word).replace('"', '""')) for word in words)
    rows = db.execute(
        "SELECT max(rowid) AS latest FROM search WHERE search MATCH ?"
        " GROUP BY rowid >> ? ORDER BY latest DESC LIMIT ?",
        (phrases, _ITEM_BITS, MOST_HITS),
    ).fetchall()
    return [
        (row >> _ITEM_BITS, row % (1 << _ITEM_BITS), _excerpt(db, row, words[0])) for (row,) in rows
    ]


def _excerpt(db: sqlite3.Connection, row: int, word: str) -> str:
    (stored,) = db.execute("SELECT text FROM search WHERE rowid = ?", (row,)).fetchone()
    text = stored.replace(_GAP, "")
    at = text.lower().find(word.lower())
    text = redact(text[max(at - _JUDGED_AROUND, 0) : at + _JUDGED_AROUND])
    start = max(text.lower().find(word.lower()) - _EXCERPT_BEFORE, 0)
    return "…" * bool(start) + " ".join(text[start : start + _EXCERPT].split())


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(f"{_GAP}\\g<0>{_GAP}", text)
