"""/new, /resume, /fork and /control."""

import time

from openprogram.api import (
    Choice,
    CommandContext,
    SessionState,
    TurnEnd,
    UserError,
    home_relative,
    joined,
)
from openprogram_sessions.wording import last_used

_FRESH_SECONDS = 86_400  # after which a failure stops leading the list


async def new(context: CommandContext) -> None:
    context.new_session()


async def resume(context: CommandContext) -> None:
    if context.arguments:
        context.resume(context.arguments)
    elif choices := await other_sessions(context):
        context.resume(await context.user.pick("Resume a session", choices))
    else:
        context.user.tell("There is no other session yet.")


async def fork(context: CommandContext) -> None:
    original, is_busy = context.state.id, context.state.busy
    if not any(isinstance(item, TurnEnd) for item in context.session.items()):
        raise UserError("No turn has ended yet, so there is nothing to copy. Try /new.")
    context.fork()
    back = f"/resume {original} goes back{' to the turn, which is still running' * is_busy}."
    context.user.tell(f"This is a copy, {context.state.id}. {back}")


async def control(context: CommandContext) -> None:
    context.take_control()
    context.user.tell("This window controls the session.")


async def other_sessions(context: CommandContext) -> list[Choice]:
    current = context.state
    others = [session for session in context.sessions.all() if session.id != current.id]
    others.sort(key=lambda session: (not _needs_you(session), session.cwd != current.cwd))
    return [] if context.arguments else [_choice(each, current) for each in others]


def _needs_you(session: SessionState) -> bool:
    is_fresh = time.time() - session.updated < _FRESH_SECONDS
    return session.status == "waiting" or (is_fresh and _standing(session).endswith("failed"))


def _standing(session: SessionState) -> str:
    if session.busy:
        return "working" * (session.status == "running")
    if session.status == "failed":
        return "turn failed"
    verdict = session.published.get("verdict", "")
    return {"failed": "check failed", "unverified": "unverified"}.get(verdict, "")


def _choice(session: SessionState, current: SessionState) -> Choice:
    detail = joined(
        "pinned" * session.pinned,
        "needs you" * _needs_you(session),
        _standing(session),
        last_used(session),
        home_relative(session.cwd) * (session.cwd != current.cwd),
        session.last_prompt * (session.last_prompt != session.title),
        session.id,
    )
    return Choice(session.id, session.title or "Untitled", detail)
