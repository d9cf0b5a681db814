"""A session as plugins see it, and telling them what happens in it."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

import msgspec

from openprogram.agent.approval import ask_on
from openprogram.errors import UserError
from openprogram.protocol.events import Shown
from openprogram.protocol.items import Attachment, Item, Notice, ToolCall
from openprogram.protocol.state import Mode, SessionState
from openprogram.registry.happenings import Happening, PromptSent
from openprogram.worker.remote_user import well_typed
from openprogram.worker.scope import Scope
from openprogram.worker.session import Session


class BoundSession:
    def __init__(self, session: Session, scope: Scope) -> None:
        self.project = scope
        self.memory = session.memory
        self._session = session

    @property
    def state(self) -> SessionState:
        return self._session.state

    @property
    def is_attended(self) -> bool:
        return self.project.attended

    def items(self, after: int = 0) -> Sequence[Item]:
        return self._session.items(after)

    def warn(self, text: str) -> None:
        self._session.broadcast(Shown(well_typed(Notice(text, "warning"))))

    def note(self, text: str, changed: Sequence[str] = ()) -> None:
        self._session.add(well_typed(Notice(text, changed=list(changed))))

    def tell_model(self, text: str) -> None:
        self._session.amend(for_model=[*self.state.for_model, text])

    def publish(self, key: str, value: Any) -> None:
        others = {name: each for name, each in self.state.published.items() if name != key}
        published = others if value is None else others | {key: msgspec.to_builtins(value)}
        if published != self.state.published:
            self._session.amend(published=published)

    def set_mode(self, mode: Mode) -> None:
        self._session.update(mode=mode)

    def keep_running(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
        return self._session.keep(self.project.start(work))

    async def ask(self, question: str, choices: Sequence[str] = ()) -> str:
        session = self._session
        call = session.add(ToolCall("", "ask", kind="think", status="running", subject=question))
        try:
            answer = await ask_on(call, question, choices, session, self.is_attended)
        except UserError:
            answer = ""
        session.change(call, status="completed", summary=answer or "no answer")
        return answer

    async def announce(self, event: Happening) -> list[Attachment]:
        """What the plugins have to add. Only a prompt can be blocked."""
        try:
            texts = await self.project.plugins.tell("event", event=event, session=self)
        except UserError as error:
            if isinstance(event, PromptSent):
                raise
            self.warn(str(error))
            return []
        return [Attachment.note(str(text)) for text in texts if text]
