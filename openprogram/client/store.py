"""A front end's view of the worker. It reconnects by itself, and resends what wasn't answered."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Container, Coroutine
from typing import Any, Literal

import msgspec

from openprogram.client.connection import Carrier, Connection, own_environment
from openprogram.client.launch import Launch
from openprogram.client.shell_lines import ShellLines
from openprogram.errors import UserError
from openprogram.front.follower import Follower
from openprogram.front.wording import find_command, help_text
from openprogram.protocol import events, requests
from openprogram.protocol.events import Catalog, Event, Page
from openprogram.protocol.items import Item, Notice, TurnEnd
from openprogram.registry import invocation
from openprogram.registry.actions import ACTIONS

Link = Literal["connecting", "connected", "reconnecting", "down"]
MAX_TEXT_BYTES = 20 << 20
_SILENCE_SECONDS = 5.0
_RECONNECT_PAUSE = 0.2


class Client(Follower):
    def __init__(self, launch: Launch, *, attended: bool, has_views: bool = False) -> None:
        super().__init__(launch.cwd, launch.observe)
        self.commands = list(ACTIONS)
        self.terminal_plugins: list[events.PluginSource] | None = None
        self.link: Link = "connecting"
        self.on_event: Callable[[Event], None] = lambda event: None
        self.is_reading_back: Callable[[], bool] = lambda: False  # then old items must stay
        self.remote = launch.remote
        self.shell_lines = ShellLines(launch)
        self._launch, self._attended = launch, attended
        self._has_views, self._id = has_views, os.urandom(8).hex()
        self._heard_at = 0.0
        self._watchdog: asyncio.TimerHandle | None = None
        self._connection: Carrier | None = None
        self._unanswered: dict[asyncio.Future[Any], requests.Request] = {}
        self._tasks: set[asyncio.Task[object]] = set()

    @property
    def is_submitting(self) -> bool:
        return any(isinstance(each, requests.Submit) for each in self._unanswered.values())

    async def run(self) -> None:
        """Stay attached until cancelled. A `UserError` says why that can't be done."""
        try:
            while True:
                with contextlib.closing(await self._connect()) as connection:
                    await self._follow(connection)
                self._lose_connection()
                await asyncio.sleep(_RECONNECT_PAUSE)
        except UserError as error:
            self.link = "down"
            for answer in self._unanswered:
                if not answer.done():
                    answer.set_exception(UserError(str(error)))
            self.notify()
            raise

    async def request(self, request: requests.Request) -> Any:
        """The result, whenever the worker can be reached. A refusal is a `UserError`."""
        if self.link == "down":
            raise UserError("There is no worker. /reconnect tries again.")
        answer = asyncio.get_running_loop().create_future()
        connection = self._connection
        self._unanswered[answer] = request = connection.number(request) if connection else request
        try:
            if connection:
                self._watch()
                await connection.send(request)
            return await answer
        finally:
            del self._unanswered[answer]

    def post(self, request: requests.Request) -> None:
        self.spawn(self.request(request))

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` in the background. If it is refused, the transcript says why."""

        async def run() -> None:
            try:
                await work
            except UserError as error:
                self.show(Notice(str(error), "warning"))

        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._tasks.discard)

    async def submit(self, request: requests.Submit) -> bool:
        """Whether it became a message, as opposed to running a command."""
        if len(request.text.encode()) > MAX_TEXT_BYTES:
            raise UserError(f"That message is over {MAX_TEXT_BYTES >> 20} MiB.")
        unsent = self.shell_lines.unsent
        shared = list(unsent)
        request = msgspec.structs.replace(request, attachments=[*shared, *request.attachments])
        try:
            if is_message := bool(await self.request(request)):
                del unsent[: len(shared)]
            return is_message
        finally:
            if not self.is_submitting:  # else they may be a later one's
                self.question = self.progress = None
            self.notify()

    def drop_connection(self) -> None:
        if self._connection:
            self._connection.close()

    def answer(self, value: str | None) -> None:
        if question := self.question:
            self.question = None
            self.post(requests.Answer(question.id, value))
            self.notify()

    def find_action(self, text: str) -> tuple[str, str] | None:
        """The front end's own action that `text` calls, with its arguments."""
        called = invocation.parse(text)
        command = called and find_command(self.commands, called.name)
        return (command.action, called.arguments) if called and command and command.action else None

    async def refresh_commands(self) -> Catalog:
        catalog = msgspec.convert(await self.request(requests.ListCommands()), Catalog)
        if (listed := [each for each in catalog.commands if not each.hidden]) != self.commands:
            self.commands = listed
        named = catalog.terminal_plugins
        self.terminal_plugins = self.remote.plugins_to_load(named) if self.remote else named
        self._show_problems(catalog.problems)
        self.notify()
        return catalog

    async def show_help(self, topic: str, offered: Container[str] | None = None) -> None:
        """`offered` are the actions that this front end has, if not all."""
        if self.link in ("connecting", "connected"):  # else what is known will do
            await self.refresh_commands()
        listed = self.commands
        if offered is not None and not topic:
            listed = [each for each in listed if not each.action or each.action in offered]
        self.show(Notice(help_text(listed, topic), "markdown"))

    async def load_older(self) -> None:
        transcript, session = self.transcript, self.state.id
        oldest = transcript.oldest_id()
        page = msgspec.convert(await self.request(requests.ListOlder(oldest)), Page)
        if self.state.id == session and transcript.oldest_id() == oldest:
            transcript.prepend(page)
            self.notify()

    async def _connect(self) -> Carrier:
        if self.remote:
            return await self.remote.connect()
        pid, self._launch.worker_pid = self._launch.worker_pid, None
        return await Connection.open(self._launch.home, pid)

    async def _follow(self, connection: Carrier) -> None:
        await connection.send(self._opening())
        async for event in connection.events():
            self._heard_at = time.monotonic()
            if self._connection:
                self._apply(event)
                self._watch()
            elif isinstance(event, events.Failed):
                raise UserError(event.message)
            elif isinstance(event, events.Attached):
                self._connection, self.link = connection, "connected"
                for answer, request in list(self._unanswered.items()):
                    if answer in self._unanswered:
                        self._unanswered[answer] = request = connection.number(request)
                        await connection.send(request)
                missed = self._missed(event)
                self._apply(event)
                for item in missed:
                    self.on_event(events.ItemChanged(item))

    def _missed(self, attached: events.Attached) -> list[Item]:
        """What was finished while the link was down, for those who follow events."""
        items = attached.page.items if attached.state.id == self.state.id else []
        return [
            item for item in items if item.finished and self.transcript.items.get(item.id) != item
        ]

    def _watch(self) -> None:
        """While something is expected, a worker that falls silent is probed, then given up on."""

        def check() -> None:
            self._watchdog = None
            if self._heard_at < since and probed:
                self.drop_connection()
            elif self._connection and (self.state.status == "running" or self._unanswered):
                if self._heard_at < since:
                    self.post(requests.Pong())
                else:
                    self._watch()

        if self.remote:
            return  # ssh probes the link, and can tell a long upload from silence
        if not self._watchdog and (self.state.status == "running" or self._unanswered):
            since = time.monotonic()
            probed = any(isinstance(each, requests.Pong) for each in self._unanswered.values())
            self._watchdog = asyncio.get_running_loop().call_later(_SILENCE_SECONDS, check)

    def _opening(self) -> requests.Open:
        launch, state = self._launch, self.state
        request = requests.Open(
            state.cwd,
            {} if self.remote else own_environment(),  # there, `serve` fills in its own
            observe=self._only_observes,
            client=self._id,
            has_views=self._has_views,
            attended=self._attended,
        )
        if not state.id:
            return msgspec.structs.replace(request, **launch.session_choices())
        if state.status != "new":
            return msgspec.structs.replace(request, session=state.id)
        # As far as we know it was never stored, and then it went with the worker.
        return msgspec.structs.replace(
            request,
            session=state.id,
            create=True,
            model=state.model,
            agent=state.agent,
            mode=state.mode,
            added_folders=state.added_folders,
        )

    def _lose_connection(self) -> None:
        self._connection, self.link = None, "reconnecting"
        self.others_waiting = 0
        self.question = self.progress = None
        for answer, request in self._unanswered.items():
            if (
                isinstance(request, requests.Answer | requests.Cancel | requests.Pong)
                and not answer.done()
            ):
                answer.set_result(None)  # what it was meant for is gone
            elif isinstance(request, requests.Unqueue) and not answer.done():
                answer.set_exception(UserError("The link dropped. Check the queue."))  # not twice
        self.notify()

    def _apply(self, event: Event) -> None:
        match event:
            case events.Done() | events.Failed():
                self._settle(event)
                return
            case events.Ping():
                self.post(requests.Pong())
                return
            case events.Attached(state) if self.state.id not in ("", state.id):
                self.shell_lines.start_afresh()
            case events.ItemChanged(TurnEnd()) if not self.is_reading_back():
                self.transcript.forget_oldest()
        super()._apply(event)
        self.on_event(event)
        self.notify()

    def _settle(self, event: events.Done | events.Failed) -> None:
        for answer, request in self._unanswered.items():
            if request.id == event.request != 0 and not answer.done():
                if isinstance(event, events.Done):
                    answer.set_result(event.result)
                else:
                    answer.set_exception(UserError(event.message))
