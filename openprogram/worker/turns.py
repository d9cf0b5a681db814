"""Starting a session's turns, and queueing behind them."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Any, cast

from msgspec.structs import replace

from openprogram.agent.agent import Agent
from openprogram.agent.loop import Ending, Turn
from openprogram.agent.prompt import system_prompt
from openprogram.errors import UserError
from openprogram.protocol.items import Attachment, Notice, Reply, TurnOptions, UserMessage
from openprogram.protocol.state import Queued
from openprogram.registry.happenings import (
    SessionClosed,
    SessionOpened,
    TurnEnded,
    TurnEnding,
    TurnStarted,
)
from openprogram.text.controls import one_line
from openprogram.text.credentials import redact
from openprogram.text.phrases import joined
from openprogram.worker.bound_session import BoundSession
from openprogram.worker.ending import end_turn, end_unrecorded, explain
from openprogram.worker.lease import Lease
from openprogram.worker.scope import Scope
from openprogram.worker.session import Session

MAX_QUEUED = 100
_TITLE_CHARACTERS = 80

Work = Callable[[Turn], Awaitable[Ending]]


def gist_of(message: UserMessage) -> str:
    return one_line(redact(message.in_brief[:1000]))[:_TITLE_CHARACTERS]


class Turns:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.lease = Lease()
        self.task: asyncio.Task[Ending] | None = None
        self._warned: set[str] = set()
        self._stop_reason = ""
        self._queued_in: Scope | None = None  # of the client that last queued a message
        self._bound: BoundSession | None = None
        self._opening: asyncio.Task[object] | None = None

    def open(self, scope: Scope) -> None:
        """Tell the plugins, once, without holding up whoever attached."""
        if not self._bound:
            self._bound = BoundSession(self.session, scope)
            self._opening = scope.start(self._bound.announce(SessionOpened()))

    async def opened(self) -> None:
        if self._opening:
            await asyncio.wait([self._opening])

    async def opening_context(self) -> list[Attachment]:
        """What the plugins had to say then, until a message has carried it."""
        await self.opened()
        return cast("list[Attachment]", self._opening.result()) if self._opening else []

    def close(self) -> None:
        if self._bound:
            self._bound.project.start(self._bound.announce(SessionClosed()))

    def submit(
        self, message: UserMessage, scope: Scope, key: str, steer: bool, in_order: bool
    ) -> None:
        session = self.session
        notes = map(Attachment.note, session.state.for_model)
        message = replace(message, attachments=[*notes, *message.attachments])
        if not self.task and not (in_order and session.queue):
            # What a stop has held back may be the very thing that this message corrects.
            stays_paused = session.state.queue_paused and bool(session.queue)
            self._start(message, scope, key=key, for_model=[], queue_paused=stays_paused)
        elif len(session.queue) < MAX_QUEUED:
            self._queued_in = scope
            queued = Queued(message, steer and self._can_join_a_turn(message))
            session.commit(queue=[*session.queue, queued], key=key, for_model=[])
        else:
            raise UserError(f"{MAX_QUEUED} messages are already waiting.")
        self._opening = None

    def resume_queue(self, scope: Scope) -> None:
        if self.task and self.session.state.queue_paused:
            self.session.update(queue_paused=False)
        elif not self.task and (queue := self.session.queue):
            with contextlib.suppress(UserError):  # a config that broke meanwhile changes nothing
                scope = scope.reread()
            self._start(queue[0].message, scope, queue=queue[1:], queue_paused=False)

    def unqueue(self, position: int) -> UserMessage:
        queue = list(self.session.queue)
        if not -len(queue) <= position < len(queue):
            raise UserError("That message is no longer waiting.")
        taken = queue.pop(position)
        self.session.commit(queue=queue, for_model=self.session.notes_with([taken.message]))
        return taken.message

    def promote(self, position: int, scope: Scope) -> None:
        queue = list(self.session.queue)
        message = queue.pop(position).message
        first = Queued(message, self.task is not None and self._can_join_a_turn(message))
        self.session.commit(queue=[first, *queue])
        if not self.task:
            self.resume_queue(scope)

    def compact(self, scope: Scope, focus: str) -> None:
        async def work(turn: Turn) -> Ending:
            return Ending(
                "completed",
                ""
                if await turn.consultation.compact(focus)
                else "There is too little to gain, so nothing changed.",
            )

        if self.task:
            raise UserError("A turn is running. It compacts by itself when it must.")
        if self.session.state.agent:
            raise UserError(f"{self.session.state.agent} keeps its own context, and compacts it.")
        if not self.session.last_id:
            raise UserError("There is nothing to compact yet.")
        self.session.update(status="running", turn_started=time.time(), turn_tokens=0)
        self._launch(work, scope, TurnOptions())

    def cancel(self, reason: str = "") -> None:
        if self.task and not self.task.cancelling():
            self._stop_reason = reason
            self.task.cancel()

    def _can_join_a_turn(self, message: UserMessage) -> bool:
        needs_its_own = message.snippets or message.options != TurnOptions()
        return not (needs_its_own or self.session.state.agent)

    def _start(self, message: UserMessage, scope: Scope, **changes: Any) -> None:
        async def work(turn: Turn) -> Ending:
            await BoundSession(self.session, scope).announce(TurnStarted(stored.id))
            return await turn.run(cast(UserMessage, stored))

        gist = gist_of(message)
        (stored,) = self.session.commit(
            [replace(message, in_plan_mode=self.session.state.mode == "plan")],
            status="running",
            turn_started=time.time(),
            turn_tokens=0,
            title=self.session.state.title or gist,
            last_prompt=gist,
            branch=scope.workspace.branch(),
            **changes,
        )
        self._launch(work, scope, message.options)

    def _launch(self, work: Work, scope: Scope, options: TurnOptions) -> None:
        self._stop_reason = ""
        self.task = asyncio.create_task(self._run(work, scope, options))
        self.task.add_done_callback(lambda task: self._finish(task, scope))
        self.session.keep(self.task)

    async def _run(self, work: Work, scope: Scope, options: TurnOptions) -> Ending:
        bound = BoundSession(self.session, scope)
        try:
            ending = await work(Turn(self.session, self._agent(bound, options)))
        except asyncio.CancelledError:
            cast("asyncio.Task[Ending]", self.task).uncancel()  # so that a second stop is heard
            ending = Ending("interrupted", self._stop_reason)
        except Exception as error:
            ending = Ending("failed", explain(error))
        remarks = await bound.announce(TurnEnding(ending.outcome, self._last_reply()))
        return ending._replace(remark=joined(*(each.content for each in remarks)))

    def _agent(self, bound: BoundSession, options: TurnOptions) -> Agent:
        session, scope = self.session, bound.project
        system, warnings = system_prompt(scope.workspace, scope.context())
        for warning in sorted({*warnings, *scope.remarks_on_settings()} - self._warned):
            self._warned.add(session.add(Notice(warning, "warning")).text)
        return Agent(
            session=bound,
            announce=bound.announce,
            models=scope.models,
            plugins=scope.plugins,
            list_tools=scope.tools,
            gate=scope.gate(options.allowed_tools),
            system=system,
            options=options,
            attended=scope.attended,
            memory=session.memory,
            backend=scope.backend(name) if (name := session.state.agent) else None,
        )

    def _last_reply(self) -> str:
        items = reversed(self.session.open_turn())
        return next((i.text for i in items if isinstance(i, Reply) and not i.parent), "")

    def _finish(self, task: asyncio.Task[Ending], scope: Scope) -> None:
        session, self.task = self.session, None
        ending = Ending("interrupted", self._stop_reason) if task.cancelled() else task.result()
        ended = TurnEnded(ending.outcome, self._last_reply())
        try:
            end_turn(session, ending, time.time(), branch=scope.workspace.branch())
            session.keep(scope.start(BoundSession(session, scope).announce(ended)))
            if not session.state.queue_paused:
                self.resume_queue(self._queued_in or scope)
        except UserError as error:
            end_unrecorded(session, str(error))
