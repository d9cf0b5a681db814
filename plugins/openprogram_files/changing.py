"""The write and edit tools. Both plan the file's new bytes, and save just those or nothing."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from threading import Lock

from msgspec import Struct

from openprogram.api import Action, Result, ToolContext, UserError
from openprogram_files.target import Target

_SAVING = Lock()  # so that two sessions can't both find a file unchanged, and both save it


class WriteArguments(Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    content: str


class EditArguments(Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    old_text: str
    new_text: str
    replace_all: bool = False


class Change(Struct, frozen=True):
    verb: str
    before: bytes | None  # None for a new file
    after: bytes


async def plan_write(arguments: WriteArguments, context: ToolContext) -> Action:
    def propose(target: Target) -> Change:
        from openprogram_files.replacing import replace_whole

        if arguments.path.endswith("/"):
            raise UserError("That names a folder. Write a file in it, and it is made.")
        before = target.load_if_present()
        if before is None:
            return Change("Created", None, arguments.content.encode())
        if not target.seen:
            raise UserError(f"{target.name} already exists. Read it before you replace it.")
        target.confirm_as_seen(before)
        if line := target.seen.first_unread_line:
            raise UserError(
                f"You have read only part of {target.name}. "
                f"Read on from offset={line} before you replace it, or use edit."
            )
        return Change("Replaced", before, replace_whole(before, arguments.content))

    return await asyncio.to_thread(_plan, arguments.path, context, propose, "content")


async def plan_edit(arguments: EditArguments, context: ToolContext) -> Action:
    def propose(target: Target) -> Change:
        from openprogram_files.replacing import replace_text

        before = target.load()
        target.confirm_as_seen(before)
        after = replace_text(before, arguments.old_text, arguments.new_text, arguments.replace_all)
        return Change("Edited", before, after)

    return await asyncio.to_thread(_plan, arguments.path, context, propose, "new_text")


def _plan(
    path: str, context: ToolContext, propose: Callable[[Target], Change], editable: str
) -> Action:
    from openprogram_files.diff import unified_diff

    target = Target(path, context)
    try:
        with target.explaining_errors("read"):
            change = propose(target)
    except UserError as error:
        failing = _failing_once_approved(target, error)
        rules = context.ruled_out(replace(failing, paths=())).unreadable
        if target.is_private or rules.among(target.path.parent, [target.path.name]):
            return failing
        raise
    diff = unified_diff(change.before or b"", change.after)
    summary = f"+{diff.added} −{diff.removed}"

    async def run() -> Result:
        await asyncio.to_thread(_apply, target, change)
        return Result(f"{change.verb} {target.name} ({summary}).", summary)

    return Action(target.name, run, (target.path,), diff.hunks, editable=editable)


def _failing_once_approved(target: Target, error: UserError) -> Action:
    """Even "no match" tells something of a file, so it has to pass the gate too."""

    async def run() -> Result:
        raise error

    return Action(target.name, run, (target.path,))


def _apply(target: Target, change: Change) -> None:
    from openprogram_files.saving import create, overwrite

    with _SAVING, target.explaining_errors("save"):
        target.confirm_unmoved()
        if target.load_if_present() != change.before:
            raise UserError(
                f"{target.name} changed while this call waited, so nothing was saved. "
                "Read it again first."
            )
        if change.before is None:
            create(target.path, change.after)
        elif os.access(target.path, os.W_OK):
            overwrite(target.path, change.before, change.after)
        else:
            raise UserError(f"{target.name} is read-only. Ask the user whether it may change.")
        if change.before is None:
            target.remember(change.after)
        elif target.seen:  # an edit doesn't show the rest of a file
            line = target.seen.first_unread_line
            removed = max(change.before.count(b"\n") - change.after.count(b"\n"), 0)
            target.remember(change.after, line and max(line - removed, 1))
