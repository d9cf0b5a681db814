"""What was sent or cleared, on disk. Terminals only append, so none overwrites another's."""

import contextlib
import os

import msgspec

from openprogram.front.stored_parts import Stored, restore, store
from openprogram.settings.home import open_private, write_private
from openprogram.text.document import Chip, Document

KEPT = 500
MAX_STORED_CHARACTERS = 64 << 10
_decode = msgspec.json.Decoder(Stored).decode


class HistoryFile:
    def __init__(self, home: str) -> None:
        is_off = os.environ.get("OPENPROGRAM_HISTORY", "").lower() in ("off", "0", "false", "no")
        self._home, self._path = home, None if is_off else os.path.join(home, "history.jsonl")

    def load(self) -> list[Document]:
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

    def add(self, document: Document) -> None:
        text = document.expanded()
        if not self._path or len(text) > MAX_STORED_CHARACTERS or self._has_secret(text):
            return
        parts = [p.label if isinstance(p, Chip) and p.media_type else p for p in document.parts()]
        with contextlib.suppress(OSError), open(self._path, "ab", opener=open_private) as file:
            file.write(msgspec.json.encode(store(parts)) + b"\n")

    def _has_secret(self, text: str) -> bool:
        from openprogram.settings.keys import recognise_stored_keys
        from openprogram.text.credentials import has_credential

        recognise_stored_keys(self._home)
        return has_credential(text)
