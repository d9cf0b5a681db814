"""The read tool: a page of numbered lines, from a file of any size."""

import asyncio
import os
from threading import Event
from typing import Annotated, BinaryIO

from msgspec import Meta, Struct

from openprogram.api import Action, Result, ToolContext, UserError, count
from openprogram_files.target import MAX_CHANGED_BYTES, Target

PAGE_BYTES = 48_000
LINE_BYTES = 2000
_BLOCK_BYTES = 1 << 18


class ReadArguments(Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    offset: Annotated[int, Meta(ge=0)] = 1
    limit: Annotated[int, Meta(ge=1)] = 2000


async def plan_read(arguments: ReadArguments, context: ToolContext) -> Action:
    target = await asyncio.to_thread(Target, arguments.path, context)

    async def run() -> Result:
        abandoned = Event()
        try:
            return await asyncio.to_thread(_read, target, arguments, abandoned)
        finally:
            abandoned.set()

    return Action(target.name, run, (target.path,))


def _read(target: Target, arguments: ReadArguments, abandoned: Event) -> Result:
    target.confirm_unmoved()
    with target.explaining_errors("read"), target.open() as file:
        size = os.fstat(file.fileno()).st_size
        start = file.read(MAX_CHANGED_BYTES if size <= MAX_CHANGED_BYTES else _BLOCK_BYTES)
        if b"\0" in start[:8000]:
            raise UserError(
                f"{target.name} is binary or UTF-16 ({count(size, 'byte')}). Inspect it with bash."
            )
        file.seek(0)
        first = max(arguments.offset, 1)
        page, following = _page(file, first, arguments.limit, abandoned)
    target.remember_page(start, first, following)  # all of a file that is small enough to change
    return page


def _page(file: BinaryIO, first: int, limit: int, abandoned: Event) -> tuple[Result, int]:
    """The page, and the number of the line after it, or 0."""
    skipped = _skip_lines(file, first - 1, abandoned)
    rows: list[str] = []
    room = PAGE_BYTES
    any_cut = False
    while len(rows) < limit and room > 0 and (line := file.readline(LINE_BYTES)):
        text = line.decode("utf-8-sig", "replace").removesuffix("\n").removesuffix("\r")
        if not line.endswith(b"\n") and file.readline(2) not in (b"", b"\n", b"\r\n"):
            file.seek(-1, os.SEEK_CUR)  # the look ahead may have taken the line's end
            _skip_lines(file, 1, abandoned)
            text += "…"
            any_cut = True
        rows.append(f"{first + len(rows)}\t{text}")
        room -= len(rows[-1].encode()) + 1

    if not rows and skipped:
        raise UserError(f"The file has only {count(skipped, 'line')}. Use a smaller offset.")
    summary = count(len(rows), "line")
    following = first + len(rows) if file.read(1) else 0
    if any_cut:
        rows.append(f"[Lines are cut at … after {LINE_BYTES} bytes. See the rest with bash.]")
    if following:
        rows.append(f"[More lines follow. Continue with offset={following}.]")
    return Result("\n".join(rows) or "[The file is empty.]", summary), following


def _skip_lines(file: BinaryIO, wanted: int, abandoned: Event) -> int:
    """Move past `wanted` lines, and return how many there were."""
    skipped = 0
    mid_line = False
    while skipped < wanted and not abandoned.is_set() and (block := file.read(_BLOCK_BYTES)):
        ends = block.count(b"\n")
        if skipped + ends >= wanted:
            file.seek(-len(block.split(b"\n", wanted - skipped)[-1]), os.SEEK_CUR)
            return wanted
        skipped += ends
        mid_line = not block.endswith(b"\n")
    return skipped + mid_line
