"""The file that a call names, and what the calling agent has seen of it."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

from openprogram.api import ToolContext, UserError

MAX_CHANGED_BYTES = 16_000_000


class Seen(NamedTuple):
    digest: bytes
    first_unread_line: int  # 0 if there is none


class Target:
    """Everything here may block, so it belongs in a thread."""

    def __init__(self, named: str, context: ToolContext) -> None:
        if not named or "\0" in named:
            raise UserError("path is empty or holds a NUL. Give the path of a file.")
        self._named = named
        self._workspace = context.workspace
        self._seen: dict[str, Seen] = context.memory.setdefault("files.seen", {})
        self.path = self._workspace.resolve(named)
        self.name = os.fsencode(self._workspace.display(self.path)).decode("utf-8", "replace")

    @property
    def is_private(self) -> bool:
        return self._workspace.is_secret(self.path) or not self._workspace.contains(self.path)

    def confirm_unmoved(self) -> None:
        if self._workspace.resolve(self._named) != self.path:
            raise UserError(f"{self._named} now leads to another file. Make the call again.")

    @contextmanager
    def explaining_errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"Can't {verb} {self.name}: {error.strerror}.") from error

    def open(self) -> BinaryIO:
        """Only regular files: opening a pipe or a device could wait for ever."""
        try:
            mode = self.path.stat().st_mode
        except FileNotFoundError:
            raise UserError(f"{self.name} doesn't exist. Use glob to find the file.") from None
        if stat.S_ISDIR(mode):
            raise UserError(f"{self.name} is a folder. Use glob to list its files.")
        if not stat.S_ISREG(mode):
            raise UserError(f"{self.name} is a pipe, socket or device. Name a regular file.")
        return self.path.open("rb")

    def load(self) -> bytes:
        with self.open() as file:
            content = file.read(MAX_CHANGED_BYTES + 1)
        if len(content) > MAX_CHANGED_BYTES:
            megabytes = MAX_CHANGED_BYTES // 1_000_000
            raise UserError(f"{self.name} is over {megabytes} MB. Change it with bash.")
        return content

    def load_if_present(self) -> bytes | None:
        return self.load() if self.path.exists() else None

    @property
    def seen(self) -> Seen | None:
        return self._seen.get(str(self.path))

    def remember(self, content: bytes, first_unread_line: int = 0) -> None:
        self._seen[str(self.path)] = Seen(_digest(content), first_unread_line)

    def remember_page(self, content: bytes, first: int, following: int) -> None:
        """`following` is the line after the page, or 0 if the file ends there."""
        digest, seen = _digest(content), self.seen
        unread = seen.first_unread_line if seen and seen.digest == digest else 1
        if first <= unread:
            unread = following and max(unread, following)
        self._seen[str(self.path)] = Seen(digest, unread)

    def confirm_as_seen(self, content: bytes) -> None:
        if self.seen and self.seen.digest != _digest(content):
            raise UserError(f"{self.name} has changed since you read it. Read it again first.")


def _digest(content: bytes) -> bytes:
    from hashlib import sha256

    return sha256(content).digest()
