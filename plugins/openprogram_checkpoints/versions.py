"""What a path held at one moment."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openprogram.api import count, plain


class Version(NamedTuple):
    mode: int = 0  # type and permissions, as `lstat` gives them; 0 where there is nothing
    blob: str = ""  # a file's bytes, or a link's target
    gap: str = ""  # why the content isn't kept

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


ABSENT = Version()


class Seen(NamedTuple):
    version: Version
    stamp: int  # differs once the file is touched
    rules: int  # identifies the ignore rules that judged it; 0 has it looked at again
    size: int = 0  # of the content that is kept


class Change(NamedTuple):
    path: str  # relative to the folder, or absolute outside it
    before: Version
    after: Version

    @property
    def gap(self) -> str:
        return self.before.gap or self.after.gap

    @property
    def has_content(self) -> bool:
        """False for a folder that only came, went or changed its mode."""
        return any(each.mode and not each.is_folder for each in (self.before, self.after))


def stamp_of(status: os.stat_result) -> int:
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode
    return hash(
        (status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    )


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def shown(path: str) -> str:
    """On one line, and fit for JSON."""
    return plain(os.fsencode(path).decode(errors="backslashreplace").replace("\n", "\\n"))


def first_few(paths: Sequence[str], most: int = 3) -> str:
    rest = len(paths) - most
    return ", ".join(paths[:most]) + f" and {count(rest, 'other')}" * (rest > 0)
