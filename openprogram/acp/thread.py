"""An editor's thread: one client of the worker, whose events go to the editor in order."""

import asyncio
import contextlib
from collections.abc import Iterable
from typing import Any

import acp
from acp import schema

from openprogram.acp import updates
from openprogram.acp.asking import Asking
from openprogram.acp.updates import Update, Updates
from openprogram.client.launch import Launch
from openprogram.client.store import Client
from openprogram.client.waiting import is_idle, until
from openprogram.errors import UserError
from openprogram.front import wording
from openprogram.protocol import events
from openprogram.protocol.items import Item, Notice, TurnEnd, UserMessage
from openprogram.protocol.requests import Cancel, ListCommands, Submit
from openprogram.protocol.state import SessionState


class Thread:
    def __init__(self, launch: Launch, editor: acp.Client) -> None:
        self.client, self.id = Client(launch, attended=True), launch.session
        self._editor = editor
        self._updates = Updates(self.client.state)
        self._outbox: asyncio.Queue[Update] = asyncio.Queue()
        self._asking = Asking(self.client, self._ask, lambda call: self._updates.call_fields(call))
        self._link = asyncio.create_task(self.client.run())
        self._sender: asyncio.Task[None] | None = None
        self._listed: list[events.CommandInfo] = []
        self._own_text: str | None = None  # of the prompt that is being answered
        self._ending: TurnEnd | None = None
        self._is_cancelled = False
        self._prompting = asyncio.Lock()
        self.client.on_event = self._before_opening

    async def open(self) -> None:
        """Attach, and line up everything said so far."""
        client, transcript = self.client, self.client.transcript
        await until(client, lambda: client.state.id, self._link)
        while transcript.has_older:
            await client.load_older()
        self.id, self._updates = self.id or client.state.id, Updates(client.state)
        self._tell_of(transcript.items[id] for id in transcript.order if id > 0)
        self._tell(self._updates.of_state(client.state))
        client.on_event = self._on_event

    def begin(self) -> None:
        """From now on, the editor knows this thread's id."""
        self._sender = asyncio.create_task(self._send_updates())
        self.client.subscribe(self._asking.catch_up)
        self._asking.catch_up()
        self.client.spawn(self._list_commands_twice())

    async def flush(self) -> None:
        await self._outbox.join()

    async def prompt(self, request: Submit) -> schema.PromptResponse:
        async with self._prompting:
            return await self._answer(request)

    async def _answer(self, request: Submit) -> schema.PromptResponse:
        self._ending, self._is_cancelled = None, False
        self._own_text = request.text
        if self._link.done():
            self.client.link = "reconnecting"
            self._link = asyncio.create_task(self.client.run())
        try:
            await self._carry_out(request)
        except UserError as error:
            if str(error) and not self._is_cancelled:
                await self.flush()
                raise
        finally:
            self._own_text = None
        await self.flush()
        return self._response()

    def cancel(self) -> None:
        self._is_cancelled = True
        self.client.post(Cancel())

    async def close(self) -> None:
        """A prompt that the editor still waits for is stopped, and answered, first."""
        if self._prompting.locked():
            self.cancel()
        async with self._prompting:
            self._asking.close()
            self._link.cancel()
            if self._sender:
                self._sender.cancel()
            await asyncio.wait([self._link])

    async def _carry_out(self, request: Submit) -> None:
        client = self.client
        if (action := client.find_action(request.text)) and action[0] == "help":
            await self._list_commands()
            client.show(Notice(wording.help_text(self._listed, action[1]), "markdown"))
            return
        await client.submit(request)
        await until(client, lambda: is_idle(client), self._link)
        await self._list_commands()  # a turn or a command may have added some

    def _response(self) -> schema.PromptResponse:
        ending = self._ending
        if self._is_cancelled or (ending and ending.outcome == "interrupted"):
            return schema.PromptResponse(stop_reason="cancelled")
        if ending and ending.outcome == "failed":
            raise UserError(ending.reason)
        return schema.PromptResponse(stop_reason="end_turn")

    def _before_opening(self, event: events.Event) -> None:
        if isinstance(event, events.Shown):
            self._tell([updates.notice(event.notice)])

    def _on_event(self, event: events.Event) -> None:
        items = self.client.transcript.items
        match event:
            case events.Attached(state, page):
                if state.id != self._updates.session:
                    self._move(state, page)
                self._tell_of(page.items)
                self._tell(self._updates.of_state(state))
            case events.ItemChanged(item):
                self._ending = item if isinstance(item, TurnEnd) else self._ending
                self._tell_of([item])
            case events.TextAdded(id) | events.OutputChanged(id) if id in items:
                self._tell_of([items[id]])
            case events.StateChanged(state):
                self._tell(self._updates.of_state(state))
            case events.Shown(notice):
                self._tell([updates.notice(notice)])
            case events.DraftOffered(text) | events.CopyOffered(text):
                self._tell([updates.notice(Notice(text, "output"))])

    def _move(self, state: SessionState, page: events.Page) -> None:
        """After a command such as /new or /fork. The editor can't be told to start afresh."""
        self._updates = Updates(state)
        for item in page.items:
            if item.finished:
                self._updates.pass_over(item)
        moved = updates.remark(f"This thread now goes on in session {state.id}.")
        self._tell([moved, updates.mode(state)])

    def _tell_of(self, items: Iterable[Item]) -> None:
        for item in items:
            if self._is_the_editors_to_show(item):
                self._updates.pass_over(item)
            self._tell(self._updates.of_item(item))

    def _is_the_editors_to_show(self, item: Item) -> bool:
        """Its own prompt, and the error that answers it."""
        if self._own_text is None:
            return False
        if isinstance(item, UserMessage):
            return self._own_text.strip().endswith(item.text.strip())  # as after `/plan`
        return isinstance(item, TurnEnd) and item.outcome == "failed"

    def _tell(self, news: Iterable[Update]) -> None:
        for update in news:
            self._outbox.put_nowait(update)

    async def _send_updates(self) -> None:
        while True:
            update = await self._outbox.get()
            with contextlib.suppress(ConnectionError):
                await self._editor.session_update(session_id=self.id, update=update)
            self._outbox.task_done()

    async def _ask(
        self, card: dict[str, Any], options: list[schema.PermissionOption]
    ) -> str | None:
        is_a_picker = "status" not in card  # and so no call that the editor has heard of
        if is_a_picker:
            self._tell([schema.ToolCallStart(session_update="tool_call", status="pending", **card)])
        try:
            await self.flush()
            answer = await self._editor.request_permission(
                session_id=self.id, tool_call=schema.ToolCallUpdate(**card), options=options
            )
        finally:
            if is_a_picker:
                card["status"] = "completed"
                self._tell([schema.ToolCallProgress(session_update="tool_call_update", **card)])
        outcome = answer.outcome
        return outcome.option_id if isinstance(outcome, schema.AllowedOutcome) else None

    async def _list_commands(self) -> None:
        with contextlib.suppress(UserError):  # a broken config has been reported already
            await self.client.refresh_commands()
        usable = [each for each in self.client.commands if each.action in ("", "help")]
        if usable != self._listed:  # the other actions are a terminal's own
            self._listed = usable
            self._tell([updates.commands(usable)])

    async def _list_commands_twice(self) -> None:
        """At once, and when the MCP servers have added theirs."""
        await self._list_commands()
        with contextlib.suppress(UserError):
            await self.client.request(ListCommands(wait=True))
        await self._list_commands()
