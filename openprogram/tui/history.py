"""What was sent before, and walking back through it without losing the draft."""

import contextlib
import os
from functools import cached_property

import msgspec

from openprogram.front.stored_parts import Stored, restore, store
from openprogram.settings.home import open_private, write_private
from openprogram.text.document import Chip, Document
from openprogram.widgets.editor import Editor

KEPT = 500
MAX_STORED_CHARACTERS = 64 << 10
_decode = msgspec.json.Decoder(Stored).decode


class History:
    """One JSON line an entry. Terminals only append, so that they don't overwrite each other."""

    def __init__(self, home: str, editor: Editor) -> None:
        is_off = os.environ.get("OPENPROGRAM_HISTORY", "").lower() in ("off", "0", "false", "no")
        self._path = None if is_off else os.path.join(home, "history.jsonl")
        self._editor = editor
        self._walk: dict[int, Document] = {}  # by steps back; 0 is the draft that was set aside
        self._steps = 0

    @cached_property
    def entries(self) -> list[Document]:
        """Oldest first."""
        lines: list[bytes] = []
        with contextlib.suppress(OSError):
            if self._path:
                with open(self._path, "rb") as file:
                    lines = file.read().splitlines()
                if len(lines) > 2 * KEPT:
                    write_private(
                        self._path, b"\n".join([*lines[-KEPT:], b""]).decode(errors="replace")
                    )
        entries = []
        for line in lines[-KEPT:]:
            with contextlib.suppress(msgspec.DecodeError, ValueError):  # one cut short by a crash
                entries.append(Document.of(restore(_decode(line))))
        return entries

    @property
    def set_aside(self) -> Document | None:
        """The draft, while an old entry has its place."""
        return self._walk[0] if self._steps else None

    @property
    def is_showing_entry(self) -> bool:
        """Whether the composer holds an old entry, in which not even the caret has moved."""
        return bool(self._steps) and self._editor.document is self.entries[-self._steps]

    def remember(self, document: Document) -> None:
        """For this run only."""
        if not self.entries or self.entries[-1].expanded() != document.expanded():
            self.entries.append(Document(document.text, None, document.chips))
            del self.entries[:-KEPT]

    def save(self, document: Document) -> None:
        from openprogram.text.credentials import has_credential

        text = document.expanded()
        if not self._path or len(text) > MAX_STORED_CHARACTERS or has_credential(text):
            return
        parts = [p.label if isinstance(p, Chip) and p.media_type else p for p in document.parts()]
        with contextlib.suppress(OSError), open(self._path, "ab", opener=open_private) as file:
            file.write(msgspec.json.encode(store(parts)) + b"\n")

    def step(self, direction: int) -> bool:
        """Back (-1) or forward (1). Changes made to entries on the way are kept for the walk."""
        steps = self._steps - direction
        if not 0 <= steps <= len(self.entries):
            return False
        self._walk[self._steps], self._steps = self._editor.document, steps
        self._editor.change(self._walk.get(steps) or self.entries[-steps], "walking")
        if not steps:
            self._walk.clear()
        return True

    def end_walk(self) -> Document:
        """What belongs in the composer now that its content has gone."""
        draft, self._walk, self._steps = self.set_aside or Document(), {}, 0
        return draft

    def suggestion(self, document: Document) -> str:
        """The rest of the newest one-line entry that starts with the draft."""
        text = document.text
        if len(text) < 2 or document.caret < len(text) or "\n" in text or self._steps:
            return ""
        fits = (e.text for e in reversed(self.entries) if e.text.startswith(text) and not e.chips)
        return next((entry[len(text) :] for entry in fits if entry.isprintable()), "")
