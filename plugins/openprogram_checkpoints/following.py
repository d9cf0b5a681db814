"""Taking checkpoints as a session works. A failure is reported, and never stops the turn."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from openprogram.api import (
    CallStarting,
    Happening,
    Result,
    Session,
    SessionDeleted,
    SessionOpened,
    ToolUse,
    TurnEnding,
    TurnStarted,
    UserError,
)

if TYPE_CHECKING:
    from openprogram_checkpoints.store import Store

T = TypeVar("T")
_HEAD_START = 0.25  # seconds, in which the model's request leaves
_HARMLESS = ("read", "search", "think", "fetch")
_OPEN_CALLS, _SAID, _BEGUN = "checkpoints.open", "checkpoints.said", "checkpoints.begun"


async def openprogram_event(event: Happening, session: Session) -> None:
    match event:
        case SessionOpened() if session.state.forked_from:
            state = session.state
            await _quietly(session, lambda store: store.enrol(state))
        case TurnStarted(message):
            await _settle_open_calls(session)
            session.project.start(_checkpoint_turn(session, message))
        case CallStarting(use) if use.kind not in _HARMLESS and use.action.access != "read":
            await _open_call(session, use)
        case TurnEnding():
            await _settle_open_calls(session)
        case SessionDeleted():
            await _forget(session)


async def openprogram_after_tool(use: ToolUse, result: Result, session: Session) -> Result | None:
    if use.item not in session.memory.get(_OPEN_CALLS, ()):
        return None
    changed = await _settle(session, use.item)
    return replace(result, changed=changed) if changed else None


async def _checkpoint_turn(session: Session, message: int) -> None:
    await asyncio.sleep(_HEAD_START)
    if session.state.busy or _BEGUN not in session.memory:
        session.memory[_BEGUN], state = True, session.state
        await _quietly(session, lambda store: store.begin(state, message))


async def _open_call(session: Session, use: ToolUse) -> None:
    session.memory.setdefault(_OPEN_CALLS, {})[use.item] = use.kind
    session.memory[_BEGUN], state = True, session.state
    if shortfall := await _attempt(session, lambda store: store.open_call(state, use)):
        _say_once(session, shortfall)


async def _settle_open_calls(session: Session) -> None:
    """A call that was stopped has no result to name its files in."""
    for item in list(session.memory.get(_OPEN_CALLS, ())):
        if changed := await _settle(session, item):
            from openprogram_checkpoints.versions import first_few, shown

            paths = list(map(shown, changed))
            session.note(f"Changed so far: {first_few(paths)}.", changed=paths)


async def _settle(session: Session, item: int) -> list[str] | None:
    kind, id = session.memory[_OPEN_CALLS].pop(item, None), session.state.id
    # A child agent's calls have records of their own. What happens between them is the user's.
    delegated = kind == "other" and any(each.parent == item for each in session.items(after=item))
    settling = _attempt(session, lambda store: store.settle_call(id, item, disown=delegated))
    return await asyncio.shield(settling)


async def _forget(session: Session) -> None:
    from openprogram_checkpoints import erasing
    from openprogram_checkpoints.access import has_store

    if has_store(session.project):
        await _attempt(session, lambda store: erasing.mark(store, session.state.id))
        await _attempt(session, erasing.sweep)


async def _attempt(session: Session, work: Callable[["Store"], T]) -> T | None:
    from openprogram_checkpoints.access import in_store

    try:
        return await in_store(session.project, work)
    except UserError as error:
        _say_once(session, str(error))
        return None


async def _quietly(session: Session, work: Callable[["Store"], object]) -> None:
    """A failure here comes again before the first write, which is when it matters."""
    from openprogram_checkpoints.access import in_store

    try:
        await in_store(session.project, work)
    except UserError:
        return


def _say_once(session: Session, text: str) -> None:
    if text not in (said := session.memory.setdefault(_SAID, set())):
        said.add(text)
        session.warn(text)
