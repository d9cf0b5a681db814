"""Every stored session, as command handlers see them."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace

from openprogram.errors import UserError
from openprogram.protocol.items import Item, TurnEnd, UserMessage
from openprogram.protocol.state import SessionState
from openprogram.registry.context import Hit
from openprogram.registry.happenings import SessionDeleted
from openprogram.worker.bound_session import BoundSession
from openprogram.worker.hub import Hub
from openprogram.worker.turns import Turns, gist_of

_FORK = " (fork)"
_CARRIED_INTO_A_FORK = (
    *("model", "agent", "effort", "context_window"),
    *("mode", "added_folders", "allowed"),
)


class StoredSessions:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def all(self) -> Sequence[SessionState]:
        return self._hub.sessions()

    def find(self, id: str) -> SessionState:
        return self._loaded(id).session.state

    def items(self, id: str) -> Sequence[Item]:
        return self._loaded(id).session.items()

    def search(self, query: str) -> Sequence[Hit]:
        return [Hit(*found) for found in self._hub.log.search(query)]

    def label(self, id: str, *, title: str | None = None, pinned: bool | None = None) -> None:
        session = self._loaded(id).session
        given = {"title": title, "pinned": pinned}
        fields = {name: value for name, value in given.items() if value is not None}
        session.amend(**fields)

    def is_in_use(self, id: str) -> bool:
        return self._loaded(id).session.is_in_use

    def delete(self, id: str) -> None:
        session = self._loaded(id).session
        if session.is_in_use:
            raise UserError(f"The session {session.state.id} is open or working, so it stays.")
        scope = self._hub.scope(session.state, {}, attended=False)
        self._hub.tidy()
        self._hub.log.delete(session.state.id)
        scope.start(BoundSession(session, scope).announce(SessionDeleted()))
        if command := asyncio.current_task():  # once at its end will do for all that it deletes
            command.remove_done_callback(self._scrub)
            command.add_done_callback(self._scrub)

    def _scrub(self, _: object) -> None:
        self._hub.log.scrub()

    def _loaded(self, id: str) -> Turns:
        turns = self._hub.find(id)
        self._hub.tidy_soon()
        return turns


def fork(hub: Hub, source: Turns, before: int | None) -> Turns:
    """A new session with the items before one; or else, with all the turns that have ended."""
    state, items = source.session.state, source.session.items()
    carried = {name: getattr(state, name) for name in _CARRIED_INTO_A_FORK}
    if before is None:  # else what plugins published tells of turns that the fork lacks
        carried["published"] = state.published
        before = max((item.id + 1 for item in items if isinstance(item, TurnEnd)), default=0)
    turns = hub.create(state.cwd, "", forked_from=state.id, **carried)
    kept = [
        replace(i, unsent=[]) if isinstance(i, TurnEnd) else i
        for i in items
        if i.id < before and i.finished
    ]
    if kept:
        prompts = [i for i in kept if isinstance(i, UserMessage) and not i.parent]
        last = gist_of(prompts[-1]) if prompts else ""
        title = f"{state.title.removesuffix(_FORK)}{_FORK}"
        turns.session.commit(kept, status="completed", title=title, last_prompt=last)
    return turns
