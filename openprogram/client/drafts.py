"""Drafts on disk, so that one survives a crash or kill -9.

Each terminal appends to a file of its own after every change, which takes microseconds. The first
line says whose it is; a chip gets one line, once; the last whole `Text` line is the draft.
"""

import contextlib
import os
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

import msgspec

from openprogram.client.launch import Launch
from openprogram.front.stored_parts import StoredChip
from openprogram.protocol.state import SessionState
from openprogram.settings.home import open_private
from openprogram.text.document import Chip, Document, Parts

KEPT_SECONDS = 30 * 86_400
OFFERED_SECONDS = 86_400  # to a new session in the same folder
_REWRITE_AFTER_BYTES = 1 << 20


class Owner(msgspec.Struct, frozen=True, tag="owner"):
    session: str
    cwd: str

    @classmethod
    def of(cls, state: SessionState, launch: Launch) -> Self:
        return cls(state.id, launch.place(state.cwd) if launch.remote else state.cwd)


class Bulk(msgspec.Struct, tag="chip"):
    chip: StoredChip


class Text(msgspec.Struct, tag="text"):
    parts: list[str | int]  # a number stands for that chip line, from 0
    sending: dict[str, list[str | int]] = {}  # by key, messages that the worker may not have


class Found(NamedTuple):
    document: Document
    sending: dict[str, Document]
    path: Path
    is_own: bool


_decode = msgspec.json.Decoder(Owner | Bulk | Text).decode


class Drafts:
    def __init__(self, home: str) -> None:
        self._folder = Path(home, "drafts")
        self._path = self._folder / f"{os.getpid()}-{time.time_ns()}.jsonl"
        self._file: BinaryIO | None = None
        self._owner: Owner | None = None
        self._chips: list[Chip] = []
        self._text_bytes = 0

    def save(self, owner: Owner, parts: Parts, sending: dict[str, Parts]) -> None:
        """A full disk loses only this protection, never the draft on screen."""
        with contextlib.suppress(OSError):
            if not parts and not sending:
                self._discard()
            elif self._file and owner == self._owner and self._text_bytes < _REWRITE_AFTER_BYTES:
                self._append(self._file, parts, sending)
            else:
                self._rewrite(owner, parts, sending)

    def find(self, owner: Owner) -> Found | None:
        """The session's own abandoned draft, or else a recent one from the same folder."""
        others = []
        for path in sorted(self._folder.glob("*-*.jsonl"), key=_age):
            if _age(path) > KEPT_SECONDS:
                path.unlink(missing_ok=True)
            elif (whose := _owner_of(path)) and whose.cwd == owner.cwd and not _is_in_use(path):
                if whose == owner:
                    return Found(*_read(path), path, is_own=True)
                others.append(path)
        is_recent = others and _age(others[0]) < OFFERED_SECONDS
        return Found(*_read(others[0]), others[0], is_own=False) if is_recent else None

    def _rewrite(self, owner: Owner, parts: Parts, sending: dict[str, Parts]) -> None:
        self._folder.mkdir(0o700, exist_ok=True)
        scratch = self._path.with_suffix(".new")
        previous, self._file, self._chips, self._text_bytes = self._file, None, [], 0
        if previous:
            previous.close()
        with open(scratch, "wb", opener=open_private) as file:
            file.write(msgspec.json.encode(owner) + b"\n")
            self._append(file, parts, sending)
        scratch.replace(self._path)
        self._file, self._owner = self._path.open("ab", buffering=0), owner

    def _append(self, file: BinaryIO, parts: Parts, sending: dict[str, Parts]) -> None:
        def number(chip: Chip) -> int:
            if chip not in self._chips:
                file.write(
                    msgspec.json.encode(Bulk((chip.label, chip.content, chip.media_type))) + b"\n"
                )
                self._chips.append(chip)
            return self._chips.index(chip)

        def numbered(parts: Parts) -> list[str | int]:
            return [part if isinstance(part, str) else number(part) for part in parts]

        text = Text(numbered(parts), {key: numbered(each) for key, each in sending.items()})
        self._text_bytes += file.write(msgspec.json.encode(text) + b"\n")

    def _discard(self) -> None:
        if file := self._file:
            self._file = None
            file.close()
            self._path.unlink()


def _age(path: Path) -> float:
    with contextlib.suppress(OSError):
        return time.time() - path.stat().st_mtime
    return 0


def _is_in_use(path: Path) -> bool:
    import psutil

    pid, _, started = path.stem.partition("-")
    with contextlib.suppress(psutil.Error, ValueError):
        process = psutil.Process(int(pid))
        is_the_same = process.create_time() < int(started) / 1e9 + 2  # ids are reused
        return is_the_same and process.status() != psutil.STATUS_ZOMBIE
    return False


def _owner_of(path: Path) -> Owner | None:
    with contextlib.suppress(OSError, msgspec.DecodeError), path.open("rb") as file:
        return first if isinstance(first := _decode(file.readline()), Owner) else None
    return None


def _read(path: Path) -> tuple[Document, dict[str, Document]]:
    def document(parts: list[str | int]) -> Document:
        return Document.of([part if isinstance(part, str) else chips[part] for part in parts])

    chips: list[Chip] = []
    last = Text([])
    with contextlib.suppress(OSError, msgspec.DecodeError), path.open("rb") as file:
        for record in map(_decode, file):
            if isinstance(record, Bulk):
                chips.append(Chip(*record.chip))
            elif isinstance(record, Text):
                last = record
    return document(last.parts), {key: document(parts) for key, parts in last.sending.items()}
