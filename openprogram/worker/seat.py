"""One client's place at a session: which session, and in whose environment."""

from collections.abc import Callable
from pathlib import Path

from openprogram.agent.journal import follow_branch
from openprogram.errors import UserError
from openprogram.protocol.events import Catalog, Event, OthersWaiting
from openprogram.protocol.requests import Open
from openprogram.worker import trusting
from openprogram.worker.file_index import FileIndex
from openprogram.worker.hub import Hub
from openprogram.worker.remote_user import RemoteUser
from openprogram.worker.scope import Scope
from openprogram.worker.session import Session
from openprogram.worker.turns import Turns

_WAIT_FOR_A_WHOLE_LIST = 10.0
_HELD = "Another window controls this session."


class Seat:
    def __init__(self, hub: Hub, send: Callable[[Event], None]) -> None:
        self.hub = hub
        self.user = RemoteUser(send)
        self.send = send
        self.client, self.heard_at = "", 0.0
        self.has_views = self.is_observer = False
        self._environment: dict[str, str] = {}  # stays in memory, never in the log
        self._turns: Turns | None = None
        self._others_waiting = 0

    @property
    def turns(self) -> Turns:
        if not self._turns:
            raise UserError("No session is open. Send `open` first.")
        return self._turns

    @property
    def session(self) -> Session:
        return self.turns.session

    def scope(self) -> Scope:
        return self.hub.scope(self.session.state, self._environment, self.user.attended)

    def catalog(self) -> Catalog:
        scope = self.scope()
        table = scope.commands()
        commands = [command.info() for command in table.commands]
        needs_trust = bool(scope.setup.trust.unasked())
        return Catalog(commands, table.problems, scope.terminal_plugins(), needs_trust)

    async def settled_catalog(self) -> Catalog:
        await self.scope().loaded.started(_WAIT_FOR_A_WHOLE_LIST)
        return self.catalog()

    def files(self) -> FileIndex:
        workspace = self.hub.workspace(self.session.state)
        return self.hub.project(workspace).files(workspace.cwd)

    def open(self, request: Open) -> None:
        self._environment, self.user.attended = request.environment, request.attended
        self.client, self.has_views, self.is_observer = (
            request.client,
            request.has_views,
            request.observe,
        )
        folders = [_folder(request.cwd, name) for name in request.added_folders]
        wanted = request.session or (self._latest(request.cwd) if request.latest else "")
        is_new = not wanted or (request.create and not self.hub.has(wanted))
        turns = self.hub.create(request.cwd, wanted) if is_new else self.hub.find(wanted)
        holder, state = turns.lease.holder, turns.session.state
        asked = {
            "model": request.model,
            "agent": request.agent.lower(),
            "mode": request.mode,
            "added_folders": folders and sorted({*state.added_folders, *folders}),
        }
        changes = {
            name: value for name, value in asked.items() if value and value != getattr(state, name)
        }
        may_control = not request.observe and (not holder or holder.client == self.client != "")
        if changes and may_control:
            keeps_its_window = changes.keys().isdisjoint(("model", "agent"))
            turns.session.update(**changes, context_window=state.context_window * keeps_its_window)
        self.take(turns)
        if not may_control and not request.observe and self.user.attended:
            self.user.tell(f"{_HELD} You are watching it.")
        if request.latest and not wanted:
            say = self.user.tell if self.user.attended else self.user.warn  # not on stdout
            say("This folder has no earlier session, so this is a new one.")

    def take(self, turns: Turns) -> None:
        """Move to another session."""
        previous, self._turns = self._turns, turns
        if previous:
            self._leave(previous)
        session, scope, problems = turns.session, None, []
        try:
            scope = self.scope()
        except UserError as error:
            problems = [str(error)] * self.user.attended  # a script hears of it when it submits
        model = session.state.model or (scope.models.default() if scope else "")
        is_fresh = session.state.status == "new" and session.state.needs_model
        if scope and scope.own_config.agent and is_fresh:
            session.update(agent=scope.own_config.agent)
        if model != session.state.model:
            session.amend(model=model)
        follow_branch(session, self.hub.workspace(session.state))
        session.attach(self.send)
        self._stop_following_others = self.hub.on_waiting_unseen.subscribe(self._tell_of_others)
        turns.lease.join(self, wants_control=not self.is_observer)
        if scope:
            if self.user.attended:
                turns.open(scope)  # for a script, not until it has a message
            if not self.has_views:  # a screen gets these with the commands
                problems = [*scope.setup.problems, *scope.plugins.failures.values()]
                # The one that stops every turn is told when a message is sent.
                problems = [each for each in problems if each != scope.setup.fault]
            if (withheld := scope.setup.trust.withheld()) and not self.user.attended:
                problems.append(trusting.left_out(withheld))
        for problem in problems:
            self.user.warn(problem)
        self.hub.tidy()
        self._tell_of_others()

    def leave(self) -> None:
        if self._turns and self.send in self.session.listeners:
            self._leave(self._turns)
        self.hub.tidy()

    def has_control(self) -> bool:
        """Control that nobody holds goes to whoever acts, unless they asked only to watch."""
        if not self.turns.lease.holder and not self.is_observer:
            self.take_control()
        return self.turns.lease.holder is self

    def require_control(self) -> None:
        if not self.has_control():
            raise UserError(
                f"{_HELD} /control takes over, and /fork goes on in a copy."
                if self.turns.lease.holder
                else "You are only watching. /control changes that."
            )

    def take_control(self) -> None:
        self.is_observer = False
        self.turns.lease.give(self)

    def _leave(self, turns: Turns) -> None:
        turns.session.listeners.remove(self.send)
        turns.lease.leave(self)
        self._stop_following_others()

    def _tell_of_others(self) -> None:
        if self.has_views and self._others_waiting != self.hub.waiting_unseen:
            self._others_waiting = self.hub.waiting_unseen
            self.send(OthersWaiting(self._others_waiting))

    def _latest(self, cwd: str) -> str:
        here = str(Path(cwd).resolve())
        return next((state.id for state in self.hub.log.sessions() if state.cwd == here), "")


def _folder(cwd: str, name: str) -> str:
    folder = Path(cwd, name).resolve()
    if not folder.is_dir():
        raise UserError(f"--add-dir: {folder} is not a folder.")
    return str(folder)
