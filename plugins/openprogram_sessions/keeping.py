"""Naming, pinning, deleting and pruning."""

import asyncio
import re
import time

from openprogram.api import (
    CommandContext,
    SessionState,
    UserError,
    count,
    plain,
)
from openprogram_sessions.wording import last_used, named

MAX_TITLE_CHARACTERS = 200
_DAY = 86_400


async def name(context: CommandContext) -> None:
    context.require_control()
    typed = context.arguments or await context.user.ask("A name for this session")
    title = " ".join(plain(typed).split())
    if not 0 < len(title) <= MAX_TITLE_CHARACTERS:
        raise UserError(f"Give a name of up to {MAX_TITLE_CHARACTERS} characters.")
    context.sessions.label(context.state.id, title=title)
    context.user.tell(f"This session is now “{title}”.")


async def pin(context: CommandContext) -> None:
    for session in _meant(context, context.arguments.split()):
        context.sessions.label(session.id, pinned=True)
        context.user.tell(f"Pinned {named(session)}.")


async def unpin(context: CommandContext) -> None:
    for session in _meant(context, context.arguments.split()):
        context.sessions.label(session.id, pinned=False)
        context.user.tell(f"Unpinned {named(session)}.")


async def delete(context: CommandContext) -> None:
    words = context.arguments.split()
    doomed = _meant(context, [word for word in words if word != "--yes"])
    if any(session.status == "new" and not context.session.items() for session in doomed):
        raise UserError("Nothing of this session is stored yet. /delete ID deletes another.")
    if working := next((session for session in doomed if session.busy), None):
        raise UserError(f"{named(working)} is working. Stop its turn first.")
    if "--yes" not in words:
        question = f"Delete {', '.join(map(named, doomed))} for good?"
        if not context.session.is_attended:
            raise UserError(f"{question} Add --yes to do so.")
        if not await context.user.confirm(question):
            return
    for session in doomed:
        if session.id == context.state.id:
            _leave_and_delete(context)
        else:
            context.sessions.delete(session.id)
        context.user.tell(f"Deleted {named(session)}.")


async def prune(context: CommandContext) -> None:
    if not (given := re.fullmatch(r"(\d{1,6})( --dry-run)?", context.arguments)):
        raise UserError("Give the age as a whole number of days, such as --older-than 90.")
    cutoff, is_dry_run = time.time() - int(given[1]) * _DAY, bool(given[2])

    def is_stale(session: SessionState) -> bool:
        is_old = session.updated < cutoff and not session.pinned
        return is_old and not context.sessions.is_in_use(session.id)

    stale = list(filter(is_stale, context.sessions.all()))
    if is_dry_run:
        for session in stale:
            context.user.tell(f"Would delete {named(session)}, last used {last_used(session)}.")
        context.user.tell(f"{count(len(stale), 'session')} would go.")
        return
    deleted = 0
    for session in stale:
        await asyncio.sleep(0)  # other sessions go on meanwhile, so each one is judged afresh
        try:
            if is_stale(context.sessions.find(session.id)):
                context.sessions.delete(session.id)
                context.user.tell(f"Deleted {named(session)}.")
                deleted += 1
        except UserError as refusal:
            context.user.tell(str(refusal))
    context.user.tell(f"{count(deleted, 'session')} deleted.")


def _meant(context: CommandContext, ids: list[str]) -> list[SessionState]:
    """All are looked up first, so that a mistyped id changes nothing."""
    found = map(context.sessions.find, ids or [context.state.id])
    return list({session.id: session for session in found}.values())


def _leave_and_delete(context: CommandContext) -> None:
    context.require_control()
    id = context.state.id
    context.new_session()
    try:
        context.sessions.delete(id)
    except UserError:
        context.resume(id)
        raise
