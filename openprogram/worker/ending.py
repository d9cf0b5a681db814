"""Closing a turn in the log, however it stopped, so that the history stays valid."""

import logging
import os
import sys
import traceback
from typing import Any

from msgspec.structs import replace

from openprogram.agent.loop import Ending
from openprogram.errors import UserError
from openprogram.protocol.events import ItemChanged, Shown, StateChanged
from openprogram.protocol.items import (
    Item,
    Notice,
    Reply,
    Thinking,
    ToolCall,
    TurnEnd,
    UserMessage,
)
from openprogram.worker.session import Session

WORKER_STOPPED = "The worker stopped during this turn. Nothing was run again."
_NOT_THE_USERS = (sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(__file__)) + os.sep)
logger = logging.getLogger(__name__)


def end_turn(session: Session, ending: Ending, ended: float, **fields: Any) -> None:
    """After any end but a good one, the queue waits for the user."""
    items = session.open_turn()
    changed = [_cut_short(session.live.as_sent(item)) for item in items if not item.finished]
    unsent: list[UserMessage] = []
    if ending.outcome == "failed" and not any(map(_is_answer, items)):
        unsent = [item for item in items if isinstance(item, UserMessage)]
        changed += [replace(message, withdrawn=True) for message in unsent]
        fields["for_model"] = session.notes_with(unsent)
    is_paused = bool(session.queue) and (
        ending.outcome != "completed" or session.state.queue_paused
    )
    end = TurnEnd(
        ending.outcome,
        max(ended - session.state.turn_started, 0),
        ending.reason,
        unsent,
        ending.remark,
    )
    queue = [replace(queued, steer=False) for queued in session.queue] or None
    session.commit(
        [*changed, end], queue, status=ending.outcome, activity="", queue_paused=is_paused, **fields
    )


def end_unrecorded(session: Session, cause: str) -> None:
    """The log can't be written. Tell the clients; the turn is closed there when it can be."""
    for item in session.open_turn():
        if not item.finished:
            session.broadcast(ItemChanged(_cut_short(session.live.as_sent(item))))
    session.state = replace(session.state, status="failed", activity="", queue_paused=True)
    session.broadcast(Shown(Notice(cause, "error")))
    session.broadcast(StateChanged(session.state))


def recover(session: Session) -> None:
    """Close the turn that a dead worker left open."""
    for item in session.open_turn():
        if isinstance(item, Reply | Thinking) and not item.finished:
            session.change(item, text=session.partial_text(item.id))
    end_turn(session, Ending("interrupted", WORKER_STOPPED), ended=session.state.updated)


def explain(error: BaseException) -> str:
    """What a user is told. Anything unforeseen goes to the log in full."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, UserError):
        return str(error)
    logger.error("unexpected error", exc_info=error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if not each.filename.startswith(_NOT_THE_USERS)]
    where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""  # as in a user's plugin
    details = "The details are in logs/worker.log in the state folder."
    return f"Something broke: {error!r}{where}. {details}"


def _is_answer(item: Item) -> bool:
    if isinstance(item, ToolCall):
        return bool(item.call_id)
    return isinstance(item, Reply) and not item.discarded


def _cut_short(item: Item) -> Item:
    if isinstance(item, ToolCall):
        note = "Interrupted while it ran." if item.status == "running" else "Interrupted; not run."
        return replace(item, status="interrupted", output=f"{item.output}\n{note}".lstrip())
    return replace(item, streaming=False, discarded=isinstance(item, Thinking))
