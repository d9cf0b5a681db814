"""The worker's sessions and projects. A session stays loaded while it has a client or a turn."""

import asyncio
import contextlib
import functools
import secrets
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openprogram.agent.http import SessionHttp, open_pool
from openprogram.errors import UserError
from openprogram.listeners import Listeners
from openprogram.protocol.events import Shown
from openprogram.protocol.items import Notice
from openprogram.protocol.state import SessionState
from openprogram.text import credentials
from openprogram.worker.ending import WORKER_STOPPED, recover
from openprogram.worker.log import EventLog
from openprogram.worker.project import LoadedProject
from openprogram.worker.scope import Scope
from openprogram.worker.session import Session
from openprogram.worker.turns import Turns
from openprogram.workspace import Workspace

IDLE_EXIT_SECONDS = 30 * 60
PROJECT_KEPT_SECONDS = 60  # so that a script's next run finds its servers up


class Hub:
    def __init__(self, home: Path, extra_plugins: Mapping[str, object] | None = None) -> None:
        self.home = home
        self.log = EventLog(home / "sessions.db")
        self.stopping = asyncio.Event()
        self.waiting_unseen = 0  # sessions that wait for an answer, with no window open
        self.on_waiting_unseen = Listeners()
        self._pool = open_pool()
        self._loaded: dict[str, Turns] = {}
        self._extra_plugins = extra_plugins or {}
        self._projects: dict[Path, LoadedProject] = {}
        self._last_used: dict[Path, float] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._idle_exit: asyncio.TimerHandle | None = None
        self.tidy()

    def has(self, id: str) -> bool:
        return id in self._loaded or self.log.session(id) is not None

    def create(self, cwd: str, id: str = "", **fields: Any) -> Turns:
        if not Path(cwd).is_dir():
            raise UserError(f"The folder {cwd} doesn't exist.")
        state = SessionState(id or secrets.token_hex(6), str(Path(cwd).resolve()))
        turns = self._load(Session(self.log, state, (), self.tidy))
        turns.session.update(**fields)
        return turns

    def find(self, id: str) -> Turns:
        """By its id, or the start of it."""
        if id in self._loaded:
            return self._loaded[id]
        if stored := self.log.session(id):
            turns = self._load(Session(self.log, *stored, self.tidy))
            if turns.session.state.busy:
                recover(turns.session)
            elif turns.session.queue:
                turns.session.amend(queue_paused=True)
            return turns
        matches = [state.id for state in self.log.sessions() if state.id.startswith(id.lower())]
        if len(matches) == 1:
            return self.find(matches[0])
        problem = f"{len(matches)} sessions start with" if matches else "There is no session"
        raise UserError(f"{problem} {id}. `openprogram sessions list` shows them.")

    def sessions(self) -> list[SessionState]:
        """Newest first. One that the log calls busy may have lost its worker, so it is loaded."""
        self.tidy_soon()
        return [
            self.find(each.id).session.state if each.busy else each for each in self.log.sessions()
        ]

    def workspace(self, state: SessionState) -> Workspace:
        return Workspace(Path(state.cwd), self.home, tuple(map(Path, state.added_folders)))

    def project(self, workspace: Workspace) -> LoadedProject:
        if (root := workspace.root) not in self._projects:
            self._projects[root] = LoadedProject(
                functools.partial(self._warn, root), self._extra_plugins
            )
        return self._projects[root]

    def scope(self, state: SessionState, environment: Mapping[str, str], attended: bool) -> Scope:
        workspace, http = self.workspace(state), SessionHttp(self._pool, environment)
        scope = Scope(workspace, self.project(workspace), environment, http, attended)
        with contextlib.suppress(UserError):  # a damaged keys.json is reported where it is needed
            self.keep_secret(scope.models.keys_held())
        return scope

    def keep_secret(self, keys: Sequence[str]) -> None:
        self.log.mask.learn(keys)
        credentials.recognise(keys)

    def tidy(self) -> None:
        """Unload what nobody needs, and count down to the exit if that was everything."""
        for id, turns in list(self._loaded.items()):
            if not turns.session.is_in_use:
                del self._loaded[id]
                turns.close()
                asyncio.get_running_loop().call_later(PROJECT_KEPT_SECONDS, self._close_unused)
                self._last_used[self._root_of(turns)] = time.monotonic()
        self._count_waiting_unseen()
        if not self._loaded and not self._idle_exit:
            loop = asyncio.get_running_loop()
            self._idle_exit = loop.call_later(IDLE_EXIT_SECONDS, self.stopping.set)

    def tidy_soon(self) -> None:
        asyncio.get_running_loop().call_soon(self.tidy)

    def stop(self, only_if_idle: bool = False) -> bool:
        if not only_if_idle or not any(turns.session.work for turns in self._loaded.values()):
            self.stopping.set()
        return self.stopping.is_set()

    async def stop_turns(self) -> None:
        for turns in self._loaded.values():
            turns.cancel(WORKER_STOPPED)
        if tasks := [turns.task for turns in self._loaded.values() if turns.task]:
            await asyncio.wait(tasks, timeout=5)

    async def close(self) -> None:
        await asyncio.gather(*self._closing, *(each.close() for each in self._projects.values()))
        await self._pool.close()
        self.log.close()

    def _count_waiting_unseen(self) -> None:
        sessions = (turns.session for turns in self._loaded.values())
        count = sum(each.state.status == "waiting" and not each.listeners for each in sessions)
        if count != self.waiting_unseen:
            self.waiting_unseen = count
            self.on_waiting_unseen.notify()

    def _close_unused(self) -> None:
        in_use = set(map(self._root_of, self._loaded.values()))
        for root in self._projects.keys() - in_use:
            if time.monotonic() - self._last_used.get(root, 0) >= PROJECT_KEPT_SECONDS - 1:
                self._closing.add(task := asyncio.create_task(self._projects.pop(root).close()))
                task.add_done_callback(self._closing.discard)

    def _warn(self, root: Path, text: str) -> None:
        for turns in self._loaded.values():
            if self._root_of(turns) == root:
                turns.session.broadcast(Shown(Notice(text, "warning")))

    def _root_of(self, turns: Turns) -> Path:
        return self.workspace(turns.session.state).root

    def _load(self, session: Session) -> Turns:
        if self._idle_exit:
            self._idle_exit.cancel()
            self._idle_exit = None
        turns = self._loaded[session.state.id] = Turns(session)
        return turns
